//! Why a session costs what it does: what fills its context, what each turn cost, and where the cache missed.
//! It is kept beside a [`Session`], and each update reads only the requests that are new.

use std::collections::BTreeMap;

use crate::model::Millis;
use crate::model::books::book::MAIN;
use crate::model::books::timeline::attribution::{Attribution, Carried, ContextItem};
use crate::model::books::timeline::{Miss, Request, Source, miss_at};
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::{Dollars, PriceCache, Prices};
use crate::model::sorting::Sorting;

/// All that one prompt led to, its agents' work included.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub requests: usize,
    /// Of the requests that have a price.
    pub dollars: Dollars,
    pub has_unpriced: bool,
    /// How much the main thread's context grew, without what compactions and rewinds took away.
    pub growth: u64,
    /// The time of its latest reply.
    pub replied_at: Option<Millis>,
    /// Of every thread, oldest first.
    pub misses: Vec<SessionMiss>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct SessionMiss {
    pub miss: Miss,
    /// [`MAIN`], or an agent's.
    pub thread: usize,
    pub usd: Option<f64>,
}

/// The items of the context that have one source, or one source and target, added up.
#[derive(Clone, Debug, PartialEq)]
pub struct ContextSum {
    pub source: Source,
    pub target: Option<String>,
    pub count: usize,
    pub tokens: u64,
    pub usd: Option<f64>,
    pub is_estimate: bool,
}

/// How far a thread has been read.
#[derive(Clone, Copy, Debug, Default)]
struct Progress {
    requests: usize,
    /// The last request's turn, output and dollars of output, since that count may still grow.
    last: (usize, u64, f64),
}

#[derive(Debug, Default)]
pub struct Insight {
    /// The turn of `session.prompts[n]` is at `n + 1`. At 0 is what came before the first prompt.
    pub turns: Vec<Turn>,
    /// What the misses cost. It is a part of the dollars of writing.
    pub misses_usd: f64,
    main: Attribution,
    /// The session's, which Claude Code may tell with no reply on record. `None` after a compaction.
    context: Option<u64>,
    progress: Vec<Progress>,
    /// What side requests have added to each turn. They are worked out anew, so they are also taken back.
    side: Vec<(usize, Dollars)>,
    prices: PriceCache,
    session_id: String,
    rewrites: u64,
}

impl Turn {
    pub fn usd(&self) -> Option<f64> {
        (!self.has_unpriced).then(|| self.dollars.total())
    }
}

impl Insight {
    pub fn of(session: &Session, prices: &Prices) -> Self {
        let mut insight = Self::default();
        insight.update(session, prices);
        insight
    }

    pub fn update(&mut self, session: &Session, prices: &Prices) {
        let threads = session.book.threads();
        if (&self.session_id, self.rewrites, self.prices.prices()) != (&session.id, session.book.rewrites, prices) {
            let (session_id, rewrites) = (session.id.clone(), session.book.rewrites);
            *self = Self { prices: PriceCache::new(prices), session_id, rewrites, ..Self::default() };
        }
        self.turns.resize_with(session.prompts.len() + 1, Turn::default);
        self.progress.resize_with(threads.len(), Progress::default);
        for (thread, booked) in threads.iter().enumerate().filter(|(_, booked)| booked.is_billed) {
            self.follow_output(thread, booked.timeline());
            for index in self.progress[thread].requests..booked.timeline().len() {
                self.take(session, thread, index);
            }
        }
        self.follow_side_requests(session);
        self.context = session.context();
        // A rewind shows before the next request does.
        self.main.shrink_to(self.context.unwrap_or(u64::MAX));
    }

    /// Of every thread, turn by turn.
    pub fn misses(&self) -> impl Iterator<Item = &SessionMiss> {
        self.turns.iter().flat_map(|turn| &turn.misses)
    }

    /// The main thread's context by source, largest first. The tokens add up to it; while it is unknown there are none.
    pub fn context_parts(&self) -> Vec<ContextSum> {
        let unexplained =
            self.context.map(|tokens| tokens.saturating_sub(self.main.tokens())).filter(|tokens| *tokens > 0);
        let unexplained = unexplained.map(|tokens| ContextItem {
            source: Source::Unknown,
            target: None,
            tokens,
            usd: None,
            is_estimate: false,
        });
        let mut parts = add_up(self.items().map(|item| ContextItem { target: None, ..item }).chain(unexplained));
        parts.sort_on(|part| std::cmp::Reverse(part.tokens));
        parts
    }

