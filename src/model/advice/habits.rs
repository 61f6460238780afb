//! What the record says of this user's Claude Code: what a compaction costs and leaves, what stays cached through a
//! pause, and who looked after each pause. Where it says nothing, the figures are those of public conversations.

use std::ops::Range;

use super::ClaudeSettings;
use super::pause::Upkeep;
use super::thread::{Arrival, ReplayThread, SMALL_WINDOW_POINT, Step};
use crate::model::books::timeline::RequestKind;
use crate::model::settings::Settings;
use crate::model::{HOUR, MINUTE, Millis, SECOND};

const USUAL_START: f64 = 34_000.0;
/// A first request above this continues an earlier conversation.
const LARGEST_START: u64 = 150_000;
/// What a compaction leaves above the starting context.
const USUAL_LEFT: f64 = 11_000.0;
/// Of that, the part that the model wrote. The rest is files that Claude Code attaches again.
const SUMMARY_SHARE: f64 = 0.6;
/// How much more than usual is read in after a compaction, over this many requests.
const USUAL_READ_BACK: f64 = 9_000.0;
pub const READ_BACK_REQUESTS: usize = 10;
/// How far one user is taken to lie from that figure.
const READ_BACK_SPREAD: f64 = 6_000.0;
/// How far the threshold may lie from the last context that it lets through.
const NEAR_THRESHOLD: Range<i64> = -3_000..20_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Habits {
    /// The compactions from which the sizes are taken. With none, they are the defaults.
    pub compactions_seen: usize,
    pub left: i64,
    /// In each of the next [`READ_BACK_REQUESTS`] requests.
    pub read_back: i64,
    pub summary_tokens: u64,
    /// The share of the starting context that is still cached after a compaction.
    pub cached_after_compaction: f64,
    /// The same after an expiry, thanks to other conversations: for main threads, and for agents.
    pub cached_after_expiry: [f64; 2],
    /// The middle context at which the threshold has compacted.
    pub usual_point: Option<u64>,
    /// Whether Claude Code compacts long pauses by itself.
    pub compacts_when_idle: bool,
    /// No pause on record could show that.
    pub is_idle_compaction_assumed: bool,
    pub keeper_interval: Millis,
    set_threshold: u64,
}

impl Habits {
    /// Also fills in what the steps and pauses could not know by themselves.
    pub fn learn(threads: &mut [ReplayThread], settings: &Settings, claude: &ClaudeSettings) -> Self {
        settle_starts(threads);
        let mut habits = Self::of_sizes(threads);
        habits.keeper_interval = (HOUR - Millis::from(settings.cache_lead_seconds) * SECOND).max(MINUTE);
        habits.set_threshold = settings.threshold;
        habits.read_back = settle_growth(threads);
        let has_journals = steps(threads).any(|step| step.pause.summary_at.is_some() || step.pause.recorded.pings > 0);
        habits.find_keeper(threads, settings.keep_cache);
        habits.find_idle_compactions(threads, has_journals, claude);
        habits
    }

    /// Whether the recorded compactions are likely to have followed this threshold.
    pub fn was_lived_at(&self, threshold: u64) -> bool {
        let is_near = |point: u64| point.abs_diff(threshold) < NEAR_THRESHOLD.end as u64;
        threshold == self.set_threshold || self.usual_point.is_some_and(is_near)
    }

    pub fn read_back_in_all(&self) -> i64 {
        self.read_back * READ_BACK_REQUESTS as i64
    }

