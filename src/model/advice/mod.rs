//! What to change, and what earlier changes did, found by replaying a period's own requests under other settings.
//! `docs/saving.md` has the method.
//!
//! `gather` reads the requests once into a [`Period`] of small steps, and `habits` learns from those how this user's
//! Claude Code behaves. `replay` lives one thread again under a `Scenario`. The `chooser` tries scenarios out to find
//! suggestions, and `proof` replays the work without the changes that were really made.

mod choice;
mod chooser;
mod coast;
mod compacting;
mod gather;
mod growth;
mod habits;
mod known;
mod levers;
mod mean;
mod pause;
mod period;
mod points;
mod proof;
mod replay;
mod rules;
mod scenario;
mod start;
mod step;
mod suggestion;
#[cfg(test)]
mod tests;
mod thread;
mod tools;
mod upkeep;

use std::ops::Range;

use chooser::Chooser;
use compacting::Tables;
pub use gather::Recorded;
pub use habits::Habits;
pub use known::{ClaudeSettings, Forecast, Known};
pub use levers::{History, Lever, Levers};
pub use period::Period;
pub use points::AdvicePoints;
pub use proof::{Charges, Effect, LEAST_REQUESTS, MadeChange, MonthsSaving, Proof};
pub use replay::Outcome;
pub use scenario::{Change, Scenario};
pub use start::ProjectStart;
pub use suggestion::{Finding, Row, Suggestion};
pub use tools::ToolFits;

use crate::model::saving::tools::ToolFit;
use crate::model::{DAY, Millis};

/// The period that advice covers, unless the user names another.
pub const USUAL_DAYS: i64 = 30;
/// Advice needs as many requests as a proof does, in threads that are more than a question and its answer.
const SHORTEST_THREAD: usize = 4;

pub fn usual_times(now: Millis) -> Range<Millis> {
    now - USUAL_DAYS * DAY..Millis::MAX
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    pub times: Range<Millis>,
    pub recorded: Recorded,
    pub proof: Proof,
    pub habits: Habits,
    /// Under today's settings, which may not be those that the period was lived with. Savings count from this.
    pub current: Outcome,
    pub together: Outcome,
    /// Every 50,000 tokens, all else as recorded.
    pub thresholds: Vec<Row>,
    /// The one in the settings, unless that is left to Claude Code.
    pub current_threshold: Option<Row>,
    pub breaks: Vec<Row>,
    pub current_break_at: Option<u64>,
    /// Under today's settings, but with the keeper the other way.
    pub keeper_switched_usd: f64,
    /// What fitting the tools would move.
    pub tool_fit: Option<ToolFit>,
    /// Largest saving first, and the starting contexts last.
    pub suggestions: Vec<Suggestion>,
    pub findings: Vec<Finding>,
    pub starts: Vec<ProjectStart>,
    /// For an account whose weekly limit has a known rate.
    pub points: Option<AdvicePoints>,
}

impl Advice {
    pub fn of(period: &Period) -> Self {
        let (settings, mut chooser) = (period.known.settings, Chooser::new(period));
        let (tables, starts) = (Tables::of(period, chooser.today.threshold), start::by_repo(period));
        let keeper_switched = chooser.try_out(Change::Keeper(!settings.keep_cache));
        let keeper_switched_usd = keeper_switched.outcome.usd;
        let lengths = period.threads.iter().map(|thread| thread.steps.len());
        let has_history = lengths.filter(|length| *length >= SHORTEST_THREAD).sum::<usize>() >= LEAST_REQUESTS;
        if has_history {
            compacting::choose(&mut chooser, &tables);
            choice::keeper(&mut chooser, keeper_switched);
            choice::lifetimes(&mut chooser);
            choice::tools(&mut chooser);
            choice::routes(&mut chooser);
        } else {
            chooser.findings.push(Finding::TooLittleHistory);
        }
        let (mut suggestions, together) = chooser.combine();
        if has_history {
            suggestions.extend(starts.iter().filter_map(|start| choice::trimming(&chooser, start)));
        }
        Self {
            times: period.times.clone(),
            recorded: period.recorded,
            proof: Proof::of(period),
            habits: period.habits.clone(),
            current: chooser.current,
            together,
            thresholds: tables.thresholds,
            current_threshold: tables.current_threshold,
            breaks: tables.breaks,
            current_break_at: settings.saving.break_at,
            keeper_switched_usd,
            tool_fit: period.known.tools.forecast.clone(),
            suggestions,
            findings: chooser.findings,
            starts,
            points: None,
        }
    }

    pub fn thresholds_matter(&self) -> bool {
        compacting::differ(self.thresholds.iter().map(|row| row.outcome.usd))
    }

    /// Whether they are on, or would save enough to show.
    pub fn breaks_matter(&self) -> bool {
        let least = self.breaks.iter().map(|row| row.outcome.usd).fold(self.recorded.usd, f64::min);
        let all = self.breaks.iter().map(|row| row.outcome.usd);
        compacting::differ([least, self.recorded.usd].into_iter())
            || (self.current_break_at.is_some() && compacting::differ(all))
    }

    /// What all the suggestions save together.
    pub fn avoidable_usd(&self) -> f64 {
        self.current.usd - self.together.usd
    }
}

impl Period<'_> {
    /// The period's cost under today's settings, and then with each of these changes on top of those before it.
    pub fn costs_with<'c>(&self, changes: impl IntoIterator<Item = &'c Change>) -> Vec<f64> {
        let mut scenarios = vec![chooser::today(self)];
        for change in changes {
            scenarios.push(scenarios[scenarios.len() - 1].with(change));
        }
        self.replay_each(&scenarios).iter().map(|outcome| outcome.usd).collect()
    }
}
