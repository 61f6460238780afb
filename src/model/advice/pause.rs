//! What is known of the time between two requests. Times in it count from the reply that it follows.

use crate::model::books::timeline::CompactionReason;
use crate::model::saving::pause::{Act, IDLE_COMPACTION_AFTER, Played};
use crate::model::{HOUR, Millis};

#[derive(Clone, Copy, Debug)]
pub struct Pause {
    /// No request has followed.
    pub is_endless: bool,
    pub is_compacted: bool,
    pub reason: Option<CompactionReason>,
    /// The request that wrote the summary, which only a journal knows.
    pub summary: Option<Summary>,
    /// What the pings on record cost.
    pub pings_usd: f64,
    /// When the conversation's agents made their last request in it.
    pub busy_until: Millis,
    /// By when the session had closed or the machine slept, where the record shows that.
    pub closed_by: Millis,
    pub keeper_was_on: bool,
    /// Claude Code could have compacted it, and did not.
    pub was_left_alone: bool,
    pub recorded: Upkeep,
}

#[derive(Clone, Copy, Debug)]
pub struct Summary {
    pub at: Millis,
    /// What the request read, and what it wrote.
    pub context: u64,
    pub tokens: u64,
    pub usd: f64,
}

/// What a break, the keeper or Claude Code did in a pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Upkeep {
    pub pings: usize,
    pub compaction: Option<CompactionReason>,
    /// When the cache was last used.
    pub touched_at: Millis,
}

impl Upkeep {
    pub const NONE: Self = Self { pings: 0, compaction: None, touched_at: 0 };
    pub const IDLE_COMPACTION: Self =
        Self { pings: 0, compaction: Some(CompactionReason::Idle), touched_at: IDLE_COMPACTION_AFTER };

    pub fn compacts(self) -> bool {
        self.compaction.is_some()
    }

    pub fn is_a_break(self) -> bool {
        self.compaction == Some(CompactionReason::Break)
    }
}

impl From<Played> for Upkeep {
    fn from(played: Played) -> Self {
        let compaction = match played.compaction.map(|step| step.act) {
            Some(Act::Compact(reason)) => Some(reason),
            Some(Act::Ping) | None => None,
        };
        Self { pings: played.pings, compaction, touched_at: played.touched_at.unwrap_or_default() }
    }
}

impl Pause {
    pub const UNEVENTFUL: Self = Self {
        is_endless: false,
        is_compacted: false,
        reason: None,
        summary: None,
        pings_usd: 0.0,
        busy_until: 0,
        closed_by: Millis::MAX,
        keeper_was_on: false,
        was_left_alone: false,
        recorded: Upkeep::NONE,
    };

    /// Whether the user compacted it. A transcript alone says the same of the keeper's compactions.
    pub fn is_by_hand(&self) -> bool {
        self.reason == Some(CompactionReason::ByHand)
    }

    /// Whether the context had filled up, as far as the record tells.
    pub fn is_compacted_when_full(&self) -> bool {
        self.is_compacted
            && !self.recorded.compacts()
            && matches!(self.reason, None | Some(CompactionReason::Threshold))
    }

    /// Whether its compaction can be Claude Code's own after a long pause. Without a journal, nothing says when in the
    /// pause it came.
    pub fn has_idle_compaction(&self) -> bool {
        match (self.reason, self.summary) {
            _ if !self.is_compacted => false,
            (Some(CompactionReason::Idle), _) => true,
            (Some(CompactionReason::Break | CompactionReason::Keeper), _) => false,
            (_, Some(summary)) => (summary.at - IDLE_COMPACTION_AFTER).abs() < HOUR / 10,
            (_, None) => !self.is_by_hand(),
        }
    }
}
