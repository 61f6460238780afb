use proptest::prelude::*;

use super::*;
use crate::model::books::timeline::{Added, CompactionReason, Detail, LeadUp, Request, RequestKind, Setup, Source};
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::usage::Usage;
use crate::model::report::Scope;
use crate::model::saving::pause::BreakRule;
use crate::model::saving::tools::Moved;
use crate::model::settings::Settings;
use crate::model::{DAY, HOUR, MINUTE};
use crate::testing::{seeded, usage};

pub fn request(at: Millis, model: &str, usage: Usage) -> Request {
    let setup = Setup { model: format!("claude-{model}"), ..Setup::default() }.into();
    Request { at, order: at, setup, usage, context: usage.context(), detail: Detail::Calls, ..Request::default() }
}

pub fn log(requests: Vec<Request>) -> UsageLog {
    UsageLog { threads: vec![ThreadLog { requests, ..ThreadLog::default() }], ..UsageLog::default() }
}

/// A request a minute, each 10,000 tokens on from the last, from 40,000 up to `peak`.
pub fn climb(peak: u64) -> Vec<Request> {
    let step = |(context, minute): (u64, Millis)| {
        let written = if minute == 0 { context } else { 10_000 };
        request(minute * MINUTE, "opus-5-5", usage([0, 0, written, context - written]))
    };
    (40_000..=peak).step_by(10_000).zip(0..).map(step).collect()
}

pub fn known<'k>(settings: &'k Settings, tools: &'k ToolFits, now: Millis) -> Known<'k> {
    let (claude, history) = (ClaudeSettings::default(), History::default());
    Known { settings, claude, history, is_one_machine: true, forecasts: Vec::new(), tools, now }
}

fn with_period<R>(log: &UsageLog, settings: &Settings, now: Millis, work: impl FnOnce(&Period) -> R) -> R {
    work(&Period::of(&Scope::default().select(log), &known(settings, &ToolFits::default(), now)))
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
fn a_compaction_under_every_threshold_shows_a_small_window_unless_a_large_reply_explains_it() {
    let compactions = |output| {
        let mut requests = climb(160_000);
        requests[12].usage.output = output;
        let lead_up = LeadUp { is_after_compaction: true, ..LeadUp::default() };
        requests.push(Request { lead_up, ..request(13 * MINUTE, "opus-5-5", usage([0, 0, 50_000, 0])) });
        replayed(requests, &Scenario { threshold: Some(600_000), ..Scenario::default() }).1.compactions
    };
    assert_eq!([100, 45_000].map(compactions), [1, 0]);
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

#[test]
fn a_year_of_steps_fits_in_memory() {
    assert!(size_of::<step::Step>() * 600_000 < 30_000_000);
}

#[test]
fn a_break_comes_after_a_turn_and_not_under_an_agent() {
    let breaks = Scenario { breaks: Some(Some(BreakRule { from: 150_000, after: 3 * MINUTE })), ..Scenario::default() };
    let compactions = |calls_tools, agent_until: Millis| {
        let mut requests = climb(200_000);
        requests[16].calls_tools = calls_tools;
        requests.push(request(20 * MINUTE, "opus-5-5", usage([0, 0, 1000, 200_000])));
        let mut log = log(requests);
        let requests = vec![request(agent_until, "opus-5-5", usage([0, 0, 9000, 0]))];
        log.threads.push(ThreadLog { agent: Some("a".into()), requests, ..ThreadLog::default() });
        let outcome = with_period(&log, &Settings::default(), 20 * MINUTE, |period| period.replay(&breaks));
        assert_eq!(outcome.interruptions, 0);
        outcome.compactions
    };
    assert_eq!([compactions(false, MINUTE), compactions(true, MINUTE), compactions(false, 19 * MINUTE)], [1, 0, 0]);
}

#[test]
fn an_agent_that_economy_routed_is_advised_on_by_the_table() {
    let mut log = log(climb(100_000));
    let on_haiku = |minute| request(minute * MINUTE, "haiku-5-5", usage([0, 10_000, 1000, 50_000]));
    log.threads.push(ThreadLog {
        agent: Some("a".into()),
        agent_type: Some("Explore".into()),
        routed_from: Some("claude-opus-5-5".into()),
        requests: (0..20).map(on_haiku).collect(),
        ..ThreadLog::default()
    });
    let advice = with_period(&log, &Settings::default(), HOUR, Advice::of);
    assert!(!advice.findings.iter().any(|finding| matches!(finding, Finding::AlreadyCheapest(_))));
    assert_eq!(advice.suggestions[0].change, Change::Route { agent_type: "Explore".into(), model: "haiku" });
}

#[test]
fn fitted_tools_save_on_every_request_less_the_loads_that_they_cause() {
    let saved = |calls_it: bool| {
        let mut requests = climb(140_000);
        let call = Added { source: Source::Tool("Rare".into()), target: None, size: 1 };
        requests[10].lead_up.added.extend(calls_it.then_some(call));
        let fit = ToolFit { hidden: vec![Moved { name: "Rare".into(), tokens: 10_000 }], ..ToolFit::default() };
        let (log, settings, tools) =
            (log(requests), Settings::default(), ToolFits { forecast: Some(fit), ..ToolFits::default() });
        let known = known(&settings, &tools, HOUR);
        let costs = Period::of(&Scope::default().select(&log), &known).costs_with([&Change::Tools(true)]);
        costs[0] - costs[1]
    };
    // Written once at $8 a million, and read ten times at $0.20.
    assert!((saved(false) - 0.10).abs() < 1e-9, "{}", saved(false));
    assert!(saved(true) < -0.25, "{}", saved(true));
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

    #[test]
    fn passing_runs_at_once_changes_no_outcome(
        growths in prop::collection::vec((1..30_000u64, 0..10 * MINUTE, 0..8u8), 1..150),
        model in prop::sample::select(&["opus-5-5", "haiku-5-5"][..]),
        threshold in 200_000..600_000u64,
    ) {
        let (mut requests, mut at, mut context) = (Vec::new(), 0, 30_000);
        for (growth, pause, roll) in growths {
            let is_after_compaction = context > 400_000;
            context = if is_after_compaction { 45_000 } else { context };
            let usage = Usage { write_1h: growth, ..usage([0, 100, growth, context]) };
            let lead_up = LeadUp { is_after_compaction, ..LeadUp::default() };
            requests.push(Request { calls_tools: roll > 0, lead_up, ..request(at, model, usage) });
            (at, context) = (at + pause, context + growth);
        }
        let breaks = Scenario { breaks: Some(Some(BreakRule { from: 150_000, after: 3 * MINUTE })), ..Scenario::default() };
        let scenarios = [breaks, Scenario { threshold: Some(threshold), ..Scenario::default() }];
        let (log, settings, tools) = (log(requests), Settings::default(), ToolFits::default());
        let known = known(&settings, &tools, at);
        let mut period = Period::of(&Scope::default().select(&log), &known);
        let quick = period.replay_each(&scenarios);
        period.threads[0].runs.clear();
        for (quick, slow) in quick.into_iter().zip(period.replay_each(&scenarios)) {
            prop_assert!((quick.usd - slow.usd).abs() < 1e-6 && quick.compactions == slow.compactions, "{quick:?} for {slow:?}");
        }
    }
}