    fn of_sizes(threads: &[ReplayThread]) -> Self {
        let pairs = threads.iter().flat_map(|thread| thread.pairs().map(move |(before, step)| (thread, before, step)));
        // Few steps follow a compaction or an expiry, and a pass over all of a year's is slow.
        let telling: Vec<_> =
            pairs.filter(|(_, before, step)| before.pause.is_compacted || step.arrival == Arrival::Expired).collect();
        let pairs = || telling.iter().copied();
        let compactions = || pairs().filter(|(_, before, _)| before.pause.is_compacted);
        let left = mean(compactions().map(|(thread, _, step)| step.context() as f64 - thread.start as f64));
        let left = left.unwrap_or(USUAL_LEFT);
        let summary = mean(steps(threads).filter_map(|step| step.pause.summary_tokens).map(|tokens| tokens as f64));
        let share = |thread: &ReplayThread, step: &Step| (step.last_pass.read as f64 / thread.start as f64).min(1.0);
        let prompt = compactions().filter(|(_, before, _)| before.pause.length <= before.lifetime);
        let after_compaction = mean(prompt.map(|(thread, _, step)| share(thread, step)));
        // What a first request finds in the cache is the part that a compaction does not touch.
        let firsts = threads.iter().filter(|thread| thread.steps[0].context() == thread.start);
        let at_first = mean(firsts.map(|thread| share(thread, &thread.steps[0])).filter(|share| *share > 0.0));
        let after_expiry = |is_agent| {
            let expired =
                pairs().filter(|(thread, _, step)| thread.is_agent() == is_agent && step.arrival == Arrival::Expired);
            mean(expired.map(|(thread, _, step)| share(thread, step))).unwrap_or_default()
        };
        let by_threshold = compactions().map(|(_, before, _)| before).filter(|before| {
            !before.pause.is_by_hand && before.pause.length < HOUR / 2 && before.window_point > SMALL_WINDOW_POINT
        });
        Self {
            compactions_seen: compactions().count(),
            left: left as i64,
            summary_tokens: summary.unwrap_or((SUMMARY_SHARE * left).clamp(1_000.0, 15_000.0)) as u64,
            cached_after_compaction: after_compaction.or(at_first).unwrap_or_default(),
            cached_after_expiry: [false, true].map(after_expiry),
            usual_point: median(by_threshold.map(Step::context).collect()),
            ..Self::default()
        }
    }

    /// The keeper was on from its first ping to its last, or to now. Where its journals are gone, caches that outlived
    /// their hour give it away.
    fn find_keeper(&self, threads: &mut [ReplayThread], is_on: bool) {
        let requests = threads.iter().flat_map(|thread| &thread.log.requests);
        let pings: Vec<_> = requests.filter(|request| request.kind == RequestKind::Ping).map(|ping| ping.at).collect();
        let on_record = pings.iter().copied().min().zip(pings.iter().copied().max());
        let is_past_its_hour = |(before, step): &(&Step, &Step)| {
            before.pause.is_idle
                && step.arrival != Arrival::Fresh
                && (65 * MINUTE..6 * HOUR).contains(&before.pause.length)
        };
        let outlived = || threads.iter().flat_map(ReplayThread::pairs).filter(is_past_its_hour);
        let did_outlive =
            is_on && mean(outlived().map(|(_, step)| f64::from(step.arrival == Arrival::Hit))) > Some(0.5);
        let times = match on_record {
            Some((first, last)) => first - HOUR..=if is_on { Millis::MAX } else { last },
            None if did_outlive => Millis::MIN..=Millis::MAX,
            None => return,
        };
        for thread in threads.iter_mut().filter(|thread| !thread.is_agent()) {
            for index in 0..thread.steps.len() {
                let has_expired = thread.steps.get(index + 1).is_some_and(|next| next.arrival == Arrival::Expired);
                let step = &mut thread.steps[index];
                if times.contains(&step.request.at) || step.pause.recorded.pings > 0 {
                    self.settle_kept_pause(step, on_record.is_some(), has_expired);
                }
            }
        }
    }

    fn settle_kept_pause(&self, step: &mut Step, are_pings_on_record: bool, has_expired: bool) {
        let plan = step.pause.under_keeper(step.context(), step.price, step.lifetime, self.keeper_interval);
        let pause = &mut step.pause;
        let lacks_its_compaction = plan.compacts && !pause.is_compacted;
        let was_cut_short = match are_pings_on_record {
            true => pause.recorded.pings < plan.pings || lacks_its_compaction,
            false => {
                (has_expired && pause.length - plan.touched_at < HOUR) || (lacks_its_compaction && !pause.is_endless)
            }
        };
        pause.keeper_was_on = true;
        if was_cut_short {
            pause.most_acts = Some(pause.recorded.pings);
        } else if plan.compacts || !are_pings_on_record {
            pause.recorded = plan;
        }
    }

