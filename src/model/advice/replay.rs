//! One thread's work done again under other settings: the same growth, output and pauses, against a simulated cache.

use std::ops::Add;

use super::coast::Run;
use super::growth::READ_BACK_REQUESTS;
use super::habits::Habits;
use super::levers::History;
use super::pause::Upkeep;
use super::rules::ThreadRules;
use super::step::{Arrival, Step};
use super::thread::{LARGEST_UNSEEN_RESULT, PauseState, ReplayThread};
use crate::model::books::cache::CachePrices;
use crate::model::pricing::usage::Usage;
use crate::model::saving::pause::{BreakRule, IDLE_COMPACTION_FROM, Rules};
use crate::model::{HOUR, Millis};

/// The instructions in a request for a summary.
const SUMMARY_PROMPT: u64 = 2_000;
/// Claude Code would not compact to gain less.
const LEAST_GAIN: u64 = 10_000;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub usd: f64,
    /// The part of that for pings and for writing summaries.
    pub upkeep_usd: f64,
    pub compactions: usize,
    /// Those at the threshold, wherever the work stood.
    pub interruptions: usize,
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
            interruptions: self.interruptions + other.interruptions,
            pings: self.pings + other.pings,
            wasted_pings: self.wasted_pings + other.wasted_pings,
            expiries: self.expiries + other.expiries,
        }
    }
}

/// What a replay is for, which decides how it settles what the record leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It takes what is most likely.
    Forecast,
    /// It takes what makes the recorded work look worse, and undoes only what the dated settings can have done.
    Proof,
}

/// What all the replays of a period go by.
#[derive(Clone, Copy)]
pub struct Ground<'g> {
    pub habits: &'g Habits,
    pub history: &'g History,
    pub purpose: Purpose,
}

pub struct Replay<'r> {
    thread: &'r ReplayThread,
    habits: &'r Habits,
    history: &'r History,
    purpose: Purpose,
    rules: ThreadRules,
    /// The rules that take over later, each with its time.
    later: &'r [(Millis, ThreadRules)],
    /// What a compaction leaves.
    remainder: u64,
    context: u64,
    cached: u64,
    /// Requests since a compaction that is not the one on record.
    since_compaction: usize,
    outcome: Outcome,
}

impl<'r> Replay<'r> {
    pub fn run(
        thread: &'r ReplayThread,
        ground: Ground<'r>,
        rules: ThreadRules,
        later: &'r [(Millis, ThreadRules)],
    ) -> Outcome {
        let Ground { habits, history, purpose } = ground;
        let mut replay = Self {
            thread,
            habits,
            history,
            purpose,
            rules,
            later,
            remainder: thread.start.saturating_add_signed(habits.left),
            context: 0,
            cached: 0,
            since_compaction: READ_BACK_REQUESTS,
            outcome: Outcome::default(),
        };
        replay.begin(&thread.steps[0]);
        let (mut next, mut runs) = (1, thread.runs.iter().peekable());
        while next < thread.steps.len() {
            match runs.next_if(|run| run.start as usize == next) {
                Some(run) if replay.coast(run) => next = run.end as usize,
                _ => {
                    replay.advance(&thread.steps[next - 1], &thread.steps[next]);
                    next += 1;
                }
            }
        }
        replay.outcome.wasted_pings += replay.wait(thread.last()).pings;
        replay.outcome.usd += if rules.switches_tools { thread.tools.switch_usd } else { 0.0 };
        replay.outcome
    }

    /// What a first request finds was left by another conversation, which a shorter lifetime may not reach.
    fn begin(&mut self, first: &Step) {
        let is_shortened = self.lifetime(first) < first.lifetime() && !self.thread.is_agent();
        let is_start = first.context() == self.thread.start;
        let most = if is_shortened && is_start { self.cached_after_expiry() } else { u64::MAX };
        self.outcome.usd += self.send(first, first.context(), first.last_pass().read.min(most));
    }

    /// Passes a run at once, if its requests would only read so many tokens more or fewer than on record.
    fn coast(&mut self, run: &Run) -> bool {
        let (before, last) = (&self.thread.steps[run.start as usize - 1], &self.thread.steps[run.end as usize - 1]);
        let (offset, model) = (self.context as i64 - before.context() as i64, self.thread.model(last));
        let context = last.context().saturating_add_signed(offset);
        let has_same_rules = self.later.first().is_none_or(|(from, _)| *from > last.at);
        let has_same_prices = self.rules.route.is_none() && self.lifetime(last) == last.lifetime();
        let is_only_offset = self.cached as i64 - before.cached() as i64 == offset
            && (offset == 0 || self.since_compaction >= READ_BACK_REQUESTS)
            && (offset >= 0 || self.context >= self.remainder)
            && (offset == 0 || model.has_flat_price());
        let threshold = self.rules.threshold.unwrap_or_else(|| self.lived_threshold(last));
        if !(has_same_rules && has_same_prices && is_only_offset && context < threshold.min(model.window_point)) {
            return false;
        }
        let requests = u64::from(run.end - run.start);
        self.outcome.usd += run.usd + offset.signum() as f64 * self.prices(last).read(offset.unsigned_abs() * requests);
        (self.context, self.cached) = (context, last.cached().saturating_add_signed(offset));
        self.since_compaction += requests as usize;
        true
    }

