//! A session's tokens at pw's prices. The sums are kept as requests come, so reading them takes no pass over agents.

use std::collections::BTreeMap;

use super::prices::{self, Prices};
use super::usage::Usage;

/// Requests that are priced alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PriceBucket<Name = String> {
    pub model: Name,
    pub long: bool,
    pub usage: Usage,
}

impl PriceBucket {
    fn cost(&self, prices: &Prices) -> Option<f64> {
        self.cost_on(&self.model, prices)
    }

    fn cost_on(&self, model: &str, prices: &Prices) -> Option<f64> {
        Some(prices.of(model)?.cost(self.usage, self.long))
    }
}

/// With each lot of routed agents goes the model of their parent.
#[derive(Debug, Default)]
pub struct Bill(Vec<(Option<String>, PriceBucket)>);

impl Bill {
    /// The sum to which a lot belongs.
    pub(super) fn sum_for(
        &mut self,
        parent: Option<&str>,
        PriceBucket { model, long, .. }: PriceBucket<&str>,
    ) -> &mut Usage {
        let is_like =
            |(of, lot): &(Option<String>, PriceBucket)| (lot.long, &*lot.model, of.as_deref()) == (long, model, parent);
        let index = self.0.iter().position(is_like).unwrap_or_else(|| {
            self.0.push((
                parent.map(str::to_owned),
                PriceBucket { model: model.to_owned(), long, usage: Usage::default() },
            ));
            self.0.len() - 1
        });
        &mut self.0[index].1.usage
    }

    fn lots(&self) -> impl Iterator<Item = &(Option<String>, PriceBucket)> {
        self.0.iter().filter(|(_, lot)| !lot.usage.is_empty())
    }

    pub fn spend(&self) -> u64 {
        self.lots().map(|(_, lot)| lot.usage).sum::<Usage>().spend()
    }

    /// `None` if nothing was used, or a model has no price.
    pub fn cost(&self, prices: &Prices) -> Option<f64> {
        self.lots().map(|(_, lot)| lot.cost(prices)).reduce(|sum, more| Some(sum? + more?))?
    }

    /// Tokens and cost under each model's short name. A model with no price has no cost.
    pub fn by_model(&self, prices: &Prices) -> BTreeMap<String, (Usage, Option<f64>)> {
        let mut models = BTreeMap::new();
        for (_, lot) in self.lots() {
            let (usage, cost) = models.entry(prices::short_name(&lot.model)).or_insert((Usage::default(), Some(0.0)));
            *usage += lot.usage;
            *cost = cost.zip(lot.cost(prices)).map(|(sum, more)| sum + more);
        }
        models
    }

    /// What the routed agents' tokens would have cost on their parents' models, less what they did.
    pub fn routing_saving(&self, prices: &Prices) -> Option<f64> {
        let saving = |(parent, lot): &(Option<String>, PriceBucket)| {
            Some(lot.cost_on(parent.as_ref()?, prices)? - lot.cost(prices)?)
        };
        self.lots().filter_map(saving).reduce(|sum, more| sum + more)
    }
}
