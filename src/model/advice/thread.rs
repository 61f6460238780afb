//! A thread's timeline as the replay needs it: its replies, each with the pause that followed it.

use std::collections::HashSet;

use super::pause::Pause;
use super::scenario::family_of;
use crate::model::books::timeline::{Cause, Detail, Request, RequestKind, miss_at};
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::{self, Price, PriceCache, Prices};
use crate::model::pricing::usage::Usage;
use crate::model::report::Selection;
use crate::model::{HOUR, MINUTE, Millis};

pub const SHORT_LIFETIME: Millis = 5 * MINUTE;
const SMALL_WINDOW: u64 = 200_000;
/// Where Claude Code compacts at the latest, in a window of 200,000 tokens and of a million.
pub const SMALL_WINDOW_POINT: u64 = 167_000;
const LARGE_WINDOW_POINT: u64 = 967_000;
/// No threshold of pw's compacts a thread that stays under this.
const UNDER_ANY_THRESHOLD: u64 = 180_000;

/// Replies of one thread that can be replayed, with none between them that cannot.
pub struct ReplayThread<'a> {
    pub log: &'a ThreadLog,
    pub project: &'a str,
    /// The context of the thread's first request.
    pub start: u64,
    pub steps: Vec<Step<'a>>,
    /// What the pings and summaries on record cost.
    pub upkeep_usd: f64,
}

pub struct Step<'a> {
    pub request: &'a Request,
    pub price: Price,
    pub family: Option<&'static str>,
    /// Its usage without what the earlier passes of the same reply read.
    pub last_pass: Usage,
    /// Of the cache that it left.
    pub lifetime: Millis,
    pub window_point: u64,
    /// What the context would have gained since the reply before, had nothing been compacted.
    pub growth: i64,
    pub arrival: Arrival,
    pub pause: Pause,
}

/// How a request found the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Hit,
    Expired,
    /// Something changed that no setting of pw's would have prevented.
    Broken,
    /// It followed a compaction, or it is the first.
    Fresh,
}

/// The period's cost, and the requests in it that are taken as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recorded {
    pub usd: f64,
    pub conversations: usize,
    pub requests: usize,
    pub unpriced: usize,
    /// Those that format 1 of the ledger kept, with no word of compactions or of the ends of turns.
    pub without_detail: usize,
}

impl ReplayThread<'_> {
    pub fn is_agent(&self) -> bool {
        self.log.agent.is_some()
    }

    pub fn peak(&self) -> u64 {
        self.steps.iter().map(Step::context).max().unwrap_or_default()
    }

    /// Each reply with the one after it.
    pub fn pairs(&self) -> impl Iterator<Item = (&Step<'_>, &Step<'_>)> {
        self.steps.iter().zip(&self.steps[1..])
    }

    /// A model that usually holds 200,000 tokens may have been given a million, and the other way round.
    fn settle_windows(&mut self) {
        let peak = self.peak();
        let compacted_by_itself = self.steps.iter().any(|step| step.pause.is_compacted && !step.pause.is_by_hand);
        for same_model in self.steps.chunk_by_mut(|a, b| a.request.setup.model == b.request.setup.model) {
            let is_usually_small =
                prices::window_of(&same_model[0].request.setup.model).is_some_and(|window| window <= SMALL_WINDOW);
            let is_small = (is_usually_small && same_model.iter().all(|step| step.context() <= SMALL_WINDOW))
                || (compacted_by_itself && peak < UNDER_ANY_THRESHOLD);
            let point = if is_small { SMALL_WINDOW_POINT } else { LARGE_WINDOW_POINT };
            same_model.iter_mut().for_each(|step| step.window_point = point);
        }
    }
}

