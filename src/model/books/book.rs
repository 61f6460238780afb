//! A conversation's book: its requests by thread, each counted once however often it is seen.

use std::collections::HashMap;
use std::sync::Arc;

use crate::model::Millis;
use crate::model::books::bill::{Bill, PriceBucket};
use crate::model::books::repeats::{self, Sighting};
use crate::model::books::timeline::{Cause, Detail, Instance, Request, RequestKind, Setup};
use crate::model::pricing::prices::{Prices, Tariff};
use crate::model::pricing::usage::Usage;

/// What the main thread or one agent has used.
#[derive(Debug, Default)]
pub struct BookedThread {
    timeline: Vec<Request>,
    /// The timeline added up.
    buckets: Vec<PriceBucket>,
    /// The sum of the replies that turn totals cover too.
    replies: Usage,
    /// The sum of its turns' totals: a floor for `replies`, which lag behind or never come without a transcript.
    floor: Usage,
    floor_model: String,
    floor_order: Millis,
    /// Not until it is known to be an agent's: totals are also told for Claude Code's own forks.
    pub is_billed: bool,
    /// Its parent's model, if the routing table chose its own.
    pub routed_from: Option<String>,
    /// Of its latest reply.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub replied_at: Option<Millis>,
}

impl BookedThread {
    pub fn timeline(&self) -> &[Request] {
        &self.timeline
    }

    pub fn usage(&self) -> Usage {
        self.buckets.iter().map(|bucket| bucket.usage).sum::<Usage>() + self.unseen().usage
    }

    /// At pw's prices. `None` if a model has none.
    pub fn cost(&self, prices: &Prices) -> Option<f64> {
        let cost =
            |bucket: PriceBucket<&str>| Some(prices.of(bucket.model)?.dollars(bucket.usage, bucket.tariff).total());
        self.used_buckets().try_fold(0.0, |sum, bucket| Some(sum + cost(bucket)?))
    }

    /// What Claude Code's totals hold beyond the replies.
    pub fn unseen(&self) -> PriceBucket<&str> {
        PriceBucket { model: self.floor_model.as_str(), tariff: Tariff::default(), usage: self.floor - self.replies }
    }

    /// The same as one request, dated by the latest total but no later than `latest`.
    pub fn unseen_request(&self, latest: Millis) -> Option<Request> {
        let (PriceBucket { model, usage, .. }, at) = (self.unseen(), self.floor_order.min(latest));
        if usage.is_empty() {
            return None;
        }
        // Claude Code names a model with its window, and the API without.
        let setup = Arc::new(Setup { model: model.split('[').next()?.to_owned(), ..Setup::default() });
        let (kind, detail) = (RequestKind::Total, Detail::Sizes);
        Some(Request { at, order: at, kind, setup, usage, detail, ..Request::default() })
    }

    pub fn raise_floor(&mut self, order: Millis, model: &str, usage: Usage) {
        self.floor += usage;
        self.floor_order = self.floor_order.max(order);
        model.clone_into(&mut self.floor_model);
    }

    fn used_buckets(&self) -> impl Iterator<Item = PriceBucket<&str>> {
        let seen = self.buckets.iter().map(|PriceBucket { model, tariff, usage }| PriceBucket {
            model: model.as_str(),
            tariff: *tariff,
            usage: *usage,
        });
        seen.chain([self.unseen()]).filter(|bucket| !bucket.usage.is_empty())
    }

    fn billed_buckets(&self) -> impl Iterator<Item = PriceBucket<&str>> {
        self.used_buckets().filter(|_| self.is_billed)
    }

    fn sum_for(&mut self, request: &Request) -> &mut Usage {
        let (model, tariff) = (&request.setup.model, request.tariff());
        let known = self.buckets.iter().position(|bucket| bucket.tariff == tariff && bucket.model == *model);
        let index = known.unwrap_or_else(|| {
            self.buckets.push(PriceBucket { model: model.clone(), tariff, usage: Usage::default() });
            self.buckets.len() - 1
        });
        &mut self.buckets[index].usage
    }

