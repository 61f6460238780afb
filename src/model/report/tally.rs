//! Tokens added up by model, and what they cost.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::Sum;

use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{Dollars, PriceCache, Tariff};
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    Exact(f64),
    /// Some of the models have no price.
    AtLeast(f64),
    Unknown,
}

impl Cost {
    /// From what the requests with a price cost, and whether there were others.
    pub fn new(priced: f64, has_unpriced: bool) -> Self {
        match has_unpriced {
            false => Self::Exact(priced),
            true if priced > 0.0 => Self::AtLeast(priced),
            true => Self::Unknown,
        }
    }

    /// A part of this cost, known as well as the whole is.
    pub fn part(self, usd: f64) -> Self {
        match self {
            Self::Exact(_) => Self::Exact(usd),
            Self::AtLeast(_) => Self::AtLeast(usd),
            Self::Unknown => Self::Unknown,
        }
    }

    /// [`Self::priced`], for sorting and for drawing.
    pub fn or_zero(self) -> f64 {
        self.priced().unwrap_or_default()
    }

    pub fn exact(self) -> Option<f64> {
        match self {
            Self::Exact(usd) => Some(usd),
            Self::AtLeast(_) | Self::Unknown => None,
        }
    }

    /// What the models that have a price cost.
    pub fn priced(self) -> Option<f64> {
        match self {
            Self::Exact(usd) | Self::AtLeast(usd) => Some(usd),
            Self::Unknown => None,
        }
    }
}

impl Default for Cost {
    fn default() -> Self {
        Self::Exact(0.0)
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let add = |(usd, has_unpriced), cost: Self| (usd + cost.or_zero(), has_unpriced || cost.exact().is_none());
        let (usd, has_unpriced) = costs.fold((0.0, false), add);
        Self::new(usd, has_unpriced)
    }
}

/// Tokens and what they cost.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Amount {
    pub usage: Usage,
    pub cost: Cost,
    /// The part of the cost that has a price, by kind of token.
    pub dollars: Dollars,
}

impl Amount {
    /// Of every kind, cache reads too.
    pub fn tokens(&self) -> u64 {
        self.usage.new_tokens().saturating_add(self.usage.read)
    }

    fn sum(parts: impl Iterator<Item = Self> + Clone) -> Self {
        Self {
            usage: parts.clone().map(|part| part.usage).sum(),
            cost: parts.clone().map(|part| part.cost).sum(),
            dollars: parts.map(|part| part.dollars).sum(),
        }
    }
}

/// One model's part of a tally.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub model: String,
    pub amount: Amount,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tally {
    pub amount: Amount,
    /// The most expensive first.
    pub shares: Vec<Share>,
}

impl Tally {
    /// From tokens that each have a model's id and a tariff.
    pub(super) fn new<'a>(used: impl Iterator<Item = (&'a str, Tariff, Usage)>, prices: &mut PriceCache) -> Self {
        let mut sums: BTreeMap<(Tariff, &str), Usage> = BTreeMap::new();
        used.for_each(|(model, tariff, usage)| *sums.entry((tariff, model)).or_default() += usage);
        Self::by_model(sums.into_iter().map(|((tariff, model), usage)| {
            let dollars = prices.of(model).map(|price| price.dollars(usage, tariff));
            let cost = dollars.map_or(Cost::Unknown, |dollars| Cost::Exact(dollars.total()));
            (model, Amount { usage, cost, dollars: dollars.unwrap_or_default() })
        }))
    }

    pub fn sum<'a>(tallies: impl IntoIterator<Item = &'a Self>) -> Self {
        let shares = tallies.into_iter().flat_map(|tally| &tally.shares);
        Self::by_model(shares.map(|share| (share.model.as_str(), share.amount)))
    }

    fn by_model<'a>(amounts: impl Iterator<Item = (&'a str, Amount)>) -> Self {
        let mut models: BTreeMap<&str, Vec<Amount>> = BTreeMap::new();
        amounts.for_each(|(model, amount)| models.entry(model).or_default().push(amount));
        let share =
            |(model, parts): (&str, Vec<_>)| Share { model: model.into(), amount: Amount::sum(parts.into_iter()) };
        let mut shares: Vec<Share> = models.into_iter().map(share).collect();
        shares.sort_largest_first(|one| one.amount.cost.or_zero());
        Self { amount: Amount::sum(shares.iter().map(|share| share.amount)), shares }
    }

    pub fn unpriced(&self) -> BTreeSet<&str> {
        let unpriced = self.shares.iter().filter(|share| share.amount.cost == Cost::Unknown);
        unpriced.map(|share| share.model.as_str()).collect()
    }
}

/// Requests' tokens, added up as far as they can be before they are priced.
#[derive(Debug, Default)]
pub struct Sums(Vec<(String, Tariff, Usage)>);

impl Sums {
    pub fn of<'a>(requests: impl IntoIterator<Item = &'a Request>) -> Self {
        let mut sums = Self::default();
        for request in requests {
            sums.add(&request.setup.model, request.tariff(), request.usage);
        }
        sums
    }

    fn add(&mut self, model: &str, tariff: Tariff, usage: Usage) {
        match self.0.iter_mut().rfind(|known| known.1 == tariff && known.0 == model) {
            Some(known) => known.2 += usage,
            None => self.0.push((model.to_owned(), tariff, usage)),
        }
    }

    pub fn join(&mut self, other: Self) {
        for (model, tariff, usage) in other.0 {
            self.add(&model, tariff, usage);
        }
    }

    pub fn tally(&self, prices: &mut PriceCache) -> Tally {
        Tally::new(self.0.iter().map(|(model, tariff, usage)| (model.as_str(), *tariff, *usage)), prices)
    }
}
