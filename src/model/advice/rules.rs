//! What a scenario comes to for one thread. Most scenarios leave most threads alone, so equal rules are replayed once.

use std::collections::{BTreeSet, HashMap};

use super::scenario::Scenario;
use super::thread::ReplayThread;
use crate::model::Millis;
use crate::model::pricing::prices::{Price, Prices, newest_of};
use crate::model::saving::pause::BreakRule;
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

/// A scenario with its routes looked up, which is too slow to do for each agent.
pub struct Plan<'p> {
    scenario: Scenario,
    /// The agent types to which the table gives a model.
    routes: HashMap<&'p str, (&'static str, Price)>,
}

impl<'p> Plan<'p> {
    pub fn new(scenario: Scenario, agent_types: &'p BTreeSet<String>, prices: &Prices) -> Self {
        let route = |kind: &'p String| {
            let family = scenario.routes.as_ref()?.effective(kind).model?;
            Some((kind.as_str(), (family, prices.of(newest_of(family)?)?)))
        };
        Self { routes: agent_types.iter().filter_map(route).collect(), scenario }
    }

    pub fn rules_for(&self, thread: &ReplayThread) -> ThreadRules {
        let scenario = &self.scenario;
        let never_reaches = |tokens: u64| !thread.has_compactions && thread.peak < tokens;
        let mut rules = ThreadRules {
            threshold: scenario
                .threshold
                .map(|at| if never_reaches(at) { at.max(*threshold::RANGE.end()) } else { at }),
            switches_tools: scenario.fit_tools == Some(!thread.tools.is_fitted) && thread.tools.switch_usd != 0.0,
            ..ThreadRules::default()
        };
        if thread.is_agent() {
            rules.lifetime = scenario.agent_lifetime;
            rules.route = scenario.routes.as_ref().and_then(|_| self.route(thread));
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

    /// `None` if the agent runs on what it did.
    fn route(&self, thread: &ReplayThread) -> Option<(&'static str, Price)> {
        let agent = thread.agent.as_ref()?;
        let unrouted = || agent.unrouted.as_ref().and_then(|model| Some((model.family?, model.price)));
        let (family, price) = self.routes.get(agent.kind.as_deref()?).copied().or_else(unrouted)?;
        thread.models.iter().any(|model| model.family != Some(family)).then_some((family, price))
    }
}
