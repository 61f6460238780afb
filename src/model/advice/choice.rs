//! Which changes are worth suggesting.

use std::collections::BTreeMap;

use super::replay::routed_type;
use super::thread::{SHORT_LIFETIME, SMALL_WINDOW_POINT};
use super::{
    Advice, Change, ClaudeSettings, Finding, Outcome, Period, ProjectStart, Scenario, Suggestion, ThresholdCost, start,
};
use crate::model::HOUR;
use crate::model::settings::routes::Routes;
use crate::model::settings::threshold;
use crate::text::fold;

const THRESHOLD_STEP: usize = 50_000;
/// A suggested threshold gets this much of what the cheapest would save.
const MOST_OF_THE_SAVING: f64 = 0.8;
/// One that gets this much is left alone. The gap between the two keeps next month from moving it again.
const ENOUGH_OF_THE_SAVING: f64 = 0.7;
const LEAST_USD: f64 = 1.0;
/// A smaller saving is within the replay's own error. A route only changes prices, and has none.
const LEAST_SHARE: f64 = 0.01;
/// Advice needs this many requests in threads that are more than a question and its answer.
const LEAST_REQUESTS: usize = 20;
const SHORTEST_THREAD: usize = 4;
/// A starting context above the first is worth trimming to the second, which is usual.
const LARGE_START: u64 = 50_000;
const USUAL_START: u64 = 35_000;

struct Chooser<'c> {
    period: &'c Period<'c>,
    today: Scenario,
    current: Outcome,
    candidates: Vec<Suggestion>,
    findings: Vec<Finding>,
}

pub fn advise(period: &Period, claude: &ClaudeSettings) -> Advice {
    let settings = period.settings;
    let today = Scenario {
        threshold: Some(settings.threshold).filter(|tokens| *tokens != threshold::OFF),
        keeper: Some(settings.keep_cache),
        main_lifetime: claude.main_lifetime,
        agent_lifetime: claude.agent_lifetime,
        routes: settings.routes.clone(),
        idle_compaction: None,
    };
    let mut thresholds = costs_at(period, threshold::RANGE.step_by(THRESHOLD_STEP).chain(today.threshold).collect());
    let (current_threshold, current) = (today.threshold.and_then(|_| thresholds.pop()), period.replay(&today));
    let starts = start::by_project(&period.threads);
    let mut chooser = Chooser { period, today, current, candidates: Vec::new(), findings: Vec::new() };
    let switched = chooser.try_out(Change::Keeper(!settings.keep_cache));
    let keeper_switched_usd = switched.outcome.usd;
    let lengths = period.threads.iter().map(|thread| thread.steps.len());
    let has_history = lengths.filter(|length| *length >= SHORTEST_THREAD).sum::<usize>() >= LEAST_REQUESTS;
    if has_history {
        chooser.threshold(&thresholds, current_threshold.map_or(period.recorded.usd, |set| set.cost_usd));
        chooser.keeper(switched);
        chooser.lifetimes();
        chooser.routes();
    } else {
        chooser.findings.push(Finding::TooLittleHistory);
    }
    let (mut suggestions, together) = chooser.combine();
    suggestions.extend(starts.iter().filter(|_| has_history).filter_map(|start| chooser.trimming(start)));
    let (recorded, habits, findings) = (period.recorded, period.habits.clone(), chooser.findings);
    Advice {
        since: 0,
        keeper_switched_usd,
        recorded,
        habits,
        current,
        together,
        thresholds,
        current_threshold,
        suggestions,
        findings,
        starts,
    }
}

/// With everything else as it was recorded.
fn costs_at(period: &Period, thresholds: Vec<u64>) -> Vec<ThresholdCost> {
    let at = |threshold: &u64| Scenario { threshold: Some(*threshold), ..Scenario::default() };
    let outcomes = period.replay_each(&Vec::from_iter(thresholds.iter().map(at)));
    let row = |(threshold, outcome): (u64, Outcome)| ThresholdCost {
        threshold,
        cost_usd: outcome.usd,
        compactions: outcome.compactions,
    };
    thresholds.into_iter().zip(outcomes).map(row).collect()
}

