//! Compacting at breaks, with the real host and requests billed by their size. The clock is moved where minutes pass.

use std::fs;
use std::time::Duration;

use pw::claude::decoder::Wants;
use pw::model::books::timeline::CompactionReason;
use pw::model::report::Scope;
use pw::records::usage;
use serde_json::json;

use crate::choices::{KEEP, expect_exact_tokens, quit, summaries};
use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Gate, PING, SUMMARY, Signal, Step};

const BREAKS: &str = "auto_open = false\n[saving]\nbreak_at = '150k'\n";
const COUNTDOWN: &str = "a b skips";
const ANSWER: &str = "Shall I port the tests too?";

/// A desk in English whose script `main` takes the context to about 220,000 tokens.
pub fn desk_with_large_work(account: &str, settings: &str) -> Desk {
    let builder = Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", account).env("PW_LANG", "en");
    let desk = builder.build().with_movable_clock().set_up(settings);
    desk.api.bill_by_size();
    desk.api.script(
        "main",
        [desk.filling(200_000), Step::default().tool("Glob", json!({"pattern": "*"})), Step::say(ANSWER)],
    );
    desk
}

/// Ends a turn with a large context, and returns Claude Code's pid.
pub fn work(desk: &Desk) -> u32 {
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", ANSWER);
    let context = desk.api.requests_for("main").pop().unwrap().usage.context();
    desk.until_true("the last reply's context", || desk.sessions()[0]["context"] == context);
    assert!(context > 200_000);
    claude
}

fn compactions(desk: &Desk) -> usize {
    desk.api.requests_for(COMPACTION).len()
}

/// Moves the clock, and returns once the bridge and the plugin have both run since then.
fn let_pass(desk: &Desk, minutes: u64) {
    desk.skip_time(Duration::from_mins(minutes));
    let threshold = desk.until("the threshold", || desk.sessions().first()?["compacts_at"].as_u64()) + 1_000;
    desk.let_orders_be_applied(threshold);
}

#[track_caller]
fn expect_no_break(desk: &Desk, minutes: u64) {
    let_pass(desk, minutes);
    desk.expect_gone(&[COUNTDOWN, "compacting"]);
    assert_eq!(compactions(desk), 0);
}

/// Replaces the bridge, and waits for the next.
fn kill_bridge(desk: &Desk) {
    let killed = desk.pw_pids_of("bridge");
    killed.iter().for_each(|bridge| desk.signal(*bridge, Signal::KILL));
    desk.until_true("another bridge", || desk.pw_pids_of("bridge").iter().any(|pid| !killed.contains(pid)));
    desk.until_true("its card", || desk.sessions().first().is_some_and(|card| card["compacts_at"].is_u64()));
}

/// The reasons on the replies that follow compactions, as the ledger alone has them.
fn reasons_in_ledger(desk: &Desk) -> Vec<CompactionReason> {
    desk.pw(&["report"]).success();
    fs::remove_dir_all(desk.home.join(".claude/projects")).unwrap();
    fs::remove_dir_all(desk.state().join("journals")).unwrap();
    let counted = usage::count(&desk.paths(), Wants::Requests, 0).unwrap();
    let selection = Scope::default().select(&counted.log);
    let reasons = selection.map_conversations(|threads| {
        let replies = selection.requests(threads).filter(|request| request.is_reply());
        Vec::from_iter(replies.filter_map(|reply| reply.lead_up.compaction_reason))
    });
    reasons.concat()
}

