//! What a scenario comes to for one thread. Most scenarios leave most threads alone, so equal rules are replayed once.

use super::scenario::Scenario;
use super::thread::ReplayThread;
use crate::model::Millis;
use crate::model::pricing::prices::{Price, Prices, newest_of};
use crate::model::saving::pause::BreakRule;
use crate::model::settings::routes::Routes;
use crate::model::settings::threshold;

/// What is `None` stays as recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ThreadRules {
    pub threshold: Option<u64>,
    pub breaks: Option<Option<BreakRule>>,
    /// Its tools are fitted though on record they were not, or the other way round.
    pub switches_tools: bool,
    pub keeper: Option<bool>,
    pub idle_compaction: Option<bool>,
    pub lifetime: Option<Millis>,
    /// The family of models that an agent runs on, and its price.
    pub route: Option<(&'static str, Price)>,
}

impl ThreadRules {
    pub fn new(thread: &ReplayThread, scenario: &Scenario, prices: &Prices) -> Self {
        let never_reaches = |tokens: u64| !thread.has_compactions && thread.peak < tokens;
        let mut rules = Self {
            threshold: scenario
                .threshold
                .map(|at| if never_reaches(at) { at.max(*threshold::RANGE.end()) } else { at }),
            switches_tools: scenario.fit_tools == Some(!thread.tools.is_fitted) && thread.tools.switch_usd != 0.0,
            ..Self::default()
        };
        if thread.is_agent() {
            rules.lifetime = scenario.agent_lifetime;
            rules.route = scenario.routes.as_ref().and_then(|routes| route(thread, routes, prices));
        } else {
            rules.lifetime = scenario.main_lifetime;
            rules.breaks = scenario.breaks.map(|rule| rule.filter(|rule| !never_reaches(rule.from)));
            rules.keeper = scenario.keeper;
            rules.idle_compaction = scenario.idle_compaction;
        }
        if rules.lifetime == thread.only_lifetime {
            rules.lifetime = None;
        }
        rules
    }
}

fn route(thread: &ReplayThread, routes: &Routes, prices: &Prices) -> Option<(&'static str, Price)> {
    let agent = thread.agent.as_ref()?;
    let kind = agent.kind.as_ref()?;
    // Comparing the names of types is slow, and most tables are empty.
    let chosen = if routes.0.is_empty() { None } else { routes.effective(kind).model };
    match chosen {
        Some(family) => Some((family, prices.of(newest_of(family)?)?)),
        None => agent.unrouted.as_ref().and_then(|model| Some((model.family?, model.price))),
    }
}
