//! Tabs 5 and 6, beside the real Claude Code.

use serde_json::json;

use crate::harness::Step;
use crate::terminal::*;

/// Waits for a row of the side pane that has all these texts.
#[track_caller]
fn expect_row(desk: &Desk, texts: &[&str]) {
    let side = expect_side_panes(desk, 1).remove(0);
    desk.until_true(&format!("a row with {texts:?}"), || {
        desk.pane_text(&side).lines().any(|row| texts.iter().all(|text| row.contains(text)))
    });
}

#[test]
fn a_file_has_its_exact_size_and_a_switch_of_model_is_a_miss_with_its_cost() {
    let desk = Desk::builder().env("PW_LANG", "en").build().set_up("");
    let file = desk.write(desk.project.join("src/parser.rs"), "fn parse() {}\n");
    let read = Step::default().usage(0, 100, 358_000, 0).tool("Read", json!({"file_path": file}));
    desk.api.script("main", [read, Step::say("it is read").usage(0, 10, 41_900, 358_000)]);
    desk.api.script("again", [Step::say("on sonnet now").usage(0, 10, 400_000, 0)]);
    desk.open(160);
    let claude = desk.claude(&["--model", "claude-opus-5-5"]);
    desk.expect(&["Context:"]);
    desk.turn(claude, "run:main", "it is read");

    press(&desk, "5");
    desk.expect(&["399,900 tokens · re-read by each request: $0.08"]);
    expect_row(&desk, &["Read src/parser.rs", " 41,800", "$0.33"]);
    expect_row(&desk, &["At the start", " 358,000", "90%"]);

    desk.type_line("/model claude-sonnet-5-6");
    desk.until_true("the switch", || {
        let screen = desk.screen();
        if screen.contains("Switch model?") {
            desk.keys(&["Enter"]);
        }
        screen.contains("Set model to")
    });
    desk.turn(claude, "run:again", "on sonnet now");
    desk.tmux_prompt("/agentes turns");
    expect_row(&desk, &["⚠ model changed: 399,900 written again"]);
    desk.expect(&["$1.56", "Switch model at the start"]);
    expect_row(&desk, &["#2 ", "1 req", "+100", "$1.60"]);
    expect_row(&desk, &["#1 ", "2 req", "+42k", "$3.27"]);
}

#[test]
fn the_first_request_after_a_compaction_is_no_miss() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("uno").usage(0, 10, 300_000, 0)]);
    desk.api.script("again", [Step::say("sigo aquí").usage(0, 10, 40_000, 0)]);
    desk.api.on_compaction(Step::summary("resumen").usage(0, 500, 0, 300_000));
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "● uno");
    press(&desk, "5");
    desk.type_line("/compact");
    desk.expect(&["Tras una compactación"]);
    desk.expect_status(claude, "idle");
    desk.turn(claude, "run:again", "sigo aquí");
    expect_row(&desk, &["Al empezar", " 40.000", "100%"]);

    press(&desk, "6");
    expect_row(&desk, &["#2 ", "1 pet", "0,32 $"]);
    assert!(!desk.expect(&["↓ compactado"]).contains('⚠'));
}
