//! `pw show`, and the past of conversations that pw never saw.

use std::fs;

use serde_json::{Value, json};

use super::rows;
use crate::harness::{AFTER_COMPACTION, Desk, Gate, Step};

fn todos(second: &str) -> Value {
    let todo = |title, status| json!({"content": title, "activeForm": title, "status": status});
    json!({"todos": [todo("Measure", "completed"), todo("Change", second)]})
}

fn pick(list: &Value, keys: &[&str]) -> Vec<Vec<Value>> {
    list.as_array().unwrap().iter().map(|item| keys.iter().map(|key| item[key].clone()).collect()).collect()
}

#[test]
fn the_transcript_alone_gives_what_the_live_record_does_once_claude_code_has_written_its_totals() {
    let desk = Desk::new().set_up("");
    let plan =
        |status| json!({"steps": [{"title": "Measure", "status": "completed"}, {"title": "Change", "status": status}]});
    let launch = Step::say("launching").usage(7, 800, 2_000, 60_000).agent("Explore", "find", "search");
    desk.api.script(
        "main",
        [launch.tool("mcp__pw__plan", plan("in_progress")), Step::say("off").usage(3, 100, 500, 62_000)],
    );
    let gate = Gate::new();
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0).held(&gate)]);
    desk.api.on_compaction(Step::summary("So far.").usage(4, 700, 0, 62_000));
    let finish = Step::say("finishing").usage(1, 20, 9_000, 0).tool("mcp__pw__plan", plan("completed"));
    desk.api.script(AFTER_COMPACTION, [finish, Step::say("all over").usage(2, 30, 100, 9_000)]);
    let claude = desk.start(120, &[]);
    let session = desk.session_id(claude);
    desk.type_line("run:main");
    desk.finish_agent_after(claude, "● off", &gate);
    desk.type_line("/compact");
    desk.expect(&["Compacted", "Contexto: —"]);
    desk.expect_status(claude, "idle");
    desk.type_line("/exit");
    desk.until_true("Claude Code to end", || desk.claude_pids().is_empty());
    let claude = desk.claude_with_band(&["--resume", &session]);
    desk.turn(claude, "go on", "all over");

    let live = desk.shown(&session, |shown| shown["context"] == 9_102);
    let alone = desk.pw_json(&["show", desk.transcripts()[0].to_str().unwrap(), "--json"]);

    assert_eq!(live["spent"]["total"], desk.api.served().new_tokens());
    assert_eq!(alone["spent"]["total"], desk.api.served().new_tokens());
    assert_eq!(pick(&live["steps"], &["title", "status"]), [["Measure", "done"], ["Change", "done"]]);
    assert_eq!((rows(&live), live["compactions"].as_array().unwrap().len()), (vec![("done", 9_550)], 1));
    for key in ["session_id", "context", "turns", "model", "project"] {
        assert_eq!(alone[key], live[key], "{key}");
    }
    for (list, keys) in [
        ("agents", &["id", "type", "description", "status", "tokens", "model", "effort", "group"][..]),
        ("steps", &["title", "status"]),
        ("compactions", &["before", "after"]),
    ] {
        assert_eq!(pick(&alone[list], keys), pick(&live[list], keys), "{list}");
    }
}

#[test]
fn a_conversation_from_before_pw_shows_its_past_when_it_is_resumed() {
    let desk = Desk::builder().env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1").env("CLAUDE_CODE_ENABLE_TASKS", "0").build();
    let launch = Step::say("launching").usage(7, 800, 2_000, 60_000).agent("Explore", "old search", "search");
    desk.api.script("main", [launch.tool("TodoWrite", todos("pending")), Step::say("off").usage(3, 100, 500, 62_000)]);
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0)]);
    let session = desk.run(&["claude", "-p", "run:main", "--output-format", "json"]).json()["session_id"].clone();
    let session = session.as_str().unwrap();
    let document = desk.pw(&["show", &session[..8].to_uppercase()]).success();
    assert!(["12.960", "old search", "Measure"].iter().all(|text| document.contains(text)), "{document}");

    let desk = desk.set_up("");
    desk.start(160, &["--resume", session]);
    desk.expect(&["Contexto: 62.503", "sesión: 12.960"]);
    desk.keys(&["C-b", "a", "1"]);
    desk.expect(&["Explore · old search", "9.550 tok"]);
    desk.keys(&["C-b", "a", "2"]);
    desk.expect(&["✓ Measure", "○ Change"]);
}

fn line(id: &str, output: u64) -> String {
    let message = json!({"id": id, "model": "claude-opus-5-5", "usage": {"output_tokens": output}});
    json!({"type": "assistant", "sessionId": "abc", "cwd": "/app", "timestamp": "2026-12-01T09:00:00Z", "message": message}).to_string()
}

#[test]
fn a_damaged_record_costs_only_itself_and_is_reported() {
    let desk = Desk::new();
    let file =
        desk.write("copy.jsonl", format!("\u{feff}{}\r\n\r\n{{\"type\":\"assist\r\n{}", line("a", 400), line("b", 60)));

    let output = desk.pw(&["show", file.to_str().unwrap(), "--json"]);

    assert!(output.stderr.contains("1 línea ilegible"), "{output:?}");
    assert_eq!(output.json()["spent"]["total"], 460);
    assert!(!desk.state().exists(), "showing writes nothing");
}

#[test]
fn what_cannot_be_shown_is_named() {
    let desk = Desk::new();
    assert!(desk.pw(&["show"]).failure().contains("ninguna sesión registrada"));
    for id in ["abc1", "abc2"] {
        desk.write(format!(".claude/projects/app/{id}.jsonl"), line(id, 1) + "\n");
    }
    fs::write(desk.project.join("notes.txt"), "no transcript\n").unwrap();

    for (named, fault) in [
        ("abc", "varias sesiones empiezan por «abc»: abc1, abc2"),
        ("zzz", "no hay ninguna sesión «zzz»"),
        ("gone.jsonl", "no se puede leer gone.jsonl"),
        ("notes.txt", "notes.txt no contiene una conversación"),
    ] {
        let said = desk.pw(&["show", named]).failure();
        assert!(said.contains(fault), "{said}");
    }
}
