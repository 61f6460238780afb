//! `pw advise --undo`

use std::fs;

use serde_json::json;

use super::life::SHIPPED;
use super::work::{MARATHONER, Person};
use super::{Month, assert_says, english};
use crate::harness::Desk;

const SETTINGS: &str = "# mine\nband_rows = 1 # one is enough\n";

fn with_advice_applied() -> Desk {
    let desk = Month::of(Person { conversations: 10, ..MARATHONER }, 61).desk(SHIPPED);
    desk.write_settings(SETTINGS);
    let applied = desk.pw_json(&["advise", "--apply", "breaks", "Explore", "--json"]);
    assert_eq!(applied["undo"], json!(["pw advise --undo breaks", "pw route --unset Explore"]));
    desk
}

fn file(desk: &Desk) -> String {
    fs::read_to_string(desk.settings_path()).unwrap()
}

#[test]
fn it_leaves_the_file_as_it_was_and_then_has_nothing_to_undo() {
    let desk = with_advice_applied();
    assert_says(&desk, &["--undo"], "✓ Back to Explore on inherit ✓ Back to no compacting at breaks");
    assert_eq!(file(&desk), SETTINGS);
    assert_says(&desk, &["--undo"], "There is nothing to undo");
    assert_says(&english(), &["--undo", "breaks"], "There is nothing to undo");
}

#[test]
fn later_changes_and_comments_stay() {
    let desk = with_advice_applied();
    desk.pw(&["route", "Explore", "sonnet"]).success();
    let edited = file(&desk).replace("break_at", "# worth a try\nbreak_at").replace("band_rows = 1", "band_rows = 0");
    desk.write_settings(&edited);

    let undone = desk.pw_json(&["advise", "--undo", "--json"]);

    let explore = json!({"name": "routes", "agent_type": "Explore"});
    assert_eq!(undone, json!({"undone": [{"name": "breaks"}], "changed_since": [explore]}));
    let kept = ["# mine\nband_rows = 0 # one is enough\n", "# worth a try\nbreak_at = 0\n", "\"sonnet\""];
    assert!(kept.iter().all(|text| file(&desk).contains(text)), "{}", file(&desk));
}

#[test]
fn a_name_takes_back_only_that_and_an_unknown_one_nothing() {
    let desk = with_advice_applied();
    let applied = file(&desk);
    assert!(desk.pw(&["advise", "--undo", "breaks", "braks"]).failure().contains("Nothing was changed"));
    assert_eq!(file(&desk), applied);
    desk.pw(&["advise", "--undo", " Descansos,"]).success();
    assert!(!file(&desk).contains("break_at") && file(&desk).contains("haiku"), "{}", file(&desk));
}
