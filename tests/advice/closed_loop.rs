//! From a month lived under some settings, pw must foretell the same month lived under others.

use serde_json::Value;

use super::life::{SHIPPED, Setup};
use super::work::{HOUR, JUGGLER, MARATHONER, MINUTE, Person, SPRINTER, TIRELESS};
use super::{Month, advise, names, usd};

const TOLERANCE: f64 = 0.05;
const SHORT: i64 = 5 * MINUTE;
const KEPT: Setup = Setup { keeper: true, ..SHIPPED };
const WITHOUT_IDLE_COMPACTION: Setup = Setup { idle_compaction: false, ..SHIPPED };

/// Collects how far off each prediction is, so that a failure shows them all.
#[derive(Default)]
struct Errors(Vec<(String, f64)>);

impl Errors {
    fn add(&mut self, what: String, predicted: f64, real: f64) {
        self.0.push((what, predicted / real - 1.0));
    }

    #[track_caller]
    fn assert_small(&self) {
        let table: String = self.0.iter().map(|(what, error)| format!("{:+6.1}%  {what}\n", error * 100.0)).collect();
        println!("{table}");
        assert!(!self.0.is_empty() && self.0.iter().all(|(_, error)| error.abs() <= TOLERANCE), "\n{table}");
    }
}

fn at_threshold(advice: &Value, threshold: u64) -> &Value {
    advice["thresholds"].as_array().unwrap().iter().find(|row| row["threshold"] == threshold).unwrap()
}

/// The settings with all the advice followed.
fn following(advice: &Value, mut setup: Setup) -> Setup {
    for one in advice["advice"].as_array().unwrap() {
        let lifetime = if one["lifetime"] == "1h" { HOUR } else { SHORT };
        match one["name"].as_str().unwrap() {
            "threshold" => setup.threshold = one["threshold"].as_u64().unwrap(),
            "breaks" => setup.break_at = one["break_at"].as_u64().unwrap(),
            "keeper" => setup.keeper = one["keep_cache"] == true,
            "cache_lifetime" if one["setting"] == "promptCacheTtl" => setup.main_lifetime = lifetime,
            "cache_lifetime" => setup.agent_lifetime = lifetime,
            "routes" if one["agent_type"] == "Explore" => setup.explore_on_haiku = true,
            "routes" => setup.general_on_sonnet = true,
            other => panic!("nothing in this month calls for {other}"),
        }
    }
    setup
}

#[test]
fn with_nothing_changed_the_replay_gives_the_recorded_cost() {
    let month = Month::of(MARATHONER, 1);
    for setup in
        [SHIPPED, Setup { threshold: 250_000, ..KEPT }, Setup { main_lifetime: SHORT, threshold: 400_000, ..SHIPPED }]
    {
        let lived = month.lived(setup);
        for (desk, real) in
            [(month.desk(setup), lived.usd), (month.desk_without_journals(setup), lived.usd - lived.unseen_usd)]
        {
            let advice = advise(&desk);
            for figure in
                [&advice["recorded_usd"], &advice["current_usd"], &at_threshold(&advice, setup.threshold)["cost_usd"]]
            {
                assert!((usd(figure) - real).abs() < 1e-6, "{figure} for {real} under {setup:?}");
            }
        }
    }
}

/// Only a journal tells a break from the user's own `/compact`.
#[test]
fn a_month_with_breaks_replayed_with_them_gives_the_recorded_cost() {
    let (month, setup) = (Month::of(MARATHONER, 1), Setup { break_at: 150_000, ..KEPT });
    let (advice, real) = (advise(&month.desk(setup)), month.lived(setup).usd);
    for figure in [&advice["recorded_usd"], &advice["current_usd"], &advice["breaks"][1]["cost_usd"]] {
        assert!((usd(figure) - real).abs() < 1e-6, "{figure} for {real}");
    }
}

#[test]
fn thresholds_are_foretold_up_and_down() {
    let (month, mut errors) = (Month::of(MARATHONER, 2), Errors::default());
    for base in [SHIPPED, WITHOUT_IDLE_COMPACTION, KEPT] {
        let others = [200_000, 300_000, 450_000, 650_000, 950_000]
            .map(|threshold| (threshold, month.lived(Setup { threshold, ..base })));
        for from in [200_000, 400_000, 950_000] {
            let advice = advise(&month.desk(Setup { threshold: from, ..base }));
            for (to, real) in &others {
                let row = at_threshold(&advice, *to);
                errors.add(format!("{from} to {to}, {base:?}"), usd(&row["cost_usd"]), real.usd);
                let compactions = row["compactions"].as_u64().unwrap();
                assert!(
                    compactions.abs_diff(real.compactions) <= 3 + real.compactions / 8,
                    "{from}: {row} for {}",
                    real.compactions
                );
            }
        }
    }
    errors.assert_small();
}

