//! What the record says of this user's Claude Code: what a compaction costs and leaves, and what stays cached through a
//! pause. Where it says nothing, the figures are those of public conversations.

use std::collections::BTreeMap;

use super::growth::ReadBack;
use super::known::Known;
use super::mean::{Mean, median};
use super::step::{Arrival, Model, SMALL_WINDOW_POINT, Step};
use super::thread::ReplayThread;
use super::upkeep::{self, NEAR_THRESHOLD, PauseHabits};
use crate::model::HOUR;
use crate::model::settings::threshold;

const USUAL_START: u64 = 34_000;
/// A first request above this continues an earlier conversation.
const LARGEST_START: u64 = 150_000;
/// What a compaction leaves above the starting context.
const USUAL_LEFT: f64 = 11_000.0;
/// Of that, the part that the model wrote. The rest is files that Claude Code attaches again.
const SUMMARY_SHARE: f64 = 0.6;
/// The lowest point at which Claude Code is known to compact a window of a million by itself.
const LOWEST_DEFAULT_POINT: u64 = 400_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits {
    /// The compactions from which the sizes are taken. With none, they are the defaults.
    pub compactions_seen: usize,
    pub left: i64,
    pub read_back: ReadBack,
    pub summary_tokens: u64,
    /// The share of the starting context that is still cached after a compaction.
    pub cached_after_compaction: f64,
    /// The same after an expiry, thanks to other conversations: for main threads, and for agents.
    pub cached_after_expiry: [f64; 2],
    /// The same at a first request that finds anything, if any has.
    cached_at_first: Option<f64>,
    /// The middle context at which the threshold has compacted.
    pub usual_point: Option<u64>,
    /// The lowest point that Claude Code may choose when pw sets no threshold.
    default_point: u64,
    pub pauses: PauseHabits,
    set_threshold: u64,
}

impl Habits {
    /// Also fills in what the threads could not know by themselves.
    pub fn learn(threads: &mut [ReplayThread], known: &Known) -> Self {
        settle_starts(threads);
        settle_unrouted_models(threads);
        let mut habits = Self::of_sizes(threads);
        charge_cold_starts(threads, habits.cached_at_first.unwrap_or(1.0));
        let peak = threads.iter().map(|thread| thread.peak).max().unwrap_or_default();
        habits.default_point = LOWEST_DEFAULT_POINT.max(peak + 1);
        habits.set_threshold = known.settings.threshold;
        habits.read_back = ReadBack::learn(threads.iter().map(|thread| &thread.growth));
        habits.pauses = upkeep::learn(threads, known, habits.usual_point);
        habits
    }

    /// Whether the recorded compactions are likely to have followed this threshold.
    pub fn was_lived_at(&self, threshold: u64) -> bool {
        let is_near = |point: u64| point.abs_diff(threshold) < NEAR_THRESHOLD;
        threshold == self.set_threshold || self.usual_point.is_some_and(is_near)
    }

    /// Where a threshold compacts, if the window lets it.
    pub fn point_of(&self, threshold: u64) -> u64 {
        if threshold == threshold::OFF { self.default_point } else { threshold }
    }

