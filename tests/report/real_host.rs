//! Transcripts that real Claude Code wrote.

use super::*;
use crate::corpus::{rows, tokens};
use crate::harness::{Step, Usage};

fn counts(usage: Usage) -> [u64; 4] {
    [usage.input, usage.output, usage.cache_write, usage.cache_read]
}

#[test]
fn a_session_with_a_subagent_a_resume_and_a_fork_adds_up_to_what_the_api_served() {
    let desk = english();
    let launch = json!({"subagent_type": "Explore", "description": "find uses", "prompt": "run:search"});
    let launching = Step::say("launching").usage(7, 800, 2_000, 20_000).tool("Agent", launch);
    desk.api.script("main", [launching, Step::say("agent is off").usage(3, 100, 500, 22_000)]);
    desk.api.script("search", [Step::say("found").usage(10, 240, 9_300, 0).five_minute_cache()]);
    desk.api.script("resumed", [Step::say("again").usage(1, 20, 300, 23_000)]);
    desk.api.script("forked", [Step::say("aside").usage(2, 40, 600, 24_000)]);
    let claude = |args: &[&str]| desk.run(&[&["claude", "--output-format", "json", "-p"], args].concat()).json();

    // The fork's id sorts first, so that it would take the copied replies if ids decided.
    let (session, fork) = ("ffffffff-0000-4000-8000-000000000000", "00000000-0000-4000-8000-000000000000");

    let first = claude(&["run:main", "--session-id", session, "--permission-mode", "acceptEdits"]);
    let totals = &report(&desk, &[])["totals"];
    let difference = totals["totalCost"].as_f64().unwrap() - first["total_cost_usd"].as_f64().unwrap();
    assert!(difference.abs() < 1e-9, "{totals} against {first}");

    claude(&["run:resumed", "--resume", session]);
    claude(&["run:forked", "--resume", session, "--fork-session", "--session-id", fork]);

    let (by_session, by_agent) = (report(&desk, &["session"]), report(&desk, &["agent"]));
    assert_eq!(tokens(&by_session["totals"]), counts(desk.api.served()));
    let sessions = rows(&by_session["sessions"], "sessionId");
    assert_eq!(sessions[fork], counts(desk.api.served_for("forked")));
    assert_eq!(rows(&by_agent["agents"], "agentType")["Explore"], counts(desk.api.served_for("search")));
    assert_eq!(by_session["sessions"][0]["project"], desk.project.to_str().unwrap());
}

#[test]
fn misses_after_a_real_search_for_tools_and_a_real_resume_are_named() {
    let desk = Desk::builder().env("PW_LANG", "en").env("ENABLE_TOOL_SEARCH", "true").build();
    let search = json!({"query": "select:CronList", "max_results": 1});
    let searching = Step::say("searching").usage(1, 20, 30_000, 0).tool("ToolSearch", search);
    desk.api.script("main", [searching, Step::say("loaded").usage(1, 20, 31_000, 0)]);
    desk.api.script("resumed", [Step::say("again").usage(1, 20, 32_000, 0)]);
    desk.run(&["claude", "-p", "run:main"]).success();
    desk.run(&["claude", "-p", "run:resumed", "--continue"]).success();

    let misses = columns(&report(&desk, &["cache"])["misses"], &["cause", "reason", "toolsLoaded"]);
    assert_eq!(misses, json!([["other", "resume", []], ["tools", "tool_loaded", ["CronList"]]]));
}
