//! A session's tokens at pw's prices. The sums are kept as requests come, so reading them takes no pass over agents.

use std::collections::BTreeMap;

use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{self, Dollars, Prices, Tariff};
use crate::model::pricing::usage::Usage;

/// Requests that are priced alike.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PriceBucket<Name = String> {
    pub model: Name,
    pub tariff: Tariff,
    pub usage: Usage,
}

impl PriceBucket {
    pub(super) fn cost(&self, prices: &Prices) -> Option<f64> {
        self.cost_on(&self.model, prices)
    }

    fn cost_on(&self, model: &str, prices: &Prices) -> Option<f64> {
        Some(prices.of(model)?.dollars(self.usage, self.tariff).total())
    }
}

/// With each bucket of routed agents goes the model of their parent.
#[derive(Clone, Debug, Default)]
pub struct Bill(Vec<(Option<String>, PriceBucket)>);

impl Bill {
    /// The sum to which a bucket belongs.
    pub(super) fn sum_for(
        &mut self,
        parent: Option<&str>,
        PriceBucket { model, tariff, .. }: PriceBucket<&str>,
    ) -> &mut Usage {
        let is_like = |(of, bucket): &(Option<String>, PriceBucket)| {
            (bucket.tariff, &*bucket.model, of.as_deref()) == (tariff, model, parent)
        };
        let index = self.0.iter().position(is_like).unwrap_or_else(|| {
            self.0.push((
                parent.map(str::to_owned),
                PriceBucket { model: model.to_owned(), tariff, usage: Usage::default() },
            ));
            self.0.len() - 1
        });
        &mut self.0[index].1.usage
    }

    fn buckets(&self) -> impl Iterator<Item = &(Option<String>, PriceBucket)> {
        self.0.iter().filter(|(_, bucket)| !bucket.usage.is_empty())
    }

    /// The same with more requests.
    pub fn with<'r>(&self, requests: impl IntoIterator<Item = &'r Request>) -> Self {
        let mut bill = self.clone();
        for request in requests {
            let (model, tariff, usage) = (request.setup.model.as_str(), request.tariff(), request.usage);
            *bill.sum_for(None, PriceBucket { model, tariff, usage }) += usage;
        }
        bill
    }

    pub fn is_empty(&self) -> bool {
        self.buckets().next().is_none()
    }

    /// What the models that have a price cost.
    pub fn known_usd(&self, prices: &Prices) -> f64 {
        self.buckets().filter_map(|(_, bucket)| bucket.cost(prices)).fold(0.0, |sum, usd| sum + usd)
    }

    pub fn new_tokens(&self) -> u64 {
        self.buckets().map(|(_, bucket)| bucket.usage).sum::<Usage>().new_tokens()
    }

    /// `None` if nothing was used, or a model has no price.
    pub fn cost(&self, prices: &Prices) -> Option<f64> {
        self.buckets().map(|(_, bucket)| bucket.cost(prices)).reduce(|sum, more| Some(sum? + more?))?
    }

    /// The cost by kind of token. `None` if a model has no price.
    pub fn dollars(&self, prices: &Prices) -> Option<Dollars> {
        self.buckets().map(|(_, bucket)| Some(prices.of(&bucket.model)?.dollars(bucket.usage, bucket.tariff))).sum()
    }

    /// Tokens and cost under each model's short name. A model with no price has no cost.
    pub fn by_model(&self, prices: &Prices) -> BTreeMap<String, (Usage, Option<f64>)> {
        let mut models = BTreeMap::new();
        for (_, bucket) in self.buckets() {
            let (usage, cost) =
                models.entry(prices::short_name(&bucket.model)).or_insert((Usage::default(), Some(0.0)));
            *usage += bucket.usage;
            *cost = cost.zip(bucket.cost(prices)).map(|(sum, more)| sum + more);
        }
        models
    }

    /// What the routed agents' tokens would have cost on their parents' models, less what they did.
    pub fn routing_saving(&self, prices: &Prices) -> Option<f64> {
        let saving = |(parent, bucket): &(Option<String>, PriceBucket)| {
            Some(bucket.cost_on(parent.as_ref()?, prices)? - bucket.cost(prices)?)
        };
        self.buckets().filter_map(saving).reduce(|sum, more| sum + more)
    }
}
