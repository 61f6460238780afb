//! One thread's work done again under other settings: the same growth, output and pauses, against a simulated cache.

use std::ops::Add;

use super::habits::{Habits, READ_BACK_REQUESTS};
use super::pause::Upkeep;
use super::scenario::Scenario;
use super::thread::{Arrival, ReplayThread, Step};
use crate::model::pricing::prices::{Price, Prices, Tariff, newest_of};
use crate::model::pricing::usage::Usage;
use crate::model::{HOUR, Millis};

/// The result that takes a context past the threshold is in no request, and may be this large.
const LARGEST_UNSEEN_RESULT: u64 = 45_000;
/// Claude Code would not compact to gain less.
const LEAST_GAIN: u64 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub usd: f64,
    /// The part of that for pings and for writing summaries.
    pub upkeep_usd: f64,
    pub compactions: usize,
    pub pings: usize,
    /// Those that no request gained from.
    pub wasted_pings: usize,
    /// Requests that wrote the context again after a pause.
    pub expiries: usize,
}

impl Add for Outcome {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            usd: self.usd + other.usd,
            upkeep_usd: self.upkeep_usd + other.upkeep_usd,
            compactions: self.compactions + other.compactions,
            pings: self.pings + other.pings,
            wasted_pings: self.wasted_pings + other.wasted_pings,
            expiries: self.expiries + other.expiries,
        }
    }
}

pub struct Replay<'r> {
    thread: &'r ReplayThread<'r>,
    scenario: &'r Scenario,
    habits: &'r Habits,
    route: Option<(&'static str, Price)>,
    /// The scenario's, or else one that the record is true to.
    threshold: u64,
    context: u64,
    cached: u64,
    since_compaction: usize,
    outcome: Outcome,
}

impl<'r> Replay<'r> {
    pub fn run(thread: &'r ReplayThread, scenario: &'r Scenario, habits: &'r Habits, prices: &Prices) -> Outcome {
        let family = routed_type(thread).and_then(|kind| scenario.routes.effective(kind).model);
        let lived_point = || habits.usual_point.map_or(u64::MAX, |usual| usual.max(thread.peak() + 1));
        let mut replay = Self {
            thread,
            scenario,
            habits,
            route: family.and_then(|family| Some((family, prices.of(newest_of(family)?)?))),
            threshold: scenario.threshold.unwrap_or_else(lived_point),
            context: 0,
            cached: 0,
            since_compaction: READ_BACK_REQUESTS,
            outcome: Outcome::default(),
        };
        replay.begin(&thread.steps[0]);
        thread.pairs().for_each(|(before, step)| replay.advance(before, step));
        let last = &thread.steps[thread.steps.len() - 1];
        replay.outcome.wasted_pings += replay.wait(last).pings;
        replay.outcome
    }

    /// What a first request finds was left by another conversation, which a shorter lifetime may not reach.
    fn begin(&mut self, first: &Step) {
        let is_shortened = self.lifetime(first) < first.lifetime && !self.thread.is_agent();
        let is_start = first.context() == self.thread.start;
        let most = if is_shortened && is_start { self.cached_after_expiry() } else { u64::MAX };
        self.send(first, first.context(), first.last_pass.read.min(most));
    }

