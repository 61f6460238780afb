//! What real Claude Code counts otherwise than pw, or only in its totals.

use std::fs;

use serde_json::json;

use super::*;
use crate::harness::{Signal, Step};

const SEARCHES: [&str; 2] = ["--allowedTools", "WebSearch"];

fn desk(settings: &str) -> Desk {
    Desk::builder().env("PW_LANG", "en").build().set_up(settings)
}

/// On Opus it costs $3.30.
fn expensive(text: &str) -> Step {
    Step::say(text).usage(0, 5_000, 400_000, 0)
}

/// `run:search` costs 18 cents in its transcript, and 22 in the request behind its search.
fn script_a_search(desk: &Desk) {
    let asking = Step::say("asking").usage(0, 500, 20_000, 0).tool("WebSearch", json!({"query": "run:web"}));
    desk.api.script("search", [asking, Step::say("searched").usage(0, 300, 0, 20_000)]);
    let searches = json!({"web_search_requests": 5});
    desk.api.script("web", [Step::say("found").usage(40_000, 500, 0, 0).usage_field("server_tool_use", searches)]);
}

/// In the band, `pw sessions`, `pw show`, `pw resume` and the report, while it is open.
#[track_caller]
fn expect_one_cost(desk: &Desk, claude: u32, usd: f64) {
    let session = desk.session_id(claude);
    desk.until_true(&format!("${usd} in pw sessions"), || {
        let live = row_of(&json!(desk.sessions()), &session);
        is_near(&live["cost_usd"], usd) && live["cost_is_estimate"] == false
    });
    desk.until_true("the band's cost", || desk.client().format("#{@pw_cost}") == Some(format!("${usd:.2}")));
    expect_on_record(desk, &session, usd);
}

#[track_caller]
fn expect_on_record(desk: &Desk, session: &str, usd: f64) {
    desk.shown(session, |shown| is_near(&shown["cost_usd"], usd) && shown["cost_is_estimate"] == false);
    let report = desk.pw_json(&["report", "session", "--json"]);
    assert_near("the report", &row_of(&report["sessions"], session)["totalCost"], usd);
    assert_near("pw resume", &row_of(&desk.pw_json(&["resume", "--json"]), session)["cost_usd"], usd);
}

fn expect_end(desk: &Desk) {
    desk.until_true("Claude Code and pw to end", || desk.claude_pids().is_empty() && desk.pw_pids().is_empty());
}

#[test]
fn a_resume_after_a_kill_has_all_that_was_spent() {
    let desk = desk("");
    desk.api.script("main", [expensive("spent")]);
    script_a_search(&desk);
    let claude = desk.start(160, &SEARCHES);
    let session = desk.session_id(claude);
    desk.turn(claude, "run:main", "spent");
    desk.turn(claude, "run:search", "searched");
    expect_one_cost(&desk, claude, 3.70);
    desk.signal(claude, Signal::KILL);
    expect_end(&desk);

    desk.new_window();
    let claude = desk.claude_with_band(&["--resume", &session]);

    expect_one_cost(&desk, claude, 3.70);
}

#[test]
fn a_web_search_costs_the_same_live_afterwards_and_from_the_transcript_alone() {
    let desk = desk("");
    script_a_search(&desk);
    let claude = desk.start(160, &SEARCHES);
    let session = desk.session_id(claude);
    desk.turn(claude, "run:search", "searched");
    expect_one_cost(&desk, claude, 0.40);

    desk.type_line("/exit");
    expect_end(&desk);
    expect_on_record(&desk, &session, 0.40);

    fs::remove_dir_all(desk.state()).unwrap();
    expect_on_record(&desk, &session, 0.40);
    let served = desk.api.served();
    assert_eq!(desk.pw_json(&["report", "--json"])["totals"]["totalTokens"], served.new_tokens() + served.cache_read);
}

#[test]
fn a_side_question_is_in_the_cost_without_another_turn() {
    let desk = desk("");
    desk.api.script("main", [expensive("spent")]);
    desk.api.script("aside", [Step::say("aside done").usage(0, 10_000, 0, 0)]);
    let claude = desk.start(160, &[]);
    desk.turn(claude, "run:main", "spent");

    desk.type_line("/btw run:aside");
    desk.expect(&["aside done"]);
    desk.keys(&["Escape"]);

    expect_one_cost(&desk, claude, 3.50);
}

#[test]
fn a_fork_pays_for_its_own_requests_and_has_its_miss_in_the_report_too() {
    let desk = desk("");
    script_a_search(&desk);
    desk.api.script("main", [expensive("spent")]);
    let first = desk.run(&[&["claude", "-p", "run:search", "--output-format", "json"], &SEARCHES[..]].concat()).json();
    let parent = first["session_id"].as_str().unwrap();

    let claude = desk.start(160, &["--resume", parent, "--fork-session"]);
    let fork = desk.session_id(claude);
    desk.turn(claude, "run:main", "spent");

    expect_one_cost(&desk, claude, 3.30);
    desk.type_line("/exit");
    expect_end(&desk);
    expect_on_record(&desk, &fork, 3.30);
    expect_on_record(&desk, parent, 0.40);
    let shown = desk.pw_json(&["show", &fork, "--json"])["cache_misses"][0].clone();
    let reported = row_of(&desk.pw_json(&["report", "cache", "--json"])["misses"], &fork);
    assert_eq!((&shown["tokens"], &shown["cause"]), (&json!(20_000), &reported["cause"]));
    assert_eq!((&reported["tokens"], &reported["cost"]), (&json!(20_000), &shown["cost_usd"]));
}

#[test]
fn a_model_from_the_settings_has_the_price_that_was_set_and_no_cap_goes_by_a_guess() {
    let prices = "[prices]\nmine = { input = 0.1, output = 0.1, cache_read = 0.1 }";
    let desk = desk(&format!("[budget]\nsession_usd = 1\nat_cap = \"stop\"\n{prices}"));
    let first = Step::say("first").usage(100_000, 50_000, 0, 0).tool("Bash", json!({"command": "true"}));
    desk.api.script("main", [first, Step::say("answered").usage(0, 50_000, 0, 100_000)]);
    let claude = desk.start(160, &["--model", "mine"]);

    desk.turn(claude, "run:main", "answered");

    expect_one_cost(&desk, claude, 0.03);
    assert!(!card_of(&desk, &desk.session_id(claude)).unwrap().is_stopped);
}

#[test]
fn with_no_transcript_the_totals_stand_in() {
    let desk = desk("");
    script_a_search(&desk);
    let flags = ["claude", "-p", "run:search", "--no-session-persistence", "--output-format", "json"];
    let answer = desk.run(&[&flags[..], &SEARCHES].concat()).json();
    expect_end(&desk);

    let shown = desk.pw_json(&["show", answer["session_id"].as_str().unwrap(), "--json"]);
    assert_near("pw show", &shown["cost_usd"], 0.40);
    assert_near("the report", &desk.pw_json(&["report", "--json"])["totals"]["totalCost"], 0.40);
}
