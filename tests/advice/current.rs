//! Advice is for what is in force now, and for the period and place that were asked for.

use std::fs;

use super::life::{SHIPPED, Setup};
use super::work::{DAY, MARATHONER, MINUTE, Person, SPRINTER};
use super::{Month, advise, assert_says, names, usd};

#[test]
fn a_number_means_what_was_last_shown_or_is_refused() {
    let month = Month::of(Person { conversations: 8, ..MARATHONER }, 51);
    let desk = month.desk(SHIPPED);
    let shown = advise(&desk);
    assert_eq!(names(&shown)[0], "breaks");
    let second = shown["advice"][1]["name"].clone();
    desk.pw(&["advise", "--apply", "breaks"]).success();

    // The second has become the first.
    let refusal = desk.pw(&["advise", "--apply", "1"]).failure();
    assert!(refusal.contains("no longer what was shown"), "{refusal}");
    let applied = desk.pw_json(&["advise", "--apply", "2", "--json"]);
    assert!(applied["applied"][0]["name"] == second || applied["not_applied"][0]["name"] == second, "{applied:#}");

    let never_shown = month.desk(SHIPPED);
    assert_eq!(never_shown.pw_json(&["advise", "--apply", "1", "--json"])["applied"][0]["name"], "breaks");
}

#[test]
fn a_cache_that_has_come_to_last_an_hour_is_not_advised_to() {
    let mut old = Month::of(Person { conversations: 8, ..MARATHONER }, 52);
    old.jobs.iter_mut().for_each(|job| job.calls.retain(|call| call.at < old.now - 5 * DAY));
    old.jobs.retain(|job| !job.calls.is_empty());
    let desk = old.desk(Setup { main_lifetime: 5 * MINUTE, ..SHIPPED });
    fs::remove_file(desk.home.join(".claude/settings.json")).unwrap();
    assert_says(&desk, &[], "Cache the main thread for an hour");

    let mut recent = Month::of(Person { conversations: 1, most_turns: 2, ..SPRINTER }, 53);
    let shift = recent.now - DAY - recent.jobs[0].calls[0].at;
    recent.jobs.iter_mut().flat_map(|job| &mut job.calls).for_each(|call| call.at += shift);
    recent.written(SHIPPED).write_transcripts(&desk);
    let said = desk.pw(&["advise"]).success();
    assert!(!said.contains("Cache the main thread for an hour") && said.contains("With today's settings"), "{said}");
    assert_eq!(said.contains("keeps all else as recorded"), said.contains("← now"), "{said}");
}

#[test]
fn thresholds_that_hardly_differ_get_one_sentence_and_no_bars() {
    let desk = Month::of(Person { conversations: 12, most_turns: 4, ..SPRINTER }, 54).desk(SHIPPED);
    assert_says(&desk, &[], "No threshold matters");
    assert!(!desk.pw(&["advise"]).success().contains('█'));
}

#[test]
fn the_worktrees_of_a_repository_start_as_one() {
    let mut month = Month::of(Person { conversations: 20, most_turns: 4, ..SPRINTER }, 55);
    month.jobs.retain(|job| job.agent.is_none());
    let worktrees = ["/w/shop/.claude/worktrees/1", "/w/shop/.claude/worktrees/2", "/w/shop"];
    for (job, project) in month.jobs.iter_mut().zip(worktrees.into_iter().cycle()) {
        (job.start, job.project) = (90_000, project);
    }
    let desk = month.desk_without_journals(Setup { main_lifetime: 5 * MINUTE, ..SHIPPED });
    let advice = advise(&desk);
    assert_eq!(names(&advice).iter().filter(|name| **name == "start").count(), 1);
    assert_eq!(
        (advice["starts"].as_array().unwrap().len(), advice["starts"][0]["project"].as_str()),
        (1, Some("/w/shop"))
    );
}

#[test]
fn it_takes_the_reports_dates_and_places_and_repeats_them_in_its_command() {
    let desk = Month::of(Person { conversations: 10, ..MARATHONER }, 56).desk(SHIPPED);
    let flags = ["--since", "27d", "--until", "12d", "--repo", "shop"];
    let advice = desk.pw_json(&[&["advise", "--json"], &flags[..]].concat());
    let report = desk.pw_json(&[&["report", "--json"], &flags[..]].concat());
    let (cost, whole) = (usd(&advice["recorded_usd"]), usd(&advise(&desk)["recorded_usd"]));
    assert!((cost - usd(&report["totals"]["totalCost"])).abs() < 1e-6 && cost > 0.0 && cost < whole);
    assert_says(&desk, &flags, "pw advise --since 27d --until 12d --repo shop --apply ");
    assert!(desk.pw(&["advise", "--since", "today", "--until", "3d"]).failure().contains("is later than --until"));
}
