//! `pw sessions`, with the real Claude Code.

use super::*;
use crate::harness::Step;

const MIGRATE: &str = "python3 migrate.py";

#[test]
fn two_sessions_in_one_folder_are_told_apart_and_a_new_name_shows_at_once() {
    let desk = Desk::new().set_up("");
    desk.api.script("one", [Step::say("first done").usage(7, 800, 2_000, 220_000)]);
    desk.api.script("two", [Step::say("asking").tool("Bash", json!({"command": MIGRATE}))]);
    let first = desk.start(200, &[]);
    desk.turn(first, "run:one", "first done");
    desk.new_window();
    let second = desk.claude_with_band(&[]);
    desk.type_line("run:two");
    desk.expect_status(second, "waiting");
    desk.tmux(&["select-window", "-t", "%0"]);

    desk.tmux(&["new-session", "-d", "-s", "list", "pw sessions --live"]);
    let list = desk.attach("list", 200);
    let screen = list.expect(&[&format!("espera: permiso · Bash {MIGRATE}"), "Do you want to proceed?", "0,08 $"]);
    let rows: Vec<&str> = screen.lines().skip(1).take(2).collect();
    assert!(["run:two", "main:1"].iter().all(|text| rows[0].contains(text)), "{screen}");
    assert!(["run:one", "main:0", "opus-5-5"].iter().all(|text| rows[1].contains(text)), "{screen}");

    list.keys(&["Down"]);
    list.expect(&["● first done"]);
    list.expect_gone(&["Do you want to proceed?"]);
    desk.type_line("/rename el #[bold]parser");
    list.expect(&["› app", "── en reposo · el #[bold]parser"]);
    let listed = desk.sessions();
    assert_eq!(
        [&listed[0]["awaited"], &listed[1]["title"], &listed[1]["tmux_window"]],
        ["Bash python3 migrate.py", "el #[bold]parser", "main:0"]
    );
}

#[test]
fn on_a_team_account_the_transcript_tells_which_call_or_question_waits() {
    let desk = Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", "team").build().set_up("");
    let options = json!([{"label": "Postgres", "description": "a"}, {"label": "SQLite", "description": "b"}]);
    let question =
        json!({"question": "Which database?", "header": "Database", "multiSelect": false, "options": options});
    desk.api.script("ask", [Step::say("asking").tool("AskUserQuestion", json!({"questions": [question]}))]);
    desk.api.script("main", [Step::say("launching").agent("general-purpose", "migrate", "job"), Step::say("launched")]);
    desk.api.script("job", [Step::say("asking").tool("Bash", json!({"command": MIGRATE}))]);
    let expect_awaited = |text: &str| desk.until_true(text, || desk.sessions()[0]["awaited"] == text);

    let claude = desk.start(160, &[]);
    desk.type_line("run:ask");
    expect_awaited("AskUserQuestion Which database?");
    desk.keys(&["Escape"]);
    desk.expect_status(claude, "idle");
    desk.type_line("run:main");
    expect_awaited("Bash python3 migrate.py");
}
