//! What advice goes by, besides the requests.

use super::levers::{History, Lever};
use super::tools::ToolFits;
use crate::model::settings::Settings;
use crate::model::{HOUR, MINUTE, Millis, SECOND};

#[derive(Clone)]
pub struct Known<'k> {
    pub settings: &'k Settings,
    pub claude: ClaudeSettings,
    pub history: History,
    /// Whether the requests are all this machine's. Nothing is known of another's settings.
    pub is_one_machine: bool,
    pub forecasts: Vec<Forecast>,
    pub tools: &'k ToolFits,
    pub now: Millis,
}

/// What Claude Code's own settings say of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClaudeSettings {
    pub main_lifetime: Option<Millis>,
    pub agent_lifetime: Option<Millis>,
    pub allows_idle_compaction: bool,
}

/// What was foretold of a change as it was applied.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    pub at: Millis,
    pub lever: Lever,
    /// The share of the cost that it would save, on top of the changes applied before it.
    pub share: f64,
}

impl Default for ClaudeSettings {
    fn default() -> Self {
        Self { main_lifetime: None, agent_lifetime: None, allows_idle_compaction: true }
    }
}

impl Known<'_> {
    /// From one of the keeper's acts to the next.
    pub fn keeper_interval(&self) -> Millis {
        (HOUR - Millis::from(self.settings.cache_lead_seconds) * SECOND).max(MINUTE)
    }
}