    /// The index after all the requests of this order.
    fn end_of(&self, order: Millis) -> usize {
        if self.timeline.last().is_none_or(|last| last.order <= order) {
            return self.timeline.len();
        }
        self.timeline.partition_point(|request| request.order <= order)
    }

    fn insert(&mut self, index: usize, request: Request) {
        *self.sum_for(&request) += request.usage;
        let (is_reply, usage) = (request.is_reply(), request.usage);
        self.timeline.insert(index, request);
        if is_reply {
            self.replies += usage;
            self.note_latest_reply();
        }
    }

    fn remove(&mut self, index: usize) {
        let request = self.timeline.remove(index);
        let sum = self.sum_for(&request);
        *sum = *sum - request.usage;
        if request.is_reply() {
            self.replies = self.replies - request.usage;
        }
    }

    fn note_latest_reply(&mut self) {
        if let Some(latest) = self.timeline.iter().rfind(|request| request.is_reply()) {
            self.replied_at = Some(latest.at);
            self.model.get_or_insert_default().clone_from(&latest.setup.model);
            self.effort.clone_from(&latest.setup.effort);
        }
    }
}

#[derive(Debug)]
pub struct Book {
    threads: Vec<BookedThread>,
    /// Each request's thread and order.
    locations: HashMap<u64, (usize, Millis)>,
    /// For an id that is not the API's own: its first request, and whether another has had it since.
    doubtful_ids: HashMap<u64, (Instance, bool)>,
    pub bill: Bill,
    /// Rises when a timeline changes otherwise than by a new last request, or more output in the last.
    pub rewrites: u64,
}

pub const MAIN: usize = 0;

impl Default for Book {
    fn default() -> Self {
        let main = BookedThread { is_billed: true, ..BookedThread::default() };
        Self {
            threads: vec![main],
            locations: HashMap::new(),
            doubtful_ids: HashMap::new(),
            bill: Bill::default(),
            rewrites: 0,
        }
    }
}

impl Book {
    pub fn thread(&self, index: usize) -> &BookedThread {
        &self.threads[index]
    }

    pub fn threads(&self) -> &[BookedThread] {
        &self.threads
    }

