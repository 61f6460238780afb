//! What only the plugin can add to a conversation's record: rewinds, changes of model, misses and its end.

use std::fs;

use serde_json::json;

use crate::harness::{COMPACTION, Desk, PING, Step};

fn at(context: u64, text: &str) -> Step {
    Step::say(text).usage(0, 20, 1_000, context - 1_000)
}

#[test]
fn a_rewind_takes_the_context_back_at_once_and_what_was_spent_stays() {
    let desk = Desk::new().set_up("");
    desk.api.script("one", [at(31_000, "first done")]);
    desk.api.script("two", [Step::say("second done").usage(0, 20, 156_000, 31_000)]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:one", "first done");
    desk.turn(claude, "run:two", "second done");
    desk.expect(&["187.000"]);

    desk.type_line("/rewind");
    desk.expect(&["(current)"]);
    desk.keys(&["Up", "Enter"]);
    desk.expect(&["Restore conversation"]);
    desk.keys(&["Enter"]);

    desk.expect(&["Contexto: 31.000"]);
    let shown = desk.shown(&desk.session_id(claude), |shown| shown["context"] == 31_000 && shown["turns"] == 1);
    assert_eq!(shown["spent"]["total"], desk.api.served().new_tokens());
}

#[test]
fn after_a_change_of_model_the_cache_is_cold_and_the_miss_gets_one_notice() {
    let desk = Desk::new().set_up("");
    desk.api.script("one", [at(399_900, "first done")]);
    desk.api.script("two", [Step::say("second done").usage(0, 20, 400_000, 0)]);
    let claude = desk.start(200, &[]);
    let session = desk.session_id(claude);
    desk.turn(claude, "run:one", "first done");

    desk.type_line("/model claude-sonnet-5-6");
    desk.until_true("the cache to be cold", || {
        if desk.screen().contains("Switch model?") {
            desk.keys(&["Enter"]);
        }
        desk.sessions()[0]["cache_seconds_left"] == 0
    });
    desk.expect(&["Set model to"]);
    desk.turn(claude, "run:two", "second done");

    let screen = desk.expect(&["cambio de modelo", "399.900", "1,56 $"]);
    assert_eq!(screen.matches("Caché perdida").count(), 1);
    desk.until_true("the cache to be warm", || desk.sessions()[0]["cache_seconds_left"].as_u64() > Some(3_000));
    let journal = fs::read_to_string(desk.state().join(format!("journals/{session}.jsonl"))).unwrap();
    assert!(journal.contains("miss_explained") && journal.contains("system_tools"), "{journal}");
}

#[cfg(target_os = "linux")]
#[test]
fn a_conversation_that_is_resumed_after_its_cache_expired_says_so_before_its_first_request() {
    let desk = Desk::new().with_movable_clock();
    desk.api.script("main", [at(100_000, "done")]);
    let session = desk.run(&["claude", "-p", "run:main", "--output-format", "json"]).json()["session_id"].clone();
    let desk = desk.set_up("");
    desk.start(160, &["--resume", session.as_str().unwrap()]);
    desk.expect(&["Contexto: 100.000", "caché —"]);

    desk.skip_time(std::time::Duration::from_mins(61));

    desk.expect(&["caché fría: la próxima petición ≈0,80 $"]);
}

#[test]
fn the_ledger_has_a_conversation_with_its_ping_and_compaction_though_no_report_ever_saw_it() {
    let desk = Desk::new().set_up("keep_cache = true\ncache_lead_seconds = 3599");
    desk.api.script("main", [at(300_000, "paused")]);
    // A ping that misses is the pause's last.
    desk.api.on_ping(Step::say("ok").usage(2, 1, 300_000, 0));
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    desk.turn(claude, "run:main", "paused");
    desk.expect_requests(PING, 1);
    desk.shown(&session, |shown| shown["spent"]["total"].as_u64() > Some(300_000));
    desk.type_line("/compact");
    desk.expect(&["Resumen guardado en"]);
    desk.expect_status(claude, "idle");
    let band = desk.until("the compaction in the band", || {
        // Claude Code's own cost comes a moment after the tokens. Without the summary it is $2.47.
        let card = desk.sessions().pop().filter(|card| card["cost_usd"].as_f64() > Some(2.48))?;
        (card["spent"]["total"] == desk.api.served().new_tokens()).then_some(card)
    });

    desk.type_line("/exit");
    desk.until_true("every process to end", || desk.claude_pids().is_empty() && desk.pw_pids_of("bridge").is_empty());
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    fs::remove_dir_all(desk.state().join("journals")).unwrap();

    let totals = &desk.pw_json(&["report", "daily", "--json"])["totals"];
    let spend: u64 =
        ["inputTokens", "outputTokens", "cacheCreationTokens"].iter().map(|key| totals[key].as_u64().unwrap()).sum();
    assert_eq!((json!(spend), desk.api.requests_for(COMPACTION).len()), (band["spent"]["total"].clone(), 1));
    let gap = totals["totalCost"].as_f64().unwrap() - band["cost_usd"].as_f64().unwrap();
    assert!(gap.abs() < 0.005, "{totals} {band}");
}

#[test]
fn a_new_name_is_on_the_card_at_once_and_a_plan_call_is_one_line() {
    let desk = Desk::new().set_up("");
    let steps = json!([{"title": "Read", "status": "completed"}, {"title": "Write it", "status": "in_progress"}]);
    desk.api.script("main", [Step::say("planning").tool("mcp__pw__plan", json!({"steps": steps})), at(31_000, "done")]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "done");
    let screen = desk.expect(&["Plan 1/2 · Write it"]);
    assert!(!screen.contains("in_progress") && !screen.contains("⎿  ok"), "{screen}");

    desk.type_line("/rename the importer");

    let card = desk.state().join(format!("live/{claude}/card.json"));
    desk.until_true("the title", || fs::read_to_string(&card).unwrap().contains(r#""title":"the importer""#));
}

#[test]
fn enter_opens_a_turn_of_a_live_conversation() {
    let desk = Desk::new().set_up("");
    let notes = desk.write(desk.project.join("notes.txt"), "one line");
    let reading = Step::say("reading").usage(0, 20, 30_000, 0).tool("Read", json!({"file_path": notes}));
    let details = json!({"thinking_tokens": 380});
    let done = Step::say("done").usage(0, 480, 5_020, 30_000).usage_field("output_tokens_details", details);
    desk.api.script("main", [reading, done]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "done");
    desk.type_line("/pw turnos");
    desk.expect(&["[6 Turnos]", "#1 "]);

    desk.tmux(&["send-keys", "-t", &desk.side_panes()[0], "Enter"]);

    desk.expect(&["Resultados mayores", "Read notes.txt", "5.000", "380 tokens, el 76%"]);
}
