//! Histories that give no ground for advice: each gets a true sentence, and no saving.

use serde_json::json;

use super::life::{SHIPPED, Setup};
use super::work::{Person, SPRINTER};
use super::{Month, advise, assert_says, english, names, usd};
use crate::harness::Desk;

const SHORT_DAYS: Person = Person { conversations: 12, most_turns: 4, ..SPRINTER };

#[track_caller]
fn assert_no_saving(desk: &Desk) {
    let advice = advise(desk);
    assert!(names(&advice).is_empty(), "{advice:#}");
    let costs =
        advice["thresholds"].as_array().unwrap().iter().map(|row| &row["cost_usd"]).chain([&advice["together_usd"]]);
    assert_eq!(costs.filter(|cost| (usd(cost) - usd(&advice["recorded_usd"])).abs() < 1e-6).count(), 17, "{advice:#}");
    assert!(desk.pw(&["advise", "--apply", "1"]).failure().contains("nothing was changed"));
}

/// Rewrites every transcript.
fn replace(desk: &Desk, from: &str, to: &str) {
    for path in desk.files(".claude/projects", "jsonl") {
        desk.write(&path, std::fs::read_to_string(&path).unwrap().replace(from, to));
    }
}

#[test]
fn no_history_and_none_in_the_period_are_said_plainly() {
    let desk = english();
    assert_says(&desk, &[], "Last 30 days: there are no requests, so there is nothing to advise.");
    assert_no_saving(&desk);
    assert!(!desk.settings_path().exists());

    let desk = Month::of(SHORT_DAYS, 31).desk(SHIPPED);
    assert_says(&desk, &["--since", "today"], "try --since");
    assert_says(&desk, &["--project", "nowhere"], "in nowhere: there are no requests");
    let of = |project| usd(&desk.pw_json(&["advise", "--json", "--project", project])["recorded_usd"]);
    assert!(of("shop") > 0.0 && (of("shop") + of("/w/api") - usd(&advise(&desk)["recorded_usd"])).abs() < 1e-6);
}

#[test]
fn one_line_conversations_are_too_little() {
    let mut month = Month::of(Person { conversations: 150, most_turns: 1, ..SPRINTER }, 32);
    month.jobs.retain(|job| job.agent.is_none());
    month.jobs.iter_mut().for_each(|job| job.calls.truncate(1));
    let desk = month.desk(SHIPPED);
    assert_says(&desk, &[], "too little history");
    assert_no_saving(&desk);
}

#[test]
fn models_with_no_price_are_named_as_left_out() {
    let desk = Month::of(SPRINTER, 33).desk_without_journals(SHIPPED);
    replace(&desk, "claude-", "in-house-");
    replace(&desk, "opus", "large");
    replace(&desk, "sonnet", "small");
    assert_says(&desk, &[], "— at API prices");
    assert_says(
        &desk,
        &[],
        "Too little of this history can be replayed to advise on. · Left out, since their model has no price",
    );
    assert_no_saving(&desk);
}

#[test]
fn in_small_windows_no_threshold_matters() {
    let desk = Month::of(SPRINTER, 34).desk_without_journals(Setup { threshold: 167_000, ..SHIPPED });
    SHIPPED.write(&desk);
    replace(&desk, "opus-5-5", "opus-4-5");
    replace(&desk, "sonnet-5-6", "sonnet-4-5");
    assert_says(&desk, &[], "No threshold matters: in windows of 200,000 tokens");
    let advice = advise(&desk);
    let is_as_recorded = |row: &serde_json::Value| (usd(&row["cost_usd"]) - usd(&advice["recorded_usd"])).abs() < 1e-6;
    assert!(advice["thresholds"].as_array().unwrap().iter().all(is_as_recorded), "{advice:#}");
    assert!(!names(&advice).contains(&"threshold"));
}

#[test]
fn agents_on_the_cheapest_model_get_no_route() {
    let desk = Month::of(SPRINTER, 35).desk(Setup { explore_on_haiku: true, general_on_sonnet: true, ..SHIPPED });
    SHIPPED.write(&desk);
    assert_says(&desk, &[], "Already on haiku, the cheapest model: Explore.");
    assert!(!names(&advise(&desk)).contains(&"routes"));
}

#[test]
fn a_large_start_is_itemised_from_the_journal_and_kept_out_of_the_total() {
    let mut month = Month::of(SHORT_DAYS, 36);
    month.jobs.retain(|job| job.agent.is_none());
    month.jobs.iter_mut().for_each(|job| (job.start, job.project) = (90_000, "/w/shop"));
    let desk = month.desk_without_journals(Setup { main_lifetime: 300_000, ..SHIPPED });
    let parts = json!({"at": 1, "event": {"starting_context": [["Skills", 2000], ["MCP\u{1b}[31m", 60_000]]}});
    for job in &month.jobs {
        desk.write(
            desk.state().join(format!("journals/{}.jsonl", job.session)),
            format!("{{\"pw_journal\":1}}\n{parts}\n"),
        );
    }
    assert_says(&desk, &[], "MCP [31m ≈60k · Skills ≈2k");
    let advice = advise(&desk);
    assert_eq!(names(&advice), ["start"]);
    assert_eq!(advice["together_usd"], advice["current_usd"]);
    assert!(usd(&advice["advice"][0]["saves_usd"]) < usd(&advice["starts"][0]["cost_usd"]));
}
