use super::*;
use crate::model::advice::tests::{climb, known, log, request};
use crate::model::advice::{History, ToolFits};
use crate::model::books::timeline::{CompactionReason, LeadUp, Request};
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::usage::Usage;
use crate::model::report::Scope;
use crate::model::saving::tools::{Moved, ToolFit};
use crate::model::settings::Settings;
use crate::model::{DAY, MINUTE};
use crate::testing::usage;

fn at_threshold(threshold: u64) -> Levers {
    Levers { threshold, ..Levers::default() }
}

fn proof_with(log: &UsageLog, changes: Vec<(Millis, Levers)>, tools: &ToolFits) -> Proof {
    let settings = Settings::default();
    let mut known = known(&settings, tools, DAY);
    known.history = History::new(changes, DAY);
    Proof::of(&Period::of(&Scope::default().select(log), &known))
}

fn proof(requests: Vec<Request>, changes: Vec<(Millis, Levers)>) -> Proof {
    proof_with(&log(requests), changes, &ToolFits::default())
}

/// Climbs to `peak`, is compacted to 50,000, and makes forty more requests. The first `rereads` read 20,000 in again.
fn compacted_at(peak: u64, reason: CompactionReason, rereads: i64) -> Vec<Request> {
    let mut requests = climb(peak);
    let at = |index: i64| (peak as i64 / 10_000 + index) * MINUTE;
    let lead_up = LeadUp { is_after_compaction: true, compaction_reason: Some(reason), ..LeadUp::default() };
    requests.push(Request { lead_up, ..request(at(0), "opus-5-5", usage([0, 0, 50_000, 0])) });
    let mut context = 50_000;
    for index in 1..=40 {
        let (written, read_again_percent) = if index <= rereads { (20_000, 100) } else { (100, 0) };
        let lead_up = LeadUp { read_again_percent, ..LeadUp::default() };
        requests.push(Request { lead_up, ..request(at(index), "opus-5-5", usage([0, 0, written, context])) });
        context += written;
    }
    requests
}

#[test]
fn a_threshold_is_credited_only_with_the_compactions_that_it_can_have_made() {
    let saved = |peak, reason| proof(compacted_at(peak, reason, 0), vec![(-1, at_threshold(200_000))]).saved_usd;
    assert!(saved(190_000, CompactionReason::Threshold) > 0.5);
    assert_eq!(saved(190_000, CompactionReason::ByHand), 0.0);
    // It ran far past the threshold, so not under pw.
    assert!(saved(400_000, CompactionReason::Threshold).abs() < 1e-9);
}

#[test]
fn reading_everything_in_again_is_a_loss_however_many_requests_it_takes() {
    let proof = proof(compacted_at(290_000, CompactionReason::Threshold, 12), vec![(-1, at_threshold(300_000))]);
    let effect = &proof.effects[0];
    assert!(effect.is_a_loss() && proof.saved_usd < -1.0, "{proof:?}");
    assert!(effect.charges.compactions == 1 && effect.charges.read_again_usd > 1.19, "{effect:?}");
}

#[test]
fn values_that_were_hardly_used_are_passed_over() {
    let work = || compacted_at(190_000, CompactionReason::Threshold, 0);
    let nudges = vec![(-3, at_threshold(400_000)), (-2, at_threshold(225_000)), (-1, at_threshold(200_000))];
    let nudged = proof(work(), nudges);
    assert_eq!(nudged, proof(work(), vec![(-1, at_threshold(200_000))]));
    assert_eq!(nudged.effects[0].changes[0].before, Levers::default());
    assert_eq!(proof(work(), vec![(-2, at_threshold(200_000)), (-1, Levers::default())]), Proof::default());
}

#[test]
fn each_change_of_a_day_has_its_result_and_a_late_one_is_too_early_to_judge() {
    let kept = |threshold| Levers { keep_cache: true, ..at_threshold(threshold) };
    let changes = vec![(-1, at_threshold(200_000)), (30 * MINUTE, at_threshold(250_000)), (55 * MINUTE, kept(250_000))];
    let proof = proof(compacted_at(190_000, CompactionReason::Threshold, 0), changes);
    let summary = |effect: &Effect| (effect.changes[0].lever, effect.until, effect.saved_usd.map(|usd| usd > 0.5));
    assert_eq!(
        Vec::from_iter(proof.effects.iter().map(summary)),
        [
            (Lever::Threshold, Some(30 * MINUTE), Some(true)),
            (Lever::Threshold, None, Some(false)),
            (Lever::Keeper, None, None)
        ]
    );
    assert!((proof.saved_usd - proof.effects[0].saved_usd.unwrap()).abs() < 1e-9, "{proof:?}");
}

#[test]
fn a_change_dated_before_the_clock_stepped_back_keeps_its_place() {
    let history = History::new(vec![(9 * DAY, at_threshold(400_000)), (5, at_threshold(200_000))], DAY);
    assert_eq!([4, 5, 10 * DAY].map(|at| history.at(at).threshold), [650_000, 200_000, 200_000]);
}

#[test]
fn a_start_that_fitting_made_cold_counts_against_it() {
    let saved = |earlier_at: Millis| {
        let mut log = log(climb(290_000));
        log.threads[0].session = "fitted".into();
        let usage = Usage { write_1h: 50_000, ..usage([0, 0, 50_000, 0]) };
        let requests = vec![request(earlier_at, "opus-5-5", usage)];
        log.threads.push(ThreadLog { session: "whole".into(), first: earlier_at, requests, ..ThreadLog::default() });
        let fit = ToolFit { hidden: vec![Moved { name: "Rare".into(), tokens: 10_000 }], ..ToolFit::default() };
        let tools = ToolFits { forecast: None, lived: [("fitted".to_owned(), fit)].into() };
        proof_with(&log, vec![(-1, Levers { fit_tools: true, ..Levers::default() })], &tools).saved_usd
    };
    // 10,000 tokens are written once at $8 a million and read 25 times at $0.20. A start of 50,000 could have been read.
    assert!((saved(-DAY) - 0.13).abs() < 1e-9, "{}", saved(-DAY));
    assert!((saved(-MINUTE) - (0.13 - 0.39)).abs() < 1e-9, "{}", saved(-MINUTE));
}
