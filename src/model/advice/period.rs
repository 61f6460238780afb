//! A period's work, ready to be replayed any number of times.

use rayon::prelude::*;

use super::ClaudeSettings;
use super::habits::Habits;
use super::replay::{Outcome, Replay};
use super::scenario::Scenario;
use super::thread::{self, Recorded, ReplayThread};
use crate::model::Millis;
use crate::model::books::usage_log::ThreadLog;
use crate::model::report::Selection;
use crate::model::settings::Settings;

const THREADS_IN_A_TASK: usize = 64;

pub struct Period<'a> {
    pub recorded: Recorded,
    pub habits: Habits,
    pub threads: Vec<ReplayThread<'a>>,
    pub settings: &'a Settings,
    /// Of the requests that are not replayed.
    fixed_usd: f64,
    /// For each thread, what its pings and summaries are reckoned to have cost beyond those on record.
    unrecorded_usd: Vec<f64>,
}

impl<'a> Period<'a> {
    pub fn of(
        selection: &Selection,
        logs: &'a [(ThreadLog, String)],
        settings: &'a Settings,
        claude: &ClaudeSettings,
        now: Millis,
    ) -> Self {
        let (recorded, mut threads) = thread::gather(selection, logs, &settings.prices, now);
        let habits = Habits::learn(&mut threads, settings, claude);
        let unrecorded = |thread| {
            Replay::run(thread, &Scenario::default(), &habits, &settings.prices).upkeep_usd - thread.upkeep_usd
        };
        let replayed = |thread: &ReplayThread| {
            thread.upkeep_usd + thread.steps.iter().map(|step| step.request.dollars(step.price).total()).sum::<f64>()
        };
        let (unrecorded_usd, replayed_usd): (Vec<f64>, Vec<f64>) =
            threads.par_iter().map(|thread| (unrecorded(thread), replayed(thread))).unzip();
        let fixed_usd = (recorded.usd - replayed_usd.iter().sum::<f64>()).max(0.0);
        Self { recorded, habits, threads, settings, fixed_usd, unrecorded_usd }
    }

    pub fn replay(&self, scenario: &Scenario) -> Outcome {
        self.replay_each(std::slice::from_ref(scenario))[0]
    }

    /// Each thread goes through all the scenarios while it is in the processor's cache, which a year's would not fit.
    /// The sums are added in a fixed order, so that they are the same on any number of cores.
    pub fn replay_each(&self, scenarios: &[Scenario]) -> Vec<Outcome> {
        let replay_all = |threads: &[ReplayThread]| {
            let mut sums = vec![Outcome::default(); scenarios.len()];
            for thread in threads {
                sums.iter_mut().zip(scenarios).for_each(|(sum, scenario)| *sum = *sum + self.run(thread, scenario));
            }
            sums
        };
        let parts: Vec<_> = self.threads.par_chunks(THREADS_IN_A_TASK).map(replay_all).collect();
        let (fixed, unrecorded_usd) =
            (Outcome { usd: self.fixed_usd, ..Outcome::default() }, self.unrecorded_usd.iter().sum());
        let total = |index: usize| parts.iter().fold(fixed, |sum, part| sum + part[index]);
        (0..scenarios.len()).map(|index| less_unrecorded(total(index), unrecorded_usd)).collect()
    }

    pub fn replay_some(&self, scenario: &Scenario, threads: &[usize]) -> Outcome {
        let sum = threads.iter().fold(Outcome::default(), |sum, index| sum + self.run(&self.threads[*index], scenario));
        less_unrecorded(sum, threads.iter().map(|index| self.unrecorded_usd[*index]).sum())
    }

    fn run(&self, thread: &ReplayThread, scenario: &Scenario) -> Outcome {
        Replay::run(thread, scenario, &self.habits, &self.settings.prices)
    }
}

/// No transcript holds a ping or a summary's request. Those that the recorded cost lacks cannot be saved from it, so only
/// as many more as a scenario brings are paid for.
fn less_unrecorded(outcome: Outcome, unrecorded_usd: f64) -> Outcome {
    let waived = unrecorded_usd.min(outcome.upkeep_usd);
    Outcome { usd: outcome.usd - waived, upkeep_usd: outcome.upkeep_usd - waived, ..outcome }
}
