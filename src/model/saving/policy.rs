//! The one place that says what the plugin applies: where sessions compact, and what each agent runs on.

use crate::model::Millis;
use crate::model::budget::economy::{AgentStart, Economy, cheaper};
use crate::model::limits::Limits;
use crate::model::settings::Settings;
use crate::model::settings::routes::{Route, Routes};
use crate::model::settings::threshold::OFF;

pub struct Policy<'s> {
    pub threshold: u64,
    pub economy: Option<Economy>,
    own_routes: &'s Routes,
    /// Empty outside economy.
    thrifty_routes: Routes,
}

impl<'s> Policy<'s> {
    pub fn at(settings: &'s Settings, limits: &Limits, now: Millis) -> Self {
        let (budget, own) = (&settings.budget, settings.threshold);
        let economy = Economy::at(budget, limits, now);
        let lower = budget.economy_threshold.filter(|lower| economy.is_some() && (own == OFF || *lower < own));
        let thrifty = economy.as_ref().map(|_| budget.economy_routes.clone().unwrap_or_else(Routes::recommended));
        Self {
            threshold: lower.unwrap_or(own),
            economy,
            own_routes: &settings.routes,
            thrifty_routes: thrifty.unwrap_or_default(),
        }
    }

    pub fn route(&self, start: &AgentStart) -> Route {
        cheaper(self.own_routes.effective(start.agent_type), self.thrifty_routes.effective(start.agent_type), start)
    }

    /// The route of each type that has a row, as far as it can be said without seeing the call.
    pub fn table(&self) -> impl Iterator<Item = (&str, Route)> {
        let types = self.own_routes.0.iter().chain(&self.thrifty_routes.0).map(|(kind, _)| kind.as_str());
        types.map(|agent_type| (agent_type, self.route(&AgentStart { agent_type, ..AgentStart::default() })))
    }
}