fn a_break_compacts_once_and_the_draft_survives(account: &str) {
    let desk = desk_with_large_work(account, &format!("keep_cache = true\n{BREAKS}"));
    let claude = work(&desk);
    let session = desk.session_id(claude);
    desk.expect(&["compacts in", COUNTDOWN]);

    // Typing starts the countdown again.
    desk.skip_time(Duration::from_mins(2));
    desk.until_true("the countdown's last minute", || {
        let screen = desk.screen();
        (1..=5).any(|tens| screen.contains(&format!("compacts in {tens}0s")))
    });
    desk.client().type_text("a draft");
    desk.expect(&["compacts in 3m"]);
    let_pass(&desk, 2);
    assert_eq!(compactions(&desk), 0);

    desk.skip_time(Duration::from_mins(1));
    let summary = desk.until("the summary", || summaries(&desk).pop());
    assert_eq!(fs::read_to_string(summary).unwrap(), format!("{SUMMARY}\n"));
    desk.expect(&["Compacted at a break", "❯\u{a0}a draft"]);
    let compaction = desk.api.requests_for(COMPACTION).remove(0);
    assert!(compaction.prompt().contains(KEEP) && compaction.prompt().contains("still open, word for word"));
    assert!(compaction.usage.cache_read > 200_000, "the summary found the cache: {:?}", compaction.usage);

    // The rest of an hour, with the keeper on.
    let_pass(&desk, 51);
    let_pass(&desk, 6);
    desk.keys(&["Enter"]);
    desk.expect_turn_to_end(claude, "after compaction");
    let next = desk.api.requests_for(AFTER_COMPACTION).remove(0);
    assert!(next.prompt().contains("a draft") && next.usage.context() < 60_000, "{:?}", next.usage);
    assert_eq!((compactions(&desk), desk.api.requests_for(PING).len(), summaries(&desk).len()), (1, 0, 1));
    let shown = expect_exact_tokens(&desk, &session);
    assert_eq!((&shown["compactions"][0]["reason"], desk.log()), (&json!("break"), String::new()));
    quit(&desk, claude);
    assert_eq!(reasons_in_ledger(&desk), [CompactionReason::Break]);
}

#[test]
fn on_max_a_break_compacts_once_and_the_draft_survives() {
    a_break_compacts_once_and_the_draft_survives("max");
}

#[test]
fn on_team_a_break_compacts_once_and_the_draft_survives() {
    a_break_compacts_once_and_the_draft_survives("team");
}

fn no_break_comes_under_an_agent_or_a_question_or_after_the_key(account: &str) {
    let (desk, gate) = (desk_with_large_work(account, BREAKS), Gate::new());
    let options = [json!({"label": "Yes", "description": "do"}), json!({"label": "No", "description": "don't"})];
    let question = json!({"question": "Which way?", "header": "Way", "multiSelect": false, "options": options});
    desk.api
        .script("ask", [Step::default().tool("AskUserQuestion", json!({"questions": [question]})), Step::say("noted")]);
    desk.api.script("launch", [Step::default().agent("Explore", "a look", "look"), Step::say("launched")]);
    desk.api.script("look", [Step::say("seen").held(&gate)]);
    let claude = work(&desk);

    desk.expect(&[COUNTDOWN]);
    desk.keys(&["C-b", "a", "b"]);
    desk.expect_gone(&[COUNTDOWN]);
    kill_bridge(&desk);
    expect_no_break(&desk, 4);

    desk.type_line("run:ask");
    desk.expect_status(claude, "waiting");
    expect_no_break(&desk, 4);
    // A dialog that has only just been drawn ignores keys.
    desk.until_true("the answer", || {
        if desk.screen().contains("enter to select") {
            desk.keys(&["Enter"]);
        }
        desk.api.requests_for("ask").len() > 1
    });
    desk.expect_turn_to_end(claude, "noted");
    desk.expect(&[COUNTDOWN]);

    desk.type_line("run:launch");
    desk.expect(&["launched"]);
    desk.expect_held(&gate);
    expect_no_break(&desk, 4);
    desk.finish_agent_after(claude, "launched", &gate);

    desk.expect(&[COUNTDOWN]);
    desk.skip_time(Duration::from_mins(3));
    desk.until("the summary", || summaries(&desk).pop());
    assert_eq!(compactions(&desk), 1);
}

#[test]
fn on_max_no_break_comes_under_an_agent_or_a_question_or_after_the_key() {
    no_break_comes_under_an_agent_or_a_question_or_after_the_key("max");
}

#[test]
fn on_team_no_break_comes_under_an_agent_or_a_question_or_after_the_key() {
    no_break_comes_under_an_agent_or_a_question_or_after_the_key("team");
}

#[test]
fn a_prompt_sent_meanwhile_goes_through_even_if_the_bridge_dies() {
    let (desk, gate) = (desk_with_large_work("max", BREAKS), Gate::new());
    desk.api.on_compaction(Step::summary(SUMMARY).held(&gate));
    desk.api.script("next", [Step::say("went through")]);
    let claude = work(&desk);
    desk.expect(&[COUNTDOWN]);
    desk.skip_time(Duration::from_mins(3));
    desk.expect_held(&gate);
    desk.expect(&["compacting…"]);

    kill_bridge(&desk);
    let_pass(&desk, 4);
    desk.type_line("run:next");
    gate.open();

    desk.expect(&["went through"]);
    assert!(desk.api.requests_for("next")[0].body.contains(SUMMARY));
    let shown = desk.shown(&desk.session_id(claude), |shown| shown["compactions"][0]["reason"] == "break");
    assert_eq!((compactions(&desk), summaries(&desk).len(), shown["compactions"].as_array().unwrap().len()), (1, 1, 1));
}

