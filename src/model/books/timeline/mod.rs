//! A thread's timeline: its requests in order, each with what came before it. A live session and the ledger both
//! hold this, so misses, attribution and the replay give the same answer in each.

pub mod attribution;
mod miss;
mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use miss::{Cause, Miss, miss_at, misses};
use serde::{Deserialize, Serialize};

use crate::model::pricing::prices::{self, Dollars, Price, Surcharges, Tariff};
use crate::model::pricing::usage::Usage;
use crate::model::{Millis, is_default};

/// One request to the API.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The digest of its id.
    pub id: u64,
    pub instance: Option<Instance>,
    /// The time of its reply's first line.
    pub at: Millis,
    /// What a timeline is sorted by: `at`, or after the clock has stepped back, the latest time before it.
    pub order: Millis,
    pub kind: RequestKind,
    pub setup: Arc<Setup>,
    pub usage: Usage,
    pub surcharges: Surcharges,
    /// What the model read in its last pass. Only a [`RequestKind::Reply`] has one.
    pub context: u64,
    /// If it does not, the turn ended here, and the time until the next request was spent idle.
    pub calls_tools: bool,
    /// Its line is a copy that names another conversation as its origin.
    pub is_inherited: bool,
    pub detail: Detail,
    pub lead_up: LeadUp,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RequestKind {
    /// A step of the conversation.
    #[default]
    Reply,
    /// An advisor's pass or a declined attempt: paid for with a reply, but no step of the conversation.
    Aside,
    /// The request that wrote a summary. Only a session that pw saw has these, and pings.
    Compaction,
    Ping,
    /// All the turns of a thread that left no transcript, as Claude Code added them up.
    Total,
}

/// What the cache depends on besides the conversation. It seldom changes, so requests share it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Setup {
    pub model: String,
    pub effort: Option<String>,
    /// Of Claude Code.
    pub version: Option<String>,
}

/// Tells apart the requests of a gateway that gives them all one id. The API's own ids need none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Instance {
    /// A digest of what the request sent. Two that differ prove that the id is reused.
    pub shape: u32,
    /// A digest of that and its time, which a copy keeps.
    pub moment: u32,
    /// A digest of its first line's uuid, or else of its conversation's id.
    pub line: u32,
}

/// How much is known of a request, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// Its time, model and tokens, as format 1 kept them. `calls_tools` and `lead_up` say nothing.
    #[default]
    Counts,
    /// Also compactions and which tools were called, but not the size of each result.
    Calls,
    Sizes,
}

/// What happened in a thread between the reply before and this request.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LeadUp {
    #[serde(skip_serializing_if = "is_default")]
    pub is_after_compaction: bool,
    /// The user or a plugin asked for that compaction.
    #[serde(skip_serializing_if = "is_default")]
    pub is_compacted_by_hand: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rewound_to: Option<RewindPoint>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub added: Vec<Added>,
    /// Why the cache missed, in the API's or Claude Code's word.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub told_cause: Option<Cause>,
}

/// The reply from which a conversation goes on after a rewind. A context of 0 is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RewindPoint {
    pub context: u64,
    pub output: u64,
}

/// Something that entered the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Added {
    pub source: Source,
    /// The file, command or pattern of a tool's call. The ledger never has it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Its weight among the things that came with it: about its length in bytes.
    pub size: u32,
}

/// Where a part of the context came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The first request of a conversation, or after a compaction.
    Start,
    Prompts,
    /// The model's own text, thinking and calls.
    Replies,
    /// What Claude Code adds by itself: reminders, notifications and attached files.
    Reminders,
    /// The results of the tool of this name.
    Tool(String),
    Unknown,
}

impl Request {
    pub fn is_reply(&self) -> bool {
        self.kind == RequestKind::Reply
    }

    pub fn tariff(&self) -> Tariff {
        Tariff { is_long: self.kind != RequestKind::Total && prices::is_long(self.usage), surcharges: self.surcharges }
    }

    pub fn dollars(&self, price: Price) -> Dollars {
        price.dollars(self.usage, self.tariff())
    }

    /// Whether the context starts again here. Where compactions were not recorded, one that has halved has.
    pub fn starts_afresh_after(&self, context: u64) -> bool {
        self.lead_up.is_after_compaction || (self.detail == Detail::Counts && self.context < context / 2)
    }

    /// Takes in another sighting of the same request, and says whether it told anything new.
    pub fn merge(&mut self, other: &Self) -> bool {
        let before = (self.usage, self.context, self.surcharges, self.calls_tools, self.detail, self.instance);
        // Format 1 joined all the requests of a reused id into one, so its counts give way to those of one alone.
        if self.instance.is_none()
            && other.instance.is_some()
            && other.usage.context() > 0
            && self.context != other.context
        {
            (self.usage, self.context) = (other.usage, other.context);
        }
        self.usage = self.usage.merge(other.usage);
        self.context = if other.detail > self.detail { other.context } else { self.context.max(other.context) };
        self.instance = self.instance.or(other.instance);
        self.surcharges.is_fast |= other.surcharges.is_fast;
        self.surcharges.is_us |= other.surcharges.is_us;
        self.calls_tools |= other.calls_tools;
        let told_cause = self.lead_up.told_cause.or(other.lead_up.told_cause);
        let is_better_told = other.knowledge() > self.knowledge();
        if is_better_told {
            (self.lead_up, self.setup, self.kind) = (other.lead_up.clone(), other.setup.clone(), other.kind);
        }
        self.detail = self.detail.max(other.detail);
        let has_new_cause = std::mem::replace(&mut self.lead_up.told_cause, told_cause) != told_cause;
        let after = (self.usage, self.context, self.surcharges, self.calls_tools, self.detail, self.instance);
        is_better_told || has_new_cause || before != after
    }

    /// Only a reply's first line is told what came before it.
    fn knowledge(&self) -> (Detail, bool) {
        let LeadUp { is_after_compaction, rewound_to, added, .. } = &self.lead_up;
        (self.detail, *is_after_compaction || rewound_to.is_some() || !added.is_empty())
    }
}
