//! Editing the routing table, in the pane and in the shell.

use std::fs;

use super::{ending_at, expect_in_pane, open_tab};
use crate::harness::{Desk, Step};

/// A type's model and effort, as `pw route` prints them.
fn row(desk: &Desk, kind: &str) -> String {
    let table = desk.pw(&["route", kind]).success();
    table.lines().nth(1).unwrap().split_whitespace().skip(1).collect::<Vec<_>>().join(" ")
}

#[test]
fn the_pane_edits_the_table_by_click_and_key_and_shows_the_saving() {
    // tmux tells of a double click late, and would then take the focus back to the pane.
    let desk = Desk::builder().tmux_conf("set -g mouse on\nunbind -n DoubleClick1Pane").build().set_up("# mine\n");
    desk.write(".claude/agents/revisor.md", "---\nname: revisor\ndescription: Reviews\n---\nReview.");
    desk.api.script("main", [Step::default().agent("Explore", "buscar", "search"), ending_at(30_000, "launched")]);
    desk.api.script("search", [Step::say("found").usage(0, 50_000, 50_000, 0)]);
    let claude = desk.start(160, &[]);
    let own_pane = desk.active_pane();
    let pane = open_tab(&desk, "rutas");
    let expect = |text: &str| expect_in_pane(&desk, &pane, &[text]);
    let click = |text: &str| {
        let (x, y) = desk.locate(text);
        desk.click(x + 2, y);
    };
    expect("revisor heredar↓ heredar↓");

    click("[ Recomendados ]");
    expect("Explore haiku low general-purpose sonnet medium Plan opus high");
    desk.click(desk.locate("Modelo ").0, desk.locate("revisor").1);
    expect("revisor haiku heredar");
    desk.tmux(&["select-pane", "-t", &pane]);
    desk.keys(&["Enter", "Right", "Enter", "Enter"]);
    expect("revisor sonnet medium");
    desk.until_true("the row to be saved", || row(&desk, "revisor") == "sonnet medium");
    desk.keys(&["d"]);
    expect("revisor heredar↓ heredar↓");

    desk.tmux(&["select-pane", "-t", &own_pane]);
    desk.turn(claude, "run:main", "launched");
    // 50,000 out and 50,000 written for an hour: $1.40 on Opus 5.5, and $0.035 on Haiku 5.5.
    expect("haiku-5-5 100.000 tok");
    expect("Ahorro estimado: 1,3");
    // The turn brought one more agent type, whose row moves the buttons down.
    desk.expect(&["  claude  ", "Ahorro estimado: 1,3"]);

    click("[ Todo heredar ]");
    expect("Explore heredar↓ heredar↓ general-purpose heredar↓ heredar↓");
    let settings = fs::read_to_string(desk.settings_path()).unwrap();
    assert!(settings.contains("# mine") && !settings.contains("haiku"), "{settings}");
}

#[test]
fn pw_route_sets_a_row_and_names_a_bad_value_with_the_valid_ones() {
    let desk = Desk::new();
    desk.pw(&["route", "explore", "Haiku", "bajo"]).success();
    desk.pw(&["route", "*", "sonnet"]).success();
    assert_eq!([row(&desk, "Explore"), row(&desk, "Plan")], ["haiku low", "sonnet heredar (como *)"]);
    let settings = fs::read_to_string(desk.settings_path()).unwrap();

    let model = desk.pw(&["route", "Explore", "gpt"]).failure();
    assert!(model.contains("«gpt»; valen: inherit, haiku, sonnet, opus, fable"), "{model}");
    let effort = desk.pw(&["route", "Explore", "opus", "mucho"]).failure();
    assert!(effort.contains("«mucho»; valen: inherit, low, medium, high, xhigh, max"), "{effort}");
    assert!(desk.pw(&["route", " ", "opus"]).failure().contains("falta el tipo"));
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), settings);

    assert!(desk.pw(&["route", "Explorer", "opus"]).stderr.contains("ofrece el tipo «Explorer»"));
    desk.pw(&["route", "Explore", "--unset"]).success();
    assert_eq!(row(&desk, "Explore"), "sonnet heredar (como *)");
    desk.pw(&["route", "--recommended"]).success();
    assert_eq!(row(&desk, "Plan"), "opus high");
    desk.pw(&["route", "--reset"]).success();
    assert_eq!(row(&desk, "Plan"), "heredar heredar");
}
