//! What can happen in a conversation. The wire and the transcripts both give these, and `store::journal` keeps them.

use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::model::books::timeline::{Cause, CompactionReason, Detail, Instance, LeadUp, OutputSizes};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::PullRequest;
use crate::model::budget::caps::BudgetAction;
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;

#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    pub at: Millis,
    /// The latest time of what came before it, if that is later than its own: the clock has stepped back.
    pub after: Option<Millis>,
    pub event: Event,
}

impl Record {
    /// Where it stands among the other records. Unlike the clock, this never goes back.
    pub fn order(&self) -> Millis {
        self.after.unwrap_or(self.at)
    }

    /// The same record, placed no earlier than `order`.
    pub fn not_before(self, order: Millis) -> Self {
        Self { after: Some(order.max(self.order())).filter(|order| *order > self.at), ..self }
    }
}

/// An `agent` of `None` is the main thread.
#[derive(Clone, Debug, PartialEq)]
#[expect(clippy::large_enum_variant, reason = "most events are replies, and a box would cost each an allocation")]
pub enum Event {
    /// The earliest of these gives the conversation's start, and its project until it moves.
    Began {
        project: String,
    },
    Moved {
        project: String,
    },
    /// A Claude Code process took the conversation up.
    Opened {
        interactive: bool,
    },
    Closed,
    /// A slash command that sets the model to work is not `typed`: it heads a request group, but is no turn.
    Prompt {
        id: String,
        text: String,
        typed: bool,
    },
    Reply(Reply),
    /// Everything that one turn of a thread used, as Claude Code added it up.
    TurnTotal(Charge),
    /// The request that wrote a summary, which no transcript holds.
    Summarised(Charge),
    /// A request of the cache keeper's, which no transcript holds.
    Pinged(Charge),
    /// The keeper must do no more until there is new work.
    KeeperStopped,
    Agent {
        id: String,
        facts: AgentFacts,
    },
    /// An agent began a run: its first, or another after a resume.
    AgentRan {
        id: String,
    },
    AgentEnded {
        id: String,
        failed: bool,
    },
    AgentTypes(Vec<String>),
    Plan {
        id: String,
        change: PlanChange,
    },
    PlanToolOffered,
    Compacted(Compacted),
    /// The context as Claude Code gives it, for when no reply in a transcript does.
    Context(u64),
    Gauges(Gauges),
    /// Claude Code's own figure, in dollars.
    Cost(f64),
    /// One of its counts, from which side requests are worked out.
    Totals(Totals),
    HistoryAt(String),
    /// The user took ended agents and the plan off the screen.
    Cleared,
    /// Whose conversation it is, by the name that the account's files have.
    Account(String),
    /// The conversation went back to its latest reply that had at most this context; with 0, to its start.
    Rewound {
        context: u64,
        /// The order of that reply, where it is known.
        to: Option<Millis>,
    },
    Title {
        text: String,
        /// The user chose it, which wins over one that Claude Code made up.
        is_users: bool,
    },
    FileChanged(String),
    /// Claude Code's word on why a request of the main thread missed the cache.
    MissExplained {
        /// [`crate::model::books::timeline::Request::id`]
        request: u64,
        cause: Cause,
    },
    /// Claude Code's own estimate of what every request starts with: names and tokens.
    StartingContext(Vec<(String, u64)>),
    Budget(BudgetAction),
    PullRequestLinked(PullRequest),
}

impl Event {
    pub fn at(self, at: Millis) -> Record {
        Record { at, after: None, event: self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub id: String,
    pub agent: Option<String>,
    pub model: String,
    pub effort: Option<String>,
    /// Empty for one that a fork inherited, which has `inherited_usage` instead.
    pub usage: Usage,
    pub inherited_usage: Option<Usage>,
    /// `None` for an advisor or a declined attempt, whose model and context are not the thread's.
    pub context: Option<u64>,
    pub instance: Option<Instance>,
    /// Of Claude Code.
    pub version: Option<String>,
    pub surcharges: Surcharges,
    pub calls_tools: bool,
    pub detail: Detail,
    pub lead_up: LeadUp,
    pub branch: Option<String>,
    pub output_sizes: OutputSizes,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Charge {
    pub id: String,
    pub agent: Option<String>,
    pub model: String,
    pub usage: Usage,
}

/// What one source knows of an agent.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AgentFacts {
    pub kind: Option<String>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub parent: Option<String>,
    /// The model that it was started on. Its replies have the last word.
    pub model: Option<String>,
    /// Its parent's model, if the routing table chose its own.
    pub routed_from: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    #[default]
    Pending,
    Running,
    Done,
}

#[derive(Clone, Debug, PartialEq)]
pub enum PlanChange {
    /// The whole list, from `TodoWrite` or the plugin's tool.
    List(Vec<(String, StepStatus)>),
    /// One task, from `TaskCreate` or `TaskUpdate`.
    Task {
        task: String,
        title: Option<String>,
        status: Option<StepStatus>,
    },
    Deleted {
        task: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Compacted {
    /// The wire and the transcript each tell of the same compaction, at slightly different times.
    pub from_wire: bool,
    pub before: Option<u64>,
    pub after: Option<u64>,
    pub summary_path: Option<String>,
    pub reason: Option<CompactionReason>,
}

/// What only Claude Code can say of a session.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gauges {
    pub model: Option<String>,
    pub window: Option<u64>,
    /// Where it will really compact; `None` with auto-compaction off.
    pub compacts_at: Option<u64>,
    pub cache: Option<Cache>,
}

/// The main thread's prompt cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cache {
    pub lifetime: Millis,
    pub expires_at: Millis,
}
