//! The one place that says what the plugin applies: where sessions compact, and what each agent runs on.

use super::{Route, Routes};
use crate::model::Millis;
use crate::model::limits::Limits;
use crate::model::settings::Settings;

pub struct Policy<'s> {
    pub threshold: u64,
    pub routes: &'s Routes,
}

impl<'s> Policy<'s> {
    pub fn at(settings: &'s Settings, _limits: &Limits, _now: Millis) -> Self {
        Self { threshold: settings.threshold, routes: &settings.routes }
    }

    pub fn route(&self, agent_type: &str) -> Route {
        self.routes.effective(agent_type)
    }
}