    /// Changes a thread, which it makes if need be, and keeps the bill in step.
    pub fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut BookedThread) -> R) -> R {
        self.make_thread(index);
        let thread = &mut self.threads[index];
        for bucket in thread.billed_buckets() {
            let sum = self.bill.sum_for(thread.routed_from.as_deref(), bucket);
            *sum = *sum - bucket.usage;
        }
        let result = change(thread);
        for bucket in thread.billed_buckets() {
            *self.bill.sum_for(thread.routed_from.as_deref(), bucket) += bucket.usage;
        }
        result
    }

    fn make_thread(&mut self, index: usize) {
        if index >= self.threads.len() {
            self.threads.resize_with(index + 1, BookedThread::default);
        }
    }

    /// Counts a sighting of a request. Returns its thread and its index there, unless it told nothing new.
    pub fn count(&mut self, thread: usize, sighting: Request) -> Option<(usize, usize)> {
        let (key, moment) = self.identify(&sighting);
        let Some((old_thread, old_index)) = self.find(key, sighting.id, moment) else {
            return Some(self.place(key, thread, None, sighting));
        };
        let old = &self.threads[old_thread].timeline[old_index];
        let mut merged = old.clone();
        let claim = |request, thread| Sighting { request, is_of_agent: thread != MAIN }.claim();
        // A forked agent has its parent's reply unfinished, so between equal claims the longer reply wins.
        let is_better = (claim(&sighting, thread), old.usage.output) < (claim(old, old_thread), sighting.usage.output);
        let moves = thread != old_thread && !old.is_only_inherited() && is_better;
        if moves {
            merged = Request { usage: old.usage.merge(sighting.usage), ..sighting };
        } else if thread != old_thread && old.is_only_inherited() {
            return None;
        } else if thread != old_thread {
            merged.usage = old.usage.merge(sighting.usage);
            (merged.usage != old.usage).then_some(())?;
        } else if merged.merge(&sighting) {
            merged.order = if sighting.detail > old.detail { sighting.order } else { old.order };
        } else {
            return None;
        }
        let stays = !moves && merged.order == old.order;
        let but_for_output =
            |request: &Request| (Usage { output: 0, ..request.usage }, request.context, request.surcharges);
        let is_last = old_index + 1 == self.threads[old_thread].timeline.len();
        let only_grew = but_for_output(&merged) == but_for_output(old) && merged.lead_up == old.lead_up;
        self.rewrites += u64::from(!(stays && is_last && only_grew));
        self.change(old_thread, |before| before.remove(old_index));
        Some(self.place(key, if moves { thread } else { old_thread }, stays.then_some(old_index), merged))
    }

    /// Whether what an agent's transcript shows only repeats a reply of the main thread's.
    pub fn is_replayed(&self, agent: &str, copy: &Request) -> bool {
        let first_moment = self.doubtful_ids.get(&copy.id).map(|(first, _)| first.moment);
        let original = self.find(copy.id, copy.id, first_moment);
        matches!(original, Some((MAIN, index)) if repeats::is_replayed(copy, agent, &self.threads[MAIN].timeline[index]))
    }

    /// Gives a miss of the main thread the cause that Claude Code names, unless the API has named one.
    pub fn explain_miss(&mut self, id: u64, cause: Cause) -> bool {
        let request = self.threads[MAIN].timeline.iter_mut().rfind(|request| request.id == id);
        let Some(request) = request.filter(|request| request.lead_up.told_cause.is_none()) else { return false };
        request.lead_up.told_cause = Some(cause);
        self.rewrites += 1;
        true
    }

    /// A request's key in `locations`, and its moment if its id alone does not tell it from others.
    fn identify(&mut self, sighting: &Request) -> (u64, Option<u32>) {
        let Some(seen) = sighting.instance else { return (sighting.id, None) };
        let (first, is_reused) = self.doubtful_ids.entry(sighting.id).or_insert((seen, false));
        *is_reused |= first.shape != seen.shape;
        let is_another = *is_reused && first.moment != seen.moment;
        (sighting.id ^ if is_another { u64::from(seen.moment) } else { 0 }, is_reused.then_some(seen.moment))
    }

    fn find(&self, key: u64, id: u64, moment: Option<u32>) -> Option<(usize, usize)> {
        let &(index, order) = self.locations.get(&key)?;
        let thread = &self.threads[index];
        let is_it = |request: &Request| {
            request.id == id && moment.zip(request.instance).is_none_or(|(moment, known)| moment == known.moment)
        };
        Some((index, thread.timeline[..thread.end_of(order)].iter().rposition(is_it)?))
    }

    /// Puts a request at `index`, or where its order belongs.
    fn place(&mut self, key: u64, thread: usize, index: Option<usize>, request: Request) -> (usize, usize) {
        self.locations.insert(key, (thread, request.order));
        self.make_thread(thread);
        let booked = &mut self.threads[thread];
        let index = index.unwrap_or_else(|| booked.end_of(request.order));
        self.rewrites += u64::from(index < booked.timeline.len());
        if booked.is_billed && booked.unseen().usage.is_empty() {
            // Nearly every request comes this way. It changes only its own sum, so the others need not be gone through.
            let bucket = PriceBucket { model: &*request.setup.model, tariff: request.tariff(), usage: request.usage };
            if !request.usage.is_empty() {
                *self.bill.sum_for(booked.routed_from.as_deref(), bucket) += request.usage;
            }
            booked.insert(index, request);
        } else {
            self.change(thread, |booked| booked.insert(index, request));
        }
        (thread, index)
    }
}