#[test]
fn a_failure_is_said_once_and_nothing_is_tried_again_until_there_is_new_work() {
    let desk = desk_with_large_work("max", &format!("keep_cache = true\n{BREAKS}"));
    desk.api.on_compaction(Step::error(400, "no summaries today"));
    desk.api.script("more", [Step::say("more is done")]);
    let claude = work(&desk);
    desk.expect(&[COUNTDOWN]);
    desk.skip_time(Duration::from_mins(3));
    desk.expect(&["Could not compact (Error during compaction: API Error: 400 no summaries today)"]);
    let tried = compactions(&desk);

    kill_bridge(&desk);
    let_pass(&desk, 10);
    assert_eq!((compactions(&desk), desk.screen().matches("Could not compact").count()), (tried, 1));

    desk.turn(claude, "run:more", "more is done");
    desk.expect(&[COUNTDOWN]);
    assert!(desk.api.requests_for("more")[0].usage.cache_read > 200_000);
}

#[test]
fn nothing_is_compacted_on_a_cold_cache_after_a_resume_or_in_a_run_with_no_prompt_box() {
    let desk = desk_with_large_work("max", &format!("{BREAKS}break_after_seconds = 600"));
    let claude = work(&desk);
    desk.expect(&[COUNTDOWN]);

    expect_no_break(&desk, 70);
    desk.expect(&["cache cold", "(tab 5)"]);

    quit(&desk, claude);
    let claude = desk.claude_with_band(&["--continue"]);
    desk.until_true("the point", || desk.sessions()[0]["compacts_at"].is_u64());
    expect_no_break(&desk, 11);

    quit(&desk, claude);
    desk.configure(&format!("{BREAKS}break_after_seconds = 1"));
    desk.api.script("slow", [Step::default().tool("Bash", json!({"command": "sleep 3", "run_in_background": true}))]);
    desk.run(&["claude", "-p", "--continue", "--permission-mode", "acceptEdits", "run:slow"]).success();
    assert_eq!(compactions(&desk), 0);
}

#[test]
fn a_five_minute_cache_brings_the_break_forward() {
    let desk = desk_with_large_work("max", &format!("{BREAKS}break_after_seconds = 1800"));
    let claude_settings = desk.home.join(".claude/settings.json");
    let mut settings: serde_json::Value = serde_json::from_slice(&fs::read(&claude_settings).unwrap()).unwrap();
    settings["promptCacheTtl"] = "5m".into();
    desk.write(claude_settings, settings.to_string());
    work(&desk);
    desk.expect(&["compacts in 4m"]);

    let left = desk.sessions()[0]["cache_seconds_left"].as_u64().unwrap();
    desk.skip_time(Duration::from_secs(left - 30));

    assert!(desk.expect_requests(COMPACTION, 1)[0].usage.cache_read > 200_000);
}

#[test]
fn a_conversation_that_is_open_twice_is_left_alone() {
    let desk = desk_with_large_work("max", BREAKS);
    let session = desk.session_id(work(&desk));
    desk.tmux(&["new-window"]);
    desk.claude_with_band(&["--resume", &session]);
    desk.tmux(&["last-window"]);
    desk.expect(&[COUNTDOWN]);

    expect_no_break(&desk, 4);
}

#[test]
fn a_session_past_a_cap_that_stops_is_not_compacted_even_by_claude_code() {
    let desk = desk_with_large_work("max", BREAKS);
    work(&desk);
    desk.expect(&[COUNTDOWN]);

    desk.configure(&format!("{BREAKS}[budget]\nsession_usd = 1\nat_cap = 'stop'"));
    desk.expect_gone(&[COUNTDOWN]);

    expect_no_break(&desk, 4);
    let left = desk.sessions()[0]["cache_seconds_left"].as_u64().unwrap();
    desk.skip_time(Duration::from_secs(left - 359));
    expect_no_break(&desk, 0);
}
