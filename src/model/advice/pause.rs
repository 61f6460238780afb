//! The time between two requests, and what the keeper or Claude Code does in it.

use crate::model::books::cache::CachePrices;
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::pricing::prices::Price;
use crate::model::saving::costs::Costs;
use crate::model::saving::pause::{IDLE_COMPACTION_AFTER, IDLE_COMPACTION_FROM};
use crate::model::{HOUR, Millis};

/// Times in it count from the reply that it follows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pause {
    pub length: Millis,
    /// No request has followed.
    pub is_endless: bool,
    /// The turn had ended. Nothing pings or compacts while a tool runs or waits for permission.
    pub is_idle: bool,
    pub is_compacted: bool,
    pub is_by_hand: bool,
    /// When a summary was asked for, which only a journal knows.
    pub summary_at: Option<Millis>,
    pub summary_tokens: Option<u64>,
    pub keeper_was_on: bool,
    /// How often the keeper could act before the session closed or the machine slept, where the record shows that.
    pub most_acts: Option<usize>,
    /// Claude Code could have compacted it, and did not.
    pub was_left_alone: bool,
    pub recorded: Upkeep,
}

/// What was done for the cache in a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Upkeep {
    pub pings: usize,
    pub compacts: bool,
    /// When the cache was last used.
    pub touched_at: Millis,
}

impl Upkeep {
    pub const IDLE_COMPACTION: Self = Self { pings: 0, compacts: true, touched_at: IDLE_COMPACTION_AFTER };
}

impl Pause {
    /// Takes a ping or a summary that is on record.
    pub fn note(&mut self, reply: &Request, request: &Request) {
        let at = request.at - reply.at;
        if request.kind == RequestKind::Ping {
            (self.recorded.pings, self.recorded.touched_at) = (self.recorded.pings + 1, at);
        } else {
            (self.summary_at, self.summary_tokens) = (Some(at), Some(request.usage.output));
        }
    }

    pub fn end_with(&mut self, reply: &Request, next: &Request) {
        (self.length, self.is_idle) = ((next.at - reply.at).max(0), !reply.calls_tools);
        (self.is_compacted, self.is_by_hand) =
            (next.lead_up.is_after_compaction, next.lead_up.is_compaction_asked_for());
    }

    pub fn leave_open(&mut self, reply: &Request, until: Millis) {
        (self.length, self.is_idle, self.is_endless) = ((until - reply.at).max(0), !reply.calls_tools, true);
        self.is_compacted = self.summary_at.is_some();
        self.is_by_hand = self.is_compacted;
    }

    /// The keeper's policy, acting every `interval`.
    pub fn under_keeper(&self, context: u64, price: Price, lifetime: Millis, interval: Millis) -> Upkeep {
        if !self.is_idle || lifetime < HOUR || self.length <= interval {
            return Upkeep::default();
        }
        let costs = Costs::at(context, CachePrices { price, surcharges: Default::default(), lifetime });
        let acts = (((self.length - 1) / interval) as usize).min(self.most_acts.unwrap_or(usize::MAX));
        let (pings, compacts) = (acts.min(costs.pings()), acts > costs.pings() && costs.ends_in_compaction());
        Upkeep { pings, compacts, touched_at: (pings + usize::from(compacts)) as Millis * interval }
    }

    /// Whether Claude Code, left to itself, compacts such a pause.
    pub fn invites_idle_compaction(&self, context: u64, lifetime: Millis) -> bool {
        self.is_idle && lifetime >= HOUR && context >= IDLE_COMPACTION_FROM && self.length > IDLE_COMPACTION_AFTER
    }

    /// Whether its compaction can be that one. Without a journal, nothing says when in the pause it came.
    pub fn has_idle_compaction(&self) -> bool {
        self.is_compacted
            && self.summary_at.map_or(!self.is_by_hand, |at| (at - IDLE_COMPACTION_AFTER).abs() < HOUR / 10)
    }
}
