//! `pw resume --json`: what a search finds, and what is said of each conversation.

use super::*;

/// The numbers of the matches, in order.
fn found(desk: &Desk, words: &[&str]) -> String {
    let matches = desk.pw_json(&[&["resume", "--json", "--"], words].concat());
    matches.as_array().unwrap().iter().map(|one| &one["session_id"].as_str().unwrap()[..1]).collect()
}

#[test]
fn words_are_found_in_titles_and_in_what_was_said_and_nowhere_else() {
    let desk = Desk::new();
    let past = |number, prompt| Past::new(number, &desk.project, prompt);
    past(1, "plan the work").says("La migración está lista: a.*b \"C:\\tmp\"").save(&desk);
    past(2, "empieza").says("ok").user(json!("MIGRACIO\u{301}N de tablas")).save(&desk);
    past(3, "look").says("axxb").line(json!({"type": "custom-title", "customTitle": "Migracion anual"})).save(&desk);
    past(4, "other")
        .reply(json!({"type": "thinking", "thinking": "migración"}))
        .reply(json!({"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "migración"}}))
        .user(json!([{"type": "tool_result", "tool_use_id": "t", "content": [{"type": "text", "text": "migración"}]}]))
        .user(json!("<system-reminder>migración</system-reminder>"))
        .save(&desk);
    // As other programs write JSON, with Windows line ends, among lines that are none.
    let escaped = past(5, "quinta").says("la migración").save(&desk);
    let text = fs::read_to_string(&escaped).unwrap().replace('ó', "\\u00f3").replace("\":", "\": ");
    fs::write(escaped, format!("7\n{{\"type\":\"user\",\"mess\n{}", text.trim_end().replace('\n', "\r\n"))).unwrap();

    assert_eq!(found(&desk, &[]), "54321");
    for typed in ["MIGRACION", "migración", " Migra "] {
        assert_eq!(found(&desk, &[typed]), "5321", "{typed}");
    }
    let searches: [(&[&str], &str); 8] = [
        (&["migracion", "WORK"], "1"),
        (&["tablas empieza"], "2"),
        (&["a.*b"], "1"),
        (&["\"c:\\tmp\""], "1"),
        (&["("], ""),
        (&["assistant"], ""),
        (&["tablas", "work"], ""),
        (&["4444ABCD"], "4"),
    ];
    for (words, numbers) in searches {
        assert_eq!(found(&desk, words), numbers, "{words:?}");
    }
}

#[test]
fn each_has_its_title_folder_time_and_costs() {
    let desk = Desk::new();
    let mut past = Past::new(1, &desk.project, "fix\nthe parser").says("done");
    past.save(&desk);
    let expected = json!([{
        "session_id": past.id, "title": "fix the parser", "project": desk.project, "is_open": false, "branches": [], "pull_requests": [],
        "last_activity": "2026-03-01T10:00:00Z", "cost_usd": 0.82, "resume_cost_usd": 0.808,
    }]);
    assert_eq!(desk.pw_json(&["resume", "--json"]), expected);

    let renamings = [
        (json!({"type": "ai-title", "aiTitle": "Parser fix"}), "Parser fix"),
        (json!({"type": "custom-title", "customTitle": "mine"}), "mine"),
        (json!({"type": "ai-title", "aiTitle": "Later"}), "mine"),
    ];
    for (line, title) in renamings {
        past = past.line(line);
        past.save(&desk);
        assert_eq!(desk.pw_json(&["resume", "--json"])[0]["title"], title);
    }
    // It moves into a worktree, and Claude Code files it there.
    fs::remove_file(past.save(&desk)).unwrap();
    past.project.push(".claude/worktrees/fix");
    past.says("moved").save(&desk);
    assert_eq!(desk.pw_json(&["resume", "--json"])[0]["project"], json!(desk.project.join(".claude/worktrees/fix")));
}

#[test]
fn a_title_goes_with_its_transcript_and_a_damaged_index_is_made_again() {
    let desk = Desk::new();
    let is_stored = || {
        let files = walkdir::WalkDir::new(desk.state()).into_iter().flatten();
        files
            .filter_map(|file| fs::read(file.path()).ok())
            .any(|bytes| String::from_utf8_lossy(&bytes).contains("secreto"))
    };
    let transcript = Past::new(1, &desk.project, "un secreto").says("ok").save(&desk);
    Past::new(2, &desk.project, "other").says("ok").save(&desk);
    assert!(found(&desk, &[]) == "21" && is_stored());

    for index in fs::read_dir(desk.state().join("titles")).unwrap() {
        fs::write(index.unwrap().path(), "pw titles 1\ndamaged").unwrap();
    }
    assert_eq!(found(&desk, &["SECRETO"]), "1");
    fs::remove_file(transcript).unwrap();
    assert!(found(&desk, &[]) == "2" && !is_stored());
}

#[test]
fn what_cannot_be_resumed_gets_one_clear_line() {
    let desk = Desk::new();
    assert_one_line(&desk.pw(&["resume"]).failure(), "necesita un terminal");
    assert_one_line(&Desk::builder().without("tmux").build().pw(&["resume", "word"]).failure(), "apt install tmux");
    assert_one_line(&desk.pw(&["resume", "--interrupted"]).success(), "ninguna conversación interrumpida");

    let foreign = Past::new(1, &desk.project, "theirs").says("ok");
    foreign.save_in(&desk, "work");
    desk.output(desk.command("pw").arg("setup").env("CLAUDE_CONFIG_DIR", desk.home.join("work"))).success();
    assert_eq!(found(&desk, &["theirs"]), "");
    assert_one_line(&desk.pw(&["resume", &foreign.id]).failure(), "es de otra cuenta");

    let mut deleted = crate::harness::StandIn::outside(&desk, "deleted-0001");
    deleted.spend("turn", 10);
    deleted.end();
    assert_one_line(&desk.pw(&["resume", "deleted-0001"]).failure(), "su transcripción se ha borrado");
}