    fn advance(&mut self, before: &Step, step: &Step) {
        let upkeep = self.wait(before);
        self.take_up_rules(step.at);
        let (was_warm, is_warm) = self.warmth(before, step, upkeep);
        let grown = self.grown(before, step);
        let has_changed_model = self.thread.changes_model(before, step);
        let is_broken = step.arrival == Arrival::Broken || (step.arrival == Arrival::Fresh && has_changed_model);
        let compacts_now = !upkeep.compacts() && self.compacts(before, step, grown);
        if compacts_now {
            self.outcome.interruptions += usize::from(!before.pause().is_by_hand());
            self.summarise(before, grown, if is_warm && !is_broken { self.cached } else { 0 });
        }
        let is_compacted = upkeep.compacts() || compacts_now;
        let has_gained = is_warm && !is_compacted && !is_broken && before.pause_length() > HOUR;
        self.outcome.wasted_pings += if has_gained { 0 } else { upkeep.pings };
        self.outcome.expiries += usize::from(!is_warm && !is_compacted && !is_broken);

        let (recorded, when_cold) = (step.last_pass().read, self.cached_after_expiry());
        let read = match (is_compacted, step.arrival) {
            (false, Arrival::Hit) if is_warm => (self.cached + recorded).saturating_sub(before.cached()),
            (true, Arrival::Fresh) if was_warm == is_warm => recorded,
            (true, _) | (false, Arrival::Fresh) if has_changed_model => 0,
            (true, _) if is_warm => self.share_of_start(self.habits.cached_after_compaction),
            (true, _) | (false, Arrival::Fresh) if !is_warm => when_cold,
            (_, Arrival::Hit | Arrival::Broken) if was_warm && !is_warm => when_cold.min(recorded),
            (_, Arrival::Fresh | Arrival::Expired) if is_warm => self.cached,
            _ => self.after_same_loss(before, recorded),
        };
        let (context, since_compaction) = match (is_compacted, step.arrival) {
            (true, Arrival::Fresh) => (step.context(), READ_BACK_REQUESTS),
            (true, _) => (self.remainder.min(grown), 0),
            (false, _) => (grown, self.since_compaction + 1),
        };
        // With no compaction, the request that only fetched what it had taken away would not have been made.
        let is_needless = self.purpose == Purpose::Proof && step.only_reads_again() && self.context > before.context();
        self.since_compaction = since_compaction;
        let usd = self.send(step, context, read);
        self.outcome.usd += if is_needless && is_warm && !is_compacted { 0.0 } else { usd };
    }

    /// An agent keeps the model that it started on.
    fn take_up_rules(&mut self, now: Millis) {
        while let Some(((from, rules), later)) = self.later.split_first()
            && *from <= now
        {
            self.rules = ThreadRules { route: self.rules.route, ..*rules };
            self.later = later;
        }
    }

    /// The context of this step, if nothing is compacted before it.
    fn grown(&self, before: &Step, step: &Step) -> u64 {
        let read_back = self.habits.read_back;
        let work = if step.arrival == Arrival::Fresh {
            self.unseen_growth(before, step) as i64
        } else if self.context == before.context() {
            return step.context();
        } else {
            let share = match self.purpose {
                Purpose::Forecast => read_back.share_of_excess,
                Purpose::Proof => read_back.most_share_of_excess,
            };
            step.context() as i64 - before.context() as i64 - step.growth_by_compaction(before, share) as i64
        };
        let read_again = if self.since_compaction < READ_BACK_REQUESTS { read_back.per_request } else { 0 };
        // A rewind may drop more than this context has gained.
        (self.context + read_again).saturating_add_signed(work).max(step.context().min(self.remainder))
    }

    /// What the work added just before a compaction, which no reply shows. It is at least the reply before. A context
    /// that filled up had reached the threshold, and the request for its summary read it.
    fn unseen_growth(&self, before: &Step, step: &Step) -> u64 {
        let mut context = before.context() + self.thread.growth.usual.max(before.last_pass().output);
        if before.pause().is_compacted_when_full() {
            let threshold = self.lived_threshold(step).min(self.thread.model(step).window_point);
            if self.purpose == Purpose::Proof && self.thread.is_compacted_by(threshold, (before, step), self.history) {
                context = context.max(threshold);
            }
            context =
                context.max(before.pause().summary.map_or(0, |summary| summary.context.saturating_sub(SUMMARY_PROMPT)));
        }
        context - before.context()
    }

