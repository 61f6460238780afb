//! The one pass over a period's requests, which keeps of each only what the replay needs.

use std::ops::AddAssign;
use std::sync::Arc;

use super::known::Known;
use super::pause::{Summary, Upkeep};
use super::step::{Arrival, Model, Step, Tokens};
use super::thread::{Agent, ReplayThread};
use super::tools::ToolTally;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::{Cause, CompactionReason, Detail, Request, RequestKind, miss_at};
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::names::family_of;
use crate::model::pricing::prices::{Price, PriceCache};
use crate::model::pricing::usage::SHORT_LIFETIME;
use crate::model::report::{PlacedThread, Selection};
use crate::model::saving::pause::IDLE_COMPACTION_AFTER;
use crate::model::{MINUTE, Millis};

/// Steps for which room is made at once. A thread in many pieces must not count its whole length for each.
const MOST_RESERVED: usize = 1024;

/// A period's cost, and the requests in it that are taken as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Recorded {
    pub usd: f64,
    pub conversations: usize,
    pub requests: usize,
    pub unpriced: usize,
    /// Those that format 1 of the ledger kept, with no word of compactions or of the ends of turns.
    pub without_detail: usize,
}

#[derive(Default)]
pub struct Gathered {
    /// By how many changes of settings had been made. A conversation counts where it first has a request.
    pub eras: Vec<(usize, Recorded)>,
    pub threads: Vec<ReplayThread>,
}

impl AddAssign for Recorded {
    fn add_assign(&mut self, other: Self) {
        self.usd += other.usd;
        self.conversations += other.conversations;
        self.requests += other.requests;
        self.unpriced += other.unpriced;
        self.without_detail += other.without_detail;
    }
}

/// Hands over one conversation after another, in a fixed order.
pub fn gather(selection: &Selection, known: &Known, take: impl FnMut(Gathered)) {
    let of_conversation = |threads: &[PlacedThread]| {
        let mut conversation = Conversation::new(selection, known, threads);
        for placed in threads {
            conversation.take_thread(placed.log);
        }
        let mut gathered = conversation.gathered;
        if let Some((_, first)) = gathered.eras.first_mut() {
            first.conversations = 1;
        }
        gathered
    };
    selection.gather(Depth::Whole, of_conversation, take);
}

struct Conversation<'c> {
    selection: &'c Selection<'c>,
    known: &'c Known<'c>,
    prices: PriceCache,
    session: Arc<str>,
    repo: Arc<str>,
    main: &'c [Request],
    /// Of all its agents' requests, in order.
    agent_times: Vec<Millis>,
    /// The thread that the next reply goes on.
    open: Option<ReplayThread>,
    tools: Option<ToolTally<'c>>,
    gathered: Gathered,
}