impl<'a> Step<'a> {
    fn new(timeline: &'a [Request], index: usize, price: Price, before: Option<&Step>) -> Self {
        let request = &timeline[index];
        let usage = request.usage;
        let earlier_passes = usage.context().saturating_sub(request.context).min(usage.read);
        let lifetime = match usage.write {
            0 => before.map_or(SHORT_LIFETIME, |before| before.lifetime),
            written if usage.write_1h > written / 2 => HOUR,
            _ => SHORT_LIFETIME,
        };
        let same_model = before.filter(|before| before.request.setup.model == request.setup.model);
        let arrival = match before.filter(|_| !request.lead_up.is_after_compaction) {
            None => Arrival::Fresh,
            Some(before) => match miss_at(timeline, index).map(|miss| miss.cause) {
                None => Arrival::Hit,
                // Another version of Claude Code would have missed a cache that was still there.
                Some(Cause::Expired) if before.request.setup.version == request.setup.version => Arrival::Expired,
                Some(_) => Arrival::Broken,
            },
        };
        Self {
            request,
            price,
            family: same_model.map_or_else(|| family_of(&request.setup.model), |before| before.family),
            last_pass: Usage { read: usage.read - earlier_passes, ..usage },
            lifetime,
            window_point: LARGE_WINDOW_POINT,
            growth: 0,
            arrival,
            pause: Pause::default(),
        }
    }

    pub fn context(&self) -> u64 {
        self.last_pass.context()
    }

    /// How much of the context it left in the cache.
    pub fn cached(&self) -> u64 {
        self.last_pass.read + self.last_pass.write
    }
}

pub fn gather<'a>(
    selection: &Selection,
    logs: &'a [(ThreadLog, String)],
    prices: &Prices,
    now: Millis,
) -> (Recorded, Vec<ReplayThread<'a>>) {
    let (mut recorded, mut threads, mut conversations) = (Recorded::default(), Vec::new(), HashSet::new());
    let mut prices = PriceCache::new(prices);
    for (log, project) in logs {
        let mut open = None::<ReplayThread>;
        let start = log.requests.iter().find(|request| request.is_reply()).map_or(0, |first| first.context);
        let (counted_before, threads_before) = (recorded.requests, threads.len());
        for (index, request) in log.requests.iter().enumerate().filter(|(_, request)| selection.counts(request)) {
            let price = prices.of(&request.setup.model);
            let usd = price.map_or(0.0, |price| request.dollars(price).total());
            let lacks_detail = request.is_reply() && request.detail == Detail::Counts;
            recorded.usd += usd;
            recorded.requests += 1;
            recorded.unpriced += usize::from(price.is_none());
            recorded.without_detail += usize::from(price.is_some() && lacks_detail);
            match (request.kind, price.filter(|_| !lacks_detail)) {
                (RequestKind::Reply, None) => threads.extend(open.take()),
                (RequestKind::Reply, Some(price)) if request.context > 0 => {
                    let empty = || {
                        // Nearly every log is one thread.
                        let room = if threads.len() == threads_before { log.requests.len() - index } else { 0 };
                        let steps = Vec::with_capacity(room);
                        ReplayThread { log, project, start, steps, upkeep_usd: 0.0 }
                    };
                    let steps = &mut open.get_or_insert_with(empty).steps;
                    let step = Step::new(&log.requests, index, price, steps.last());
                    steps.last_mut().into_iter().for_each(|last| last.pause.end_with(last.request, request));
                    steps.push(step);
                }
                (RequestKind::Ping | RequestKind::Compaction, _) => {
                    let Some(ReplayThread { steps, upkeep_usd, .. }) = &mut open else { continue };
                    steps.last_mut().into_iter().for_each(|last| last.pause.note(last.request, request));
                    *upkeep_usd += usd;
                }
                _ => {}
            }
        }
        // With later requests beyond the period, the last pause is no part of it.
        let is_last = log.requests.last().is_some_and(|last| selection.counts(last));
        if let Some(last) = open.as_mut().filter(|_| is_last).and_then(|thread| thread.steps.last_mut()) {
            last.pause.leave_open(last.request, now.min(selection.times.end));
        }
        threads.extend(open);
        threads[threads_before..].iter_mut().for_each(ReplayThread::settle_windows);
        conversations.extend((recorded.requests > counted_before).then_some(&log.session));
    }
    (Recorded { conversations: conversations.len(), ..recorded }, threads)
}
