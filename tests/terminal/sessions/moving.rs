//! A conversation is where it last was, under its own name, in every view.

use super::*;
use crate::harness::{StandIn, Step};

/// The values of a key in `pw show` and in `pw resume`, which must be the same.
#[track_caller]
fn told(desk: &Desk, id: &str, key: &str) -> Value {
    let listed = desk.pw_json(&["resume", "--json", id]);
    assert_eq!(desk.pw_json(&["show", id, "--json"])[key], listed[0][key]);
    listed[0][key].clone()
}

#[test]
fn after_cd_and_a_crash_it_is_listed_and_reopened_in_its_new_folder() {
    let desk = Desk::new().set_up("");
    let (api, shop) = (another_project(&desk, "api"), another_project(&desk, "shop"));
    fs::create_dir(api.join("src")).unwrap();
    let enter = Step::say("entering").usage(1, 10, 1_000, 0).tool("Bash", json!({"command": "cd src"}));
    desk.api.script("enter", [enter, Step::say("inside").usage(1, 10, 100, 1_000)]);
    let pid = desk.start(160, &["--allowedTools", "Bash"]);
    let id = desk.session_id(pid);
    let expect_in = |folder: &Path| {
        desk.until_true("the new folder", || desk.sessions()[0]["project"] == json!(folder));
    };

    // Before there is a transcript.
    desk.type_line(&format!("/cd {}", api.display()));
    expect_in(&api);
    desk.turn(pid, "run:enter", "inside");
    desk.expect(&["Contexto: 1.101"]);
    desk.shown(&id, |shown| shown["context"] == 1_101);
    assert_eq!((&desk.sessions()[0]["project"], &told(&desk, &id, "project")), (&json!(api), &json!(api)));

    desk.type_line(&format!("/cd {}", shop.display()));
    expect_in(&shop);
    desk.cut_power();
    assert_eq!(told(&desk, &id, "project"), json!(shop));
    assert_eq!(desk.pw_json(&["report", "session", "--json"])["sessions"][0]["project"], json!(shop));
    let command = desk.pw_json(&["show", &id, "--json"])["resume_command"].to_string();
    assert!(command.contains(shop.to_str().unwrap()), "{command}");

    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "Reabierta shop");
    let reopened = &expect_sessions(&desk, 1)[0];
    assert_eq!((&reopened["session_id"], &reopened["project"]), (&json!(id), &json!(shop)));
    assert_eq!(desk.pane_format(&desk.panes()[0], "#{pane_current_path}"), shop.to_str().unwrap());
}

#[test]
fn with_no_line_about_a_move_the_folder_is_the_one_that_the_file_is_kept_under() {
    let desk = Desk::new();
    let (worktree, inner) = (desk.project.join(".claude/worktrees/fix"), desk.project.join("src"));
    let mut moved = Past::new(1, &desk.project, "work").says("entering");
    moved.project = worktree.clone();
    moved.says("inside").save(&desk);
    // It began with `/clear`, after a `cd` in Bash.
    let mut cleared = Past::new(2, &inner, "work").says("ok");
    cleared.project = desk.project.clone();
    cleared.save(&desk);
    assert_eq!(told(&desk, "1111abcd", "project"), json!(worktree));
    assert_eq!(told(&desk, "2222abcd", "project"), json!(desk.project));
    let sessions = desk.pw_json(&["report", "session", "--json"])["sessions"].take();
    assert_eq!([&sessions[0]["project"], &sessions[1]["project"]], [&json!(worktree), &json!(desk.project)]);
}

#[test]
fn only_its_own_words_name_a_conversation() {
    let desk = Desk::new();
    let summary = |text: &str, leaf: &Value| json!({"type": "summary", "summary": text, "leafUuid": leaf});
    let mut own = Past::new(1, &desk.project, "first prompt").says("ok").says("done");
    let leaf = own.lines[1]["uuid"].clone();
    own.lines.insert(0, summary("Its own summary", &leaf));
    let other = Past::new(2, &desk.project, "<teammate-message teammate_id=\"lead\">go</teammate-message>")
        .user(json!("Stop hook feedback:\nkeep going"))
        .user(json!("what was typed"))
        .says("ok")
        .line(summary("Its own summary", &leaf))
        .line(json!({"type": "custom-title", "customTitle": "Another's name", "sessionId": own.id}));
    own.save(&desk);
    other.save(&desk);
    assert_eq!(told(&desk, &own.id, "title"), "Its own summary");
    assert_eq!(told(&desk, &other.id, "title"), "what was typed");
    assert_eq!(desk.pw_json(&["show", &other.id, "--json"])["turns"], 1);
}

#[test]
fn an_account_named_by_a_relative_path_is_the_one_that_is_resumed() {
    let desk = Desk::new();
    let (shop, said) = (another_project(&desk, "shop"), desk.root.join("said"));
    Past::new(1, &shop, "work").says("ok").save_in(&desk, desk.project.join("acct").to_str().unwrap());
    let report = format!("echo \"$CLAUDE_CONFIG_DIR\" > {}; sleep 60", said.display());
    desk.stub("claude", &format!("[ \"$1\" = --version ] && exec echo '2.1.358 (Claude Code)'\n{report}"));
    desk.open(160);
    desk.type_line("CLAUDE_CONFIG_DIR=./acct pw resume");
    desk.expect(&["1 de 1"]);
    desk.keys(&["Enter"]);
    let account = desk.until("Claude Code", || fs::read_to_string(&said).ok().filter(|text| !text.is_empty()));
    assert_eq!(Path::new(account.trim()), desk.project.join("acct"));
}

#[test]
fn beside_a_shell_the_pane_shows_the_session_that_the_band_does() {
    let desk = in_tmux(160, "", "");
    let mut session = StandIn::start(&desk, "%0", "app", 111_000);
    session.spawn("buscar usos");
    let shell = desk.new_window();
    desk.expect(&["app ▸"]);
    press(&desk, "1");
    desk.expect(&[TABS, "buscar usos"]);
    session.finish("buscar usos");
    session.begin_another_conversation();
    session.spawn("tras limpiar");
    desk.expect(&["tras limpiar"]);

    let mut own = StandIn::start(&desk, &shell, "shop", 1_000);
    own.spawn("el de aquí");
    assert!(!desk.expect(&["el de aquí"]).contains("tras limpiar"));
}
