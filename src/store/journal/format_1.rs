//! How a journal spells its events. A name or a field may be added, but none may change: one that is renamed in the
//! working type keeps its stored name with `#[serde(rename)]`.
//!
//! To add an event, give it a line in `StoredEvent` and one in `every-event.jsonl`. A new field needs a default.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize};

use super::stored::{Stored, stored_enum, stored_struct};
use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, Loaded, OutputPart, OutputSizes, RewindPoint, Source,
};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::PullRequest;
use crate::model::budget::caps::{BudgetAction, CapAction, CapUse};
use crate::model::conversation::event::{
    AgentFacts, Cache, Charge, Compacted, Event, Gauges, PlanChange, Record, Reply, StepStatus,
};
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;
use crate::model::settings::budget::{Amount, CapScope, Unit};

stored_struct! {
    StoredRecord for Record {
        at: i64,
        #[serde(default, skip_serializing_if = "is_default")]
        after: Option<i64>,
        event: StoredEvent,
    }
}

stored_enum! {
    #[allow(clippy::large_enum_variant, reason = "most events are replies")]
    StoredEvent for Event {
        Began { project: String },
        Moved { project: String },
        Opened { interactive: bool },
        Closed,
        Prompt { id: String, text: String, typed: bool },
        Reply(reply: StoredReply),
        TurnTotal(charge: StoredCharge),
        Summarised(charge: StoredCharge),
        Pinged(charge: StoredCharge),
        KeeperStopped,
        Agent { id: String, facts: StoredAgentFacts },
        AgentRan { id: String },
        AgentEnded { id: String, failed: bool },
        AgentTypes(types: Vec<String>),
        Plan { id: String, change: StoredPlanChange },
        PlanToolOffered,
        Compacted(compacted: StoredCompacted),
        Context(tokens: u64),
        Gauges(gauges: StoredGauges),
        Cost(usd: f64),
        Totals(totals: StoredTotals),
        HistoryAt(path: String),
        Cleared,
        Account(name: String),
        Rewound { context: u64, to: Option<i64> },
        Title { text: String, is_users: bool },
        FileChanged(path: String),
        MissExplained { request: u64, cause: StoredCause },
        StartingContext(parts: Vec<(String, u64)>),
        Budget(action: StoredBudgetAction),
        PullRequestLinked(linked: StoredPullRequest),
    }
}

// Requests

stored_struct! {
    StoredReply for Reply {
        id: String,
        #[serde(default, skip_serializing_if = "is_default")]
        agent: Option<String>,
        model: String,
        #[serde(default, skip_serializing_if = "is_default")]
        effort: Option<String>,
        usage: StoredUsage,
        #[serde(default, skip_serializing_if = "is_default")]
        inherited_usage: Option<StoredUsage>,
        context: Option<u64>,
        #[serde(default, skip_serializing_if = "is_default")]
        instance: Option<StoredInstance>,
        #[serde(default, skip_serializing_if = "is_default")]
        version: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        surcharges: StoredSurcharges,
        #[serde(default, skip_serializing_if = "is_default")]
        calls_tools: bool,
        #[serde(default, skip_serializing_if = "is_default")]
        detail: StoredDetail,
        #[serde(default, skip_serializing_if = "is_default")]
        lead_up: StoredLeadUp,
        #[serde(default, skip_serializing_if = "is_default")]
        branch: Option<String>,
        #[serde(default, skip_serializing_if = "is_default")]
        output_sizes: StoredOutputSizes,
    }
}

stored_struct! {
    StoredCharge for Charge { id: String, agent: Option<String>, model: String, usage: StoredUsage }
}

stored_struct! {
    StoredTotals for Totals { since: i64, at: i64, usd: f64, model: String, by_model: Vec<(String, StoredUsage)> }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredUsage for Usage {
        input: u64,
        output: u64,
        write: u64,
        write_1h: u64,
        read: u64,
        #[serde(skip_serializing_if = "is_default")]
        searches: u64,
        #[serde(skip)]
        worth: u64,
    }
}

