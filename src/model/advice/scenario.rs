//! The settings under which a period is replayed.

use crate::model::Millis;
pub use crate::model::pricing::names::family_of;
use crate::model::settings::routes::{Route, Routes};

/// What is `None` stays as recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub threshold: Option<u64>,
    pub keeper: Option<bool>,
    pub main_lifetime: Option<Millis>,
    pub agent_lifetime: Option<Millis>,
    /// An agent type with no model in it stays as recorded.
    pub routes: Routes,
    /// Whether Claude Code compacts the long pauses that the keeper does not look after.
    pub idle_compaction: Option<bool>,
}

/// One setting with another value.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Threshold(u64),
    Keeper(bool),
    CacheLifetime {
        of_agents: bool,
        lifetime: Millis,
    },
    Route {
        agent_type: String,
        model: &'static str,
    },
    /// A smaller starting context in a project. No setting does that, so no replay holds it.
    Start {
        project: String,
        tokens: u64,
    },
}

impl Change {
    /// As JSON and `--apply` have it.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Threshold(_) => "threshold",
            Self::Keeper(_) => "keeper",
            Self::CacheLifetime { .. } => "cache_lifetime",
            Self::Route { .. } => "routes",
            Self::Start { .. } => "start",
        }
    }

    /// Whether pw can make it.
    pub fn is_a_setting_of_pw(&self) -> bool {
        matches!(self, Self::Threshold(_) | Self::Keeper(_) | Self::Route { .. })
    }
}

impl Scenario {
    pub fn with(&self, change: &Change) -> Self {
        let mut changed = self.clone();
        match change {
            Change::Threshold(tokens) => changed.threshold = Some(*tokens),
            Change::Keeper(is_on) => changed.keeper = Some(*is_on),
            Change::CacheLifetime { of_agents: false, lifetime } => changed.main_lifetime = Some(*lifetime),
            Change::CacheLifetime { of_agents: true, lifetime } => changed.agent_lifetime = Some(*lifetime),
            Change::Route { agent_type, model } => {
                let route = Route { model: Some(model), ..self.routes.effective(agent_type) };
                changed.routes.0.insert(0, (agent_type.clone(), route));
            }
            Change::Start { .. } => {}
        }
        changed
    }
}
