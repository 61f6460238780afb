//! A thread's timeline as the replay needs it: its replies, each with the pause that followed it.

use std::sync::Arc;

use super::coast::{self, Run};
use super::growth::Growth;
use super::levers::History;
use super::pause::Upkeep;
use super::step::{Model, SMALL_WINDOW_POINT, Step};
use super::tools::ToolEffect;
use crate::model::pricing::prices;
use crate::model::saving::pause::{self as policy, Rules};
use crate::model::settings::threshold;
use crate::model::{MINUTE, Millis};

/// The result that takes a context past the threshold is in no request, and may be this large.
pub const LARGEST_UNSEEN_RESULT: u64 = 45_000;
const LONGEST_REQUEST: Millis = 10 * MINUTE;
const SMALL_WINDOW: u64 = 200_000;
/// No threshold of pw's compacts a thread that stays under this.
const UNDER_ANY_THRESHOLD: u64 = 180_000;

/// Replies of one thread that can be replayed, with none between them that cannot.
#[derive(Default)]
pub struct ReplayThread {
    pub session: Arc<str>,
    pub repo: Arc<str>,
    /// When the whole thread began, which may be before the period.
    pub began_at: Millis,
    pub agent: Option<Box<Agent>>,
    /// The context of the thread's first request.
    pub start: u64,
    pub models: Vec<Model>,
    /// Never empty.
    pub steps: Vec<Step>,
    /// For the replay to pass at once.
    pub runs: Vec<Run>,
    /// What the pings and summaries on record cost.
    pub upkeep_usd: f64,
    pub peak: u64,
    pub has_compactions: bool,
    /// That of all its steps' caches, unless they differ.
    pub only_lifetime: Option<Millis>,
    pub growth: Growth,
    pub tools: ToolEffect,
}

pub struct Agent {
    /// Its type, if a route can choose its model. A fork runs on its parent's.
    pub kind: Option<String>,
    pub parent_family: Option<&'static str>,
    /// What it would have run on by itself, if a route chose its model.
    pub unrouted: Option<Model>,
}

impl ReplayThread {
    pub fn is_agent(&self) -> bool {
        self.agent.is_some()
    }

    pub fn routable_type(&self) -> Option<&str> {
        self.agent.as_ref()?.kind.as_deref()
    }

    pub fn model(&self, step: &Step) -> &Model {
        &self.models[usize::from(step.model)]
    }

    pub fn last(&self) -> &Step {
        &self.steps[self.steps.len() - 1]
    }

    /// When it last paid for anything.
    pub fn ended_at(&self) -> Millis {
        self.last().at + self.last().pause().recorded.touched_at
    }

    /// Each reply with the one after it.
    pub fn pairs(&self) -> impl Iterator<Item = (&Step, &Step)> {
        self.steps.iter().zip(&self.steps[1..])
    }

    /// Whether the model differs, and so the cache. Fast mode does not make another model.
    pub fn changes_model(&self, before: &Step, step: &Step) -> bool {
        before.model != step.model && self.model(before).id != self.model(step).id
    }

    /// Whether the dated threshold can be what compacted the pause between these steps. A context that had gone far
    /// past it ran without it, unless it was only just set.
    pub fn is_compacted_by(&self, threshold: u64, (before, step): (&Step, &Step), history: &History) -> bool {
        let reach = LARGEST_UNSEEN_RESULT.max(self.growth.largest);
        let is_new = history.at(before.at - LONGEST_REQUEST).threshold != history.at(step.at).threshold;
        let is_near = before.context() + reach >= threshold && (is_new || before.context() <= threshold + reach);
        before.pause().is_compacted_when_full() && is_near
    }

    /// What the policy for pauses does after this step, with this context and cache.
    pub fn play(&self, step: &Step, state: PauseState, rules: &Rules) -> Upkeep {
        let PauseState { context, remainder, lifetime } = state;
        if self.is_agent() || !step.ends_turn {
            return Upkeep::NONE;
        }
        let pause = policy::Pause {
            context,
            remainder,
            prices: Some(self.model(step).prices(lifetime)),
            lifetime,
            worked_at: 0,
            expires_at: lifetime,
            quiet_since: step.pause().busy_until,
            pings: 0,
        };
        pause.play(rules, step.pause_length().min(step.pause().closed_by)).into()
    }

    /// Works out what takes all the steps to know.
    pub fn finish(&mut self) {
        self.steps.shrink_to_fit();
        self.models.shrink_to_fit();
        self.peak = self.steps.iter().map(Step::context).max().unwrap_or_default();
        self.has_compactions = self.steps.iter().any(|step| step.pause().is_compacted);
        let lifetime = self.steps[0].lifetime();
        self.only_lifetime = self.steps.iter().all(|step| step.lifetime() == lifetime).then_some(lifetime);
        self.growth = Growth::measure(&mut self.steps);
        self.settle_windows();
        self.runs = coast::runs(&self.models, &self.steps);
    }

    /// How large the context may have been as it was compacted before the step at `index`. No reply shows the last thing
    /// that it took in, but that was in the summary's request, or was kept after it, or was like what came before.
    fn likely_size_before(&self, index: usize) -> u64 {
        let (before, after) = (&self.steps[index - 1], &self.steps[index]);
        let last_growth = before.context().saturating_sub(self.steps[index.saturating_sub(2)].context());
        let by_summary = before
            .pause()
            .summary
            .map_or(0, |summary| summary.context + after.context().saturating_sub(self.start + summary.tokens));
        by_summary.max(before.context() + before.last_pass().output.max(last_growth).max(2 * self.growth.usual))
    }

    /// A model that usually holds 200,000 tokens may have been given a million, and the other way round.
    fn settle_windows(&mut self) {
        let is_too_early = |index: usize| {
            self.steps[index - 1].pause().is_compacted_when_full()
                && self.likely_size_before(index) < *threshold::RANGE.start()
        };
        let filled_up_early = self.peak < UNDER_ANY_THRESHOLD && (1..self.steps.len()).any(is_too_early);
        for (model, index) in self.models.iter_mut().zip(0..=u8::MAX) {
            let is_usually_small = prices::window_of(&model.id).is_some_and(|window| window <= SMALL_WINDOW);
            let went_beyond = self.steps.iter().any(|step| step.model == index && step.context() > SMALL_WINDOW);
            if filled_up_early || (is_usually_small && !went_beyond) {
                model.window_point = SMALL_WINDOW_POINT;
            }
        }
    }
}

/// How a thread stands as a pause begins.
#[derive(Clone, Copy, PartialEq)]
pub struct PauseState {
    pub context: u64,
    /// What a compaction would leave.
    pub remainder: u64,
    pub lifetime: Millis,
}
