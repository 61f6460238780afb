//! A session's tokens at pw's prices.

use std::collections::BTreeMap;

use super::Session;
use crate::model::prices::{self, Prices};
use crate::model::spend::Lot;
use crate::model::usage::Usage;

/// Tokens pooled by how they are priced, since finding a price is slow and a thousand agents use only a few models.
/// With each lot of a routed agent goes its parent's model.
pub struct Bill<'s>(Vec<(Option<&'s str>, Lot<&'s str>)>);

impl<'s> Bill<'s> {
    pub fn of(session: &'s Session) -> Self {
        let mut bill = Self(Vec::new());
        session.main().lots().for_each(|lot| bill.add(None, lot));
        for agent in session.agents.iter() {
            let parent = agent.facts.routed_from.as_deref();
            session.spend.thread(agent.thread).lots().for_each(|lot| bill.add(parent, lot));
        }
        bill
    }

    fn add(&mut self, parent: Option<&'s str>, lot: Lot<&'s str>) {
        match self.0.iter_mut().find(|(of, like)| (like.long, like.model, *of) == (lot.long, lot.model, parent)) {
            Some((_, like)) => like.usage += lot.usage,
            None => self.0.push((parent, lot)),
        }
    }

    /// `None` if a model has no price.
    pub fn total(&self, prices: &Prices) -> Option<f64> {
        self.0.iter().map(|(_, lot)| lot.cost(prices)).sum()
    }

    /// Tokens and cost under each model's short name. A model with no price has no cost.
    pub fn by_model(&self, prices: &Prices) -> BTreeMap<String, (Usage, Option<f64>)> {
        let mut models = BTreeMap::new();
        for (_, lot) in &self.0 {
            let (usage, cost) = models.entry(prices::short_name(lot.model)).or_insert((Usage::default(), Some(0.0)));
            *usage += lot.usage;
            *cost = cost.zip(lot.cost(prices)).map(|(sum, more)| sum + more);
        }
        models
    }

    /// What the routed agents' tokens would have cost on their parents' models, less what they did.
    pub fn routing_saving(&self, prices: &Prices) -> Option<f64> {
        let savings =
            self.0.iter().filter_map(|(parent, lot)| Some(lot.cost_on((*parent)?, prices)? - lot.cost(prices)?));
        savings.reduce(|sum, more| sum + more)
    }
}
