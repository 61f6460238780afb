//! `/clear`, a resume, a fork, and `claude -p`.

use serde_json::json;

use super::rows;
use crate::harness::{Desk, Gate, Step};

#[test]
fn clear_starts_afresh_and_a_resume_goes_on() {
    let desk = Desk::new().set_up("");
    desk.api.script("one", [Step::say("first answer").usage(5, 50, 90_000, 0)]);
    desk.api.script("two", [Step::say("second answer").usage(1, 2, 30_000, 0)]);
    desk.api.script("three", [Step::say("third answer").usage(1, 4, 1_000, 90_000)]);
    let claude = desk.start(120, &[]);
    let first = desk.session_id(claude);
    desk.turn(claude, "run:one", "first answer");
    desk.expect(&["Contexto: 90.005", "sesión: 90.055"]);

    desk.type_line("/clear");
    desk.expect(&["Contexto: —", "sesión: 0"]);
    desk.turn(claude, "run:two", "second answer");
    desk.expect(&["Contexto: 30.001", "sesión: 30.003"]);

    desk.type_line(&format!("/resume {first}"));
    desk.expect(&["Contexto: 90.005", "sesión: 90.055", "first answer"]);
    desk.type_line("/exit");
    desk.expect_gone(&["Contexto:"]);
    desk.until_true("pw and Claude Code to end", || desk.pw_pids().is_empty() && desk.claude_pids().is_empty());
    assert!(desk.pw_json(&["show", &first, "--json"])["closed_at"].is_string() && !desk.screen().contains("pw setup"));

    let claude = desk.claude_with_band(&["--resume", &first]);
    desk.expect(&["Contexto: 90.005", "sesión: 90.055"]);
    desk.turn(claude, "run:three", "third answer");
    desk.expect(&["Contexto: 91.001", "sesión: 91.060"]);
    let shown = desk.pw_in(&desk.active_pane(), &["show", "--json"]).json();
    assert_eq!((&shown["session_id"], &shown["turns"], &shown["closed_at"]), (&json!(first), &json!(2), &json!(null)));
    assert_eq!(desk.log(), "");
}

#[test]
fn print_mode_is_recorded_with_a_transcript_or_without_and_a_fork_pays_only_for_its_own() {
    let desk = Desk::new().set_up("");
    let launch = Step::say("launching").usage(7, 800, 2_000, 20_000).agent("Explore", "find", "search");
    desk.api.script("main", [launch, Step::say("off").usage(3, 100, 500, 22_000)]);
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0)]);
    desk.api.script("aside", [Step::say("aside").usage(2, 40, 600, 24_000)]);
    let run = |args: &[&str]| {
        let result = desk.run(&[&["claude", "--output-format", "json", "-p"], args].concat()).json();
        (desk.pw_json(&["show", result["session_id"].as_str().unwrap(), "--json"]), result["total_cost_usd"].clone())
    };

    let runs = [run(&["run:main"]), run(&["run:main", "--no-session-persistence"])];
    for (shown, cost) in &runs {
        assert_eq!(shown["spent"], json!({"total": 12_960, "main": 3_410, "agents": 9_550}));
        assert_eq!((&shown["context"], &shown["turns"]), (&json!(22_503), &json!(1)));
        // The two add the same prices in another order.
        assert!((shown["cost_usd"].as_f64().unwrap() - cost.as_f64().unwrap()).abs() < 1e-12, "{shown}");
        assert_eq!(rows(shown), [("done", 9_550)]);
    }

    let (fork, _) = run(&["run:aside", "--resume", runs[0].0["session_id"].as_str().unwrap(), "--fork-session"]);
    assert_eq!((&fork["spent"]["total"], &fork["context"]), (&json!(642), &json!(24_602)));
    desk.until_true("the bridges to end", || desk.pw_pids().is_empty());
    assert_eq!((desk.sessions(), desk.log()), (vec![], String::new()));
}

#[test]
fn a_nested_print_session_leaves_the_band_to_the_outer_one() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    // Claude Code keeps its token from the commands that it runs.
    let nested = json!({"command": "CLAUDE_CODE_OAUTH_TOKEN=made-up claude -p run\\:inner"});
    let outer = Step::say("nesting").usage(1, 10, 40_000, 0).tool("Bash", nested);
    desk.api.script("outer", [outer, Step::say("outer is over").usage(1, 10, 0, 41_000)]);
    desk.api.script("inner", [Step::say("inner answer").usage(7, 70, 7_000, 0).held(&gate)]);
    let claude = desk.start(120, &["--allowedTools", "Bash"]);
    desk.type_line("run:outer");
    desk.expect_held(&gate);

    desk.until_true("both sessions to be listed", || desk.sessions().len() == 2);
    let places: Vec<_> =
        desk.sessions().iter().filter(|one| one["tmux_pane"].is_string()).map(|one| one["pid"].clone()).collect();
    assert_eq!(places, [claude]);
    desk.expect(&["Contexto: 40.001"]);

    gate.open();
    desk.expect(&["outer is over", "Contexto: 41.001", "sesión: 40.022"]);
    desk.shown(&desk.api.requests_for("inner")[0].session, |shown| shown["spent"]["total"] == 7_077);
}

#[test]
fn a_conversation_that_is_open_in_two_panes_counts_each_request_once() {
    let desk = Desk::new().set_up("");
    for (name, output) in [("one", 100), ("two", 20), ("three", 3)] {
        desk.api.script(name, [Step::say(&format!("answer {name}")).usage(0, output, 0, 9_000)]);
    }
    let first = desk.start(120, &[]);
    let session = desk.session_id(first);
    desk.turn(first, "run:one", "answer one");
    desk.expect(&["sesión: 100"]);

    desk.tmux(&["new-window"]);
    let second = desk.claude_with_band(&["--resume", &session]);
    desk.turn(second, "run:two", "answer two");
    desk.expect(&["sesión: 120"]);
    desk.tmux(&["last-window"]);
    desk.expect_gone(&["answer two"]);
    desk.turn(first, "run:three", "answer three");
    desk.expect(&["sesión: 123"]);

    desk.type_line("/exit");
    desk.until_true("one session to be left", || desk.sessions().len() == 1);
    let shown = desk.shown(&session, |shown| shown["spent"]["total"] == 123);
    assert_eq!((&shown["turns"], &shown["closed_at"]), (&json!(3), &json!(null)));
}