impl<'c> Conversation<'c> {
    fn new(selection: &'c Selection<'c>, known: &'c Known<'c>, threads: &'c [PlacedThread<'c>]) -> Self {
        let agents = threads.iter().filter(|placed| placed.log.agent.is_some());
        let mut agent_times: Vec<_> = agents.flat_map(|agent| &agent.log.requests).map(|request| request.at).collect();
        agent_times.sort_unstable();
        let main = threads.iter().find(|placed| placed.log.agent.is_none());
        Self {
            selection,
            known,
            prices: PriceCache::new(&known.settings.prices),
            session: threads.first().map_or("", |first| &first.log.session).into(),
            repo: threads.first().map_or("", |first| first.repo).into(),
            main: main.map_or(&[], |main| &main.log.requests),
            agent_times,
            open: None,
            tools: None,
            gathered: Gathered::default(),
        }
    }

    fn take_thread(&mut self, log: &ThreadLog) {
        self.tools = ToolTally::new(log, self.known.tools);
        for (index, request) in log.requests.iter().enumerate() {
            if !self.selection.counts(request) {
                // The pause before a reply that is left out is no part of the period.
                if request.is_reply() {
                    self.close_thread();
                }
                continue;
            }
            let price = self.prices.of(&request.setup.model);
            let usd = price.map_or(0.0, |price| request.dollars(price).total());
            self.count(request, price.map(|_| usd));
            match (request.kind, price) {
                (RequestKind::Reply, Some(price)) if request.detail > Detail::Counts => {
                    self.take_reply(log, index, price);
                }
                (RequestKind::Reply, _) => self.close_thread(),
                (RequestKind::Ping | RequestKind::Compaction, _) => self.take_upkeep(request, usd),
                (RequestKind::Aside | RequestKind::Total | RequestKind::Side, _) => {}
            }
        }
        self.end_pause(None);
        self.close_thread();
    }

    fn count(&mut self, request: &Request, usd: Option<f64>) {
        let lacks_detail = request.is_reply() && request.detail == Detail::Counts;
        let one = Recorded {
            usd: usd.unwrap_or_default(),
            conversations: 0,
            requests: 1,
            unpriced: usize::from(usd.is_none()),
            without_detail: usize::from(usd.is_some() && lacks_detail),
        };
        let era = self.known.history.made_by(request.at);
        match self.gathered.eras.iter_mut().find(|(known, _)| *known == era) {
            Some((_, sum)) => *sum += one,
            None => self.gathered.eras.push((era, one)),
        }
    }

    fn take_reply(&mut self, log: &ThreadLog, index: usize, price: Price) {
        let request = &log.requests[index];
        let Some(tokens) = Tokens::of(request).filter(|_| request.context > 0) else { return };
        // A step names its model in one byte.
        if self.open.as_ref().is_some_and(|thread| thread.models.len() > usize::from(u8::MAX)) {
            self.close_thread();
        }
        self.end_pause(Some(request));
        let mut thread = self.open.take().unwrap_or_else(|| self.new_thread(log, index));
        let is_its_model = |model: &Model| model.id == request.setup.model && model.surcharges == request.surcharges;
        let model = thread.models.iter().position(is_its_model).unwrap_or_else(|| {
            thread.models.push(Model::new(&request.setup.model, price, request.surcharges));
            thread.models.len() - 1
        });
        let lifetime = match request.usage.write {
            0 => thread.steps.last().map_or(SHORT_LIFETIME, Step::lifetime),
            _ => request.usage.cache_lifetime(),
        };
        let arrival = if thread.steps.is_empty() { Arrival::Fresh } else { arrival(&log.requests, index) };
        if let Some(tools) = &mut self.tools {
            tools.take(&log.requests, index, thread.models[model].prices(lifetime), &mut thread.tools);
        }
        thread.steps.push(Step::new(request, tokens, model as u8, arrival, lifetime));
        self.open = Some(thread);
    }

    fn new_thread(&mut self, log: &ThreadLog, from: usize) -> ReplayThread {
        let replies = log.requests[from..].iter().filter(|request| request.is_reply());
        let room = replies
            .take_while(|reply| self.selection.counts(reply) && reply.detail > Detail::Counts)
            .take(MOST_RESERVED);
        ReplayThread {
            session: self.session.clone(),
            repo: self.repo.clone(),
            began_at: log.first,
            agent: log.agent.is_some().then(|| Box::new(self.agent(log))),
            start: log.requests.iter().find(|request| request.is_reply()).map_or(0, |first| first.context),
            steps: Vec::with_capacity(room.count()),
            ..ReplayThread::default()
        }
    }

    fn agent(&mut self, log: &ThreadLog) -> Agent {
        let kind = log.agent_type.clone().filter(|kind| kind != "fork");
        let before = &self.main[..self.main.partition_point(|request| request.order <= log.first)];
        let parent = before.iter().rfind(|request| request.is_reply()).map(|reply| reply.setup.model.as_str());
        // Only a journal says that a route chose the model. Without one, the table of that time can show it.
        let first = log.requests.iter().find(|request| request.is_reply());
        let routed_to = kind.as_ref().and_then(|kind| self.known.history.at(log.first).routes.effective(kind).model);
        let follows_the_table = routed_to.is_some() && routed_to == first.and_then(|it| family_of(&it.setup.model));
        let unrouted = log.routed_from.as_deref().or(parent.filter(|_| follows_the_table));
        Agent {
            kind,
            parent_family: parent.and_then(family_of),
            unrouted: unrouted.and_then(|id| Some(Model::new(id, self.prices.of(id)?, Default::default()))),
        }
    }

    /// Takes a ping or a summary.
    fn take_upkeep(&mut self, request: &Request, usd: f64) {
        let Some(thread) = &mut self.open else { return };
        let Some(reply) = thread.steps.last_mut() else { return };
        thread.upkeep_usd += usd;
        let at = request.at - reply.at;
        let pause = reply.pause_mut();
        if request.kind == RequestKind::Ping {
            pause.recorded.pings += 1;
            pause.recorded.touched_at = at;
            pause.pings_usd += usd;
        } else {
            let earlier_usd = pause.summary.map_or(0.0, |earlier| earlier.usd);
            pause.summary = Some(Summary {
                at,
                context: request.usage.context(),
                tokens: request.usage.output,
                usd: earlier_usd + usd,
            });
            pause.reason = request.lead_up.compaction_reason;
        }
    }

    /// Ends the pause after the latest step, at the next reply or else with the period.
    fn end_pause(&mut self, next: Option<&Request>) {
        let Some(thread) = &mut self.open else { return };
        let is_main = !thread.is_agent();
        let Some(step) = thread.steps.last_mut() else { return };
        let end = next.map_or(self.known.now.min(self.selection.times.end), |next| next.at);
        step.pause_until(end);
        match next {
            Some(next) if next.lead_up.is_after_compaction => {
                let pause = step.pause_mut();
                (pause.is_compacted, pause.reason) = (true, pause.reason.max(next.lead_up.compaction_reason));
            }
            None if is_main || step.eventful_pause.is_some() => {
                let pause = step.pause_mut();
                (pause.is_endless, pause.is_compacted) = (true, pause.summary.is_some());
                // Nothing fills a context that no request follows.
                pause.reason = pause.summary.and(pause.reason.max(Some(CompactionReason::ByHand)));
            }
            _ => {}
        }
        if !is_main || !step.ends_turn {
            return;
        }
        let earlier = &self.agent_times[..self.agent_times.partition_point(|at| *at < end)];
        if let Some(busy_until) = earlier.last().map(|at| at - step.at).filter(|until| *until > 0) {
            step.pause_mut().busy_until = busy_until;
        }
        // What the keeper or Claude Code did in a long pause is worked out later.
        if step.pause_length() > self.known.keeper_interval().min(IDLE_COMPACTION_AFTER) {
            step.pause_mut();
        }
        let length = step.pause_length();
        if let Some(pause) = &mut step.eventful_pause
            && pause.is_compacted
            && pause.reason == Some(CompactionReason::Break)
        {
            let touched_at = pause.summary.map_or(length.min(3 * MINUTE), |summary| summary.at);
            pause.recorded = Upkeep { compaction: pause.reason, touched_at, ..pause.recorded };
        }
    }

    fn close_thread(&mut self) {
        if let Some(mut thread) = self.open.take() {
            thread.finish();
            self.gathered.threads.push(thread);
        }
    }
}

fn arrival(timeline: &[Request], index: usize) -> Arrival {
    let request = &timeline[index];
    if request.lead_up.is_after_compaction {
        return Arrival::Fresh;
    }
    let Some(miss) = miss_at(timeline, index) else { return Arrival::Hit };
    // Another version of Claude Code would have missed a cache that was still there.
    let before = timeline[..index].iter().rfind(|earlier| earlier.is_reply());
    let is_same_version = before.is_some_and(|before| before.setup.version == request.setup.version);
    if miss.cause == Cause::Expired && is_same_version { Arrival::Expired } else { Arrival::Broken }
}
