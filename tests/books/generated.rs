//! Generated conversations with forks, resumes, rewinds, crashes, searches, fast mode and mixed lifetimes.

use std::collections::BTreeMap;

use pw::model::conversation::insight::Insight;
use pw::model::pricing::prices::Prices;
use pw::model::{HOUR, Millis};
use pw::os::system::now;
use serde_json::json;

use super::life::Life;
use super::*;
use crate::corpus::dice::Dice;
use crate::harness::StandIn;

/// Pairs of a conversation and its fork, all of them over by `end`.
fn lives(desk: &Desk, seed: u64, start: Millis, end: Millis) -> Vec<Life> {
    let (mut dice, mut lives) = (Dice::new(seed), Vec::new());
    while lives.len() < 8 {
        let mut parent = Life::new(desk, &mut dice, start);
        (0..=dice.below(3)).for_each(|_| parent.run(&mut dice));
        let mut fork = parent.fork(desk, &mut dice);
        (0..=dice.below(3)).for_each(|_| fork.run(&mut dice));
        parent.run(&mut dice);
        if parent.ends_at().max(fork.ends_at()) < end {
            lives.extend([parent, fork]);
        }
    }
    lives
}

/// Each miss's time, cause, tokens and cost, in order.
fn misses(rows: &Value, cost_key: &str) -> Vec<(String, String, u64, i64)> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let miss = |row: &Value| {
        // Reports give milliseconds too.
        let second = text(&row["at"])[..19].to_owned();
        let cost = (row[cost_key].as_f64().unwrap() * 1e6).round() as i64;
        (second, text(&row["cause"]), row["tokens"].as_u64().unwrap(), cost)
    };
    let mut all: Vec<_> = rows.as_array().unwrap().iter().map(miss).collect();
    all.sort();
    all
}

/// What the side pane's tabs and `pw show` hold each tool to have added and cost, against `pw report tool`.
fn assert_same_parts(desk: &Desk, life: &Life) {
    let session = pw::records::recall::by_id(&desk.paths(), &life.id).unwrap().session;
    let carried = Insight::of(&session, &Prices::default()).carried();
    let carried: BTreeMap<_, _> = carried.iter().map(|(source, carried)| (source.key(), carried)).collect();
    let report = desk.pw_json(&["report", "tool", "--project", &life.folder, "--json"]);
    for row in report["tools"].as_array().unwrap() {
        let tool = carried[row["name"].as_str().unwrap()];
        assert_eq!(row["tokens"], tool.tokens, "{row}");
        assert_near("a tool's row", &row["totalCost"], tool.usd);
    }
}