stored_struct! {
    StoredInstance for Instance { shape: u32, moment: u32, line: u32 }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredSurcharges for Surcharges { is_fast: bool, is_us: bool }
}

stored_enum! {
    #[derive(Default)]
    StoredDetail for Detail { #[default] Counts, Calls, Sizes }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredOutputSizes for OutputSizes {
        #[serde(skip_serializing_if = "is_default")]
        thinking: u32,
        #[serde(skip_serializing_if = "is_default")]
        tool_inputs: u32,
        #[serde(skip_serializing_if = "is_default")]
        text: u32,
        #[serde(skip_serializing_if = "is_default")]
        thinking_tokens: u32,
    }
}

// What comes before a request

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredLeadUp for LeadUp {
        #[serde(skip_serializing_if = "is_default")]
        is_after_compaction: bool,
        #[serde(skip_serializing_if = "is_default", alias = "is_compacted_by_hand", deserialize_with = "reason")]
        compaction_reason: Option<StoredCompactionReason>,
        #[serde(skip_serializing_if = "is_default")]
        is_after_microcompaction: bool,
        #[serde(skip_serializing_if = "is_default")]
        is_after_resume: bool,
        #[serde(skip_serializing_if = "is_default")]
        is_scheduled: bool,
        #[serde(skip_serializing_if = "is_default")]
        rewound_to: Option<StoredRewindPoint>,
        #[serde(skip_serializing_if = "is_default")]
        added: Vec<StoredAdded>,
        #[serde(skip)]
        read_again_percent: u8,
        #[serde(skip_serializing_if = "is_default")]
        loaded: Option<Box<StoredLoaded>>,
        #[serde(skip_serializing_if = "is_default")]
        told_cause: Option<StoredCause>,
    }
}

stored_enum! {
    StoredCompactionReason for CompactionReason { Threshold, ByHand, Idle, Keeper, Break }
}

stored_struct! {
    StoredRewindPoint for RewindPoint { context: u64, output: u64 }
}

stored_struct! {
    StoredAdded for Added {
        source: StoredSource,
        #[serde(default, skip_serializing_if = "is_default")]
        target: Option<String>,
        size: u32,
    }
}

stored_enum! {
    StoredSource for Source {
        Start, Prompts, Replies, Output(part: StoredOutputPart), Reminders, Tool(name: Arc<str>), Unknown,
    }
}

stored_enum! {
    StoredOutputPart for OutputPart { Thinking, Text, ToolInputs }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredLoaded for Loaded { tools: Vec<String>, skills: Vec<String> }
}

stored_enum! {
    StoredCause for Cause { Expired, Model, Effort, Tools, System, Messages, Other, Unknown }
}

// The rest of a conversation

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredAgentFacts for AgentFacts {
        #[serde(rename = "type")]
        kind: Option<String>,
        name: Option<String>,
        description: Option<String>,
        parent: Option<String>,
        model: Option<String>,
        routed_from: Option<String>,
    }
}

stored_enum! {
    StoredPlanChange for PlanChange {
        List(steps: Vec<(String, StoredStepStatus)>),
        Task { task: String, title: Option<String>, status: Option<StoredStepStatus> },
        Deleted { task: String },
    }
}

stored_enum! {
    StoredStepStatus for StepStatus { Pending, Running, Done }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredCompacted for Compacted {
        from_wire: bool,
        before: Option<u64>,
        after: Option<u64>,
        summary_path: Option<String>,
        #[serde(skip_serializing_if = "is_default")]
        reason: Option<StoredCompactionReason>,
    }
}

stored_struct! {
    #[derive(Default)]
    #[serde(default)]
    StoredGauges for Gauges {
        model: Option<String>,
        window: Option<u64>,
        compacts_at: Option<u64>,
        cache: Option<StoredCache>,
    }
}

stored_struct! {
    StoredCache for Cache { lifetime: i64, expires_at: i64 }
}

