//! Tools that fit the user: which built-in tools wait behind `ToolSearch`, which come to the front, and which skills are
//! listed by their first sentence. `docs/saving.md` has the method.

mod choice;
mod offer;
pub mod skills;
#[cfg(test)]
mod tests;

pub use choice::{ToolUse, choose};
pub use offer::{ListedSkill, Offer, Placement, Sighting};

use crate::model::{DAY, Millis};

/// The use on which a choice rests, and how long a skill must have been listed.
pub const PERIOD: Millis = 30 * DAY;
/// Conversations share the cache of their tools, so a choice stands this long.
pub const CHOICE_LASTS: Millis = 7 * DAY;
/// The chance that loading a tool loses the cache: 21 loads of 47 did, in public conversations.
pub const MISS_AFTER_LOAD: f64 = 21.0 / 47.0;

const SEARCH: &str = "ToolSearch";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ToolFit {
    /// These go behind the search.
    pub hidden: Vec<Moved>,
    /// These come to the front.
    pub fronted: Vec<Moved>,
    pub skills: Vec<ShortSkill>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Moved {
    pub name: String,
    pub tokens: u64,
}

/// A skill that keeps its name and first sentence.
#[derive(Clone, Debug, PartialEq)]
pub struct ShortSkill {
    pub name: String,
    /// Of what is cut.
    pub tokens: u64,
    /// Of its whole entry in the list, so that one that has changed stays whole.
    pub digest: u64,
}

impl ToolFit {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// How much smaller a main thread starts. It starts larger if more comes to the front than goes.
    pub fn tokens_saved(&self) -> i64 {
        let tokens = |tools: &[Moved]| tools.iter().map(|tool| tool.tokens).sum::<u64>();
        let of_skills: u64 = self.skills.iter().map(|skill| skill.tokens).sum();
        (tokens(&self.hidden) + of_skills) as i64 - tokens(&self.fronted) as i64
    }

    /// The part of this that changes anything where Claude Code places its tools like that.
    pub fn within(mut self, placement: &Placement) -> Self {
        if !placement.has_search() {
            return Self::default();
        }
        self.hidden.retain(|tool| placement.front.contains(&tool.name));
        self.fronted.retain(|tool| placement.behind.contains(&tool.name));
        self
    }
}

/// At 3.5 bytes a token. The API counts more for tools' descriptions, so a saving is rather under than over.
pub fn tokens_in(bytes: usize) -> u64 {
    bytes as u64 * 2 / 7
}