    /// Spends the pause after a reply.
    fn wait(&mut self, step: &Step) -> Upkeep {
        if step.eventful_pause.is_none() && (!step.ends_turn || self.thread.is_agent()) {
            return Upkeep::NONE;
        }
        let pause = step.pause();
        self.take_up_rules(step.at + pause.recorded.touched_at);
        let upkeep = self.upkeep(step);
        if upkeep.pings > 0 {
            let is_on_record = self.context == step.context() && upkeep == pause.recorded && pause.pings_usd > 0.0;
            let ping_usd = self.prices(step).cost(Usage { read: self.context, output: 1, ..Usage::default() });
            self.outcome.pings += upkeep.pings;
            self.pay_upkeep(if is_on_record { pause.pings_usd } else { upkeep.pings as f64 * ping_usd });
        }
        if upkeep.compacts() {
            self.summarise(step, self.context, self.cached);
        }
        upkeep
    }

    /// What the policy for pauses does here. The record wins wherever the other settings would have done the same.
    fn upkeep(&self, step: &Step) -> Upkeep {
        let (pause, habits) = (step.pause(), &self.habits.pauses);
        let may_compact = pause.recorded == Upkeep::IDLE_COMPACTION || habits.compacts_when_idle;
        let rules = |breaks, has_keeper: bool, compacts_when_idle: bool| Rules {
            breaks,
            keeper_lead: has_keeper.then_some(habits.keeper_lead),
            idle_compaction_from: (compacts_when_idle && !pause.was_left_alone).then_some(IDLE_COMPACTION_FROM),
        };
        let lived = rules(self.lived_breaks(step.at + pause.recorded.touched_at), pause.keeper_was_on, may_compact);
        let mut wanted = rules(
            self.rules.breaks.unwrap_or(lived.breaks),
            self.rules.keeper.unwrap_or(pause.keeper_was_on),
            self.rules.idle_compaction.unwrap_or(may_compact),
        );
        let then = PauseState { context: step.context(), remainder: self.remainder, lifetime: step.lifetime() };
        let now = PauseState { context: self.context, lifetime: self.lifetime(step), ..then };
        if self.thread.is_agent() || (wanted == lived && now == then) {
            return pause.recorded;
        }
        let expected = self.thread.play(step, then, &lived);
        // A break that was due and did not come: the user was typing, skipped it, or had left.
        if expected.is_a_break() && !pause.recorded.is_a_break() {
            wanted.breaks = None;
        }
        // Behind a gateway with no cache there is none to keep.
        if self.cached == 0 {
            wanted.keeper_lead = None;
        }
        let upkeep = self.thread.play(step, now, &wanted);
        if now == then && upkeep == expected && (wanted.breaks.is_some() || !pause.recorded.is_a_break()) {
            pause.recorded
        } else if pause.is_endless && self.purpose == Purpose::Proof {
            // Nothing shows that the session stayed open any longer.
            let compaction = upkeep.compaction.filter(|reason| pause.recorded.compaction == Some(*reason));
            Upkeep { pings: upkeep.pings.min(pause.recorded.pings), compaction, ..upkeep }
        } else {
            upkeep
        }
    }

    fn lived_breaks(&self, at: Millis) -> Option<BreakRule> {
        let undated = self.habits.pauses.undated_breaks.as_ref().filter(|(times, _)| times.contains(&at));
        self.history.at(at).breaks.or(undated.map(|(_, rule)| *rule))
    }

    /// Whether the cache was still there, on record and in this replay. The record wins over the clock wherever it
    /// settles the matter, since a reply is dated some time after its request.
    fn warmth(&self, before: &Step, step: &Step, upkeep: Upkeep) -> (bool, bool) {
        let spare = |lifetime: Millis, upkeep: Upkeep| lifetime + upkeep.touched_at - before.pause_length();
        let (then, now) = (spare(before.lifetime(), before.pause().recorded), spare(self.lifetime(before), upkeep));
        let was_warm = match step.arrival {
            Arrival::Hit => true,
            Arrival::Expired => false,
            Arrival::Broken | Arrival::Fresh => then >= 0,
        };
        (was_warm, if was_warm { now >= then.min(0) } else { now > then && now >= 0 })
    }