stored_struct! {
    StoredPullRequest for PullRequest { number: u64, repository: Option<String>, after: i64 }
}

// The budget

stored_enum! {
    StoredBudgetAction for BudgetAction {
        Cap(action: StoredCapAction),
        WentOn,
        StopEnded,
        OwnCap(cap: Option<StoredAmount>),
        EconomyBegan { until: Option<i64> },
        EconomyEnded,
    }
}

stored_struct! {
    StoredCapAction for CapAction {
        #[serde(flatten)]
        used: StoredCapUse,
        subject: String,
        times: u32,
        is_stop: bool,
    }
}

stored_struct! {
    StoredCapUse for CapUse {
        scope: StoredCapScope,
        #[serde(default, skip_serializing_if = "is_default")]
        unit: StoredUnit,
        #[serde(rename = "spent_usd")]
        spent: f64,
        #[serde(rename = "cap_usd")]
        cap: f64,
        #[serde(default, skip_serializing_if = "is_default")]
        up_to: Option<f64>,
    }
}

stored_enum! {
    StoredCapScope for CapScope { Agent, Session, Day }
}

stored_enum! {
    #[derive(Default)]
    StoredUnit for Unit { #[default] Dollars, Points }
}

stored_struct! {
    StoredAmount for Amount { value: f64, unit: StoredUnit }
}

/// For the fields that are left out while they say nothing.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// Earlier journals say only whether a compaction was by hand.
fn reason<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<StoredCompactionReason>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged)]
    enum Told {
        Reason(Option<StoredCompactionReason>),
        IsByHand(bool),
    }
    Ok(match Told::deserialize(deserializer)? {
        Told::Reason(reason) => reason,
        Told::IsByHand(is_by_hand) => is_by_hand.then_some(StoredCompactionReason::ByHand),
    })
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde_json::Value;

    use super::*;

    /// Lines are added to it, and none is ever changed.
    const SAMPLE: &str = include_str!("every-event.jsonl");

    /// The names that a stored enum accepts, which serde lists when it is given another.
    fn names_of<T: for<'de> Deserialize<'de>>() -> BTreeSet<String> {
        let complaint = serde_json::from_str::<T>("\"?\"").err().unwrap().to_string();
        complaint.split('`').skip(3).step_by(2).map(str::to_owned).collect()
    }

    #[test]
    fn the_frozen_sample_is_read_and_written_back_to_the_byte() {
        for line in SAMPLE.lines() {
            let record = serde_json::from_str::<StoredRecord>(line).expect(line).into_working();
            assert_eq!(serde_json::to_string(&StoredRecord::of(&record)).unwrap(), line);
        }
    }

    #[test]
    fn the_frozen_sample_holds_every_event_and_every_word_of_one() {
        let name = |line| match serde_json::from_str::<Value>(line).unwrap()["event"].take() {
            Value::Object(event) => event.keys().next().unwrap().clone(),
            event => event.as_str().unwrap().to_owned(),
        };
        assert_eq!(SAMPLE.lines().map(name).collect::<BTreeSet<_>>(), names_of::<StoredEvent>());
        let words = [
            names_of::<StoredBudgetAction>(),
            names_of::<StoredCapScope>(),
            names_of::<StoredCause>(),
            names_of::<StoredCompactionReason>(),
            names_of::<StoredPlanChange>(),
            names_of::<StoredSource>(),
            names_of::<StoredStepStatus>(),
        ];
        for word in words.iter().flatten() {
            assert!(SAMPLE.contains(&format!("\"{word}\"")), "{word}");
        }
    }

    #[test]
    fn a_compaction_by_hand_is_read_as_earlier_journals_spell_it() {
        let earlier =
            serde_json::from_str::<StoredLeadUp>(r#"{"is_after_compaction":true,"is_compacted_by_hand":true}"#);
        assert_eq!(earlier.unwrap().into_working().compaction_reason, Some(CompactionReason::ByHand));
    }
}
