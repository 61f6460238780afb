//! Long pauses, with the clock moved: the keeper's plan against Claude Code's own compaction.

mod breaks;
mod ways;

use std::time::Duration;

use serde_json::Value;

use super::{KEEP, ending_at, expect_in_pane, open_tab, summaries, working_at};
use crate::harness::{COMPACTION, Desk, PING, Request};

/// Ends a turn at 500,000 tokens with the keeper on, and returns the side pane, on tab 4.
fn paused() -> (Desk, String) {
    let desk = Desk::new().with_movable_clock().set_up("keep_cache = true");
    desk.api.script("main", [working_at(30_000), ending_at(500_000, "paused")]);
    let claude = desk.start(160, &[]);
    let pane = open_tab(&desk, "sesion");
    desk.turn(claude, "run:main", "paused");
    expect_in_pane(&desk, &pane, &["Hará 11 pings más"]);
    (desk, pane)
}

/// Moves the clock to when Claude Code would compact, which it does only if its timer is on time. Returns once it has
/// run since then.
fn reach_minute_54(desk: &Desk) {
    desk.let_orders_be_applied(690_000);
    let left = desk.sessions()[0]["cache_seconds_left"].as_u64().unwrap();
    desk.skip_time(Duration::from_secs(left - 359));
    desk.let_orders_be_applied(700_000);
}

/// The lifetime of each cache mark.
fn marks(request: &Request) -> Vec<Value> {
    let body = request.json();
    let messages = body["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_array());
    let blocks = [&body["system"], &body["tools"]].into_iter().filter_map(Value::as_array).chain(messages).flatten();
    blocks.filter_map(|block| Some(block.get("cache_control")?["ttl"].clone())).collect()
}

#[test]
fn twelve_hours_bring_eleven_pings_and_one_compaction_which_is_pws() {
    let (desk, _) = paused();

    reach_minute_54(&desk);
    for sent in 1..=11 {
        desk.skip_time(Duration::from_mins(if sent == 1 { 1 } else { 55 }));
        desk.expect_requests(PING, sent);
        desk.until_true("the cache to be renewed", || desk.sessions()[0]["cache_seconds_left"].as_u64() > Some(3_000));
        assert_eq!(desk.api.requests_for(COMPACTION).len(), 0);
    }
    desk.skip_time(Duration::from_mins(55));
    desk.until("the summary", || summaries(&desk).pop());
    desk.skip_time(Duration::from_mins(60));
    desk.type_line("/tokens-compact");
    desk.expect(&["700.000"]);

    let (main, pings, compactions) =
        (&desk.api.requests_for("main")[0], desk.api.requests_for(PING), desk.api.requests_for(COMPACTION));
    assert_eq!((pings.len(), compactions.len(), summaries(&desk).len()), (11, 1, 1));
    assert!(compactions[0].prompt().contains(KEEP));
    for ping in &pings {
        assert!(!marks(ping).is_empty() && marks(ping).iter().all(|ttl| ttl == "1h"), "{:?}", marks(ping));
        assert_eq!((&ping.betas, &ping.json()["max_tokens"]), (&main.betas, &1.into()));
    }
}

#[test]
fn with_the_keeper_switched_off_claude_code_compacts_by_itself_as_tab_4_says() {
    let (desk, pane) = paused();

    desk.pw(&["agentes", "cache", "no"]).success();
    expect_in_pane(&desk, &pane, &["Claude Code compactará por su cuenta a las"]);
    reach_minute_54(&desk);

    desk.expect_requests(COMPACTION, 1);
    assert_eq!(desk.api.requests_for(PING).len(), 0);
}
