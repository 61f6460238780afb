//! Seeded weeks whose true weights and shares are known, to hold the fit and the sharing to.

use super::history::History;
use super::share::Shares;
use super::work::{Load, Weights, Work};
use super::{Reading, Window};
use crate::model::{DAY, HOUR, MINUTE, Millis, SECOND};

const CONVERSATIONS: usize = 6;
/// On the model whose prices these weeks use, the full input price is twenty times that of a read.
const READ_WEIGHTS: [f64; 3] = [0.0, 1.0, 20.0];
const RUNS: u64 = 20;

struct Dice(u64);

impl Dice {
    fn between(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }
}

#[derive(Clone, Copy)]
struct Plan {
    weights: Weights,
    /// Of the conversations together.
    points: f64,
    elsewhere: f64,
    grain: f64,
    is_uniform: bool,
    /// How many of the conversations use a second family of models.
    on_second_family: usize,
    /// The factor on the rate from the fourth day on.
    shift: f64,
}

impl Plan {
    fn with_reads_at(read: f64) -> Self {
        let weights = Weights { read, ..Weights::AS_PRICED };
        Self { weights, points: 72.0, elsewhere: 18.0, grain: 1.0, is_uniform: false, on_second_family: 0, shift: 1.0 }
    }
}

struct SimulatedWeek {
    shares: Shares,
    /// How far the worst conversation is from its true points.
    worst_error: f64,
    elsewhere_error: f64,
}

/// Six conversations that work at once, in spells, for six days: (time, conversation, load).
fn requests(plan: &Plan, dice: &mut Dice) -> Vec<(Millis, usize, Load)> {
    let mut requests = Vec::new();
    for conversation in 0..CONVERSATIONS {
        let compacts_at = dice.between(80e3, 900e3);
        let (usual_output, mut context) = (dice.between(200.0, 3000.0), 30e3);
        for spell in 0..12 {
            let mut at = spell / 2 * DAY + (9 + spell % 2 * 4) * HOUR + dice.between(0.0, 2.0 * HOUR as f64) as Millis;
            for _ in 0..dice.between(10.0, 110.0) as usize {
                at += dice.between(5.0, 120.0) as Millis * SECOND;
                let (added, output) = (dice.between(200.0, 5000.0), usual_output * dice.between(0.2, 1.8));
                let is_miss = dice.between(0.0, 1.0) < 0.01;
                let (read, written) = if is_miss { (0.0, context + added) } else { (context, added) };
                context = if context > compacts_at { 30e3 } else { context + added + output };
                let (read_usd, fresh_usd) = if plan.is_uniform {
                    (added * 2e-5, added * 2e-5)
                } else {
                    (read * 2e-7, written * 8e-6 + output * 2e-5)
                };
                let family = usize::from(conversation < plan.on_second_family);
                requests.push((at, conversation, Load { family, read_usd, fresh_usd, is_priced: true }));
            }
        }
    }
    requests.sort_by_key(|(at, ..)| *at);
    requests
}

/// Ten sittings elsewhere of up to half an hour, some beside the conversations and some not: (time, points).
fn use_elsewhere(plan: &Plan, dice: &mut Dice) -> Vec<(Millis, f64)> {
    let mut uses = Vec::new();
    for sitting in 0..10 {
        let start = sitting / 2 * DAY + dice.between(10.0 * HOUR as f64, 23.0 * HOUR as f64) as Millis;
        let (size, gap) = (dice.between(0.3, 1.7), dice.between(0.1, 3.0) * MINUTE as f64);
        uses.extend((0..10).map(|index| (start + index * gap as Millis, size)));
    }
    let total: f64 = uses.iter().map(|(_, size)| size).sum();
    uses.into_iter().map(|(at, size)| (at, size * plan.elsewhere / total)).collect()
}

