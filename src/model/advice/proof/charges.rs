//! What the record shows that a change cost. The saving already allows for all of it.

use super::spans::Span;
use crate::model::advice::levers::Lever;
use crate::model::advice::period::Period;
use crate::model::advice::step::{Arrival, Step};
use crate::model::advice::thread::ReplayThread;
use crate::model::books::timeline::CompactionReason;
use crate::model::{HOUR, Millis};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Charges {
    pub compactions: usize,
    /// Their summaries, and writing what they left to the cache.
    pub compactions_usd: f64,
    pub read_again_usd: f64,
    pub pings: usize,
    pub wasted_pings: usize,
    pub pings_usd: f64,
    pub tools_loaded: usize,
    /// With the misses that followed.
    pub tools_loaded_usd: f64,
}

impl Charges {
    pub fn of(period: &Period, spans: &[Span]) -> Self {
        let mut charges = Self::default();
        let changed = |lever: Lever, at: Millis| spans.iter().find(|span| span.lever == lever && span.holds_at(at));
        for thread in period.threads.iter().filter(|thread| spans.iter().any(|span| span.overlaps(thread))) {
            if changed(Lever::Tools, thread.began_at).is_some() {
                charges.tools_loaded += thread.tools.loads;
                charges.tools_loaded_usd += thread.tools.loads_usd;
            }
            for (index, step) in thread.steps.iter().enumerate().filter(|(_, step)| step.eventful_pause.is_some()) {
                let (upkeep, next) = (step.pause().recorded, thread.steps.get(index + 1));
                let is_kept = changed(Lever::Keeper, step.at + upkeep.touched_at).is_some();
                if is_kept {
                    charges.add_pings(step, next);
                }
                let is_caused = match (upkeep.compaction, next) {
                    (Some(CompactionReason::Break), _) => changed(Lever::Breaks, step.at + upkeep.touched_at).is_some(),
                    (Some(CompactionReason::Keeper), _) => is_kept,
                    (None, Some(next)) => changed(Lever::Threshold, next.at).is_some_and(|span| {
                        let [earlier, point] = [span.before, span.after].map(|it| period.habits.point_of(it.threshold));
                        point < earlier && thread.is_compacted_by(point, (step, next), &period.known.history)
                    }),
                    _ => false,
                };
                if is_caused {
                    charges.add_compaction(period, thread, index);
                }
            }
        }
        charges
    }

    fn add_pings(&mut self, step: &Step, next: Option<&Step>) {
        let pause = step.pause();
        let has_gained = step.pause_length() > HOUR && next.is_some_and(|next| next.arrival == Arrival::Hit);
        self.pings += pause.recorded.pings;
        self.wasted_pings += if has_gained { 0 } else { pause.recorded.pings };
        self.pings_usd += pause.pings_usd;
    }

    /// The one after the step at `index`.
    fn add_compaction(&mut self, period: &Period, thread: &ReplayThread, index: usize) {
        let (step, habits) = (&thread.steps[index], &period.habits);
        let prices = thread.model(step).prices(step.lifetime());
        let estimate = || prices.summary(step.context(), step.cached(), habits.summary_tokens);
        self.compactions += 1;
        self.compactions_usd += step.pause().summary.map_or_else(estimate, |summary| summary.usd);
        let after = &thread.steps[index + 1..];
        self.compactions_usd += after.first().map_or(0.0, |first| prices.write(first.last_pass().write));
        let until_the_next = after.windows(2).take_while(|pair| pair[1].arrival != Arrival::Fresh);
        let share = habits.read_back.most_share_of_excess;
        let tokens = until_the_next.map(|pair| pair[1].growth_by_compaction(&pair[0], share)).sum();
        self.read_again_usd += prices.write(tokens);
    }
}
