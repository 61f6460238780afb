//! The history file.

use std::fs;
use std::path::Path;

use super::{ending_at, expect_in_pane, histories, open_tab, planning, quit};
use crate::harness::{Desk, Gate, Step};

fn plans(desk: &Desk, script: &str, title: &str) {
    desk.api.script(script, [planning(&[(title, "completed")]), ending_at(30_000, &format!("planned {script}"))]);
}

#[track_caller]
fn expect_in_file(desk: &Desk, path: &Path, text: &str) {
    desk.until_true(&format!("{text} in the history"), || fs::read_to_string(path).unwrap().contains(text));
}

#[test]
fn each_conversation_has_one_file_which_is_what_pw_show_prints() {
    let desk = Desk::new().set_up("");
    let launch =
        planning(&[("Medir", "in_progress")]).usage(7, 80, 20_000, 0).agent("Explore", "buscar usos", "search");
    desk.api.script("first", [launch, ending_at(30_000, "launched")]);
    let gate = Gate::new();
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0).held(&gate)]);
    plans(&desk, "second", "Otra conversación");
    plans(&desk, "third", "Tras reanudar");
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);

    desk.type_line("run:first");
    desk.finish_agent_after(claude, "launched", &gate);
    let first = desk.until("a history file", || histories(&desk).pop());
    expect_in_file(&desk, &first, "9.550");
    expect_in_pane(&desk, &open_tab(&desk, "sesion"), &[first.strip_prefix(&desk.project).unwrap().to_str().unwrap()]);

    desk.type_line("/clear");
    desk.expect_gone(&["launched"]);
    desk.turn(claude, "run:second", "planned second");
    let second = desk.until("a second file", || histories(&desk).into_iter().find(|path| *path != first));
    expect_in_file(&desk, &second, "Otra conversación");
    quit(&desk, claude);
    assert_eq!(fs::read_to_string(&first).unwrap(), desk.pw(&["show", &session]).success());

    let claude = desk.claude_with_band(&["--resume", &session]);
    desk.turn(claude, "run:third", "planned third");
    quit(&desk, claude);
    let text = fs::read_to_string(&first).unwrap();
    assert_eq!(text, desk.pw(&["show", &session]).success());
    assert!(["Tras reanudar", "buscar usos", "**Turnos:** 2"].iter().all(|part| text.contains(part)), "{text}");
    assert!(!text.contains("Otra conversación"));
    assert_eq!(histories(&desk).len(), 2);
}

#[test]
fn one_question_and_print_mode_leave_no_file() {
    let desk = Desk::new().set_up("");
    desk.api.script("question", [ending_at(30_000, "an answer")]);
    desk.api.script("main", [Step::default().agent("Explore", "buscar", "question"), Step::say("launched")]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:question", "an answer");
    quit(&desk, claude);

    let result = desk.run(&["claude", "-p", "run:main", "--output-format", "json"]).json();

    desk.shown(result["session_id"].as_str().unwrap(), |shown| shown["agents"][0]["status"] == "done");
    desk.until_true("the bridge to end", || desk.pw_pids_of("bridge").is_empty());
    assert!(!desk.project.join(".claude/historial").exists() && desk.files(desk.state(), "md").is_empty());
}