    fn of_sizes(threads: &[ReplayThread]) -> Self {
        let [mut left, mut summary, mut after_compaction, mut at_first] = [Mean::default(); 4];
        let (mut after_expiry, mut points) = ([Mean::default(); 2], Vec::new());
        for thread in threads {
            let cached_share = |step: &Step| (step.last_pass().read as f64 / thread.start as f64).min(1.0);
            // What a first request finds in the cache is the part that a compaction does not touch.
            let first = &thread.steps[0];
            if first.context() == thread.start && first.last_pass().read > 0 {
                at_first.add(cached_share(first));
            }
            if let Some(written) = thread.last().pause().summary {
                summary.add(written.tokens as f64);
            }
            for (before, step) in thread.pairs() {
                if step.arrival == Arrival::Expired {
                    after_expiry[usize::from(thread.is_agent())].add(cached_share(step));
                }
                let Some(pause) = &before.eventful_pause else { continue };
                if let Some(written) = pause.summary {
                    summary.add(written.tokens as f64);
                }
                if !pause.is_compacted {
                    continue;
                }
                left.add(step.context() as f64 - thread.start as f64);
                if before.pause_length() <= before.lifetime() {
                    after_compaction.add(cached_share(step));
                }
                let has_large_window = thread.model(before).window_point > SMALL_WINDOW_POINT;
                if pause.is_compacted_when_full() && before.pause_length() < HOUR / 2 && has_large_window {
                    points.push(before.context());
                }
            }
        }
        let (compactions_seen, left) = (left.count, left.value().unwrap_or(USUAL_LEFT));
        Self {
            compactions_seen,
            left: left as i64,
            summary_tokens: summary.value().unwrap_or((SUMMARY_SHARE * left).clamp(1_000.0, 15_000.0)) as u64,
            cached_after_compaction: after_compaction.value().or(at_first.value()).unwrap_or_default(),
            cached_after_expiry: after_expiry.map(|share| share.value().unwrap_or_default()),
            cached_at_first: at_first.value(),
            usual_point: median(points),
            ..Self::default()
        }
    }
}

fn settle_starts(threads: &mut [ReplayThread]) {
    let is_true_start = |start: &u64| (1..=LARGEST_START).contains(start);
    let starts = threads.iter().filter(|thread| !thread.is_agent()).map(|thread| thread.start);
    let usual = median(starts.filter(is_true_start).collect()).unwrap_or(USUAL_START);
    for thread in threads.iter_mut().filter(|thread| !is_true_start(&thread.start)) {
        thread.start = usual;
    }
}

/// With no route, an agent is taken to run on its parent's model. But some types have a model of their own, which their
/// other agents show.
fn settle_unrouted_models(threads: &mut [ReplayThread]) {
    let mut by_type = BTreeMap::<String, (Mean, Option<Model>)>::new();
    for thread in threads.iter() {
        let Some(agent) = thread.agent.as_ref().filter(|agent| agent.unrouted.is_none()) else { continue };
        let (Some(kind), Some(parent)) = (&agent.kind, agent.parent_family) else { continue };
        let (share_unlike_parent, own_model) = by_type.entry(kind.clone()).or_default();
        let is_unlike_parent = thread.models[0].family != Some(parent);
        share_unlike_parent.add(f64::from(is_unlike_parent));
        if is_unlike_parent {
            *own_model = Some(thread.models[0].clone());
        }
    }
    for agent in threads.iter_mut().filter_map(|thread| thread.agent.as_mut()) {
        if let Some((share_unlike_parent, own_model)) = agent.kind.as_ref().and_then(|kind| by_type.get(kind))
            && share_unlike_parent.value() > Some(0.5)
            && agent.unrouted.is_some()
        {
            agent.unrouted = own_model.clone();
        }
    }
}

/// Conversations share the cache of their tools. A fitted one that found it cold while one with other tools was at work
/// would otherwise have read this share of its start, and that counts against fitting.
fn charge_cold_starts(threads: &mut [ReplayThread], cached_share: f64) {
    let warm_times = |thread: &ReplayThread| thread.steps[0].at..thread.ended_at() + thread.last().lifetime();
    let main_threads = threads.iter().filter(|thread| !thread.is_agent());
    let caches: Vec<_> = main_threads.map(|thread| (warm_times(thread), thread.tools.smaller_by)).collect();
    for thread in threads.iter_mut().filter(|thread| thread.tools.is_fitted && !thread.is_agent()) {
        let (first, smaller_by) = (&thread.steps[0], thread.tools.smaller_by);
        let is_cold = first.context() == thread.start && first.last_pass().read == 0;
        if is_cold && caches.iter().any(|(times, other)| *other != smaller_by && times.contains(&first.at)) {
            let tokens = (thread.start.saturating_add_signed(smaller_by) as f64 * cached_share) as u64;
            let prices = thread.model(first).prices(first.lifetime());
            thread.tools.switch_usd -= prices.write(tokens) - prices.read(tokens);
        }
    }
}
