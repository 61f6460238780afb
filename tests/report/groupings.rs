//! Rows, and the flags that choose them.

use chrono::{Timelike, Utc};

use super::*;

fn days(desk: &Desk, args: &[&str]) -> Value {
    columns(&report(desk, args)["daily"], &["date", "totalTokens"])
}

#[test]
fn since_and_until_include_their_days_in_the_zone_that_is_asked_for() {
    let desk = Desk::builder().env("TZ", "<-03>3").build();
    let times = [(1, "2026-10-24T22:00:00Z"), (20, "2026-10-25T22:59:59Z"), (300, "2026-10-25T23:00:00Z")];
    transcript(&desk, "p/s.jsonl", &times.map(|(output, time)| reply(time, output).at(time)));

    assert_eq!(days(&desk, &[]), json!([["2026-10-24", 1], ["2026-10-25", 320]]));
    // The clocks go back there, so this day has 25 hours.
    let madrid = ["-z", "Europe/Madrid", "--since", "20261025", "--until", "2026-10-25"];
    assert_eq!(days(&desk, &madrid), json!([["2026-10-25", 21]]));
    assert_eq!(days(&desk, &["-z", "+05:30", "--order", "desc"]), json!([["2026-10-26", 320], ["2026-10-25", 1]]));
}

#[test]
fn today_is_the_day_that_it_is_in_the_zone() {
    let (desk, now) = (english(), Utc::now());
    transcript(&desk, "p/s.jsonl", &[reply("a", 5).at(&now.to_rfc3339()), reply("b", 70).at("2020-01-01T00:00:00Z")]);
    // It is about noon there, so the day cannot end during the test.
    let zone = format!("{:+}", 12 - now.hour() as i32);
    for filter in [["--since", "today"], ["--since", "hoy"], ["--last", "1"]] {
        assert_eq!(all_tokens(&report(&desk, &[filter, ["-z", &zone]].concat())), 5, "{filter:?}");
    }
}

#[test]
fn an_agent_type_has_its_runs_their_median_duration_and_their_cost() {
    let desk = english();
    for (id, kind, seconds) in [("1", "Explore", 10), ("2", "Explore", 20), ("3", "Explore", 59), ("4", "Plan", 5)] {
        let prompt = Reply(json!({"type": "user", "timestamp": "2026-12-01T12:00:00Z", "message": {"content": "go"}}));
        let answer = reply(id, 50_000).at(&format!("2026-12-01T12:00:{seconds:02}Z"));
        transcript(&desk, &format!("p/s/subagents/agent-{id}.jsonl"), &[prompt, answer]);
        // The type can be written after a report has read the transcript.
        report(&desk, &[]);
        file(&desk, &format!("p/s/subagents/agent-{id}.meta.json"), json!({"agentType": kind}).to_string());
    }
    let rows =
        columns(&report(&desk, &["agent"])["agents"], &["agentType", "runs", "medianDurationSeconds", "totalCost"]);
    assert_eq!(rows, json!([["Explore", 3, 20.0, 3.0], ["Plan", 1, 5.0, 1.0]]));
}

#[test]
fn a_project_is_chosen_by_path_name_or_folder() {
    let desk = english();
    transcript(&desk, "-home-ana-shop/s.jsonl", &[reply("a", 1)]);
    transcript(&desk, "-home-ana-blog/t.jsonl", &[reply("b", 20).with("cwd", "/home/ana/blog")]);
    for project in ["/home/ana/blog/", "Blog", "-home-ana-blog"] {
        assert_eq!(all_tokens(&report(&desk, &["--project", project])), 20, "{project}");
    }
    let split = report(&desk, &["--instances"]);
    assert_eq!(columns(&split["projects"]["-home-ana-shop"], &["date", "totalTokens"]), json!([["2026-12-01", 1]]));
}

#[test]
fn a_grouping_is_named_in_either_language() {
    let desk = english();
    transcript(&desk, "p/s.jsonl", &[reply("a", 1)]);
    for (spanish, english) in [("Sesión", "session"), ("semanal", "weekly"), ("AGENTES", "agent")] {
        assert_eq!(report(&desk, &[spanish]), report(&desk, &[english]));
    }
}
