//! Team accounts, on which a policy of Claude Code's keeps some events from plugins.

use std::fs;

use super::{PLAN_TOOL, ending_at, quit, summaries};
use crate::harness::{Desk, SUMMARY, Step};

fn account(kind: &str) -> Desk {
    Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", kind).build().set_up("")
}

#[test]
fn a_compaction_leaves_its_summary_and_the_plan_tool_says_when_to_call_it() {
    let desk = account("team");
    desk.api.script("main", [ending_at(300_000, "full")]);
    desk.api.on_compaction(Step::summary(SUMMARY).usage(4, 700, 30, 300_000));
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    desk.turn(claude, "run:main", "full");

    desk.type_line("/compact");

    let summary = desk.until("the summary", || summaries(&desk).pop());
    assert_eq!(fs::read_to_string(&summary).unwrap(), format!("{SUMMARY}\n"));
    desk.expect(&["Resumen guardado en"]);
    quit(&desk, claude);
    let shown = desk.pw_json(&["show", &session, "--json"]);
    assert_eq!((shown["compactions"].as_array().unwrap().len(), summaries(&desk).len()), (1, 1));
    let served = desk.api.served();
    desk.shown(&session, |shown| shown["spent"]["total"] == served.new_tokens());
    assert_eq!(desk.pw_json(&["report", "--json"])["totals"]["totalTokens"], served.new_tokens() + served.cache_read);
    let request = desk.api.requests_for("main")[0].json();
    let plan = request["tools"].as_array().unwrap().iter().find(|tool| tool["name"] == PLAN_TOOL).unwrap();
    assert!(plan["description"].as_str().unwrap().contains("For work of three steps or more"));
}

#[test]
fn doctor_names_what_the_policy_blocks_only_where_there_is_one() {
    let says_so = |kind| account(kind).pw(&["doctor"]).success().contains("la política de tu organización");
    assert_eq!(["team", "max"].map(says_so), [true, false]);
}
