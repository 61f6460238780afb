//! What `pw advise` says that changes saved, in months whose settings changed on the way.

use std::fs::{self, File};
use std::time::{Duration, UNIX_EPOCH};

use serde_json::{Value, json};

use super::life::{SHIPPED, Setup};
use super::work::{DAY, JUGGLER, Job, MARATHONER, Person};
use super::{Month, advise, assert_says, english, usd};
use crate::harness::Desk;

const LOWER: Setup = Setup { threshold: 250_000, ..SHIPPED };
const BREAKS: Setup = Setup { break_at: 150_000, ..SHIPPED };

/// The conversations that ended before a day in the middle of a month, those that began after it, and that day.
fn halves(person: Person, seed: u64) -> (Month, Month, i64) {
    let (Month { jobs, now }, mut halves) = (Month::of(person, seed), [Vec::new(), Vec::new()]);
    let middle = now - 21 * DAY;
    let times_of = |session: &str| {
        let calls = jobs.iter().filter(|job| job.session == session).flat_map(|job| &job.calls);
        Vec::from_iter(calls.map(|call| call.at))
    };
    let half_of = |job: &Job| match times_of(&job.session) {
        times if times.iter().all(|at| *at < middle - DAY) => Some(0),
        times if times.iter().all(|at| *at > middle) => Some(1),
        _ => None,
    };
    let places: Vec<_> = jobs.iter().map(half_of).collect();
    for (job, half) in jobs.into_iter().zip(places) {
        if let Some(half) = half {
            halves[half].push(job);
        }
    }
    let [before, after] = halves.map(|jobs| Month { jobs, now });
    (before, after, middle)
}

/// Dates the settings as an edit by hand at that time would, with no pw running.
fn edited_at(desk: &Desk, at: i64) {
    let file = File::options().write(true).open(desk.settings_path()).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_millis(at as u64)).unwrap();
}

/// A desk on which the second half of a month was lived with a change, and what that truly saved.
fn changed(person: Person, seed: u64, from: Setup, to: Setup) -> (Desk, f64) {
    let (before, after, middle) = halves(person, seed);
    let desk = before.desk(from);
    edited_at(&desk, before.now - 40 * DAY);
    desk.pw(&["route"]).success();
    let lived = after.written(to);
    lived.write_transcripts(&desk);
    lived.write_journals(&desk);
    to.write(&desk);
    edited_at(&desk, middle);
    (desk, after.lived(from).usd - lived.usd)
}

fn latest(advice: &Value) -> &Value {
    advice["results"].as_array().unwrap().last().unwrap()
}

#[test]
fn what_is_claimed_is_within_a_fifth_under_the_truth_and_a_twentieth_over() {
    let unhurried = Setup { idle_compaction: false, ..SHIPPED };
    let routed = Setup { explore_on_haiku: true, general_on_sonnet: true, ..SHIPPED };
    for (person, from, to, names) in [
        (MARATHONER, SHIPPED, LOWER, json!(["threshold"])),
        (MARATHONER, SHIPPED, BREAKS, json!(["breaks"])),
        (MARATHONER, SHIPPED, routed, json!(["routes"])),
        (JUGGLER, unhurried, Setup { keeper: true, ..unhurried }, json!(["keeper"])),
        (MARATHONER, SHIPPED, Setup { break_at: 150_000, ..LOWER }, json!(["breaks", "threshold"])),
    ] {
        let (desk, truth) = changed(person, 41, from, to);
        let advice = advise(&desk);
        let (result, claimed) = (latest(&advice), usd(&advice["saved_usd"]));
        println!("{names}: claimed {claimed:.2}, truly {truth:.2}");
        assert!(truth > 1.0 && (0.8..=1.05).contains(&(claimed / truth)), "truly {truth}: {result:#}");
        assert_eq!((&result["names"], &result["foretold_usd"]), (&names, &Value::Null));
        assert!((usd(&result["without_usd"]) - usd(&result["cost_usd"]) - claimed).abs() < 1e-6, "{result:#}");
    }
}

#[test]
fn a_loss_is_said_with_the_way_back_on_the_terminal_and_the_page() {
    let (desk, truth) = changed(MARATHONER, 42, LOWER, Setup { threshold: 900_000, ..SHIPPED });
    let advice = advise(&desk);
    assert!(truth < -1.0 && (0.8..=1.2).contains(&(usd(&latest(&advice)["saved_usd"]) / truth)), "{truth}: {advice:#}");
    assert_says(&desk, &[], "with the threshold at 900,000 instead of 250,000 You spent $");
    assert_says(&desk, &[], "more) It is best to undo it: pw tokens-compact 250000");

    let path = desk.root.join("page.html");
    desk.pw(&["report", "--html", path.to_str().unwrap()]).success();
    let page = fs::read_to_string(path).unwrap();
    assert!(["What your changes saved", "Lost ≈$", "pw tokens-compact 250000"].iter().all(|text| page.contains(text)));
}