    fn advance(&mut self, before: &Step, step: &Step) {
        let upkeep = self.wait(before);
        let (was_warm, is_warm) = self.warmth(before, step, upkeep);
        let read_back = if self.since_compaction < READ_BACK_REQUESTS { self.habits.read_back } else { 0 };
        let remainder = self.thread.start.saturating_add_signed(self.habits.left);
        // A rewind may drop more than this context has gained.
        let grown = self.context.saturating_add_signed(step.growth + read_back).max(step.context().min(remainder));
        let has_changed_model = before.request.setup.model != step.request.setup.model;
        let is_broken = step.arrival == Arrival::Broken || (step.arrival == Arrival::Fresh && has_changed_model);
        let compacts_now = !upkeep.compacts && self.compacts(before, step, grown, remainder);
        if compacts_now {
            self.summarise(before, grown, if is_warm && !is_broken { self.cached } else { 0 });
        }
        let is_compacted = upkeep.compacts || compacts_now;
        let has_gained = is_warm && !is_compacted && !is_broken && before.pause.length > HOUR;
        self.outcome.wasted_pings += if has_gained { 0 } else { upkeep.pings };
        self.outcome.expiries += usize::from(!is_warm && !is_compacted && !is_broken);
        self.since_compaction = if is_compacted { 0 } else { self.since_compaction + 1 };

        let (recorded, when_cold) = (step.last_pass.read, self.cached_after_expiry());
        let read = match (is_compacted, step.arrival) {
            (true, Arrival::Fresh) if was_warm == is_warm => recorded,
            (true, _) | (false, Arrival::Fresh) if has_changed_model => 0,
            (true, _) if is_warm => self.share_of_start(self.habits.cached_after_compaction),
            (true, _) | (false, Arrival::Fresh) if !is_warm => when_cold,
            (_, Arrival::Hit | Arrival::Broken) if was_warm && !is_warm => when_cold.min(recorded),
            (_, Arrival::Hit) => (self.cached + recorded).saturating_sub(before.cached()),
            (_, Arrival::Fresh | Arrival::Expired) if is_warm => self.cached,
            _ => self.after_same_loss(before, recorded),
        };
        let context = match (is_compacted, step.arrival) {
            (true, Arrival::Fresh) => step.context(),
            (true, _) => remainder.min(grown),
            (false, _) => grown,
        };
        self.send(step, context, read);
    }

    /// Spends the pause after a reply.
    fn wait(&mut self, step: &Step) -> Upkeep {
        let (pause, lifetime) = (&step.pause, self.lifetime(step));
        let has_keeper = self.scenario.keeper.unwrap_or(pause.keeper_was_on);
        let compacts_when_idle = self.scenario.idle_compaction.unwrap_or(self.habits.compacts_when_idle);
        let upkeep = if self.thread.is_agent() {
            Upkeep::default()
        } else if (has_keeper, lifetime, self.context) == (pause.keeper_was_on, step.lifetime, step.context()) {
            pause.recorded
        } else if has_keeper && self.cached > 0 {
            pause.under_keeper(self.context, step.price, lifetime, self.habits.keeper_interval)
        } else if compacts_when_idle
            && !pause.was_left_alone
            && pause.most_acts != Some(0)
            && pause.invites_idle_compaction(self.context, lifetime)
        {
            Upkeep::IDLE_COMPACTION
        } else {
            Upkeep::default()
        };
        if upkeep.pings > 0 {
            let ping = Usage { read: self.context, output: 1, ..Usage::default() };
            self.outcome.pings += upkeep.pings;
            self.pay_upkeep(upkeep.pings as f64 * self.cost(step, ping));
        }
        if upkeep.compacts {
            self.summarise(step, self.context, self.cached);
        }
        upkeep
    }

    /// Whether the cache was still there, on record and in this replay. The record wins over the clock wherever it
    /// settles the matter, since a reply is dated some time after its request.
    fn warmth(&self, before: &Step, step: &Step, upkeep: Upkeep) -> (bool, bool) {
        let spare = |lifetime: Millis, upkeep: Upkeep| lifetime + upkeep.touched_at - before.pause.length;
        let (then, now) = (spare(before.lifetime, before.pause.recorded), spare(self.lifetime(before), upkeep));
        let was_warm = match step.arrival {
            Arrival::Hit => true,
            Arrival::Expired => false,
            Arrival::Broken | Arrival::Fresh => then >= 0,
        };
        (was_warm, if was_warm { now >= then.min(0) } else { now > then && now >= 0 })
    }

