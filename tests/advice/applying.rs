//! `pw advise --apply`, and the way back.

use std::fs;

use super::life::{SHIPPED, Setup};
use super::work::{MARATHONER, MINUTE, Person, TIRELESS};
use super::{Month, advise, names, usd};
use crate::harness::Desk;

const SETTINGS: &str = "# mine\nthreshold = 700000\n\n[routes]\nExplore = { model = \"inherit\", effort = \"high\" }\n";

/// A month with no breaks in it, for which the threshold and two routes are worth changing.
fn month() -> (Month, Setup) {
    (Month::of(TIRELESS, 21), Setup { threshold: 700_000, main_lifetime: 5 * MINUTE, ..SHIPPED })
}

fn undo(desk: &Desk, said: &str) {
    said.lines().filter_map(|line| line.strip_prefix("  pw ")).for_each(|command| {
        let words = shlex::split(command).unwrap();
        desk.pw(&Vec::from_iter(words.iter().map(String::as_str))).success();
    });
}

#[test]
fn what_is_applied_is_advised_no_more_and_the_undo_brings_it_all_back() {
    let (month, setup) = month();
    let desk = month.desk(setup);
    desk.write_settings(SETTINGS);
    let (before, routes) = (advise(&desk), desk.pw(&["route"]).success());
    assert!(["threshold", "routes"].iter().all(|name| names(&before).contains(name)), "{before:#}");
    let page = desk.pw(&["advise"]).success();
    assert!(
        ["← suggested", "← now", "Together", "pw advise --apply threshold routes"]
            .iter()
            .all(|text| page.contains(text)),
        "{page}"
    );
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), SETTINGS, "asking changes nothing");

    let said = desk.pw(&["advise", "--apply", "1,2", "Routes", "umbral", "all"]).success();

    let (after, file) = (advise(&desk), fs::read_to_string(desk.settings_path()).unwrap());
    assert!(names(&after).is_empty(), "{after:#}");
    assert!((usd(&after["current_usd"]) - usd(&before["together_usd"])).abs() < 1e-6);
    assert!(
        file.starts_with("# mine\n") && file.contains("Explore = { model = \"haiku\", effort = \"high\" }"),
        "{file}"
    );
    undo(&desk, &said);
    assert_eq!(desk.pw(&["route"]).success(), routes);
    assert_eq!(advise(&desk)["advice"], before["advice"]);
}

#[test]
fn a_word_that_names_no_advice_refuses_them_all() {
    let (month, setup) = month();
    let desk = month.desk(setup);
    desk.write_settings(SETTINGS);
    for word in ["0", "9", "start", "thresold", ""] {
        let words = if word.is_empty() { vec![word] } else { vec!["1", word] };
        let said = desk.pw(&[&["advise", "--apply"], &words[..]].concat()).failure();
        assert!(said.contains("Nothing was changed") && said.contains("(threshold)"), "{said}");
    }
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), SETTINGS);
}

#[test]
fn the_caches_lifetime_is_left_to_the_user_and_advised_no_more_once_set() {
    let setup = Setup { main_lifetime: 5 * MINUTE, ..SHIPPED };
    let desk = Month::of(Person { conversations: 8, is_light: true, ..MARATHONER }, 22).desk(setup);
    let files = || {
        [desk.settings_path(), desk.write(".claude/other", "").with_file_name("settings.json")]
            .map(|path| fs::read(path).unwrap())
    };
    let before = files();

    let said = desk.pw(&["advise", "--apply", "cache-lifetime"]).success();

    assert!(said.contains("\"promptCacheTtl\":") && said.contains("Nothing was changed"), "{said}");
    assert_eq!(files(), before);
    SHIPPED.write(&desk);
    assert!(!names(&advise(&desk)).contains(&"cache_lifetime"));
}

#[test]
fn it_reaches_a_running_session() {
    let (month, setup) = month();
    let desk = Desk::builder().env("PW_LANG", "en").build().set_up(SETTINGS);
    month.written(setup).write_transcripts(&desk);
    desk.start(160, &[]);
    let compacts_at = |tokens: u64| {
        desk.until_true("the session's threshold", || {
            desk.pw_json(&["sessions", "--json"])[0]["compacts_at"] == tokens
        });
    };
    compacts_at(700_000);

    let applied = desk.pw_json(&["advise", "--apply", "threshold", "--json"]);

    compacts_at(applied["applied"][0]["threshold"].as_u64().unwrap());
    undo(&desk, &format!("  {}", applied["undo"][0].as_str().unwrap()));
    compacts_at(700_000);
}
