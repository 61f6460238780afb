//! Who looked after each pause on record: a break, the keeper, Claude Code or nobody. The record seldom says so outright.

use std::ops::RangeInclusive;

use super::known::Known;
use super::mean::Mean;
use super::pause::Upkeep;
use super::step::{Arrival, Step};
use super::thread::{PauseState, ReplayThread};
use crate::model::books::timeline::CompactionReason;
use crate::model::saving::pause::{BreakRule, IDLE_COMPACTION_AFTER, IDLE_COMPACTION_FROM, Rules};
use crate::model::{HOUR, MINUTE, Millis, SECOND};

/// How far the threshold may lie above the last context that it lets through, and how far below it.
pub const NEAR_THRESHOLD: u64 = 20_000;
const PAST_THRESHOLD: u64 = 3_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PauseHabits {
    /// Whether Claude Code compacts long pauses by itself.
    pub compacts_when_idle: bool,
    /// No pause on record could show that.
    pub is_idle_compaction_assumed: bool,
    /// How long before the cache expires the keeper acts.
    pub keeper_lead: Millis,
    /// When the record has breaks that no dated setting accounts for, and the rule that they seem to follow.
    pub undated_breaks: Option<(RangeInclusive<Millis>, BreakRule)>,
}

/// Also writes what it finds into the pauses.
pub fn learn(threads: &mut [ReplayThread], known: &Known, usual_point: Option<u64>) -> PauseHabits {
    let has_journals = eventful(threads).any(|step| step.pause().summary.is_some() || step.pause().recorded.pings > 0);
    find_keeper(threads, known);
    let share = share_compacted_when_idle(threads, usual_point);
    // Many pauses are spent with the session closed. Every Claude Code that runs pw's plugin does compact the others.
    let compacts_when_idle = share.map_or(has_journals && known.claude.allows_idle_compaction, |share| share >= 0.25);
    let main_steps = threads.iter_mut().filter(|thread| !thread.is_agent()).flat_map(|thread| &mut thread.steps);
    for step in main_steps.filter(|step| invites_idle_compaction(step)) {
        let pause = step.pause_mut();
        // A transcript alone does not show a compaction that no request has followed.
        let is_likely = compacts_when_idle && (pause.has_idle_compaction() || (pause.is_endless && !has_journals));
        if is_likely || pause.reason == Some(CompactionReason::Idle) {
            pause.recorded = Upkeep::IDLE_COMPACTION;
        } else {
            pause.was_left_alone = true;
            if compacts_when_idle && share.is_some() {
                pause.closed_by = known.keeper_interval().min(IDLE_COMPACTION_AFTER);
            }
        }
    }
    PauseHabits {
        compacts_when_idle,
        is_idle_compaction_assumed: share.is_none(),
        keeper_lead: HOUR - known.keeper_interval(),
        undated_breaks: undated_breaks(threads, known),
    }
}

/// The main threads' steps whose pause has more to tell than its length.
fn eventful(threads: &[ReplayThread]) -> impl Iterator<Item = &Step> {
    let steps = threads.iter().filter(|thread| !thread.is_agent()).flat_map(|thread| &thread.steps);
    steps.filter(|step| step.eventful_pause.is_some())
}

fn undated_breaks(threads: &[ReplayThread], known: &Known) -> Option<(RangeInclusive<Millis>, BreakRule)> {
    let is_undated = |step: &&Step| {
        let recorded = step.pause().recorded;
        recorded.is_a_break() && known.history.at(step.at + recorded.touched_at).breaks.is_none()
    };
    let breaks: Vec<&Step> = eventful(threads).filter(is_undated).collect();
    let (first, last) = (breaks.iter().map(|step| step.at).min()?, breaks.iter().map(|step| step.at).max()?);
    let (saving, smallest) = (known.settings.saving, breaks.iter().map(|step| step.context()).min()?);
    let rule = BreakRule {
        from: saving.break_at.unwrap_or(smallest),
        after: Millis::from(saving.break_after_seconds) * SECOND,
    };
    let later_changes = known.history.changes().iter().filter(|(at, _)| *at > last);
    let until = match later_changes.filter(|(_, levers)| levers.breaks.is_some()).map(|(at, _)| *at).min() {
        Some(first_dated) => first_dated,
        None if saving.break_at.is_some() => Millis::MAX,
        None => last,
    };
    Some((first..=until, rule))
}

