//! A conversation's one cost: its own requests and its side requests, at pw's prices.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::Session;
use crate::model::Millis;
use crate::model::books::bill::Bill;
use crate::model::books::book::MAIN;
use crate::model::books::side::{self, SideRequests};
use crate::model::books::timeline::Request;
use crate::model::books::totals::Totals;
use crate::model::conversation::agents::Agent;
use crate::model::conversation::event::{Event, Record};
use crate::model::pricing::prices::Prices;

/// Dollars at API prices.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    pub usd: f64,
    /// A part of it is missing, or rests on a price that Claude Code guessed.
    pub is_estimate: bool,
}

impl Session {
    /// The figure that every view shows. `None` while nothing is known of it.
    pub fn cost(&self, prices: &Prices) -> Option<Cost> {
        let bill = self.bill();
        if bill.is_empty() {
            // Claude Code's own figure is all there is, as in a journal that has outlived its transcript.
            let usd = self.cost_by_claude_code().or(self.is_fork().then_some(0.0))?;
            return Some(Cost { usd, is_estimate: usd > 0.0 });
        }
        if let Some(usd) = bill.cost(prices) {
            return Some(Cost { usd, is_estimate: self.side().lacks_one });
        }
        let usd = bill.known_usd(prices).max(self.cost_by_claude_code().unwrap_or_default());
        (usd > 0.0).then_some(Cost { usd, is_estimate: true })
    }

    /// The cost without any guess: a model that has no price is left out. Caps go by this.
    pub fn known_usd(&self, prices: &Prices) -> f64 {
        self.bill().known_usd(prices)
    }

    /// Claude Code's own latest figure. A fork has none, since there it may include the parent's cost.
    pub fn cost_by_claude_code(&self) -> Option<f64> {
        self.reported_cost.filter(|_| !self.is_fork()).map(|(_, usd)| usd)
    }

    /// All that it has used, side requests included.
    pub fn bill(&self) -> Bill {
        self.book.bill.with(self.side_requests())
    }

    /// They count as the main thread's.
    pub fn side_requests(&self) -> &[Request] {
        &self.side().requests
    }

    /// All that its cost is made of, from this order on.
    pub fn requests_since(&self, order: Millis) -> Vec<Cow<'_, Request>> {
        let mut requests: Vec<_> = self.side_requests().iter().map(Cow::Borrowed).collect();
        for thread in self.book.threads().iter().filter(|thread| thread.is_billed) {
            let timeline = thread.timeline();
            requests.extend(
                timeline[timeline.partition_point(|request| request.order < order)..].iter().map(Cow::Borrowed),
            );
            requests.extend(thread.unseen_request(Millis::MAX).map(Cow::Owned));
        }
        requests.retain(|request| request.order >= order);
        requests
    }

    /// The part of [`Self::known_usd`] that is later than this order.
    pub fn known_usd_after(&self, order: Millis, prices: &Prices) -> f64 {
        let requests = self.requests_since(order + 1);
        Bill::default().with(requests.iter().map(|request| &**request)).known_usd(prices)
    }

    /// Whether Claude Code's count of tokens, which it writes as it leaves, would tell more than is known.
    pub fn awaits_totals(&self) -> bool {
        let has_only_dollars = self.side_requests().iter().any(|request| request.usage.worth > 0);
        has_only_dollars || self.side().lacks_one || !self.main().unseen().usage.is_empty()
    }

    /// Says whether it told anything new.
    pub(super) fn take_reported_cost(&mut self, order: Millis, usd: f64) -> bool {
        if self.reported_cost.is_some_and(|(then, old)| order < then || old == usd) {
            return false;
        }
        self.reported_cost = Some((order, usd));
        // The journals of earlier releases have only this figure, which counts from the conversation's start at most.
        if self.first_opened_at.is_some() && !self.is_metered && usd > 0.0 {
            let model = self.model().unwrap_or_default().to_owned();
            Totals { since: 0, at: order, usd, model, by_model: Vec::new() }.add_to(&mut self.totals);
            self.side.take();
        }
        true
    }

    /// Says whether it told anything new. An idle Claude Code repeats its figure, and only new work makes that news.
    pub(super) fn take_totals(&mut self, order: Millis, totals: &Totals) -> bool {
        if !totals.has_tokens() {
            let was_metered = std::mem::replace(&mut self.is_metered, true);
            if totals.usd == 0.0 {
                return !was_metered;
            }
        }
        let is_repeated = |known: &Totals| {
            (known.since, known.usd) == (totals.since, totals.usd)
                && !known.has_tokens()
                && known.at >= self.active_order
        };
        if !totals.has_tokens() && self.totals.iter().any(is_repeated) {
            return false;
        }
        Totals { at: order, ..totals.clone() }.add_to(&mut self.totals)
    }

    fn is_fork(&self) -> bool {
        self.main().timeline().first().is_some_and(Request::is_only_inherited)
    }

    fn side(&self) -> &SideRequests {
        self.side.get_or_init(|| {
            let billed = || self.book.threads().iter().filter(|thread| thread.is_billed);
            // A turn's total may arrive just after the reading that includes it.
            let latest_count = self.totals.last().map_or(self.newest, |totals| totals.at);
            let unseen: Vec<_> = billed().filter_map(|thread| thread.unseen_request(latest_count)).collect();
            let others = billed().skip(MAIN + 1).map(|thread| thread.timeline()).chain([&unseen[..]]);
            let mut side = SideRequests::of(self.main().timeline(), others, &self.totals);
            side.lacks_one |= self.agents.iter().any(|agent| self.lacks_tokens_of(agent));
            side
        })
    }

    /// Whether an agent's transcript is gone, and no count of Claude Code's makes up for it.
    fn lacks_tokens_of(&self, agent: &Agent) -> bool {
        let ran_at = agent.started_at();
        self.known_new_tokens_of(agent).is_none()
            && !self.totals.iter().any(|count| count.since <= ran_at && ran_at <= count.at)
    }

    /// Called before a record is applied. Working out the side requests takes a pass over every request, which the
    /// usual reply, later than every count, does not call for.
    pub(super) fn forget_side_requests_for(&mut self, record: &Record) {
        if self.side.get().is_none() {
            return;
        }
        let may_change_them = match &record.event {
            Event::Reply(reply) => {
                let agent = reply.agent.as_deref().map(|id| self.agents.get(id).map(|agent| agent.thread));
                let thread = agent.unwrap_or(Some(MAIN)).and_then(|thread| self.book.threads().get(thread));
                thread.is_none_or(|thread| thread.timeline().is_empty() || !thread.unseen().usage.is_empty())
                    || self.totals.last().is_some_and(|count| side::may_include(count, record.order()))
                    // A count in tokens reaches up to the main thread's next reply.
                    || self.totals.iter().any(|count| count.has_tokens() && self.main().replied_at <= Some(count.at))
                    || side::may_follow_one(&reply.lead_up)
            }
            Event::Totals(_) | Event::TurnTotal(_) | Event::Summarised(_) | Event::Pinged(_) => true,
            Event::Agent { .. } | Event::Opened { .. } => true,
            // Its start and end only tell whether an agent with no tokens lacks some.
            Event::AgentRan { id } | Event::AgentEnded { id, .. } => {
                let thread = self.agents.get(id).and_then(|agent| self.book.threads().get(agent.thread));
                thread.is_none_or(|thread| thread.usage().is_empty())
            }
            _ => false,
        };
        if may_change_them {
            self.side.take();
        }
    }
}