    /// Whether the user or the threshold compacts before this step.
    fn compacts(&self, before: &Step, step: &Step, grown: u64) -> bool {
        let pause = before.pause();
        let did = pause.is_compacted && !pause.recorded.compacts();
        let is_as_recorded = self.context == before.context();
        if did && !pause.is_compacted_when_full() {
            return true;
        }
        if is_as_recorded && self.rules.threshold.is_none() {
            return did;
        }
        let window_point = self.thread.model(step).window_point;
        let lived_point = || self.lived_threshold(step).min(window_point);
        let point = self.rules.threshold.map_or_else(lived_point, |threshold| threshold.min(window_point));
        let is_past = grown >= point && grown > self.remainder + LEAST_GAIN;
        if self.purpose == Purpose::Proof && did {
            let was_the_threshold = self.thread.is_compacted_by(lived_point(), (before, step), self.history);
            return !was_the_threshold || is_past || (is_as_recorded && point <= lived_point());
        }
        if !is_as_recorded {
            is_past
        } else if point == window_point {
            did
        } else if self.purpose == Purpose::Forecast && self.habits.was_lived_at(point) {
            // Claude Code goes by an estimate, so it may send one request that is past its threshold.
            let is_one_late = step.pause().is_compacted || step.pause().is_endless;
            if did { self.context + LARGEST_UNSEEN_RESULT >= point } else { is_past && !is_one_late }
        } else {
            is_past
        }
    }

    /// A threshold that the record of this step is true to.
    fn lived_threshold(&self, step: &Step) -> u64 {
        match self.purpose {
            Purpose::Forecast => self.habits.usual_point.map_or(u64::MAX, |usual| usual.max(self.thread.peak + 1)),
            Purpose::Proof => self.habits.point_of(self.history.at(step.at).threshold),
        }
    }

    /// A miss leaves the start of the context cached, or as large a share of the rest as it did on record.
    fn after_same_loss(&self, before: &Step, recorded: u64) -> u64 {
        let start = self.thread.start.min(recorded);
        let [kept, now, then] = [recorded, self.cached, before.cached()].map(|tokens| tokens.saturating_sub(start));
        start + scaled(kept, now, then)
    }

    /// Returns what the request costs.
    fn send(&mut self, step: &Step, context: u64, read: u64) -> f64 {
        let recorded = step.last_pass();
        // A gateway with no cache takes everything as plain input.
        let has_no_cache = recorded.write == 0 && recorded.input > recorded.read;
        let read = read.min(context.saturating_sub(if has_no_cache { 0 } else { recorded.input }));
        let input = if has_no_cache { context - read } else { recorded.input.min(context) };
        let write = context - read - input;
        let write_1h = match self.lifetime(step) {
            same if same == step.lifetime() && recorded.write > 0 => scaled(write, recorded.write_1h, recorded.write),
            HOUR => write,
            _ => 0,
        };
        let read_earlier = scaled(step.read_earlier(), context, step.context());
        let usage = Usage { input, write, write_1h, read: read + read_earlier, ..recorded };
        (self.context, self.cached) = (context, read + write);
        self.prices(step).cost(usage)
    }

    /// Pays for a summary after this step: what the one on record cost, if it is of the same context.
    fn summarise(&mut self, step: &Step, context: u64, cached: u64) {
        let is_unchanged =
            self.context == step.context() && self.rules.route.is_none() && self.rules.lifetime.is_none();
        let usd = match step.pause().summary {
            Some(recorded) if is_unchanged => recorded.usd,
            _ => self.prices(step).summary(context, cached, self.habits.summary_tokens),
        };
        self.outcome.compactions += 1;
        self.pay_upkeep(usd);
    }

    fn pay_upkeep(&mut self, usd: f64) {
        self.outcome.usd += usd;
        self.outcome.upkeep_usd += usd;
    }

    fn prices(&self, step: &Step) -> CachePrices {
        let model = self.thread.model(step);
        let own = model.prices(self.lifetime(step));
        match self.rules.route {
            Some((family, price)) if model.family.is_some_and(|own| own != family) => CachePrices { price, ..own },
            _ => own,
        }
    }

    fn lifetime(&self, step: &Step) -> Millis {
        self.rules.lifetime.unwrap_or(step.lifetime())
    }

    fn cached_after_expiry(&self) -> u64 {
        self.share_of_start(self.habits.cached_after_expiry[usize::from(self.thread.is_agent())])
    }

    fn share_of_start(&self, share: f64) -> u64 {
        (self.thread.start as f64 * share) as u64
    }
}

fn scaled(tokens: u64, part: u64, whole: u64) -> u64 {
    match tokens {
        _ if tokens == 0 || part == 0 => 0,
        _ if part == whole => tokens,
        _ => (u128::from(tokens) * u128::from(part) / u128::from(whole.max(1))) as u64,
    }
}