    /// Whether the user or the threshold compacts before this step.
    fn compacts(&self, before: &Step, step: &Step, grown: u64, remainder: u64) -> bool {
        let point = self.threshold.min(step.window_point);
        let is_past = grown >= point && grown > remainder + LEAST_GAIN;
        let did = before.pause.is_compacted && !before.pause.recorded.compacts;
        if did && before.pause.is_by_hand {
            true
        } else if self.context != before.context() {
            is_past
        } else if self.scenario.threshold.is_none() || point == step.window_point {
            did
        } else if self.habits.was_lived_at(point) {
            // Claude Code goes by an estimate, so it may send one request that is past its threshold.
            let is_one_late = step.pause.is_compacted || step.pause.is_endless;
            if did { self.context + LARGEST_UNSEEN_RESULT >= point } else { is_past && !is_one_late }
        } else {
            is_past
        }
    }

    /// A miss leaves the start of the context cached, or as large a share of the rest as it did on record.
    fn after_same_loss(&self, before: &Step, recorded: u64) -> u64 {
        let start = self.thread.start.min(recorded);
        let [kept, now, then] = [recorded, self.cached, before.cached()].map(|tokens| tokens.saturating_sub(start));
        start + scaled(kept, now, then)
    }

    fn send(&mut self, step: &Step, context: u64, read: u64) {
        let (recorded, whole) = (step.last_pass, step.request.usage);
        // A gateway with no cache takes everything as plain input.
        let has_no_cache = recorded.write == 0 && recorded.input > recorded.read;
        let read = read.min(context.saturating_sub(if has_no_cache { 0 } else { recorded.input }));
        let input = if has_no_cache { context - read } else { recorded.input.min(context) };
        let write = context - read - input;
        let write_1h = match self.lifetime(step) {
            same if same == step.lifetime && recorded.write > 0 => scaled(write, recorded.write_1h, recorded.write),
            HOUR => write,
            _ => 0,
        };
        let earlier_passes = scaled(whole.read - recorded.read, context, step.context());
        self.outcome.usd += self.cost(step, Usage { input, write, write_1h, read: read + earlier_passes, ..whole });
        (self.context, self.cached) = (context, read + write);
    }

    /// The request that writes a summary caches what it has to write for five minutes.
    fn summarise(&mut self, step: &Step, context: u64, read: u64) {
        let (write, output) = (context.saturating_sub(read), self.habits.summary_tokens);
        self.outcome.compactions += 1;
        self.pay_upkeep(self.cost(step, Usage { read, write, output, ..Usage::default() }));
    }

    fn pay_upkeep(&mut self, usd: f64) {
        self.outcome.usd += usd;
        self.outcome.upkeep_usd += usd;
    }

    fn cost(&self, step: &Step, usage: Usage) -> f64 {
        let routed = self.route.filter(|(family, _)| step.family.is_some_and(|own| own != *family));
        let tariff = Tariff::of(usage, step.request.surcharges);
        routed.map_or(step.price, |(_, price)| price).dollars(usage, tariff).total()
    }

    fn lifetime(&self, step: &Step) -> Millis {
        let set = if self.thread.is_agent() { self.scenario.agent_lifetime } else { self.scenario.main_lifetime };
        set.unwrap_or(step.lifetime)
    }

    fn cached_after_expiry(&self) -> u64 {
        self.share_of_start(self.habits.cached_after_expiry[usize::from(self.thread.is_agent())])
    }

    fn share_of_start(&self, share: f64) -> u64 {
        (self.thread.start as f64 * share) as u64
    }
}

/// An agent's type, if a route can choose its model. A fork runs on its parent's.
pub fn routed_type<'t>(thread: &ReplayThread<'t>) -> Option<&'t str> {
    thread.log.agent_type.as_deref().filter(|kind| thread.log.agent.is_some() && *kind != "fork")
}

fn scaled(tokens: u64, part: u64, whole: u64) -> u64 {
    match tokens {
        0 => 0,
        _ if part == whole => tokens,
        _ => (u128::from(tokens) * u128::from(part) / u128::from(whole.max(1))) as u64,
    }
}
