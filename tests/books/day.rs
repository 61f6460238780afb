//! The day's cost, which each process works out for its own midnight and at the prices in force.

use pw::model::{HOUR, Millis};
use pw::os::system::now;
use serde_json::json;

use super::*;
use crate::harness::StandIn;

const CAP: &str = "[budget]\nday_usd = 1000\n";

/// A conversation of one reply, which cost a dollar.
fn past(desk: &Desk, session: &str, at: Millis) {
    let usage = json!({"input_tokens": 0, "output_tokens": 50_000});
    let message = json!({"id": session, "model": "claude-opus-5-5", "content": [], "usage": usage});
    let timestamp = chrono::DateTime::from_timestamp_millis(at).unwrap().to_rfc3339();
    let line = json!({"type": "assistant", "timestamp": timestamp, "sessionId": session, "message": message});
    desk.write(format!(".claude/projects/p/{session}.jsonl"), format!("{line}\n"));
}

#[track_caller]
fn expect_day(desk: &Desk, session: &str, usd: f64) {
    desk.until_true(&format!("a day of ${usd} in {session}"), || {
        card_of(desk, session).is_some_and(|card| is_near(&json!(card.today_usd), usd))
    });
}

#[test]
fn a_price_that_is_mistyped_and_mended_leaves_no_trace() {
    let desk = Desk::builder().env("TZ", &zone_at(12)).build();
    desk.write_settings(CAP);
    past(&desk, "earlier", now() - HOUR);
    let mut live = StandIn::outside(&desk, "live");
    live.spend("turn", 100_000);
    expect_day(&desk, "live", 3.0);

    desk.write_settings(&format!("{CAP}[prices]\nopus-5-5 = {{ input = 4, output = 2000, cache_read = 0.2 }}\n"));
    expect_day(&desk, "live", 300.0);
    assert_near("pw budget", &desk.pw_json(&["budget", "--json"])["today_usd"], 300.0);

    desk.write_settings(CAP);
    expect_day(&desk, "live", 3.0);
    assert_near("pw budget", &desk.pw_json(&["budget", "--json"])["today_usd"], 3.0);
}

#[test]
fn sessions_and_commands_in_two_zones_each_have_their_own_day_and_come_to_rest() {
    let (desk, small_hours) = (Desk::builder().env("TZ", &zone_at(12)).build(), zone_at(2));
    desk.write_settings(CAP);
    past(&desk, "earlier", now() - 6 * HOUR);
    let mut here = StandIn::outside(&desk, "here");
    let mut there = StandIn::outside_as(&desk, "there", desk.command("pw").env("TZ", &small_hours));
    here.spend("one", 100_000);
    there.spend("other", 200_000);
    expect_day(&desk, "here", 7.0);
    expect_day(&desk, "there", 6.0);

    let asked = desk.output(desk.command("pw").args(["budget", "--json"]).env("TZ", &small_hours)).json();
    assert_near("pw budget", &asked["today_usd"], 6.0);

    desk.until_true("the counts to end", || desk.pw_pids().len() == 2);
    let shared = desk.files(desk.state(), "json").into_iter().find(|path| path.to_str().unwrap().contains("recent-"));
    let before = std::fs::read(shared.as_ref().unwrap()).unwrap();
    for bridge in [&mut here, &mut there] {
        bridge.prompt("nothing is spent");
    }
    assert_eq!(std::fs::read(shared.unwrap()).unwrap(), before);
    expect_day(&desk, "here", 7.0);
}
