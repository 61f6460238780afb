//! `pw resume --interrupted`

use super::*;
use crate::harness::{Signal, StandIn};

/// Opens a past conversation in a new window of a tmux session, and returns the pane.
fn open_in(desk: &Desk, session: &str, past: &Past) -> String {
    past.save(desk);
    let target = format!("{session}:");
    let exists = desk.try_tmux(&["has-session", "-t", session]).status.success();
    let place = if exists { ["new-window", "-t", &target] } else { ["new-session", "-s", session] };
    let folder = past.project.to_str().unwrap();
    desk.tmux(&[&place[..], &["-d", "-P", "-F", "#{pane_id}", "-c", folder, "claude", "--resume", &past.id]].concat())
}

/// Waits for pw to have so many conversations on note as open, each with its window.
#[track_caller]
fn expect_notes(desk: &Desk, count: usize) {
    desk.until_true(&format!("{count} notes"), || {
        let notes = desk.files(desk.state().join("open"), "json");
        let has_window = |note| fs::read_to_string(note).is_ok_and(|text| !text.contains(r#""tmux_session":null"#));
        notes.len() == count && notes.iter().all(has_window)
    });
}

/// The tmux session, the folder and the id of each live session.
fn desk_layout(desk: &Desk, count: usize) -> Vec<String> {
    let text = |one: &Value, key: &str| one[key].as_str().unwrap().split(':').next().unwrap().to_owned();
    let described = |one: &Value| ["tmux_window", "name", "session_id"].map(|key| text(one, key)).join(" ");
    let mut layout: Vec<_> = expect_sessions(desk, count).iter().map(described).collect();
    layout.sort();
    layout
}

#[test]
fn after_the_server_is_killed_those_that_were_open_come_back_once() {
    let desk = Desk::new().set_up("");
    let api = another_project(&desk, "api");
    let [left, first, second] = [(1, &desk.project), (2, &desk.project), (3, &api)]
        .map(|(number, project)| Past::new(number, project, "work").says("ok"));
    desk.open(160);
    let leaving = open_in(&desk, "main", &left);
    open_in(&desk, "main", &first);
    open_in(&desk, "side", &second);
    desk.tmux(&["select-window", "-t", &leaving]);
    expect_sessions(&desk, 3);
    desk.expect(&["● ok", "❯"]);
    desk.type_line("/exit");
    let before = desk_layout(&desk, 2);
    assert_eq!(before, [format!("main app {}", first.id), format!("side api {}", second.id)]);
    expect_notes(&desk, 2);
    desk.tmux(&["kill-server"]);
    desk.until_true("all to end", || desk.claude_pids().is_empty() && desk.pw_pids().is_empty());

    let said = desk.pw(&["resume", "--interrupted"]).success();
    assert_eq!(said.matches("Reabierta").count(), 2, "{said}");
    // Before Claude Code has said that it runs, and after.
    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "ninguna conversación");
    assert_eq!(desk_layout(&desk, 2), before);
    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "ninguna conversación");
    assert_eq!((desk.panes().len(), desk.claude_pids().len(), desk.api.requests().len()), (2, 2, 0));
}

#[test]
fn after_a_power_cut_the_rest_come_back_and_what_cannot_is_named() {
    let desk = Desk::new().set_up("");
    let gone = another_project(&desk, "gone");
    let [kept, closed, homeless, deleted] = [(1, &desk.project), (2, &desk.project), (3, &gone), (4, &desk.project)]
        .map(|(number, project)| Past::new(number, project, "work").says("ok"));
    desk.start_tmux(160);
    let panes = [&kept, &closed, &homeless, &deleted].map(|past| open_in(&desk, "main", past));
    expect_sessions(&desk, 4);
    expect_notes(&desk, 4);
    desk.tmux(&["kill-pane", "-t", &panes[1]]);
    expect_notes(&desk, 3);

    let socket = PathBuf::from(desk.pane_format("%0", "#{socket_path}"));
    desk.cut_power();
    // A restart empties /tmp.
    fs::remove_dir_all(socket.parent().unwrap()).unwrap();
    fs::remove_dir_all(gone).unwrap();
    fs::remove_file(deleted.save(&desk)).unwrap();

    let as_another =
        desk.output(desk.command("pw").args(["resume", "-i"]).env("CLAUDE_CONFIG_DIR", desk.root.join("work")));
    assert!(as_another.success().contains("de otra cuenta") && desk.claude_pids().is_empty());
    let outcome = desk.pw(&["resume", "--interrupted"]);
    assert_one_line(&outcome.stdout, "Reabierta app (1111abcd) en la sesión de tmux main");
    let complaints = outcome.failure();
    assert_eq!(complaints.lines().count(), 2, "{complaints}");
    assert!(
        complaints.contains("(3333abcd): su carpeta ya no existe")
            && complaints.contains("(4444abcd): su transcripción")
    );
    assert_eq!(desk_layout(&desk, 1), [format!("main app {}", kept.id)]);
}

#[test]
fn a_session_that_never_had_a_prompt_is_passed_over_in_silence() {
    let desk = Desk::new();
    desk.start_tmux(160);
    let _session = StandIn::start(&desk, "%0", "app", 1_000);
    expect_notes(&desk, 1);
    desk.cut_power();
    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "ninguna conversación");
    expect_notes(&desk, 0);
}

#[test]
fn leaving_the_last_session_of_a_server_or_being_killed_alone_is_no_interruption() {
    let desk = Desk::new().set_up("");
    desk.open(160);
    let [killed, last] = [1, 2].map(|number| Past::new(number, &desk.project, "work").says("ok"));
    open_in(&desk, "main", &killed);
    let pid = expect_sessions(&desk, 1)[0]["pid"].as_u64().unwrap() as u32;
    expect_notes(&desk, 1);
    desk.signal(pid, Signal::KILL);
    expect_notes(&desk, 0);

    open_in(&desk, "main", &last);
    desk.tmux(&["kill-pane", "-t", "%0"]);
    desk.expect(&["● ok", "❯", "Contexto: 100.000"]);
    expect_notes(&desk, 1);
    desk.type_line("/exit");
    desk.until_true("all to end", || desk.claude_pids().is_empty() && desk.pw_pids().is_empty());
    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "ninguna conversación");
}

#[test]
fn conversations_come_back_in_a_tmux_session_whose_name_tmux_escapes() {
    let desk = Desk::new().set_up("");
    desk.start_tmux(160);
    for number in [1, 2] {
        open_in(&desk, "main", &Past::new(number, &desk.project, "work").says("ok"));
    }
    expect_notes(&desk, 2);
    let names = || desk.tmux(&["list-sessions", "-F", "#{session_name}"]);
    desk.tmux(&["rename-session", "-t", "main", r"pay $day \ ##{host}"]);
    let before = names();
    desk.until_true("the notes to have the new name", || {
        let notes = desk.files(desk.state().join("open"), "json");
        notes.iter().all(|note| fs::read_to_string(note).is_ok_and(|text| text.contains("pay $day")))
    });
    desk.cut_power();
    let said = desk.pw(&["resume", "--interrupted"]).success();
    assert_eq!(said.matches(r"en la sesión de tmux pay $day \ #{host}.").count(), 2, "{said}");
    assert_eq!((names(), desk.panes().len()), (before, 2));
}