#[test]
fn with_nothing_changed_nothing_is_claimed() {
    let desk = Month::of(Person { conversations: 6, ..MARATHONER }, 43).desk(SHIPPED);
    desk.write_settings("band_rows = 1\nthreshold = 650_000\n[routes]\nPlan = { model = \"inherit\" }\n");
    let advice = advise(&desk);
    assert_eq!((&advice["saved_usd"], &advice["results"]), (&json!(0.0), &json!([])));
    assert!(desk.pw(&["advise"]).success().starts_with("Last 30 days"));
}

#[test]
fn work_from_before_a_change_or_from_without_it_proves_nothing() {
    let month = Month::of(Person { conversations: 6, ..MARATHONER }, 44);
    let desk = month.desk(LOWER);
    assert_says(&desk, &[], "It is too early to say: 0 requests since then");
    assert_eq!(advise(&desk)["saved_usd"], 0.0);

    // The settings are old, but these transcripts come from where they did not hold.
    let desk = month.desk_without_journals(Setup { threshold: 400_000, ..SHIPPED });
    Setup { break_at: 150_000, keeper: true, ..LOWER }.write(&desk);
    edited_at(&desk, month.now - 29 * DAY);
    assert!(usd(&advise(&desk)["saved_usd"]) < 0.005, "{:#}", advise(&desk)["results"]);
}

#[test]
fn a_date_that_cannot_be_true_gives_way_to_when_the_change_was_seen() {
    let month = Month::of(Person { conversations: 6, ..MARATHONER }, 45);
    let desk = month.desk(LOWER);
    edited_at(&desk, month.now + 300 * DAY);
    assert_says(&desk, &[], "at 250,000 instead of 650,000 It is too early to say");
    // A restored backup is older than the change before it.
    Setup { threshold: 300_000, ..SHIPPED }.write(&desk);
    edited_at(&desk, month.now - 29 * DAY);
    assert_says(&desk, &[], "at 300,000 instead of 650,000 It is too early to say");
}

#[test]
fn with_another_machines_work_there_is_advice_but_no_result() {
    let (other, export) = (Month::of(Person { conversations: 4, ..MARATHONER }, 46).desk(LOWER), "other.pw");
    let export = other.root.join(export).display().to_string();
    other.pw(&["report", "--export", &export]).success();
    let (desk, _) = changed(Person { conversations: 8, ..MARATHONER }, 47, SHIPPED, LOWER);

    let both = desk.pw_json(&["advise", "--json", "--with", &export]);

    let each = usd(&advise(&desk)["recorded_usd"]) + usd(&advise(&other)["recorded_usd"]);
    assert!((usd(&both["recorded_usd"]) - each).abs() < 1e-6);
    assert_eq!((&both["saved_usd"], &both["results"]), (&Value::Null, &json!([])));
    assert_says(&desk, &["--with", &export], "pw does not know another machine's settings");
}

#[test]
fn applied_advice_is_held_to_what_was_foretold() {
    let month = Month::of(Person { conversations: 8, ..MARATHONER }, 48);
    let desk = month.desk(SHIPPED);
    let advice = advise(&desk);
    desk.pw(&["advise", "--apply", "breaks"]).success();
    let breaks = &advice["advice"][0];
    // The same work again, in the weeks to come.
    let mut next = Month::of(Person { conversations: 8, ..MARATHONER }, 48);
    next.now += 30 * DAY;
    for job in &mut next.jobs {
        job.session.replace_range(..8, "00000000");
        job.calls.iter_mut().for_each(|call| call.at += 30 * DAY);
    }
    let lived = next.written(Setup { break_at: breaks["break_at"].as_u64().unwrap(), ..SHIPPED });
    lived.write_transcripts(&desk);
    lived.write_journals(&desk);

    let result = latest(&advise(&desk)).clone();

    let foretold = usd(&breaks["saves_usd"]) / usd(&advice["current_usd"]);
    assert!((usd(&result["foretold_usd"]) / usd(&result["without_usd"]) - foretold).abs() < 1e-6, "{result:#}");
    assert!((usd(&result["saved_usd"]) / usd(&result["foretold_usd"]) - 1.0).abs() < 0.2, "{result:#}");
    assert_says(&desk, &[], "% was foretold) Already counted:");
}

#[test]
fn the_first_setup_says_what_was_avoidable_if_anything_was() {
    let desk = Month::of(Person { conversations: 6, ..MARATHONER }, 49).desk(SHIPPED);
    let said = desk.pw(&["setup"]).success();
    let cost = format!("The last 30 days cost ${:.2} at API prices, and ≈$", usd(&advise(&desk)["recorded_usd"]));
    let last = said.lines().last().unwrap();
    assert!(last.starts_with(&cost) && last.ends_with("of that was avoidable: `pw advise`"), "{said}");
    assert!(!desk.pw(&["setup"]).success().contains("avoidable"));
    assert!(!english().pw(&["setup"]).success().contains("avoidable"));
}
