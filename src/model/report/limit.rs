//! What used up one period of a limit.

use std::collections::BTreeMap;

use super::points::Points;
use super::{PlacedThread, Selection};
use crate::model::books::timeline::{Request, miss_at};
use crate::model::limits::Window;
use crate::model::limits::counted::{CountedPoints, QUARTER};
use crate::model::limits::fit::Fit;
use crate::model::limits::history::Period;
use crate::model::limits::work::Scales;
use crate::model::pricing::prices::Prices;
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;
use crate::model::{DAY, HOUR, Millis};

/// Requests with a larger context than this are told apart.
pub const LONG_CONTEXT: u64 = 200_000;
/// No day is longer than this, even when the clocks change.
const LONGEST_DAY: Millis = DAY + 2 * HOUR;

/// The conversations' points, `elsewhere` and the period's `unseen` add up to its `used`.
#[derive(Clone, Debug)]
pub struct LimitReport {
    pub window: Window,
    pub period: Period,
    /// It has not renewed yet.
    pub is_present: bool,
    pub runs_out_at: Option<Millis>,
    pub fit: Fit,
    pub usd_per_point: Option<f64>,
    /// The same in the period before.
    pub usd_per_point_before: Option<f64>,
    pub has_unpriced: bool,
    /// Those that have points, the largest first.
    pub conversations: Vec<ConversationPoints>,
    pub elsewhere: f64,
    pub parts: Parts,
    /// How it stood after each rise.
    pub levels: Vec<Level>,
    /// What following `pw advise` would have saved.
    pub avoidable: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct ConversationPoints {
    pub session: String,
    pub project: String,
    pub points: f64,
}

/// Parts of the conversations' points. They overlap.
#[derive(Clone, Copy, Debug, Default)]
pub struct Parts {
    pub agents: f64,
    /// What writing the cache again used, above reading it.
    pub misses: f64,
    pub long_context: f64,
    pub scheduled: f64,
}

/// The points used up to an instant, without the unseen ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Level {
    pub at: Millis,
    pub conversations: f64,
    pub elsewhere: f64,
}

impl LimitReport {
    /// `account` is all the account's requests in the period, which is one that `points` has shared out.
    pub fn new(points: &Points, period: usize, account: &Selection, prices: &Prices) -> Self {
        let (shares, facts) = (&points.shares[&period], &points.history.periods[period]);
        let (mut conversations, mut parts) = (Vec::new(), Parts::default());
        for (conversation, its) in account.map_conversations(|threads| of_conversation(threads, points, period, prices))
        {
            conversations.extend(Some(conversation).filter(|conversation| conversation.points > 0.0));
            parts.agents += its.agents;
            parts.misses += its.misses;
            parts.long_context += its.long_context;
            parts.scheduled += its.scheduled;
        }
        conversations.sort_with(|a, b| b.points.total_cmp(&a.points).then_with(|| a.session.cmp(&b.session)));

        let mut levels = vec![Level { at: facts.first_read_at, ..Level::default() }];
        for rise in &shares.rises {
            let last = levels[levels.len() - 1];
            let conversations = last.conversations + rise.points - rise.elsewhere;
            levels.push(Level { at: rise.at, conversations, elsewhere: last.elsewhere + rise.elsewhere });
        }
        Self {
            window: points.history.window.clone(),
            period: facts.clone(),
            is_present: false,
            runs_out_at: None,
            fit: shares.fit.clone(),
            usd_per_point: shares.usd_per_point(),
            usd_per_point_before: points.shares.range(..period).next_back().and_then(|(_, its)| its.usd_per_point()),
            has_unpriced: shares.work.has_unpriced,
            conversations,
            elsewhere: shares.elsewhere(),
            parts,
            levels,
            avoidable: None,
        }
    }

    /// From the renewal before it, as far as that can be told, to its own.
    pub fn span(&self) -> std::ops::Range<Millis> {
        let end = self.period.ends_at(&self.window);
        (end - self.window.length()).min(self.period.first_read_at)..end
    }

