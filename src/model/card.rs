//! A live session in brief: all that the band and the session list need, whatever the length of its history.

use serde::{Deserialize, Serialize};

use super::event::Cache;
use super::keeper::Intent;
use super::session::Cost;
use super::{Millis, digest};

/// One run of one tmux server. Pane ids repeat between servers and after a restart, so a socket alone is not enough.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Server {
    pub socket: String,
    pub pid: u32,
    pub started: i64,
}

/// A tmux pane.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct PaneRef {
    pub server: Server,
    pub pane: String,
}

impl PaneRef {
    pub fn file_name(&self) -> String {
        let Server { socket, pid, started } = &self.server;
        format!("{:016x}", digest(&format!("{socket} {pid} {started} {}", self.pane)))
    }
}

/// In the order in which they need the user.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Waiting,
    Working,
    #[default]
    Idle,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// Claude Code's process id, which names the card.
    pub host: u32,
    pub session_id: String,
    pub account: String,
    pub project: String,
    pub interactive: bool,
    /// Followed through its transcript, with no plugin to give orders to.
    pub read_only: bool,
    pub place: Option<PaneRef>,
    /// Whether the band is shown for it.
    pub attached: bool,
    pub opened_at: Millis,
    pub state: State,
    /// In Claude Code's words.
    pub waiting_for: Option<String>,
    /// When it entered its state.
    pub since: Millis,
    pub model: Option<String>,
    pub context: Option<u64>,
    pub window: Option<u64>,
    pub compacts_at: Option<u64>,
    /// When the context will reach `compacts_at` at the present pace.
    pub compaction_due: Option<Millis>,
    pub override_percent: Option<f64>,
    pub spend: u64,
    pub cost: Option<Cost>,
    pub running_agents: usize,
    pub step: Option<String>,
    pub cache: Option<Cache>,
    pub keeper: Intent,
    /// It finished a turn out of sight, and has not been looked at since.
    pub unseen: bool,
}

impl Card {
    /// The last part of the project's path.
    pub fn name(&self) -> &str {
        self.project.rsplit('/').find(|part| !part.is_empty()).unwrap_or("/")
    }

    /// Sorts those that wait first, the longest wait ahead, then those that finished unseen.
    pub fn urgency(&self) -> impl Ord + use<> {
        (self.state != State::Waiting, !self.unseen, self.state, self.since, self.host)
    }

    pub fn is_waiting(&self) -> bool {
        self.state == State::Waiting
    }

    pub fn wants_the_user(&self) -> bool {
        self.is_waiting() || self.unseen
    }

    pub fn cache_left(&self, now: Millis) -> Option<Millis> {
        self.cache.map(|cache| (cache.expires_at - now).max(0))
    }
}
