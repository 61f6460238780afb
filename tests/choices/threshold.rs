//! Where Claude Code compacts.

use std::fs;

use super::{KEEP, ending_at, expect_exact_tokens, expect_in_pane, open_tab, summaries, working_at};
use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Gate, SUMMARY, Step};

#[track_caller]
fn expect_point(desk: &Desk, session: &str, point: u64) {
    desk.shown(session, |shown| shown["compacts_at"] == point);
}

#[test]
fn a_threshold_set_in_a_running_session_compacts_there_in_mid_turn() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    desk.api.script("main", [working_at(290_000), working_at(305_000), Step::say("never reached")]);
    desk.api.script(AFTER_COMPACTION, [ending_at(40_000, "the turn goes on").held(&gate)]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    expect_point(&desk, &session, 650_000);

    desk.type_line("/tokens-compact 300k");
    desk.expect(&["Umbral: 300.000 tokens."]);
    expect_point(&desk, &session, 300_000);
    desk.type_line("run:main");
    desk.expect_held(&gate);
    let scripts: Vec<_> = desk.api.requests().into_iter().map(|request| request.script).collect();
    assert_eq!(scripts, ["main", "main", COMPACTION, AFTER_COMPACTION]);
    assert!(desk.api.requests_for(COMPACTION)[0].prompt().contains(KEEP));
    desk.expect(&["Contexto: —"]);

    gate.open();
    desk.expect(&["the turn goes on", "Contexto: 40.000"]);
    desk.expect_status(claude, "idle");
    let shown = expect_exact_tokens(&desk, &session);
    let [summary] = &summaries(&desk)[..] else { panic!("{:?}", summaries(&desk)) };
    let path = summary.to_str().unwrap();
    assert_eq!(fs::read_to_string(summary).unwrap(), format!("{SUMMARY}\n"));
    assert_eq!(shown["compactions"].as_array().unwrap().len(), 1);
    assert_eq!((&shown["compactions"][0]["summary_path"], &shown["turns"]), (&path.into(), &1.into()));
    desk.expect(&[&format!("Resumen guardado en {path}")]);
    let in_project = summary.strip_prefix(&desk.project).unwrap().to_str().unwrap();
    expect_in_pane(&desk, &open_tab(&desk, "sesion"), &["Compactaciones", "305.0", in_project]);
    expect_exact_tokens(&desk, &session);
    assert_eq!(desk.log(), "");
}

#[test]
fn zero_gives_the_point_back_and_a_bad_value_changes_nothing() {
    let desk = Desk::new().set_up("threshold = 0");
    let session = desk.session_id(desk.start(160, &[]));
    let own_point = desk.shown(&session, |shown| shown["compacts_at"].is_u64())["compacts_at"].as_u64().unwrap();

    desk.pw(&["tokens-compact", "300.000"]).success();
    expect_point(&desk, &session, 300_000);
    let settings = fs::read_to_string(desk.settings_path()).unwrap();
    for bad in ["199999", "951k", "mucho"] {
        desk.type_line(&format!("/tokens-compact {bad}"));
        desk.expect(&[&format!("«{bad}» no vale: el umbral va de 200.000 a 950.000")]);
        assert!(desk.pw(&["tokens-compact", bad]).failure().contains("200.000 a 950.000"));
    }
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), settings);

    desk.type_line("/tokens-compact 0");
    desk.expect(&["Umbral: lo decide Claude Code."]);
    expect_point(&desk, &session, own_point);
    assert!(desk.api.requests().is_empty());
}

#[test]
fn zero_restores_the_users_own_window_even_after_a_reload() {
    let desk = Desk::builder().env("CLAUDE_CODE_AUTO_COMPACT_WINDOW", "533000").build().set_up("");
    let session = desk.session_id(desk.start(160, &[]));
    expect_point(&desk, &session, 650_000);
    desk.type_line("/reload-plugins");
    desk.expect(&["Reloaded"]);

    desk.type_line("/tokens-compact 0");
    expect_point(&desk, &session, 500_000);
}

#[test]
fn a_window_in_claude_codes_settings_yields_to_the_threshold() {
    let desk = Desk::new();
    desk.write(".claude/settings.json", r#"{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "533000"}}"#);
    let desk = desk.set_up("");
    desk.api.script("main", [working_at(600_000), ending_at(601_000, "not compacted")]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    expect_point(&desk, &session, 650_000);

    // Claude Code saves the choice in its settings, and then applies their variables again.
    desk.type_line("/model sonnet");
    desk.shown(&session, |shown| shown["model"].as_str().is_some_and(|model| model.contains("sonnet")));
    desk.turn(claude, "run:main", "not compacted");
    expect_point(&desk, &session, 650_000);

    desk.type_line("/tokens-compact 0");
    expect_point(&desk, &session, 500_000);
}

#[test]
fn under_a_percentage_override_it_still_compacts_at_the_mark() {
    let desk = Desk::builder().env("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE", "70").build().set_up("threshold = 300000");
    desk.api.script("main", [working_at(296_000), working_at(304_000), Step::say("never reached")]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    expect_point(&desk, &session, 300_000);

    desk.turn(claude, "run:main", "after compaction");
    assert_eq!((desk.api.requests_for("main").len(), desk.api.requests_for(COMPACTION).len()), (2, 1));

    desk.type_line("/tokens-compact 900k");
    desk.expect(&["compacta en 686.000: CLAUDE_AUTOCOMPACT_PCT_OVERRIDE vale 70."]);
    expect_point(&desk, &session, 686_000);
}

#[test]
fn the_mark_follows_the_models_window() {
    let desk = Desk::new().set_up("");
    let session = desk.session_id(desk.start(160, &["--model", "claude-haiku-4-5"]));
    let mark = || desk.locate("┃").0;
    expect_point(&desk, &session, 167_000);
    desk.type_line("/tokens-compact");
    desk.expect(&["Umbral: 650.000 tokens. Esta sesión compacta en 167.000: la ventana del modelo es de 200.000."]);
    let on_small_window = mark();

    desk.type_line("/model opus");
    desk.shown(&session, |shown| shown["compacts_at"] == 650_000 && shown["window"] == 1_000_000);
    desk.until_true("the mark to go from 83% of the bar to 65%", || mark() < on_small_window);
}

#[test]
fn with_auto_compaction_off_there_is_no_mark() {
    let desk = Desk::builder().env("DISABLE_AUTO_COMPACT", "1").build().set_up("threshold = 300000");
    desk.api.script("main", [working_at(400_000), ending_at(401_000, "not compacted")]);
    let claude = desk.start(160, &[]);

    desk.turn(claude, "run:main", "not compacted");
    desk.type_line("/tokens-compact");

    let screen = desk.expect(&["compactación automática apagada", "Contexto: 401.000"]);
    assert!(!screen.contains('┃'), "{screen}");
}

#[test]
fn print_mode_compacts_at_the_threshold_too() {
    let desk = Desk::new().set_up("threshold = 300000");
    desk.api.script("main", [working_at(290_000), working_at(305_000), Step::say("never reached")]);

    let result = desk.run(&["claude", "-p", "run:main", "--output-format", "json"]).json();

    assert_eq!(result["result"], "after compaction");
    assert_eq!((desk.api.requests_for("main").len(), summaries(&desk).len()), (2, 1));
    expect_exact_tokens(&desk, result["session_id"].as_str().unwrap());
}
