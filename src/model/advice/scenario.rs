//! The settings under which a period is replayed.

use super::levers::Lever;
use crate::model::Millis;
use crate::model::saving::pause::BreakRule;
use crate::model::settings::routes::{Route, Routes};

/// What is `None` stays as recorded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scenario {
    pub threshold: Option<u64>,
    /// `Some(None)` is off.
    pub breaks: Option<Option<BreakRule>>,
    pub fit_tools: Option<bool>,
    pub keeper: Option<bool>,
    pub main_lifetime: Option<Millis>,
    pub agent_lifetime: Option<Millis>,
    /// An agent type with no model in it runs on what it would with no route.
    pub routes: Option<Routes>,
    /// Whether Claude Code compacts the long pauses that the keeper does not look after.
    pub idle_compaction: Option<bool>,
}

/// One setting with another value.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Threshold(u64),
    /// `None` is off.
    Breaks(Option<BreakRule>),
    Tools(bool),
    Keeper(bool),
    CacheLifetime {
        of_agents: bool,
        lifetime: Millis,
    },
    Route {
        agent_type: String,
        model: &'static str,
    },
    /// A smaller starting context in a repository. No setting does that, so no replay holds it.
    Start {
        project: String,
        tokens: u64,
    },
}

impl Change {
    /// As JSON and `--apply` have it.
    pub fn name(&self) -> &'static str {
        match self.lever() {
            Some(lever) => lever.name(),
            None if matches!(self, Self::Start { .. }) => "start",
            None => "cache_lifetime",
        }
    }

    pub fn agent_type(&self) -> Option<&str> {
        if let Self::Route { agent_type, .. } = self { Some(agent_type) } else { None }
    }

    /// Tells it from every other change.
    pub fn key(&self) -> String {
        let value = match self {
            Self::Threshold(tokens) => tokens.to_string(),
            Self::Breaks(rule) => rule.map_or(0, |rule| rule.from).to_string(),
            Self::Tools(is_on) | Self::Keeper(is_on) => is_on.to_string(),
            Self::CacheLifetime { of_agents, lifetime } => format!("{of_agents} {lifetime}"),
            Self::Route { agent_type, model } => format!("{agent_type} {model}"),
            Self::Start { project, .. } => project.clone(),
        };
        format!("{} {value}", self.name())
    }

    /// The setting of pw's that makes it, if one does.
    pub fn lever(&self) -> Option<Lever> {
        match self {
            Self::Threshold(_) => Some(Lever::Threshold),
            Self::Breaks(_) => Some(Lever::Breaks),
            Self::Tools(_) => Some(Lever::Tools),
            Self::Keeper(_) => Some(Lever::Keeper),
            Self::Route { .. } => Some(Lever::Routes),
            Self::CacheLifetime { .. } | Self::Start { .. } => None,
        }
    }
}

impl Scenario {
    pub fn with(&self, change: &Change) -> Self {
        let mut changed = self.clone();
        match change {
            Change::Threshold(tokens) => changed.threshold = Some(*tokens),
            Change::Breaks(rule) => changed.breaks = Some(*rule),
            Change::Tools(is_on) => changed.fit_tools = Some(*is_on),
            Change::Keeper(is_on) => changed.keeper = Some(*is_on),
            Change::CacheLifetime { of_agents: false, lifetime } => changed.main_lifetime = Some(*lifetime),
            Change::CacheLifetime { of_agents: true, lifetime } => changed.agent_lifetime = Some(*lifetime),
            Change::Route { agent_type, model } => {
                let routes = changed.routes.get_or_insert_default();
                let route = Route { model: Some(model), ..routes.effective(agent_type) };
                routes.0.insert(0, (agent_type.clone(), route));
            }
            Change::Start { .. } => {}
        }
        changed
    }
}