fn assert_agreement(seed: u64) {
    let desk = Desk::builder().env("PW_LANG", "en").env("TZ", &zone_at(22)).build();
    desk.write_settings("[budget]\nsession_usd = 0.01\nday_usd = 1000\nat_cap = \"warn\"\n");
    let lives = lives(&desk, seed, now() - 21 * HOUR, now() - HOUR);
    lives.iter().for_each(|life| life.save(&desk));
    let day: f64 = lives.iter().map(|life| life.usd).sum();

    // First from the transcripts alone, and then with each conversation open and in a journal too.
    let mut bridges = Vec::new();
    for is_open in [false, true] {
        if is_open {
            bridges.extend(lives.iter().map(|life| StandIn::outside(&desk, &life.id)));
        }
        let (report, past) = (desk.pw_json(&["report", "session", "--json"]), desk.pw_json(&["resume", "--json"]));
        assert_near("the report", &report["totals"]["totalCost"], day);
        assert_near("pw budget", &desk.pw_json(&["budget", "--json"])["today_usd"], day);
        for life in &lives {
            let shown = desk.pw_json(&["show", &life.id, "--json"]);
            let (reported, listed) = (row_of(&report["sessions"], &life.id), row_of(&past, &life.id));
            assert_near("pw show", &shown["cost_usd"], life.usd);
            assert_near("the report's row", &reported["totalCost"], life.usd);
            assert_near("pw resume", &listed["cost_usd"], life.usd);
            let turns = shown["prompts"].as_array().unwrap().iter().map(|turn| turn["cost_usd"].as_f64().unwrap());
            assert_near("the turns", &json!(turns.sum::<f64>()), life.usd);
            assert_eq!(shown["cost_is_estimate"], life.lacks_a_search, "{}", life.id);
            assert_eq!([&shown["project"], &reported["project"], &listed["project"]], [&json!(life.folder); 3]);

            let missed = misses(&shown["cache_misses"], "cost_usd");
            let cache = desk.pw_json(&["report", "cache", "--project", &life.folder, "--json"]);
            assert_eq!(missed.iter().map(|miss| miss.2).collect::<Vec<_>>(), life.misses);
            assert_eq!(misses(&cache["misses"], "cost"), missed);
            if !life.has_agents {
                assert_same_parts(&desk, life);
            }
        }
    }

    let (live, past) = (json!(desk.sessions()), desk.pw_json(&["resume", "--json"]));
    for life in &lives {
        let card = desk.until("the day in the band", || {
            card_of(&desk, &life.id).filter(|card| is_near(&json!(card.today_usd), day))
        });
        assert_near("pw sessions", &row_of(&live, &life.id)["cost_usd"], life.usd);
        assert_near("the band", &json!(card.cost.unwrap().usd), life.usd);
        assert_near("the session's cap", &json!(card.near_cap.unwrap().spent), life.usd);
        assert_near("the picker", &row_of(&past, &life.id)["resume_cost_usd"], card.rewrite_usd.unwrap());
        assert_eq!(card.project, life.folder);
    }
}

#[test]
fn every_view_has_the_same_cost_misses_parts_and_folder() {
    (1..=2).for_each(assert_agreement);
}

#[test]
fn a_fork_whose_parent_is_gone_still_pays_only_for_its_own() {
    let desk = Desk::new();
    let lives = lives(&desk, 3, now() - 21 * HOUR, now());
    let (parent, fork) = (&lives[0], &lives[1]);
    fork.save(&desk);
    let report = desk.pw_json(&["report", "session", "--json"]);
    assert_near("the fork's row", &row_of(&report["sessions"], &fork.id)["totalCost"], fork.usd);
    assert!(row_of(&report["sessions"], &parent.id)["totalCost"].as_f64().unwrap() > 0.0);

    parent.save(&desk);
    let report = desk.pw_json(&["report", "session", "--json"]);
    assert_near("the report", &report["totals"]["totalCost"], parent.usd + fork.usd);
    assert_eq!(row_of(&report["sessions"], &parent.id)["project"], parent.folder);
}

#[test]
fn the_copy_that_a_side_question_makes_of_a_reply_counts_for_nothing() {
    assert_copies_count_for_nothing("msg-parent");
    assert_copies_count_for_nothing("msg_01XFDUDYJgAACzvnptvVoYEL");
}

fn assert_copies_count_for_nothing(id: &str) {
    let desk = Desk::new();
    let line = |request: &str, read: u64| {
        let usage = json!({"input_tokens": 0, "output_tokens": 50_000, "cache_read_input_tokens": read});
        let message = json!({"id": id, "model": "claude-opus-5-5", "content": [], "usage": usage});
        let line = json!({
            "type": "assistant", "timestamp": "2026-12-01T12:00:00Z", "sessionId": "s", "requestId": request,
            "cwd": "/shop", "message": message,
        });
        format!("{line}\n")
    };
    desk.write(".claude/projects/p/s.jsonl", line("first", 0));
    desk.write(".claude/projects/p/s/subagents/agent-aside_question-1.jsonl", line("again", 900_000));
    desk.write(".claude/projects/p/s/subagents/agent-a2.jsonl", line("once more", 0));
    assert_near("pw show", &desk.pw_json(&["show", "s", "--json"])["cost_usd"], 1.0);
    assert_near("the report", &desk.pw_json(&["report", "--json"])["totals"]["totalCost"], 1.0);
}
