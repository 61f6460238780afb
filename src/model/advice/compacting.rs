//! Choosing between the two ways to compact. Breaks come first, since they interrupt nothing, and the threshold is
//! moved only for what they leave.

use super::chooser::Chooser;
use super::period::Period;
use super::scenario::{Change, Scenario};
use super::step::SMALL_WINDOW_POINT;
use super::suggestion::{Finding, Row};
use crate::model::saving::pause::BreakRule;
use crate::model::settings::threshold;
use crate::model::{Millis, SECOND};

const THRESHOLD_STEP: usize = 50_000;
const BREAK_POINTS: [u64; 5] = [100_000, 150_000, 200_000, 250_000, 300_000];
/// A suggested threshold gets this much of what the cheapest would save. Breaks cost no wait, so they get more.
const MOST_OF_THE_SAVING: f64 = 0.8;
const MOST_OF_BREAKS_SAVING: f64 = 0.85;
/// Settings that get this much are left alone. The gap to the above keeps next month from moving them again.
const ENOUGH_OF_THE_SAVING: f64 = 0.7;
/// A smaller share of the cost is no reason to compare thresholds.
const LEAST_DIFFERENCE: f64 = 0.02;

/// What each threshold and each point for breaks would have cost, all else as recorded.
pub struct Tables {
    pub thresholds: Vec<Row>,
    /// The one in the settings, unless that is left to Claude Code.
    pub current_threshold: Option<Row>,
    pub breaks: Vec<Row>,
}

/// Whether these costs differ by enough to show.
pub fn differ(costs: impl Iterator<Item = f64> + Clone) -> bool {
    let (least, most) = (costs.clone().fold(f64::MAX, f64::min), costs.fold(0.0, f64::max));
    most - least >= (LEAST_DIFFERENCE * most).max(0.005)
}

fn thresholds() -> impl Iterator<Item = u64> {
    threshold::RANGE.step_by(THRESHOLD_STEP)
}

fn breaks_from(from: u64, period: &Period) -> Change {
    let after = Millis::from(period.known.settings.saving.break_after_seconds) * SECOND;
    Change::Breaks(Some(BreakRule { from, after }))
}

fn rows(period: &Period, base: &Scenario, points: &[u64], change: impl Fn(u64) -> Change) -> Vec<Row> {
    let scenarios: Vec<_> = points.iter().map(|tokens| base.with(&change(*tokens))).collect();
    points.iter().zip(period.replay_each(&scenarios)).map(|(&tokens, outcome)| Row { tokens, outcome }).collect()
}

impl Tables {
    pub fn of(period: &Period, current_threshold: Option<u64>) -> Self {
        let (as_recorded, points) = (Scenario::default(), Vec::from_iter(thresholds().chain(current_threshold)));
        let mut thresholds = rows(period, &as_recorded, &points, Change::Threshold);
        Self {
            current_threshold: current_threshold.and_then(|_| thresholds.pop()),
            thresholds,
            breaks: rows(period, &as_recorded, &BREAK_POINTS, |from| breaks_from(from, period)),
        }
    }
}

pub fn choose(chooser: &mut Chooser, tables: &Tables) {
    let breaks = choose_breaks(chooser);
    choose_threshold(chooser, breaks, &tables.thresholds);
}

/// Returns the change that it suggests.
fn choose_breaks(chooser: &mut Chooser) -> Option<Change> {
    let is_on = chooser.today.breaks.flatten().is_some();
    let changes = BREAK_POINTS.iter().map(|from| breaks_from(*from, chooser.period)).chain([Change::Breaks(None)]);
    let tried = chooser.try_each(changes.collect());
    let off_usd = tried[BREAK_POINTS.len()].outcome.usd;
    let best_saving = tried.iter().map(|one| off_usd - one.outcome.usd).fold(0.0, f64::max);
    let gets = |usd: f64, share: f64| off_usd - usd >= share * best_saving;
    let highest = tried.iter().rfind(|one| gets(one.outcome.usd, MOST_OF_BREAKS_SAVING))?;
    if !gets(chooser.current.usd, ENOUGH_OF_THE_SAVING) && chooser.offer(highest.clone()) {
        return Some(highest.change.clone());
    }
    // Where no context is large enough, the sentence on the threshold says so.
    if tried.iter().any(|one| one.outcome != chooser.current) {
        let others = tried.iter().filter(|one| one.outcome != chooser.current);
        let saves_usd = others.map(|one| one.saves_usd).fold(f64::MIN, f64::max);
        chooser.findings.push(Finding::BreaksAreFine { is_on, saves_usd });
    }
    None
}

fn choose_threshold(chooser: &mut Chooser, breaks: Option<Change>, as_recorded: &[Row]) {
    let period = chooser.period;
    let base = breaks.as_ref().map_or_else(|| chooser.today.clone(), |breaks| chooser.today.with(breaks));
    let by_cost = |a: &&Row, b: &&Row| a.outcome.usd.total_cmp(&b.outcome.usd);
    let (Some(cheapest), Some(costliest)) = (as_recorded.iter().min_by(by_cost), as_recorded.iter().max_by(by_cost))
    else {
        return;
    };
    // The whole saving is measured from having no breaks, so that what they get counts towards it.
    let worst = chooser.today.with(&Change::Breaks(None)).with(&Change::Threshold(costliest.tokens));
    let outcomes = period.replay_each(&[base.clone(), base.with(&Change::Threshold(cheapest.tokens)), worst]);
    let (base_usd, best) = (outcomes[0].usd, outcomes[1]);
    let (least, most) = (best.usd.min(base_usd), outcomes[2].usd.max(chooser.current.usd));

    if most - base_usd < ENOUGH_OF_THE_SAVING * (most - least) {
        let now_usd = chooser.current.usd;
        let curve = rows(period, &base, &Vec::from_iter(thresholds()), Change::Threshold);
        let highest = curve.iter().rfind(|row| now_usd - row.outcome.usd >= MOST_OF_THE_SAVING * (now_usd - least));
        if let Some(row) = highest
            && chooser.is_worthwhile(base_usd - row.outcome.usd)
            && chooser.offer(chooser.try_out(Change::Threshold(row.tokens)))
        {
            return;
        }
    }
    let peak = period.threads.iter().map(|thread| thread.peak).max().unwrap_or_default();
    let is_flat = !differ(as_recorded.iter().map(|row| row.outcome.usd));
    let is_irrelevant = is_flat && peak < *threshold::RANGE.start();
    let mut models = period.main_threads().flat_map(|thread| &thread.models);
    let saves_usd = base_usd - least;
    chooser.findings.push(if is_irrelevant && models.all(|model| model.window_point == SMALL_WINDOW_POINT) {
        Finding::SmallWindows
    } else if is_irrelevant {
        Finding::ThresholdNeverReached(peak)
    } else if is_flat {
        Finding::ThresholdHardlyMatters
    } else if base.breaks.flatten().is_some() && saves_usd >= 0.005 {
        Finding::BreaksAreEnough { saves_usd, interruptions: best.interruptions }
    } else {
        Finding::ThresholdIsFine(saves_usd)
    });
}
