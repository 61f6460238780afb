//! A live session in brief: all that the band and the session list need, whatever the length of its history.

use serde::{Deserialize, Serialize};

use crate::model::budget::caps::CapUse;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Cost;
use crate::model::saving::keeper::Intent;
use crate::model::settings::budget::Amount;
use crate::model::{Millis, digest};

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

/// A tool call that waits for the user's permission.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PermissionWait {
    /// `None` on the main thread.
    pub agent: Option<String>,
    pub tool: String,
    /// The call's command, file or address.
    pub target: Option<String>,
    pub since: Millis,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    /// Claude Code's process id, which names the card.
    pub host: u32,
    pub session_id: String,
    pub account: String,
    pub project: String,
    pub title: Option<String>,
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
    /// Oldest first. Always empty on Team accounts, where Claude Code does not tell plugins.
    pub permissions: Vec<PermissionWait>,
    /// When it entered its state.
    pub since: Millis,
    pub model: Option<String>,
    pub context: Option<u64>,
    pub window: Option<u64>,
    pub compacts_at: Option<u64>,
    /// When the context will reach `compacts_at` at the present pace.
    pub compaction_due: Option<Millis>,
    pub override_percent: Option<f64>,
    #[serde(rename = "spend")]
    pub new_tokens: u64,
    pub cost: Option<Cost>,
    pub running_agents: usize,
    pub step: Option<String>,
    pub cache: Option<Cache>,
    /// The model was changed since the last reply, so the cache is of no use, however long it has left.
    pub has_switched_model: bool,
    /// What it costs to write the whole context again, as the next request does if the cache is cold.
    pub rewrite_usd: Option<f64>,
    pub keeper: Intent,
    /// When Claude Code compacts by itself in this pause, unless the keeper has taken it over.
    pub idle_compaction_at: Option<Millis>,
    /// When pw compacts, if this break lasts until then.
    pub break_due: Option<Millis>,
    /// The user wants no break before the next turn.
    pub is_break_skipped: bool,
    /// A compaction that pw ordered is running.
    pub is_compacting: bool,
    /// The main thread's turn is running. Unlike `state`, a slash command does not change it.
    pub is_in_turn: bool,
    /// Whether its plugin answers `/pw`, and can take a break or start fresh.
    pub has_pw_command: bool,
    pub in_economy: bool,
    /// What the account has spent since midnight, if there is a cap on that.
    pub today_usd: Option<f64>,
    /// The cap that is most used, once one is at 80%.
    pub near_cap: Option<CapUse>,
    /// The session's and the day's caps whose figures are known.
    pub caps: Vec<CapUse>,
    /// The cap that this conversation has in place of the session's.
    pub own_cap: Option<Amount>,
    /// A cap holds all its work back, until the user types a prompt.
    pub is_stopped: bool,
    /// Whether its plugin can stop it. `None` from an older bridge.
    pub can_stop: Option<bool>,
    /// It finished a turn out of sight, and has not been looked at since.
    pub unseen: bool,
}

/// A live session as the list shows it.
#[derive(Clone, Debug, Default)]
pub struct ListedSession {
    pub card: Card,
    /// Its tmux session and window, as in `main:2`.
    pub window: Option<String>,
    /// The call or the question that it waits on.
    pub awaited: Option<String>,
}

/// The last part of a project's path.
pub fn project_name(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or("/")
}

impl Card {
    pub fn name(&self) -> &str {
        project_name(&self.project)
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
        self.cache.map(|cache| if self.has_switched_model { 0 } else { (cache.expires_at - now).max(0) })
    }

    /// Whether the next request will write the whole context again.
    pub fn is_cache_cold(&self, now: Millis) -> bool {
        self.cache_left(now) == Some(0)
    }
}