#[test]
fn breaks_are_foretold_on_off_and_from_any_size() {
    let (month, mut errors) = (Month::of(MARATHONER, 20), Errors::default());
    for base in [SHIPPED, KEPT, Setup { main_lifetime: SHORT, threshold: 400_000, ..SHIPPED }] {
        let others =
            [100_000, 150_000, 200_000, 250_000, 300_000].map(|break_at| month.lived(Setup { break_at, ..base }));
        for from in [0, 200_000] {
            let desk = month.desk(Setup { break_at: from, ..base });
            for (row, real) in advise(&desk)["breaks"].as_array().unwrap().iter().zip(&others) {
                errors.add(format!("{from} to {}, {base:?}", row["break_at"]), usd(&row["cost_usd"]), real.usd);
                let [compactions, interruptions] =
                    ["compactions", "interruptions"].map(|key| row[key].as_u64().unwrap());
                assert!(
                    compactions.abs_diff(real.compactions) <= 3 + real.compactions / 8,
                    "{row} for {}",
                    real.compactions
                );
                assert!(interruptions.abs_diff(real.interruptions) <= 3, "{row} for {}", real.interruptions);
            }
            base.write(&desk);
            errors.add(format!("{from} to none, {base:?}"), usd(&advise(&desk)["current_usd"]), month.lived(base).usd);
        }
    }
    errors.assert_small();
}

#[test]
fn the_keeper_the_lifetimes_and_all_together_are_foretold_both_ways() {
    let everything =
        Setup { threshold: 300_000, agent_lifetime: HOUR, explore_on_haiku: true, general_on_sonnet: true, ..KEPT };
    let setups = [
        SHIPPED,
        KEPT,
        Setup { main_lifetime: SHORT, ..SHIPPED },
        Setup { agent_lifetime: HOUR, ..SHIPPED },
        everything,
    ];
    let mut errors = Errors::default();
    for (person, seed, idle_compaction) in [(MARATHONER, 3, true), (JUGGLER, 4, true), (JUGGLER, 5, false)] {
        let (month, setups) = (Month::of(person, seed), setups.map(|setup| Setup { idle_compaction, ..setup }));
        let costs = setups.map(|setup| month.lived(setup).usd);
        // Which model an agent would have had without its route is on no record.
        for (from, lived) in setups[..4].iter().enumerate() {
            let desk = month.desk(*lived);
            for (to, other) in setups.iter().enumerate().filter(|(to, _)| *to != from) {
                other.write(&desk);
                errors.add(format!("seed {seed}, setup {from} to {to}"), usd(&advise(&desk)["current_usd"]), costs[to]);
            }
        }
    }
    errors.assert_small();
}

#[test]
fn transcripts_alone_foretell_as_well_but_for_the_requests_that_they_lack() {
    let mut errors = Errors::default();
    for (person, seed, lived) in [
        (MARATHONER, 6, SHIPPED),
        (MARATHONER, 7, Setup { threshold: 250_000, ..SHIPPED }),
        (MARATHONER, 8, Setup { threshold: 200_000, ..WITHOUT_IDLE_COMPACTION }),
        (JUGGLER, 9, WITHOUT_IDLE_COMPACTION),
        (JUGGLER, 10, Setup { keeper: true, ..WITHOUT_IDLE_COMPACTION }),
    ] {
        let month = Month::of(person, seed);
        let (advice, lacking) = (advise(&month.desk_without_journals(lived)), month.lived(lived).unseen_usd);
        let mut compare = |what: &str, predicted: &Value, setup: Setup| {
            let real = month.lived(setup);
            errors.add(format!("seed {seed}, {what}"), usd(predicted), real.usd - lacking.min(real.unseen_usd));
        };
        for threshold in [200_000, 400_000, 800_000] {
            compare(
                &threshold.to_string(),
                &at_threshold(&advice, threshold)["cost_usd"],
                Setup { threshold, ..lived },
            );
        }
        compare("keeper", &advice["keeper_switched_usd"], Setup { keeper: !lived.keeper, ..lived });
        compare("together", &advice["together_usd"], following(&advice, lived));
    }
    errors.assert_small();
}

#[test]
fn a_month_lived_by_the_advice_costs_what_it_said_and_gets_no_more_of_it() {
    let cases: [(Person, Setup, &str); 6] = [
        (MARATHONER, WITHOUT_IDLE_COMPACTION, "breaks"),
        (JUGGLER, WITHOUT_IDLE_COMPACTION, "keeper"),
        (Person { is_light: true, ..MARATHONER }, Setup { main_lifetime: SHORT, ..SHIPPED }, "cache_lifetime"),
        (SPRINTER, SHIPPED, "cache_lifetime"),
        (Person { coffee_breaks: 40, is_light: true, ..SPRINTER }, KEPT, "keeper"),
        (TIRELESS, SHIPPED, "threshold"),
    ];
    let mut errors = Errors::default();
    for ((person, setup, expected), seed) in cases.into_iter().zip(11..) {
        let month = Month::of(person, seed);
        let advice = advise(&month.desk(setup));
        let given = names(&advice);
        assert!(given.contains(&expected) && given.contains(&"routes"), "seed {seed}: {given:?} {:#}", advice["notes"]);
        let again = advise(&month.desk(following(&advice, setup)));
        errors.add(
            format!("seed {seed}: {:?}", names(&advice)),
            usd(&advice["together_usd"]),
            usd(&again["recorded_usd"]),
        );
        assert!(usd(&again["recorded_usd"]) < usd(&advice["recorded_usd"]));
        assert!(names(&again).iter().all(|name| !names(&advice).contains(name)), "seed {seed}: {:#}", again["advice"]);
    }
    errors.assert_small();
}