fn run(plan: &Plan, seed: u64) -> SimulatedWeek {
    let mut dice = Dice(seed.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let (requests, elsewhere) = (requests(plan, &mut dice), use_elsewhere(plan, &mut dice));
    let weight = |at: Millis, load| plan.weights.of(load) * if at > 3 * DAY { plan.shift } else { 1.0 };
    let rate = plan.points / requests.iter().map(|(at, _, load)| weight(*at, *load)).sum::<f64>();

    let (mut truth, mut readings) = ([0.0; CONVERSATIONS], Vec::new());
    let unseen = dice.between(0.0, 5.0);
    for (at, conversation, load) in &requests {
        // A reply's reading does not yet hold that reply, and one reading in five never arrives.
        let others: f64 = elsewhere.iter().filter(|(then, _)| then < at).map(|(_, points)| points).sum();
        let percent = ((unseen + others + truth.iter().sum::<f64>()) / plan.grain).round() * plan.grain;
        if dice.between(0.0, 1.0) < 0.8 {
            readings.push((*at, Reading { window: Window::Week, percent, resets_at: Some(7 * DAY) }));
        }
        truth[*conversation] += rate * weight(*at, *load);
    }

    let history = History::new(&Window::Week, &readings);
    let mut work = vec![Work::default(); history.steps.len()];
    let placed: Vec<_> =
        requests.iter().filter_map(|(at, who, load)| Some((history.step_at(*at)?, *at, *who, *load))).collect();
    placed.iter().for_each(|(step, at, _, load)| work[*step].add(*load, history.steps[*step].to - at));
    let shares = Shares::of(&history, &work, 0);
    let mut found = [0.0; CONVERSATIONS];
    placed.iter().for_each(|(step, _, who, load)| found[*who] += shares.points(*step, *load));

    let period = &history.periods[0];
    let rows = found.iter().sum::<f64>() + shares.elsewhere() + period.unseen;
    assert!((rows - period.used).abs() < 1e-6, "seed {seed}: the rows make {rows} of {}", period.used);
    assert!(found.iter().all(|points| *points >= 0.0));
    SimulatedWeek {
        worst_error: found.iter().zip(truth).map(|(found, truth)| (found - truth).abs()).fold(0.0, f64::max),
        elsewhere_error: shares.elsewhere() - plan.elsewhere,
        shares,
    }
}

fn runs(plan: Plan) -> Vec<SimulatedWeek> {
    (1..=RUNS).map(|seed| run(&plan, seed)).collect()
}

fn assert_nine_in_ten(outcomes: &[SimulatedWeek], what: &str, holds: impl Fn(&SimulatedWeek) -> bool) {
    let failed: Vec<_> =
        outcomes.iter().filter(|outcome| !holds(outcome)).map(|outcome| outcome.shares.fit.read).collect();
    assert!(failed.len() * 10 <= outcomes.len(), "{what}: {} failed: {failed:.2?}", failed.len());
}

#[test]
fn a_week_is_shared_out_truly_whatever_reads_weigh() {
    for (read, grain) in READ_WEIGHTS.into_iter().flat_map(|read| [(read, 1.0), (read, 0.1)]) {
        let outcomes = runs(Plan { grain, ..Plan::with_reads_at(read) });
        let errors: Vec<_> = outcomes.iter().map(|outcome| (outcome.worst_error, outcome.elsewhere_error)).collect();
        let is_close = |(worst, elsewhere): &(f64, f64)| *worst <= 2.0 && elsewhere.abs() <= 3.0;
        assert!(errors.iter().all(is_close), "reads at {read}, rounded to {grain}: {errors:.1?}");
        assert_nine_in_ten(&outcomes, &format!("reads at {read}, rounded to {grain}"), |outcome| {
            outcome.shares.fit.read.is_some_and(|found| (found.low..=found.high).contains(&read))
        });
        assert!(outcomes.iter().all(|outcome| outcome.shares.fit.shift.is_none()));
    }
}

#[test]
fn too_little_or_too_uniform_work_gives_no_weight() {
    for read in READ_WEIGHTS {
        let little = Plan { points: 14.0, elsewhere: 3.0, ..Plan::with_reads_at(read) };
        let uniform = Plan { is_uniform: true, ..Plan::with_reads_at(read) };
        for outcome in runs(little).into_iter().chain(runs(uniform)) {
            assert_eq!((outcome.shares.fit.read, outcome.shares.fit.weights), (None, Weights::AS_PRICED));
        }
    }
}

#[test]
fn with_no_use_elsewhere_next_to_none_is_found() {
    for read in READ_WEIGHTS {
        let outcomes = runs(Plan { elsewhere: 0.0, ..Plan::with_reads_at(read) });
        let found: Vec<f64> = outcomes.iter().map(|outcome| outcome.elsewhere_error).collect();
        assert!(found.iter().all(|points| *points < 1.5), "{found:.1?}");
    }
}

#[test]
fn a_family_that_weighs_double_is_found() {
    let mut plan = Plan { on_second_family: 2, ..Plan::with_reads_at(1.0) };
    plan.weights.families[1] = 2.0;
    assert_nine_in_ten(&runs(plan), "a family at 2", |outcome| {
        let fit = &outcome.shares.fit;
        let truth = if fit.main_family == 0 { 2.0 } else { 0.5 };
        outcome.worst_error <= 2.0 && fit.families.iter().any(|(_, found)| (found.low..=found.high).contains(&truth))
    });
}

#[test]
fn a_point_that_starts_to_buy_more_or_less_is_told_and_is_not_elsewhere() {
    for shift in [0.6, 1.7] {
        assert_nine_in_ten(
            &runs(Plan { shift, ..Plan::with_reads_at(1.0) }),
            &format!("a shift of {shift}"),
            |outcome| {
                let is_true = |found: super::fit::Shift| {
                    (found.factor / shift - 1.0).abs() < 0.15 && (found.at - 3 * DAY).abs() < DAY
                };
                outcome.shares.fit.shift.is_some_and(is_true) && outcome.elsewhere_error.abs() <= 3.0
            },
        );
    }
}
