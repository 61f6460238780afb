//! A period's work, ready to be replayed any number of times.

use super::ClaudeSettings;
use super::habits::Habits;
use super::replay::{Outcome, Replay};
use super::scenario::Scenario;
use super::thread::{self, Recorded, ReplayThread};
use crate::model::Millis;
use crate::model::report::Selection;
use crate::model::settings::Settings;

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
    pub fn of(selection: &Selection<'a>, settings: &'a Settings, claude: &ClaudeSettings, now: Millis) -> Self {
        let (recorded, mut threads) = thread::gather(selection, &settings.prices, now);
        let habits = Habits::learn(&mut threads, settings, claude);
        let unrecorded = |thread| {
            Replay::run(thread, &Scenario::default(), &habits, &settings.prices).upkeep_usd - thread.upkeep_usd
        };
        let replayed = |thread: &ReplayThread| {
            thread.upkeep_usd + thread.steps.iter().map(|step| step.request.dollars(step.price).total()).sum::<f64>()
        };
        let fixed_usd = (recorded.usd - threads.iter().map(replayed).sum::<f64>()).max(0.0);
        let unrecorded_usd = threads.iter().map(unrecorded).collect();
        Self { recorded, habits, threads, settings, fixed_usd, unrecorded_usd }
    }

    pub fn replay(&self, scenario: &Scenario) -> Outcome {
        Outcome { usd: self.fixed_usd, ..Outcome::default() } + self.replay_some(scenario, 0..self.threads.len())
    }

    /// No transcript holds a ping or a summary's request. Those that the recorded cost lacks cannot be saved from it,
    /// so only as many more as the scenario brings are paid for.
    pub fn replay_some(&self, scenario: &Scenario, threads: impl IntoIterator<Item = usize>) -> Outcome {
        let (mut sum, mut unrecorded_usd) = (Outcome::default(), 0.0);
        for index in threads {
            sum = sum + Replay::run(&self.threads[index], scenario, &self.habits, &self.settings.prices);
            unrecorded_usd += self.unrecorded_usd[index];
        }
        let waived = unrecorded_usd.min(sum.upkeep_usd);
        Outcome { usd: sum.usd - waived, upkeep_usd: sum.upkeep_usd - waived, ..sum }
    }
}