/// The keeper was on from its first ping to its last, or to now. Where its journals are gone, caches that outlived
/// their hour give it away.
fn find_keeper(threads: &mut [ReplayThread], known: &Known) {
    let is_on = known.settings.keep_cache;
    let pinged: Vec<&Step> = eventful(threads).filter(|step| step.pause().recorded.pings > 0).collect();
    let first_pinged = pinged.iter().map(|step| step.at).min();
    let last_ping = pinged.iter().map(|step| step.at + step.pause().recorded.touched_at).max();
    let times = match first_pinged.zip(last_ping) {
        Some((first, _)) if is_on => first..=Millis::MAX,
        Some((first, last)) => first..=last,
        None if is_on && do_caches_outlive_their_hour(threads) => Millis::MIN..=Millis::MAX,
        None => return,
    };
    let rules = Rules { keeper_lead: Some(HOUR - known.keeper_interval()), ..Rules::default() };
    for thread in threads.iter_mut().filter(|thread| !thread.is_agent()) {
        for index in 0..thread.steps.len() {
            let step = &thread.steps[index];
            if step.eventful_pause.is_none() || !times.contains(&step.at) {
                continue;
            }
            let state = PauseState { context: step.context(), remainder: 0, lifetime: step.lifetime() };
            let plan = thread.play(step, state, &rules);
            let has_expired = thread.steps.get(index + 1).is_some_and(|next| next.arrival == Arrival::Expired);
            let expired_too_soon = has_expired && step.pause_length() - plan.touched_at < HOUR;

            let pause = thread.steps[index].pause_mut();
            pause.keeper_was_on = true;
            if pause.recorded.is_a_break() {
                continue;
            }
            let lacks_its_compaction = plan.compacts() && !pause.is_compacted;
            let was_cut_short = match last_ping {
                Some(_) => pause.recorded.pings < plan.pings || lacks_its_compaction,
                None => expired_too_soon || (lacks_its_compaction && !pause.is_endless),
            };
            if was_cut_short {
                let interval = known.keeper_interval();
                pause.closed_by = pause.recorded.pings as Millis * interval + interval.min(IDLE_COMPACTION_AFTER);
            } else if plan.compacts() || last_ping.is_none() {
                pause.recorded = plan;
            }
        }
    }
}

fn do_caches_outlive_their_hour(threads: &[ReplayThread]) -> bool {
    let mut hits = Mean::default();
    for (before, step) in threads.iter().flat_map(ReplayThread::pairs) {
        let is_past_its_hour = (65 * MINUTE..6 * HOUR).contains(&before.pause_length());
        if before.ends_turn && is_past_its_hour && step.arrival != Arrival::Fresh {
            hits.add(f64::from(step.arrival == Arrival::Hit));
        }
    }
    hits.value() > Some(0.5)
}

/// Whether Claude Code, left to itself, compacts the pause after this step of a main thread.
fn invites_idle_compaction(step: &Step) -> bool {
    let is_long = step.ends_turn && step.pause_length() > IDLE_COMPACTION_AFTER;
    let is_taken = step.pause().keeper_was_on || step.pause().recorded.is_a_break();
    is_long && !is_taken && step.lifetime() >= HOUR && step.context() >= IDLE_COMPACTION_FROM
}

/// Of the pauses that can show whether Claude Code compacts them.
fn share_compacted_when_idle(threads: &[ReplayThread], usual_point: Option<u64>) -> Option<f64> {
    let at_threshold = usual_point.map_or(0..0, |point| point.saturating_sub(PAST_THRESHOLD)..point + NEAR_THRESHOLD);
    let mut share = Mean::default();
    for step in eventful(threads).filter(|step| invites_idle_compaction(step)) {
        let (is_compacted, is_endless) = (step.pause().has_idle_compaction(), step.pause().is_endless);
        if !at_threshold.contains(&step.context()) && (is_compacted || !is_endless) {
            share.add(f64::from(is_compacted));
        }
    }
    share.value()
}