    /// How it stood at an instant. `None` before the first reading.
    pub fn level_at(&self, at: Millis) -> Option<Level> {
        self.levels[..self.levels.partition_point(|level| level.at <= at)].last().copied()
    }

    /// The present week, for bridges and the pane. `account` is all the account's requests since [`recent`].
    pub fn counted(&self, points: &Points, account: &Selection, prices: &Prices, now: Millis) -> CountedPoints {
        let of_conversation = |threads: &[PlacedThread]| {
            let (mut scales, mut agents, mut quarters) = (Scales::new(prices), Vec::new(), BTreeMap::new());
            for thread in threads.iter().map(|thread| thread.log).filter(|thread| thread.last >= recent(now)) {
                if let Some(agent) = &thread.agent {
                    let used = points.of_requests(&thread.session, &thread.requests, prices);
                    agents.extend(used.map(|used| (agent.clone(), used)));
                }
                for request in thread.requests.iter().filter(|request| request.at >= recent(now)) {
                    if let Some((_, used)) = points.of(&thread.session, request, scales.load(request)) {
                        *quarters.entry(request.at - request.at.rem_euclid(QUARTER)).or_insert(0.0) += used;
                    }
                }
            }
            (agents, quarters)
        };
        let (mut agents, mut quarters) = (BTreeMap::new(), BTreeMap::new());
        for (its_agents, its_quarters) in account.map_conversations(of_conversation) {
            its_agents.into_iter().for_each(|(id, used)| *agents.entry(id).or_default() += used);
            its_quarters.into_iter().for_each(|(start, used)| *quarters.entry(start).or_default() += used);
        }
        CountedPoints {
            counted_at: now,
            through: points.last_rise_at().unwrap_or(self.period.first_read_at),
            percent: self.period.used,
            ends_at: self.period.ends_at(&self.window),
            weights: self.fit.weights,
            rate: self.fit.rate_at(now).filter(|_| self.fit.is_confirmed),
            conversations: self.conversations.iter().map(|one| (one.session.clone(), one.points)).collect(),
            agents,
            quarters: quarters.into_iter().collect(),
        }
    }
}

/// From when a count keeps agents, and points by the time of day.
pub fn recent(now: Millis) -> Millis {
    now - LONGEST_DAY
}

fn of_conversation(
    threads: &[PlacedThread],
    points: &Points,
    period: usize,
    prices: &Prices,
) -> (ConversationPoints, Parts) {
    let (session, project) = (&threads[0].log.session, threads[0].project);
    let (mut scales, mut total, mut parts) = (Scales::new(prices), 0.0, Parts::default());
    for thread in threads.iter().map(|thread| thread.log) {
        let mut is_turn_scheduled = false;
        for (index, request) in thread.requests.iter().enumerate() {
            let is_scheduled = is_turn_scheduled || request.lead_up.is_scheduled;
            if request.is_reply() {
                is_turn_scheduled = is_scheduled && request.calls_tools;
            }
            let mut points_of = |request: &Request| {
                let (its_period, used) = points.of(session, request, scales.load(request))?;
                (its_period == period).then_some(used)
            };
            let Some(used) = points_of(request) else { continue };
            total += used;
            if thread.agent.is_some() {
                parts.agents += used;
            }
            if request.context > LONG_CONTEXT {
                parts.long_context += used;
            }
            if is_scheduled {
                parts.scheduled += used;
            }
            if let Some(miss) = miss_at(&thread.requests, index) {
                parts.misses += (used - points_of(&as_a_hit(request, miss.tokens)).unwrap_or(used)).max(0.0);
            }
        }
    }
    (ConversationPoints { session: session.clone(), project: project.to_owned(), points: total }, parts)
}

/// The request, had it read these tokens rather than written them.
fn as_a_hit(request: &Request, tokens: u64) -> Request {
    let written = Usage { write: tokens, write_1h: tokens, ..Usage::default() };
    Request { usage: request.usage - written + Usage { read: tokens, ..Usage::default() }, ..request.clone() }
}
