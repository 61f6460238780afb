//! Everything that depends on how Claude Code writes and speaks.

pub mod cli;
pub mod decoder;
pub mod limits;
pub mod plan;
pub mod plugin;
pub mod registry;
pub mod settings;
pub mod summary;
pub mod transcript;
pub mod usage;
pub mod wire;

use chrono::DateTime;

use crate::model::Millis;
use crate::model::conversation::event::AgentFacts;
use crate::text::excerpt;

/// How much of a prompt, a title or a description is kept: what the pane shows, and no more.
const KEPT_CHARACTERS: usize = 240;

fn kept(text: &str) -> String {
    excerpt(text, KEPT_CHARACTERS)
}

fn instant(rfc_3339: &str) -> Option<Millis> {
    DateTime::parse_from_rfc3339(rfc_3339).ok().map(|time| time.timestamp_millis())
}

/// An agent as the `Agent` tool's input, a `.meta.json` and the wire each spell it.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AgentSketch {
    #[serde(alias = "subagentType", alias = "subagent_type")]
    pub agent_type: Option<String>,
    pub name: Option<String>,
    pub description: Option<String>,
    pub parent_agent_id: Option<String>,
    pub model: Option<String>,
    pub routed_from: Option<String>,
}

impl AgentSketch {
    fn facts(&self) -> AgentFacts {
        let text = |field: &Option<String>| field.as_deref().map(kept).filter(|text| !text.is_empty());
        AgentFacts {
            kind: text(&self.agent_type),
            name: text(&self.name),
            description: text(&self.description),
            parent: text(&self.parent_agent_id),
            model: text(&self.model),
            routed_from: text(&self.routed_from),
        }
    }
}