    /// The tools' results that are in the main thread's context, by tool and target, most expensive first.
    pub fn context_items(&self) -> Vec<ContextSum> {
        let mut items = add_up(self.items().filter(|item| matches!(item.source, Source::Tool(_))));
        items.sort_with(|a, b| b.usd.unwrap_or(0.0).total_cmp(&a.usd.unwrap_or(0.0)).then(b.tokens.cmp(&a.tokens)));
        items
    }

    /// All that the main thread has carried, also what compactions have since removed.
    pub fn carried(&self) -> BTreeMap<Source, Carried> {
        self.main.totals()
    }

    fn items(&self) -> impl Iterator<Item = ContextItem> {
        self.main.items().take_while(|_| self.context.is_some())
    }

    fn follow_side_requests(&mut self, session: &Session) {
        for (number, dollars) in self.side.drain(..) {
            self.turns[number].dollars = self.turns[number].dollars - dollars;
        }
        for request in session.side_requests() {
            let (number, price) = (turn_of(session, MAIN, request), self.prices.of(&request.setup.model));
            let dollars = price.map(|price| request.dollars(price)).unwrap_or_default();
            self.turns[number].dollars += dollars;
            self.side.push((number, dollars));
        }
    }

    fn follow_output(&mut self, thread: usize, timeline: &[Request]) {
        let Progress { requests, last: (turn, output, usd) } = &mut self.progress[thread];
        let Some(last) = timeline[..*requests].last() else { return };
        if thread == MAIN && last.is_reply() {
            self.main.set_output(last.usage_as_made().output, last.output_sizes);
        }
        if std::mem::replace(output, last.usage.output) != last.usage.output {
            let now = self.prices.of(&last.setup.model).map_or(0.0, |price| last.dollars(price).output);
            self.turns[*turn].dollars.output += now - std::mem::replace(usd, now);
        }
    }

    fn take(&mut self, session: &Session, thread: usize, index: usize) {
        let timeline = session.book.thread(thread).timeline();
        let (request, number) = (&timeline[index], turn_of(session, thread, &timeline[index]));
        let (price, turn) = (self.prices.of(&request.setup.model), &mut self.turns[number]);
        let dollars = price.map(|price| request.dollars(price)).unwrap_or_default();
        self.progress[thread] = Progress { requests: index + 1, last: (number, request.usage.output, dollars.output) };
        // A fork's copies shape its context, but were paid for elsewhere.
        let is_own = !request.usage.is_empty();
        turn.requests += usize::from(is_own);
        turn.dollars += dollars;
        turn.has_unpriced |= is_own && price.is_none();
        turn.replied_at = turn.replied_at.max(request.is_reply().then_some(request.at));
        if thread == MAIN {
            let before = request.lead_up.rewound_to.map_or(self.main.tokens(), |point| point.context);
            if before > 0 && !request.starts_afresh_after(before) {
                turn.growth += request.context.saturating_sub(before);
            }
            if is_own { self.main.push(request, price) } else { self.main.pass_over(request) }
        }
        if let Some(miss) = miss_at(timeline, index) {
            let usd = price.map(|price| miss.usd(request, price));
            self.misses_usd += usd.unwrap_or_default();
            let place = turn.misses.partition_point(|known| (known.miss.at, known.thread) <= (miss.at, thread));
            turn.misses.insert(place, SessionMiss { miss, thread, usd });
        }
    }
}

/// An agent's work belongs to the prompt that launched or resumed it, however long it goes on.
pub(super) fn turn_of(session: &Session, thread: usize, request: &Request) -> usize {
    let Some(agent) = session.agents.of_thread(thread) else {
        // With equal times, a prompt is before the reply that it led to.
        return session.prompts.partition_point(|prompt| prompt.order <= request.order);
    };
    let asked_at = agent.resumed_at(request.at).unwrap_or_else(|| session.agents.root_of(agent).started_at());
    turn_at(session, asked_at)
}

pub(super) fn turn_at(session: &Session, at: Millis) -> usize {
    session.prompts.partition_point(|prompt| prompt.at <= at)
}

fn add_up(items: impl Iterator<Item = ContextItem>) -> Vec<ContextSum> {
    let mut sums = BTreeMap::new();
    for item in items {
        let (count, tokens, usd, is_estimate) =
            sums.entry((item.source, item.target)).or_insert((0, 0, Some(0.0), false));
        (*count, *tokens, *is_estimate) = (*count + 1, *tokens + item.tokens, *is_estimate || item.is_estimate);
        *usd = usd.zip(item.usd).map(|(sum, more)| sum + more);
    }
    let sum = |((source, target), (count, tokens, usd, is_estimate))| ContextSum {
        source,
        target,
        count,
        tokens,
        usd,
        is_estimate,
    };
    sums.into_iter().map(sum).collect()
}
