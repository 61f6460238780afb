//! `pw report blocks`, against ccusage.

use chrono::{SecondsFormat, TimeDelta, Utc};

use super::*;
use crate::corpus;

/// Both reports' blocks under the same flags.
fn both(desk: &Desk, flags: &[&str]) -> [Value; 2] {
    let args = [&["blocks", "--offline"], flags].concat();
    let theirs = desk.output(desk.command(corpus::ccusage()).arg("claude").args(&args).arg("--json")).json();
    [report(desk, &args)["blocks"].take(), theirs["blocks"].clone()]
}

/// Whether ours has all that theirs has, with fractions alike to a millionth.
fn covers(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::Object(ours), Value::Object(theirs)) => {
            theirs.iter().all(|(key, theirs)| ours.get(key).is_some_and(|ours| covers(ours, theirs)))
        }
        (Value::Array(ours), Value::Array(theirs)) => {
            ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(ours, theirs)| covers(ours, theirs))
        }
        (Value::Number(ours), Value::Number(theirs)) => {
            (ours.as_f64().unwrap() - theirs.as_f64().unwrap()).abs() < 1e-6
        }
        _ => ours == theirs,
    }
}

#[test]
fn the_blocks_of_a_generated_account_are_those_of_ccusage() {
    let desk = english();
    corpus::generate(&desk.home.join(".claude"), 5, 3_000_000);
    // Its `entries` also count the lines that Claude Code writes for an error, which are no requests.
    let keys = ["id", "startTime", "endTime", "actualEndTime", "isGap", "tokenCounts", "totalTokens"];
    let cases: [&[&str]; 3] =
        [&[], &["-n", "2.5", "-o", "desc"], &["-s", "20261001", "-u", "20261101", "-z", "Asia/Tokyo"]];
    for flags in cases {
        let [ours, theirs] = both(&desk, flags);
        assert!(theirs.as_array().unwrap().len() > 3, "{flags:?}");
        assert_eq!(columns(&ours, &keys), columns(&theirs, &keys), "{flags:?}");
    }
}

#[test]
fn the_active_block_has_the_pace_and_the_projection_of_ccusage() {
    let (desk, now) = (english(), Utc::now());
    let line = |minutes: i64| {
        let at = (now - TimeDelta::minutes(minutes)).to_rfc3339_opts(SecondsFormat::Millis, true);
        let model = if minutes % 2 == 0 { "claude-opus-4-5" } else { "claude-haiku-4-5" };
        reply(&minutes.to_string(), 20_000).model(model).usage("cache_read_input_tokens", 500_000).at(&at)
    };
    transcript(&desk, "p/s.jsonl", &[6000, 5991, 900, 891, 95, 40, 10].map(line));
    let cases: [&[&str]; 4] = [&["--recent"], &["--active"], &["-t", "max"], &["-a", "--token-limit", "90000000"]];
    for flags in cases {
        // The minutes that are left can tick between the two programs, but not twice running.
        let agreed = (0..2).map(|_| both(&desk, flags)).find(|[ours, theirs]| covers(ours, theirs));
        let [ours, _] = agreed.unwrap_or_else(|| panic!("{flags:?}: {:#}", json!(both(&desk, flags))));
        assert!(ours.as_array().unwrap().last().unwrap()["projection"]["totalTokens"].as_u64() > Some(1_560_000));
    }
    assert_has(&run(&desk, &["blocks", "-t", "2M"]).success(), &["active", "78%", "The active block ends at", "≈$"]);
}

#[test]
fn a_minute_of_work_is_no_forecast_on_screen() {
    let (desk, now) = (english(), Utc::now());
    let line = |minutes: i64| {
        let at = (now - TimeDelta::minutes(minutes)).to_rfc3339_opts(SecondsFormat::Millis, true);
        reply(&minutes.to_string(), 100_000).at(&at)
    };
    transcript(&desk, "p/s.jsonl", &[2, 1].map(line));
    let shown = run(&desk, &["blocks", "--active"]).success();
    assert!(shown.contains("The active block ends at") && !shown.contains('≈'), "{shown}");
}

#[test]
fn a_mistake_in_the_flags_of_blocks_is_named() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1).at("2020-01-01T00:00:00Z")]);
    assert_has(&run(&desk, &["blocks", "--active"]).success(), &["No block is active"]);
    assert_has(&run(&desk, &["daily", "--active"]).failure(), &["only go with blocks"]);
    assert_has(&run(&desk, &["blocks", "-n", "0"]).failure(), &["--session-length", "\"0\""]);
    assert_has(&run(&desk, &["blocks", "-t", "lots"]).failure(), &["--token-limit", "\"lots\""]);
}
