//! What Claude Code has been seen to offer the model: its tools with their sizes, and its skills.

use std::collections::{BTreeMap, BTreeSet};

use super::{PERIOD, SEARCH, skills, tokens_in};
use crate::model::Millis;

/// The tools that Claude Code 2.1.358 lists in front and pw may move, in bytes. They serve until a transcript tells.
const USUALLY_IN_FRONT: [(&str, usize); 5] = [
    ("AskUserQuestion", 4382),
    ("ListAgents", 2020),
    ("ReportFindings", 2630),
    ("ScheduleWakeup", 4529),
    ("Workflow", 5863),
];
/// The mean of the tools behind the search, for one whose size no transcript has told.
const USUAL_TOKENS: u64 = 1000;

/// Where tools stand, by name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Placement {
    pub front: Vec<String>,
    pub behind: Vec<String>,
}

/// What one conversation started with.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sighting {
    pub at: Millis,
    pub placement: Placement,
    /// The bytes of each tool that was sent whole.
    pub sizes: Vec<(String, usize)>,
    pub skill_listing: String,
    /// A line of a description may look like an entry, and only these are.
    pub skill_names: Vec<String>,
}

/// What the sightings add up to. It outlives the transcripts that they came from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offer {
    pub tool_tokens: BTreeMap<String, u64>,
    /// By the digest of each one's entry.
    pub skills: BTreeMap<u64, ListedSkill>,
    pub used_skills: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ListedSkill {
    pub name: String,
    /// Of what follows its first sentence.
    pub tokens: u64,
    pub first_seen: Millis,
    pub last_seen: Millis,
}

impl Placement {
    pub fn has_search(&self) -> bool {
        self.front.iter().any(|name| name == SEARCH) && !self.behind.is_empty()
    }
}

impl Sighting {
    /// Older transcripts name only the tools behind the search, and the usual ones are then taken to be in front.
    pub fn whole_placement(&self) -> Placement {
        let mut placement = self.placement.clone();
        if placement.front.is_empty() {
            let usual = USUALLY_IN_FRONT.iter().map(|(name, _)| *name).chain([SEARCH]).map(str::to_owned);
            placement.front = usual.filter(|name| !placement.behind.contains(name)).collect();
        }
        placement
    }
}

impl Offer {
    /// Takes in a sighting. Of two sizes of one tool, that of the later call holds.
    pub fn see(&mut self, sighting: &Sighting) {
        for (name, bytes) in &sighting.sizes {
            self.tool_tokens.insert(name.clone(), tokens_in(*bytes));
        }
        for entry in skills::entries(&sighting.skill_listing) {
            if sighting.skill_names.iter().any(|name| name == entry.name) {
                let (name, tokens, at) = (entry.name.to_owned(), tokens_in(entry.rest.len()), sighting.at);
                let new = ListedSkill { name, tokens, first_seen: at, last_seen: at };
                let skill = self.skills.entry(entry.digest).or_insert(new);
                (skill.first_seen, skill.last_seen) = (skill.first_seen.min(at), skill.last_seen.max(at));
            }
        }
    }

    /// Drops the skills that no conversation has listed for long, as after their description changed.
    pub fn forget_unlisted(&mut self, now: Millis) {
        self.skills.retain(|_, skill| now - skill.last_seen < 2 * PERIOD);
    }

    pub(super) fn tool_names(&self) -> impl Iterator<Item = &str> {
        self.tool_tokens.keys().map(String::as_str).chain(USUALLY_IN_FRONT.map(|(name, _)| name))
    }

    pub(super) fn tokens_of(&self, tool: &str) -> u64 {
        let usual = USUALLY_IN_FRONT.iter().find(|(name, _)| *name == tool).map(|(_, bytes)| tokens_in(*bytes));
        self.tool_tokens.get(tool).copied().or(usual).unwrap_or(USUAL_TOKENS)
    }
}