    fn find_idle_compactions(&mut self, threads: &mut [ReplayThread], has_journals: bool, claude: &ClaudeSettings) {
        let is_invited = |step: &Step| {
            !step.pause.keeper_was_on && step.pause.invites_idle_compaction(step.context(), step.lifetime)
        };
        let is_telling = |step: &&Step| {
            let is_at_threshold =
                self.usual_point.is_some_and(|point| NEAR_THRESHOLD.contains(&(step.context() as i64 - point as i64)));
            is_invited(step) && !is_at_threshold && (!step.pause.is_endless || step.pause.has_idle_compaction())
        };
        let main_steps = threads.iter().filter(|thread| !thread.is_agent()).flat_map(|thread| &thread.steps);
        let share = mean(main_steps.filter(is_telling).map(|step| f64::from(step.pause.has_idle_compaction())));
        // Many pauses are spent with the session closed. Every Claude Code that runs pw's plugin does compact the others.
        self.compacts_when_idle = share.map_or(has_journals && claude.allows_idle_compaction, |share| share >= 0.25);
        self.is_idle_compaction_assumed = share.is_none();
        let main_steps = threads.iter_mut().filter(|thread| !thread.is_agent()).flat_map(|thread| &mut thread.steps);
        for pause in main_steps.filter(|step| is_invited(step)).map(|step| &mut step.pause) {
            // A transcript alone does not show a compaction that no request has followed.
            if self.compacts_when_idle && (pause.has_idle_compaction() || (pause.is_endless && !has_journals)) {
                pause.recorded = Upkeep::IDLE_COMPACTION;
            } else {
                pause.was_left_alone = true;
                pause.most_acts = (self.compacts_when_idle && share.is_some()).then_some(0);
            }
        }
    }
}

fn settle_starts(threads: &mut [ReplayThread]) {
    let is_true_start = |start: &u64| (1..=LARGEST_START).contains(start);
    let starts = threads.iter().filter(|thread| !thread.is_agent()).map(|thread| thread.start);
    let usual = median(starts.filter(is_true_start).collect()).unwrap_or(USUAL_START as u64);
    threads.iter_mut().filter(|thread| !is_true_start(&thread.start)).for_each(|thread| thread.start = usual);
}

/// Gives each step the growth that is its work's, and returns what each request after a compaction reads in besides.
fn settle_growth(threads: &mut [ReplayThread]) -> i64 {
    let (mut excesses, mut squares, mut usual_growth) = (Vec::new(), Vec::new(), Vec::new());
    for thread in threads.iter() {
        let growth = || growth_of(thread).filter_map(|(since, growth)| Some((since, growth?.max(0) as f64)));
        let ordinary = || growth().filter(|(since, _)| *since > READ_BACK_REQUESTS).map(|(_, growth)| growth);
        let usual = mean(ordinary());
        if let Some(usual) = usual {
            squares.extend(ordinary().map(|growth| (growth - usual).powi(2)));
            excesses
                .extend(growth().filter(|(since, _)| *since <= READ_BACK_REQUESTS).map(|(_, growth)| growth - usual));
        }
        usual_growth.push(usual.unwrap_or_default() as i64);
    }
    // The user's own mean counts for as much as the scatter of their requests lets it.
    let [default, spread] = [USUAL_READ_BACK, READ_BACK_SPREAD].map(|tokens| tokens / READ_BACK_REQUESTS as f64);
    let default_weight = mean(squares.into_iter()).unwrap_or_default() / spread.powi(2) + f64::EPSILON;
    let blend = (excesses.iter().sum::<f64>() + default * default_weight) / (excesses.len() as f64 + default_weight);
    let read_back = blend.max(0.0).round() as i64;
    for (thread, usual) in threads.iter_mut().zip(usual_growth) {
        let own = |(since, growth): (usize, Option<i64>)| {
            growth.map_or(usual, |growth| growth - if since <= READ_BACK_REQUESTS { read_back } else { 0 })
        };
        let growth: Vec<i64> = growth_of(thread).map(own).collect();
        thread.steps[1..].iter_mut().zip(growth).for_each(|(step, growth)| step.growth = growth);
    }
    read_back
}

/// For each step but the first: the requests since a compaction, and its growth unless one came just before it.
fn growth_of(thread: &ReplayThread) -> impl Iterator<Item = (usize, Option<i64>)> {
    thread.pairs().scan(READ_BACK_REQUESTS, |since, (before, step)| {
        *since = if before.pause.is_compacted { 0 } else { *since + 1 };
        Some((*since, (*since > 0).then(|| step.context() as i64 - before.context() as i64)))
    })
}

fn steps<'t>(threads: &'t [ReplayThread]) -> impl Iterator<Item = &'t Step<'t>> {
    threads.iter().flat_map(|thread| &thread.steps)
}

fn mean(values: impl Iterator<Item = f64>) -> Option<f64> {
    let (count, sum) = values.fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    (count > 0.0).then(|| sum / count)
}

pub fn median(mut values: Vec<u64>) -> Option<u64> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
