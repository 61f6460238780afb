//! A period's work, ready to be replayed any number of times.

use std::collections::BTreeSet;
use std::ops::Range;

use super::gather::{Recorded, gather};
use super::habits::Habits;
use super::known::Known;
use super::replay::{Ground, Outcome, Purpose, Replay};
use super::rules::{Plan, ThreadRules};
use super::scenario::Scenario;
use super::thread::ReplayThread;
use crate::model::report::Selection;
use crate::model::{Millis, parallel};

/// Sums are added in these groups and in a fixed order, so that they are the same on any number of cores.
pub const THREADS_IN_A_TASK: usize = 16;

pub struct Period<'a> {
    pub known: &'a Known<'a>,
    pub times: Range<Millis>,
    pub recorded: Recorded,
    /// The part of that before the first change of settings, and after each.
    pub eras: Vec<Recorded>,
    pub habits: Habits,
    pub threads: Vec<ReplayThread>,
    agent_types: BTreeSet<String>,
    /// Of the requests that are not replayed.
    fixed_usd: f64,
    /// What the pings and summaries are reckoned to have cost beyond those on record.
    unrecorded_usd: f64,
}

impl<'a> Period<'a> {
    pub fn of(selection: &Selection, known: &'a Known) -> Self {
        let (mut recorded, mut threads) = (Recorded::default(), Vec::new());
        let mut eras = vec![recorded; known.history.changes().len() + 1];
        gather(selection, known, |conversation| {
            threads.extend(conversation.threads);
            for (era, part) in conversation.eras {
                recorded += part;
                eras[era] += part;
            }
        });
        let habits = Habits::learn(&mut threads, known);
        let times = selection.times.clone();
        let agent_types = threads.iter().filter_map(ReplayThread::routable_type).map(str::to_owned).collect();
        let mut period =
            Self { known, times, recorded, eras, habits, threads, agent_types, fixed_usd: 0.0, unrecorded_usd: 0.0 };

        let as_recorded = period.replay(&Scenario::default());
        let upkeep_on_record: f64 = period.threads.iter().map(|thread| thread.upkeep_usd).sum();
        period.unrecorded_usd = as_recorded.upkeep_usd - upkeep_on_record;
        period.fixed_usd = recorded.usd - (as_recorded.usd - period.unrecorded_usd);
        period
    }

    pub fn ground(&self, purpose: Purpose) -> Ground<'_> {
        Ground { habits: &self.habits, history: &self.known.history, purpose }
    }

    pub fn plan(&self, scenario: Scenario) -> Plan<'_> {
        Plan::new(scenario, &self.agent_types, &self.known.settings.prices)
    }

    pub fn main_threads(&self) -> impl Iterator<Item = &ReplayThread> {
        self.threads.iter().filter(|thread| !thread.is_agent())
    }

    pub fn replay(&self, scenario: &Scenario) -> Outcome {
        self.replay_each(std::slice::from_ref(scenario))[0]
    }

    /// Each thread goes through all the scenarios while it is in the processor's cache, which a year's would not fit.
    pub fn replay_each(&self, scenarios: &[Scenario]) -> Vec<Outcome> {
        let plans: Vec<Plan> = scenarios.iter().map(|scenario| self.plan(scenario.clone())).collect();
        let replay_all = |threads: &[ReplayThread]| {
            let mut sums = vec![Outcome::default(); scenarios.len()];
            for thread in threads {
                let mut done: Vec<(ThreadRules, Outcome)> = Vec::new();
                for (sum, plan) in sums.iter_mut().zip(&plans) {
                    let rules = plan.rules_for(thread);
                    let index = done.iter().position(|(same, _)| *same == rules).unwrap_or_else(|| {
                        done.push((rules, Replay::run(thread, self.ground(Purpose::Forecast), rules, &[])));
                        done.len() - 1
                    });
                    *sum = *sum + done[index].1;
                }
            }
            sums
        };
        let parts = parallel::map(self.threads.chunks(THREADS_IN_A_TASK), replay_all);
        let fixed = Outcome { usd: self.fixed_usd, ..Outcome::default() };
        let total = |index: usize| parts.iter().fold(fixed, |sum, part| sum + part[index]);
        (0..scenarios.len()).map(|index| self.less_unrecorded(total(index))).collect()
    }

    /// What one thread alone would cost.
    pub fn thread_usd(&self, thread: &ReplayThread, plan: &Plan) -> f64 {
        Replay::run(thread, self.ground(Purpose::Forecast), plan.rules_for(thread), &[]).usd
    }

    /// No transcript holds a ping or a summary's request. Those that the recorded cost lacks cannot be saved from it, so
    /// only as many more as a scenario brings are paid for.
    fn less_unrecorded(&self, outcome: Outcome) -> Outcome {
        let waived = self.unrecorded_usd.min(outcome.upkeep_usd);
        Outcome { usd: outcome.usd - waived, upkeep_usd: outcome.upkeep_usd - waived, ..outcome }
    }
}