impl Chooser<'_> {
    fn is_worthwhile(&self, saves_usd: f64) -> bool {
        saves_usd >= LEAST_USD.max(LEAST_SHARE * self.period.recorded.usd)
    }

    fn try_out(&self, change: Change) -> Suggestion {
        let [suggestion] = self.try_each([change]);
        suggestion
    }

    fn try_each<const N: usize>(&self, changes: [Change; N]) -> [Suggestion; N] {
        let outcomes = self.period.replay_each(&changes.each_ref().map(|change| self.today.with(change)));
        std::array::from_fn(|index| {
            let (change, outcome) = (changes[index].clone(), outcomes[index]);
            Suggestion { change, saves_usd: self.current.usd - outcome.usd, outcome }
        })
    }

    /// Keeps it if it is worthwhile, and says whether it was.
    fn offer(&mut self, suggestion: Suggestion) -> bool {
        let is_worthwhile = match suggestion.change {
            Change::Route { .. } => suggestion.saves_usd >= LEAST_USD,
            _ => self.is_worthwhile(suggestion.saves_usd),
        };
        self.candidates.extend(is_worthwhile.then_some(suggestion));
        is_worthwhile
    }

    fn threshold(&mut self, curve: &[ThresholdCost], now_usd: f64) {
        let costs = curve.iter().map(|point| point.cost_usd);
        let (least, most) = (costs.clone().fold(now_usd, f64::min), costs.fold(now_usd, f64::max));
        let is_fine = most - now_usd >= ENOUGH_OF_THE_SAVING * (most - least);
        let highest = curve.iter().rfind(|point| now_usd - point.cost_usd >= MOST_OF_THE_SAVING * (now_usd - least));
        if highest
            .filter(|_| !is_fine)
            .is_some_and(|point| self.offer(self.try_out(Change::Threshold(point.threshold))))
        {
            return;
        }
        let mut steps = self.period.threads.iter().filter(|thread| !thread.is_agent()).flat_map(|thread| &thread.steps);
        let peak = self.period.threads.iter().map(|thread| thread.peak()).max().unwrap_or_default();
        self.findings.push(match most - least < 0.005 && peak < *threshold::RANGE.start() {
            true if steps.all(|step| step.window_point == SMALL_WINDOW_POINT) => Finding::SmallWindows,
            true => Finding::ThresholdNeverReached(peak),
            false => Finding::ThresholdIsFine(now_usd - least),
        });
    }

    fn keeper(&mut self, mut switched: Suggestion) {
        let (is_on, habits) = (self.period.settings.keep_cache, &self.period.habits);
        // Without the keeper Claude Code may compact by itself. No advice rests on that unless the record shows it.
        if is_on && habits.is_idle_compaction_assumed {
            let without = Scenario { keeper: Some(false), idle_compaction: Some(false), ..self.today.clone() };
            let saves_usd = self.current.usd - self.period.replay(&without).usd;
            switched.saves_usd = if self.is_worthwhile(saves_usd) { switched.saves_usd } else { saves_usd };
        }
        let saves_usd = switched.saves_usd;
        if !self.offer(switched) {
            let mut steps =
                self.period.threads.iter().filter(|thread| !thread.is_agent()).flat_map(|thread| &thread.steps);
            let has_an_hour = steps.any(|step| self.today.main_lifetime.unwrap_or(step.lifetime) >= HOUR);
            self.findings.push(if has_an_hour {
                Finding::KeeperIsFine { is_on, saves_usd }
            } else {
                Finding::KeeperNeedsAnHour
            });
        }
    }

    fn lifetimes(&mut self) {
        let is_offered = [false, true].map(|of_agents| {
            let [short, long] =
                self.try_each([SHORT_LIFETIME, HOUR].map(|lifetime| Change::CacheLifetime { of_agents, lifetime }));
            self.offer(if short.saves_usd > long.saves_usd { short } else { long })
        });
        self.findings.extend((is_offered == [false; 2]).then_some(Finding::LifetimesAreFine));
    }

    /// A type goes no lower than the recommended table puts it, and one that is not in that table no lower than sonnet.
    fn routes(&mut self) {
        let mut by_type = BTreeMap::<String, (&str, Vec<usize>)>::new();
        for (index, kind) in
            self.period.threads.iter().enumerate().filter_map(|(index, thread)| Some((index, routed_type(thread)?)))
        {
            by_type.entry(fold(kind)).or_insert((kind, Vec::new())).1.push(index);
        }
        let (mut cheapest, mut has_others, mut is_offered) = (Vec::new(), false, false);
        for (kind, threads) in by_type.into_values() {
            let model = Routes::recommended().effective(kind).model.unwrap_or("sonnet");
            let change = Change::Route { agent_type: kind.to_owned(), model };
            let cost = |scenario: &Scenario| self.period.replay_some(scenario, &threads).usd;
            let saves_usd = cost(&self.today) - cost(&self.today.with(&change));
            let outcome = Outcome { usd: self.current.usd - saves_usd, ..self.current };
            is_offered |= self.offer(Suggestion { change, saves_usd, outcome });
            let mut steps = threads.iter().flat_map(|index| &self.period.threads[*index].steps);
            match steps.all(|step| self.today.routes.effective(kind).model.or(step.family) == Some("haiku")) {
                true => cheapest.push(kind.to_owned()),
                false => has_others = true,
            }
        }
        self.findings.extend((!cheapest.is_empty()).then_some(Finding::AlreadyCheapest(cheapest)));
        self.findings.extend((has_others && !is_offered).then_some(Finding::RoutesAreFine));
    }

    /// Takes the candidates from the largest saving down, each only if it still saves on top of those before it.
    fn combine(&mut self) -> (Vec<Suggestion>, Outcome) {
        let (mut scenario, mut together, mut kept) = (self.today.clone(), self.current, Vec::new());
        self.candidates.sort_by(|a, b| b.saves_usd.total_cmp(&a.saves_usd));
        for candidate in std::mem::take(&mut self.candidates) {
            let with_it = scenario.with(&candidate.change);
            let outcome = self.period.replay(&with_it);
            // A cache of five minutes would leave nothing for the keeper to do.
            let undoes_keeper = with_it.main_lifetime == Some(SHORT_LIFETIME)
                && kept.iter().any(|earlier: &Suggestion| earlier.change == Change::Keeper(true));
            if undoes_keeper && self.is_worthwhile(together.usd - outcome.usd) {
                self.findings.push(Finding::ShortCacheInstead(together.usd - outcome.usd));
            } else if !undoes_keeper && outcome.usd < together.usd {
                (scenario, together) = (with_it, outcome);
                kept.push(candidate);
            } else {
                self.findings.push(Finding::Overtaken(candidate.change));
            }
        }
        (kept, together)
    }

    fn trimming(&self, start: &ProjectStart) -> Option<Suggestion> {
        let tokens = Some(start.tokens.min(start.latest_tokens)).filter(|tokens| *tokens > LARGE_START)?;
        let saves_usd = start.usd * (tokens - USUAL_START) as f64 / start.tokens as f64;
        let change = Change::Start { project: start.project.clone(), tokens: USUAL_START };
        let outcome = Outcome { usd: self.current.usd - saves_usd, ..self.current };
        self.is_worthwhile(saves_usd).then_some(Suggestion { change, saves_usd, outcome })
    }
}
