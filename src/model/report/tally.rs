//! Tokens added up by model, and what they cost.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::prices::{Dollars, Prices, Tariff};
use crate::model::usage::Usage;

/// Tokens by model id and tariff.
pub(super) type Tokens<'a> = BTreeMap<&'a str, BTreeMap<Tariff, Usage>>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cost {
    Exact(f64),
    /// Some of the models have no price.
    AtLeast(f64),
    Unknown,
}

impl Cost {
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

/// One model's part of a tally.
#[derive(Clone, Debug, PartialEq)]
pub struct Share {
    pub model: String,
    pub usage: Usage,
    pub cost: Cost,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tally {
    pub usage: Usage,
    pub cost: Cost,
    /// The dearest first.
    pub shares: Vec<Share>,
}

impl Tally {
    pub(super) fn new(tokens: &Tokens, prices: &Prices) -> Self {
        let share = |(&model, tokens): (&&str, &BTreeMap<Tariff, Usage>)| {
            let price = prices.of(model);
            let dollars =
                price.map(|price| tokens.iter().map(|(tariff, usage)| price.dollars(*usage, *tariff)).sum::<Dollars>());
            let cost = dollars.map_or(Cost::Unknown, |dollars| Cost::Exact(dollars.total()));
            Share { model: model.to_owned(), usage: tokens.values().copied().sum(), cost }
        };
        let mut shares: Vec<Share> = tokens.iter().map(share).collect();
        let usd = |share: &Share| share.cost.priced().unwrap_or_default();
        shares.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
        // An empty `sum` of floats is -0.0.
        let priced = shares.iter().fold(0.0, |sum, share| sum + usd(share));
        let cost = match shares.iter().filter(|share| share.cost == Cost::Unknown).count() {
            0 => Cost::Exact(priced),
            unpriced if unpriced == shares.len() => Cost::Unknown,
            _ => Cost::AtLeast(priced),
        };
        Self { usage: shares.iter().map(|share| share.usage).sum(), cost, shares }
    }

    pub fn unpriced(&self) -> BTreeSet<&str> {
        self.shares.iter().filter(|share| share.cost == Cost::Unknown).map(|share| share.model.as_str()).collect()
    }
}
