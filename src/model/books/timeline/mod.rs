//! A thread's timeline: its requests in order, each with what came before it. A live session and the ledger both
//! hold this, so misses, attribution and the replay give the same answer in each.

pub mod attribution;
mod lead_up;
mod miss;
mod output;
mod reason;
mod source;
#[cfg(test)]
mod tests;

use std::sync::Arc;

pub use lead_up::{Added, CompactionReason, LeadUp, Loaded, RewindPoint};
pub use miss::{Miss, lifetime, miss_at, miss_told, misses, with_tools};
pub use output::{OutputPart, OutputSizes};
pub use reason::{Cause, Reason};
use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::model::pricing::prices::{Dollars, Price, Surcharges, Tariff};
use crate::model::pricing::usage::Usage;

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
    /// Git's, as the transcript has it: `HEAD` when detached, and `None` outside git or where it was not recorded.
    pub branch: Option<Arc<str>>,
    pub usage: Usage,
    pub output_sizes: OutputSizes,
    pub surcharges: Surcharges,
    /// What the model read in its last pass. Only a [`RequestKind::Reply`] has one.
    pub context: u64,
    /// If it does not, the turn ended here, and the time until the next request was spent idle.
    pub calls_tools: bool,
    /// Its line is a copy that names another conversation as its origin.
    pub is_inherited: bool,
    /// A report's choice of repository or branch leaves it out. This is never stored.
    pub is_filtered_out: bool,
    /// What it used where it was paid for, if this thread has [only inherited](Self::is_only_inherited) it.
    pub inherited_usage: Option<Box<Usage>>,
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
    /// Requests that only Claude Code's totals show, such as the one behind a web search, added up by model.
    Side,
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

/// Where a part of the context came from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    /// The first request of a conversation, or after a compaction.
    Start,
    Prompts,
    /// The model's own output, where its parts were not recorded.
    Replies,
    Output(OutputPart),
    /// What Claude Code adds by itself: reminders, notifications and attached files.
    Reminders,
    /// The results of the tool of this name.
    Tool(Arc<str>),
    Unknown,
}

impl Request {
    pub fn is_reply(&self) -> bool {
        self.kind == RequestKind::Reply
    }

    /// Whether it is a reply that a fork began with. It shapes the fork's context and cache, but its `usage` is empty.
    pub fn is_only_inherited(&self) -> bool {
        self.is_inherited && self.usage.is_empty()
    }

    pub fn into_inherited(self) -> Self {
        if self.usage.is_empty() {
            return self;
        }
        Self { is_inherited: true, inherited_usage: Some(Box::new(self.usage)), usage: Usage::default(), ..self }
    }

    /// What it used, whichever conversation paid for it.
    pub fn usage_as_made(&self) -> Usage {
        match &self.inherited_usage {
            Some(usage) => **usage,
            // Earlier journals kept only the context.
            None if self.is_only_inherited() => Usage { read: self.context, ..Usage::default() },
            None => self.usage,
        }
    }

    #[inline]
    pub fn tariff(&self) -> Tariff {
        let is_a_sum = matches!(self.kind, RequestKind::Total | RequestKind::Side);
        Tariff::of(if is_a_sum { Usage::default() } else { self.usage }, self.surcharges)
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
            && !self.is_only_inherited()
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
        let output_sizes = self.output_sizes.merge(other.output_sizes);
        let mut is_news = std::mem::replace(&mut self.output_sizes, output_sizes) != output_sizes;
        if let Some(told) = other.inherited_usage.as_deref().filter(|_| self.is_only_inherited()) {
            let known = self.inherited_usage.get_or_insert_default();
            is_news |= **known != known.merge(*told);
            **known = known.merge(*told);
        }
        if self.branch.is_none() && other.branch.is_some() {
            (self.branch, is_news) = (other.branch.clone(), true);
        }
        if other.knowledge() > self.knowledge() {
            let earlier = std::mem::replace(&mut self.lead_up, other.lead_up.clone());
            self.lead_up.learn_from(&earlier);
            self.lead_up.told_cause = earlier.told_cause.or(other.lead_up.told_cause);
            (self.setup, self.kind, is_news) = (other.setup.clone(), other.kind, true);
        } else {
            is_news |= self.lead_up.learn_from(&other.lead_up);
        }
        self.detail = self.detail.max(other.detail);
        let after = (self.usage, self.context, self.surcharges, self.calls_tools, self.detail, self.instance);
        is_news || before != after
    }

    fn knowledge(&self) -> (Detail, bool) {
        (self.detail, self.lead_up.tells_of_context())
    }
}
