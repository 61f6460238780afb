//! What the plugin tells, and the events that it amounts to.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Measure, clamped};
use crate::claude::usage::ApiUsage;
use crate::claude::{AgentSketch, kept};
use crate::model::Millis;
use crate::model::books::timeline::CompactionReason;
use crate::model::conversation::event::{Charge, Event, Record};
use crate::model::live::card::State;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", rename_all_fields = "camelCase")]
pub enum Fact {
    /// A conversation is introduced: at the start, after `/clear` or a resume, and to each new bridge.
    Hello(Box<Hello>),
    End {
        reason: String,
    },
    State {
        state: Activity,
    },
    Measure {
        reading: Box<Measure>,
    },
    Prompt {
        prompt_id: Option<String>,
        text: String,
        origin: String,
        #[serde(default)]
        is_command: bool,
    },
    /// A person has sent a prompt, which may yet wait for a running turn.
    Typed,
    /// The room above the prompt has this width.
    Columns {
        columns: u16,
    },
    /// The session is about to begin its work: is a cap spent already?
    MayStart,
    /// Claude Code would not let the plugin set this variable.
    Denied {
        variable: String,
        reason: String,
    },
    TurnStart {
        agent_id: Option<String>,
        /// A person's prompt began the turn.
        #[serde(default)]
        is_typed: bool,
    },
    TurnEnd {
        turn_id: String,
        agent_id: Option<String>,
        reason: String,
        usage: Option<ApiUsage>,
    },
    /// A spawn that was denied has no id.
    Spawn {
        agent_id: Option<String>,
        #[serde(flatten)]
        sketch: AgentSketch,
    },
    /// An agent is about to start: may it, and what should it run on?
    Route(Launch),
    Permission(PermissionRequest),
    /// The user took the conversation back to an earlier prompt.
    Rewound {
        /// The context of the last reply that is left, if one is.
        tokens: Option<u64>,
    },
    Compacted {
        trigger: String,
        agent_id: Option<String>,
        tokens_before: Option<u64>,
        tokens_after: Option<u64>,
        usage: Option<ApiUsage>,
        summary: Option<String>,
        /// That of the order, if pw gave one.
        reason: Option<CompactionReason>,
    },
    Pinged {
        usage: ApiUsage,
    },
    /// An order to ping or to compact is over.
    Kept(Kept),
    /// The user has typed in the prompt box.
    DraftChanged,
    /// An order to start fresh from the conversation `left` is over.
    Fresh {
        left: String,
        is_done: bool,
        failure: Option<String>,
    },
    /// Where Claude Code places its tools by itself. Which of them does this conversation move?
    Tools {
        front: Vec<String>,
        behind: Vec<String>,
        /// The id of the last reply's row, if the conversation has one, be it a fork's copy.
        last_reply: Option<String>,
    },
    /// The model is about to be given the list of skills. How should it read?
    Skills(SkillListing),
    PlanTool,
    Plan {
        call: Value,
    },
    Command {
        command: String,
        args: String,
        /// The terminal's width.
        columns: Option<usize>,
    },
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Kept {
    pub is_done: bool,
    /// It was not tried: the user had typed, or Claude Code was not idle, if only for a slash command.
    pub is_put_off: bool,
    /// That of the order, if it was to compact.
    pub reason: Option<CompactionReason>,
    /// Why the compaction failed or was refused, in Claude Code's words.
    pub failure: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SkillListing {
    pub listing: String,
    /// The `skills` of the conversation's fit. They come back, so that a new bridge answers as the last did.
    pub unused: Vec<String>,
    pub agent_id: Option<String>,
}

impl Fact {
    pub fn state(status: &str, waiting_for: Option<&str>) -> Self {
        Self::State { state: Activity { status: status.to_owned(), waiting_for: waiting_for.map(str::to_owned) } }
    }

    pub fn typed_prompt(id: String, text: &str) -> Self {
        Self::Prompt { prompt_id: Some(id), text: text.to_owned(), origin: "composer".to_owned(), is_command: false }
    }

    /// The end of a turn that was answered.
    pub fn turn_end(turn_id: &str, agent_id: Option<&str>, usage: Option<ApiUsage>) -> Self {
        let (turn_id, agent_id) = (turn_id.to_owned(), agent_id.map(str::to_owned));
        Self::TurnEnd { turn_id, agent_id, reason: "answer".to_owned(), usage }
    }

    pub fn spawn(agent_id: &str, agent_type: &str, description: &str) -> Self {
        let (agent_type, description) = (Some(agent_type.to_owned()), Some(description.to_owned()));
        let sketch = AgentSketch { agent_type, description, ..AgentSketch::default() };
        Self::Spawn { agent_id: Some(agent_id.to_owned()), sketch }
    }

    /// The events that need no more than the fact itself. `model` is the main thread's.
    pub fn records(&self, at: Millis, model: &str) -> Vec<Record> {
        let charge = |id: String, agent: &Option<String>, usage: &ApiUsage| Charge {
            id,
            agent: agent.clone(),
            model: usage.model.as_deref().unwrap_or(model).to_owned(),
            usage: usage.tokens(),
        };
        let mut events = Vec::new();
        match self {
            Self::Prompt { prompt_id: Some(id), text, origin, is_command }
                if matches!(origin.as_str(), "composer" | "bridge" | "sdk") =>
            {
                events.push(Event::Prompt { id: id.clone(), text: kept(text), typed: !is_command });
            }
            Self::TurnStart { agent_id: Some(id), .. } => events.push(Event::AgentRan { id: id.clone() }),
            Self::TurnEnd { turn_id, agent_id, reason, usage } => {
                events.extend(usage.iter().map(|usage| Event::TurnTotal(charge(turn_id.clone(), agent_id, usage))));
                events.extend(agent_id.clone().map(|id| Event::AgentEnded { id, failed: reason != "answer" }));
            }
            Self::Spawn { agent_id: Some(id), sketch } => {
                events.push(Event::Agent { id: id.clone(), facts: sketch.facts() });
            }
            Self::Compacted { agent_id, usage: Some(usage), .. } => {
                let id = format!("{at} {}", agent_id.as_deref().unwrap_or_default());
                events.push(Event::Summarised(charge(id, agent_id, usage)));
            }
            Self::Pinged { usage } => events.push(Event::Pinged(charge(at.to_string(), &None, usage))),
            Self::Rewound { tokens } => events.push(Event::Rewound { context: tokens.unwrap_or_default(), to: None }),
            Self::PlanTool => events.push(Event::PlanToolOffered),
            _ => {}
        }
        events.into_iter().map(|event| event.at(at)).collect()
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Launch {
    pub agent_type: String,
    /// What the call asks for.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub parent_model: Option<String>,
    /// The agent that is taken up again, if it is no new one.
    pub resumes: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PermissionRequest {
    pub agent_id: Option<String>,
    pub tool: String,
    pub input: Value,
}

impl PermissionRequest {
    pub fn target(&self) -> Option<String> {
        ["command", "file_path", "url"].iter().find_map(|key| self.input[key].as_str()).map(kept)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hello {
    pub interactive: bool,
    /// Whether the plugin knows the orders that stop work.
    pub can_stop: bool,
    /// Whether it answers `/pw`, and knows the orders for a break and a fresh start.
    pub has_pw_command: bool,
    /// Whether it sends [`Fact::Typed`].
    pub tells_of_typing: bool,
    /// Whether it is obeying a halt.
    pub is_halted: bool,
    /// See [`Fact::Columns`].
    pub columns: Option<u16>,
    pub transcript_path: Option<PathBuf>,
    pub state: Option<Activity>,
    pub cwd: String,
    pub tools: Vec<String>,
    pub agents: Vec<ListedAgent>,
    pub reading: Measure,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ListedAgent {
    pub agent_id: String,
    status: String,
    start_time: Option<f64>,
    #[serde(flatten)]
    sketch: AgentSketch,
}

impl ListedAgent {
    /// `Some(failed)` once its run is over.
    pub fn outcome(&self) -> Option<bool> {
        match self.status.as_str() {
            "pending" | "running" | "waiting" => None,
            status => Some(matches!(status, "failed" | "killed")),
        }
    }

    pub fn record(&self, now: Millis) -> Record {
        Event::Agent { id: self.agent_id.clone(), facts: self.sketch.facts() }.at(self.start_time.map_or(now, clamped))
    }
}

/// What a session is doing, in Claude Code's words.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Activity {
    pub status: String,
    pub waiting_for: Option<String>,
}

impl Activity {
    pub fn state(&self) -> State {
        match self.status.as_str() {
            "busy" => State::Working,
            "waiting" => State::Waiting,
            _ => State::Idle,
        }
    }

    pub fn waiting_for(&self) -> Option<String> {
        self.waiting_for.as_deref().filter(|_| self.state() == State::Waiting).map(kept)
    }
}
