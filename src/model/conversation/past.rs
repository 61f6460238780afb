//! Past conversations as `pw resume` lists them.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::text::search::WordsFound;

/// The least of a session id that stands for it, as `pw report session` shows it.
const SHORT_ID: usize = 8;

/// What a transcript says of its conversation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The user's name for it, else Claude Code's, else its first prompt.
    pub title: Option<String>,
    pub project: Option<String>,
    /// The time of its last message.
    pub last_activity: Option<Millis>,
    /// The session that this message names, which is not the file's name if the file was copied or renamed.
    pub named_session: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PastConversation {
    pub id: String,
    pub outline: Outline,
}

/// What a search found in a conversation's prompts and replies.
#[derive(Clone, Debug, PartialEq)]
pub struct Said {
    pub found: WordsFound,
    pub passage: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PastCost {
    /// With its agents'. `None` if a model has no price.
    pub usd: Option<f64>,
    /// Of writing its context to the cache again. `None` just after a compaction, when the context is not known.
    pub resume_usd: Option<f64>,
}

impl PastConversation {
    /// The ledger knows a conversation by what its lines call it.
    pub fn cost(&self, costs: &HashMap<String, PastCost>) -> Option<PastCost> {
        costs.get(&self.id).or_else(|| costs.get(self.outline.named_session.as_ref()?)).copied()
    }
}

/// Whether what was typed is this session id, or enough of its start.
pub fn names_id(typed: &str, id: &str) -> bool {
    let typed = typed.trim();
    typed.len() >= SHORT_ID && id.get(..typed.len()).is_some_and(|start| start.eq_ignore_ascii_case(typed))
}
