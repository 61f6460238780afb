//! What happened in a thread between one reply and the next request.

use serde::{Deserialize, Serialize};

use super::{Cause, Source};

/// What happened in a thread between the reply before and this request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LeadUp {
    pub is_after_compaction: bool,
    /// Why that compaction happened, where the record tells.
    pub compaction_reason: Option<CompactionReason>,
    /// Claude Code emptied old results of tools, and wrote no summary.
    pub is_after_microcompaction: bool,
    /// Another Claude Code process made the reply before.
    pub is_after_resume: bool,
    /// The request answers a prompt that a schedule sent. Only the first request of that turn says so.
    pub is_scheduled: bool,
    pub rewound_to: Option<RewindPoint>,
    pub added: Vec<Added>,
    /// How much of that was read in again because a compaction had taken it away. Only a journal can tell.
    pub read_again_percent: u8,
    /// Read it with [`Self::tools_loaded`] and [`Self::skills_used`].
    pub loaded: Option<Box<Loaded>>,
    /// Why the cache missed, in the API's or Claude Code's word.
    pub told_cause: Option<Cause>,
}

/// From the vaguest to the most exact, so that of two accounts of one compaction the greater holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CompactionReason {
    /// The context reached the threshold.
    Threshold,
    /// The user asked for it, or a plugin did and no more is known.
    ByHand,
    /// Claude Code's own, after a long pause.
    Idle,
    /// The cache keeper's, before it let the cache go.
    Keeper,
    /// pw's, at a break.
    Break,
}

/// Names, each once. Few requests have any.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    /// What `ToolSearch` brought to the front.
    pub tools: Vec<String>,
    /// What the model called with `Skill`, or the user by its slash command.
    pub skills: Vec<String>,
}

/// The reply from which a conversation goes on after a rewind. A context of 0 is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct RewindPoint {
    pub context: u64,
    pub output: u64,
}

/// Something that entered the context.
#[derive(Clone, Debug, PartialEq)]
pub struct Added {
    pub source: Source,
    /// The file, command or pattern of a tool's call. The ledger never has it.
    pub target: Option<String>,
    /// Its weight among the things that came with it: about its length in bytes.
    pub size: u32,
}

impl LeadUp {
    pub fn tools_loaded(&self) -> &[String] {
        self.loaded.as_ref().map_or(&[], |loaded| &loaded.tools)
    }

    pub fn skills_used(&self) -> &[String] {
        self.loaded.as_ref().map_or(&[], |loaded| &loaded.skills)
    }

    pub fn load_tool(&mut self, name: &str) {
        add_once(&mut self.loaded.get_or_insert_default().tools, name);
    }

    pub fn use_skill(&mut self, name: &str) {
        add_once(&mut self.loaded.get_or_insert_default().skills, name);
    }

    /// Whether the user or a plugin, pw included, asked for the compaction.
    pub fn is_compaction_asked_for(&self) -> bool {
        use CompactionReason::{Break, ByHand, Keeper};
        matches!(self.compaction_reason, Some(ByHand | Keeper | Break))
    }

    /// Whether it has what only a reply's first line is told.
    pub(super) fn tells_of_context(&self) -> bool {
        self.is_after_compaction || self.rewound_to.is_some() || !self.added.is_empty()
    }

    /// Takes in what another sighting knows and this one does not, and says whether there was any. What entered or
    /// left the context stays as it is, since two accounts of that cannot be mixed.
    pub(super) fn learn_from(&mut self, other: &Self) -> bool {
        let known = |lead_up: &Self| {
            let marks = (lead_up.is_after_microcompaction, lead_up.is_after_resume, lead_up.is_scheduled);
            let names = lead_up.tools_loaded().len() + lead_up.skills_used().len();
            (marks, names, lead_up.read_again_percent, lead_up.compaction_reason, lead_up.told_cause)
        };
        let before = known(self);
        self.compaction_reason = self.compaction_reason.max(other.compaction_reason);
        self.is_after_microcompaction |= other.is_after_microcompaction;
        self.is_after_resume |= other.is_after_resume;
        self.is_scheduled |= other.is_scheduled;
        self.read_again_percent = self.read_again_percent.max(other.read_again_percent);
        self.told_cause = self.told_cause.or(other.told_cause);
        for tool in other.tools_loaded() {
            self.load_tool(tool);
        }
        for skill in other.skills_used() {
            self.use_skill(skill);
        }
        known(self) != before
    }
}

fn add_once(names: &mut Vec<String>, name: &str) {
    /// No real step comes near this. It keeps a request small whatever a transcript holds.
    const MOST_NAMES: usize = 200;
    if names.len() < MOST_NAMES && !names.iter().any(|known| known == name) {
        names.push(name.to_owned());
    }
}
