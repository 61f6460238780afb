//! The one place that says what the plugin applies: where sessions compact, and what each agent runs on.

use crate::model::Millis;
use crate::model::budget::economy::{AgentStart, Economy, cheaper};
use crate::model::limits::Limits;
use crate::model::settings::Settings;
use crate::model::settings::routes::{Column, Route, Routes, is_same_type};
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

    /// What an agent of this type usually gets under a parent with this model and effort. One that is unknown is taken
    /// to be the most expensive, which shows the most that economy allows.
    pub fn usual_route(&self, agent_type: &str, [model, effort]: [Option<&str>; 2]) -> Route {
        let most = |column: Column| column.values().last().copied();
        let parent = [model.or(most(Column::Model)), effort.or(most(Column::Effort))];
        self.route(&AgentStart { agent_type, asked: [None; 2], parent })
    }

    /// The route of each type that has a row, as far as it can be said without seeing the call. A row may spell its
    /// type loosely, so it is also given under the name that Claude Code has for it.
    pub fn table(&self, offered: &[String]) -> Vec<(String, Route)> {
        let rows = self.own_routes.0.iter().chain(&self.thrifty_routes.0);
        let mut types: Vec<String> = rows.map(|(kind, _)| kind.clone()).collect();
        for kind in Routes::default().types(offered) {
            if types.iter().any(|row| is_same_type(row, &kind)) {
                types.push(kind);
            }
        }
        let route = |agent_type: &str| self.route(&AgentStart { agent_type, ..AgentStart::default() });
        types.iter().map(|kind| (kind.clone(), route(kind))).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loosely_spelled_row_reaches_the_plugin_under_claude_codes_names() {
        let haiku = Route { model: Some("haiku"), effort: None };
        let routes = Routes(vec![("General Purpose".into(), haiku), ("code_reviewer".into(), haiku)]);
        let settings = Settings { routes, ..Settings::default() };
        let table = Policy::at(&settings, &Limits::default(), 0).table(&["code-reviewer".into(), "other".into()]);
        let route = |kind: &str| table.iter().find(|(name, _)| name == kind).map(|(_, route)| *route);
        assert_eq!(["general-purpose", "code-reviewer", "other"].map(route), [Some(haiku), Some(haiku), None]);
    }
}
