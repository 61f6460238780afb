//! Trying changes out against today's settings, and keeping those that are worth it.

use super::levers::Levers;
use super::period::Period;
use super::replay::Outcome;
use super::scenario::{Change, Scenario};
use super::suggestion::{Finding, Suggestion};
use crate::model::Millis;
use crate::model::pricing::usage::SHORT_LIFETIME;
use crate::model::settings::threshold;
use crate::model::sorting::Sorting;

const LEAST_USD: f64 = 1.0;
/// A smaller saving is within the replay's own error.
const LEAST_SHARE: f64 = 0.01;

pub struct Chooser<'c> {
    pub period: &'c Period<'c>,
    pub today: Scenario,
    pub current: Outcome,
    pub findings: Vec<Finding>,
    candidates: Vec<Suggestion>,
}

impl<'c> Chooser<'c> {
    pub fn new(period: &'c Period<'c>) -> Self {
        let today = today(period);
        Self { period, current: period.replay(&today), today, findings: Vec::new(), candidates: Vec::new() }
    }

    pub fn is_worthwhile(&self, saves_usd: f64) -> bool {
        saves_usd >= LEAST_USD.max(LEAST_SHARE * self.period.recorded.usd)
    }

    pub fn try_out(&self, change: Change) -> Suggestion {
        self.try_each(vec![change]).remove(0)
    }

    pub fn try_each(&self, changes: Vec<Change>) -> Vec<Suggestion> {
        let scenarios: Vec<_> = changes.iter().map(|change| self.today.with(change)).collect();
        let suggestion = |(change, outcome): (Change, Outcome)| Suggestion {
            change,
            saves_usd: self.current.usd - outcome.usd,
            outcome,
        };
        changes.into_iter().zip(self.period.replay_each(&scenarios)).map(suggestion).collect()
    }

    fn is_worth_making(&self, change: &Change, saves_usd: f64) -> bool {
        match change {
            // These change what each request costs and not how the cache goes, so the replay's error does not touch them.
            Change::Route { .. } | Change::Tools(_) => saves_usd >= LEAST_USD,
            _ => self.is_worthwhile(saves_usd),
        }
    }

    /// Keeps it if it is worthwhile, and says whether it was.
    pub fn offer(&mut self, suggestion: Suggestion) -> bool {
        let is_worthwhile = self.is_worth_making(&suggestion.change, suggestion.saves_usd);
        if is_worthwhile {
            self.candidates.push(suggestion);
        }
        is_worthwhile
    }

    /// Takes the candidates from the largest saving down, each only if it is still worth it on top of those before it.
    /// Breaks go before the threshold, which was chosen on top of them.
    pub fn combine(&mut self) -> (Vec<Suggestion>, Outcome) {
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.sort_largest_first(|one| one.saves_usd);
        let breaks = candidates.iter().position(|one| matches!(one.change, Change::Breaks(_)));
        let threshold = candidates.iter().position(|one| matches!(one.change, Change::Threshold(_)));
        if let Some((threshold, breaks)) = threshold.zip(breaks).filter(|(threshold, breaks)| threshold < breaks) {
            candidates[threshold..=breaks].rotate_right(1);
        }
        let (mut scenario, mut together, mut kept) = (self.today.clone(), self.current, Vec::<Suggestion>::new());
        for candidate in candidates {
            let with_it = scenario.with(&candidate.change);
            let outcome = self.period.replay(&with_it);
            // A cache of five minutes would leave nothing for the keeper to do.
            let undoes_keeper = with_it.main_lifetime == Some(SHORT_LIFETIME)
                && kept.iter().any(|earlier| earlier.change == Change::Keeper(true));
            if undoes_keeper && self.is_worthwhile(together.usd - outcome.usd) {
                self.findings.push(Finding::ShortCacheInstead(together.usd - outcome.usd));
            } else if !undoes_keeper && self.is_worth_making(&candidate.change, together.usd - outcome.usd) {
                (scenario, together) = (with_it, outcome);
                kept.push(candidate);
            } else {
                self.findings.push(Finding::Overtaken(candidate.change));
            }
        }
        (kept, together)
    }
}

/// What is in force now, which may not be what the period was lived with.
pub fn today(period: &Period) -> Scenario {
    let (levers, claude) = (Levers::of(period.known.settings), period.known.claude);
    Scenario {
        threshold: Some(levers.threshold).filter(|tokens| *tokens != threshold::OFF),
        breaks: Some(levers.breaks),
        fit_tools: Some(levers.fit_tools),
        keeper: Some(levers.keep_cache),
        main_lifetime: claude.main_lifetime.or_else(|| latest_lifetime(period, false)),
        agent_lifetime: claude.agent_lifetime.or_else(|| latest_lifetime(period, true)),
        routes: Some(levers.routes),
        idle_compaction: None,
    }
}

/// Where no setting names the cache's lifetime, the account decides it, and the latest write shows how.
fn latest_lifetime(period: &Period, of_agents: bool) -> Option<Millis> {
    let threads = period.threads.iter().filter(|thread| thread.is_agent() == of_agents);
    let last_writes = threads.filter_map(|thread| thread.steps.iter().rfind(|step| step.last_pass().write > 0));
    last_writes.max_by_key(|step| step.at).map(|step| step.lifetime())
}
