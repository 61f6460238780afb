use proptest::prelude::*;

use super::*;
use crate::model::books::timeline::{CompactionReason, Detail, LeadUp, Request, RequestKind, Setup};
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::usage::Usage;
use crate::model::report::Scope;
use crate::model::settings::Settings;
use crate::model::{DAY, HOUR, MINUTE};
use crate::testing::{seeded, usage};

fn request(at: Millis, model: &str, usage: Usage) -> Request {
    let setup = Setup { model: format!("claude-{model}"), ..Setup::default() }.into();
    Request { at, order: at, setup, usage, context: usage.context(), detail: Detail::Calls, ..Request::default() }
}

fn log(requests: Vec<Request>) -> UsageLog {
    UsageLog { threads: vec![ThreadLog { requests, ..ThreadLog::default() }], ..UsageLog::default() }
}

/// A request a minute, each 10,000 tokens on from the last, from 40,000 up to `peak`.
fn climb(peak: u64) -> Vec<Request> {
    let step = |(context, minute): (u64, Millis)| {
        let written = if minute == 0 { context } else { 10_000 };
        request(minute * MINUTE, "opus-5-5", usage([0, 0, written, context - written]))
    };
    (40_000..=peak).step_by(10_000).zip(0..).map(step).collect()
}

fn with_period<R>(log: &UsageLog, settings: &Settings, now: Millis, work: impl FnOnce(&Period) -> R) -> R {
    let (claude, history, tools) = (ClaudeSettings::default(), History::default(), &ToolFits::default());
    let known = Known { settings, claude, history, is_one_machine: true, forecasts: Vec::new(), tools, now };
    work(&Period::of(&Scope::default().select(log), &known))
}

/// What a scenario adds to the recorded cost, in cents, with its outcome.
fn replayed(requests: Vec<Request>, scenario: &Scenario) -> (i64, Outcome) {
    let now = requests[requests.len() - 1].at;
    with_period(&log(requests), &Settings::default(), now, |period| {
        let outcome = period.replay(scenario);
        (((outcome.usd - period.recorded.usd) * 100.0).round() as i64, outcome)
    })
}

#[test]
fn three_pings_at_500_000_tokens_save_a_rewrite() {
    let mut requests = climb(500_000);
    requests.push(request(46 * MINUTE + 3 * HOUR, "opus-5-5", usage([0, 0, 500_000, 0])));
    let (cents, outcome) = replayed(requests, &Scenario { keeper: Some(true), ..Scenario::default() });
    assert_eq!((cents, outcome.pings, outcome.wasted_pings), (30 + 10 - 400, 3, 0));
}

#[test]
fn nothing_pings_while_a_tool_waits_and_no_ping_mends_a_change_of_model() {
    let keeper = Scenario { keeper: Some(true), ..Scenario::default() };
    let mut requests = climb(100_000);
    requests.push(request(2 * HOUR, "sonnet-5-6", usage([0, 0, 100_000, 0])));
    let (cents, outcome) = replayed(requests.clone(), &keeper);
    assert_eq!((cents, outcome.wasted_pings), (4, 2));
    requests[6].calls_tools = true;
    assert_eq!(replayed(requests, &keeper).1.pings, 0);
}

#[test]
fn a_compaction_by_hand_stays_at_any_threshold_and_an_automatic_one_moves() {
    let compactions = |is_by_hand: bool| {
        let compaction_reason = is_by_hand.then_some(CompactionReason::ByHand);
        let lead_up = LeadUp { is_after_compaction: true, compaction_reason, ..LeadUp::default() };
        let mut requests = climb(290_000);
        requests.push(Request { lead_up, ..request(30 * MINUTE, "opus-5-5", usage([0, 0, 50_000, 0])) });
        replayed(requests, &Scenario { threshold: Some(600_000), ..Scenario::default() }).1.compactions
    };
    assert_eq!([true, false].map(compactions), [1, 0]);
}

#[test]
fn requests_of_an_old_ledger_are_taken_as_recorded() {
    let log = log(climb(640_000).into_iter().map(|request| Request { detail: Detail::Counts, ..request }).collect());
    let advice = with_period(&log, &Settings::default(), DAY, Advice::of);
    assert_eq!((advice.recorded.without_detail, advice.suggestions.len()), (61, 0));
    assert!(advice.recorded.usd > 9.0 && advice.thresholds.iter().all(|row| row.outcome.usd == advice.recorded.usd));
}

#[test]
fn the_keeper_is_never_advised_together_with_a_cache_too_short_to_keep() {
    let with_an_hour = |mut request: Request| {
        request.usage.write_1h = request.usage.write;
        request
    };
    let mut requests = climb(640_000);
    let after_pause = |hours| request(hours * HOUR, "opus-5-5", usage([0, 0, 640_000, 0]));
    requests.extend([3, 5].map(after_pause));
    let log = log(requests.into_iter().map(with_an_hour).collect());
    let advice = with_period(&log, &Settings::default(), 5 * HOUR, Advice::of);
    let has = |change| advice.suggestions.iter().any(|suggestion| suggestion.change == change);
    let pair = [has(Change::Keeper(true)), has(Change::CacheLifetime { of_agents: false, lifetime: 5 * MINUTE })];
    assert!(pair[0] != pair[1], "{:?}", advice.suggestions);
}

fn any_request() -> impl Strategy<Value = Request> {
    let kinds =
        [vec![RequestKind::Reply; 8], vec![RequestKind::Ping, RequestKind::Compaction, RequestKind::Aside]].concat();
    let model = prop::sample::select(&["opus-5-5", "opus-5-5", "opus-5-5", "haiku-5-5", "opus-4-5", "mine"][..]);
    let count = || prop_oneof![Just(0), 0..5000u64, 0..400_000u64];
    let pause = prop_oneof![0..MINUTE, 0..2 * HOUR, 0..DAY];
    (prop::sample::select(kinds), model, [count(), count(), count(), count(), count()], pause, any::<[bool; 6]>())
        .prop_map(|(kind, model, [input, output, write, read, other_passes], pause, flags)| {
            let usage = Usage {
                input,
                output,
                write,
                write_1h: if flags[0] { write } else { write / 3 },
                read,
                ..Usage::default()
            };
            let lead_up = LeadUp {
                is_after_compaction: flags[1] && flags[2],
                compaction_reason: (flags[1] && flags[2] && flags[3]).then_some(CompactionReason::ByHand),
                ..LeadUp::default()
            };
            let context = usage.context() - if flags[4] { other_passes.min(read) } else { 0 };
            Request { kind, context, lead_up, calls_tools: flags[5], ..request(pause, model, usage) }
        })
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn any_timeline_replayed_as_recorded_costs_what_it_did(
        mut requests in prop::collection::vec(any_request(), 1..60),
        keep_cache in any::<bool>(),
    ) {
        let mut now = 0;
        for request in &mut requests {
            now += request.at;
            request.at = now;
        }
        let (again, advice) = with_period(&log(requests), &Settings { keep_cache, ..Settings::default() }, now + DAY, |period| {
            (period.replay(&Scenario::default()).usd, Advice::of(period))
        });
        prop_assert!((again - advice.recorded.usd).abs() < 1e-6, "{again} for {}", advice.recorded.usd);
        let mut rows = advice.thresholds.iter().chain(&advice.breaks);
        prop_assert!(rows.all(|row| row.outcome.usd >= -1e-9) && advice.together.usd <= advice.current.usd);
    }
}
