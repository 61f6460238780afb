//! Work as a limit may weigh it: dollars at API prices, with cache reads and each family of models apart.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use crate::model::books::timeline::Request;
use crate::model::pricing::names;
use crate::model::pricing::prices::{Dollars, Price, Prices, Weighting};
use crate::model::{Millis, SECOND};

const IN_FLIGHT: Millis = 30 * SECOND;
/// The last is for every other model.
pub const FAMILIES: [&str; 5] = ["opus", "sonnet", "haiku", "fable", "other"];
/// A model with no price is weighed as this one, until its family has a weight of its own.
const STAND_IN: &str = "sonnet-4-6";

/// What one request, or a part of one, asked of a limit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    /// An index into [`FAMILIES`].
    pub family: usize,
    pub read_usd: f64,
    /// Everything but cache reads.
    pub fresh_usd: f64,
    pub is_priced: bool,
}

/// The loads of several requests.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Work {
    pub read_usd: [f64; FAMILIES.len()],
    pub fresh_usd: [f64; FAMILIES.len()],
    pub requests: u32,
    pub has_unpriced: bool,
    /// The largest `fresh_usd` among the requests that came too late to be sure that the next reading holds them.
    pub in_flight_usd: f64,
}

/// What a dollar of each kind counts for. 1 is as priced.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub read: f64,
    pub families: [f64; FAMILIES.len()],
}

/// Turns requests into loads, and looks each model up once.
pub struct Scales<'a> {
    prices: &'a Prices,
    models: Vec<(String, usize, Option<Price>)>,
}

impl<'a> Scales<'a> {
    pub fn new(prices: &'a Prices) -> Self {
        Self { prices, models: Vec::new() }
    }

    pub fn load(&mut self, request: &Request) -> Load {
        self.load_of(&request.setup.model, |price| request.dollars(price))
    }

    /// The load of anything that `cost` can price on this model.
    pub fn load_of(&mut self, model: &str, cost: impl FnOnce(Price) -> Dollars) -> Load {
        let index = self.models.iter().position(|(known, ..)| known == model).unwrap_or_else(|| {
            self.models.push((model.to_owned(), family_of(model), self.prices.of(model)));
            self.models.len() - 1
        });
        let (_, family, price) = self.models[index];
        let dollars = price.or_else(|| self.prices.of(STAND_IN)).map(cost).unwrap_or_default();
        Load {
            family,
            read_usd: summable(dollars.read),
            fresh_usd: summable(dollars.total() - dollars.read),
            is_priced: price.is_some(),
        }
    }
}

fn family_of(model: &str) -> usize {
    let family = names::family_of(model);
    FAMILIES.iter().position(|known| Some(*known) == family).unwrap_or(FAMILIES.len() - 1)
}

/// Rounds to a binary fraction of a dollar. Sums of these are exact, so the order in which cores add them is no matter.
fn summable(usd: f64) -> f64 {
    const PARTS: f64 = (1u64 << 30) as f64;
    (usd * PARTS).round() / PARTS
}

impl Work {
    /// Adds a request that was made this long before the reading that ends its step.
    pub fn add(&mut self, load: Load, before_reading: Millis) {
        self.read_usd[load.family] += load.read_usd;
        self.fresh_usd[load.family] += load.fresh_usd;
        self.requests += 1;
        self.has_unpriced |= !load.is_priced;
        if before_reading <= IN_FLIGHT {
            self.in_flight_usd = self.in_flight_usd.max(load.fresh_usd);
        }
    }

    pub fn usd(&self) -> f64 {
        Weights::AS_PRICED.of_work(self)
    }
}

impl AddAssign<&Work> for Work {
    fn add_assign(&mut self, other: &Work) {
        for family in 0..FAMILIES.len() {
            self.read_usd[family] += other.read_usd[family];
            self.fresh_usd[family] += other.fresh_usd[family];
        }
        self.requests += other.requests;
        self.has_unpriced |= other.has_unpriced;
    }
}

impl Weights {
    pub const AS_PRICED: Self = Self { read: 1.0, families: [1.0; FAMILIES.len()] };

    /// In weighted dollars.
    pub fn of(&self, load: Load) -> f64 {
        self.families[load.family] * (load.fresh_usd + self.read * load.read_usd)
    }

    /// Prices in weighted dollars.
    pub fn applied_to(&self, prices: &Prices) -> Prices {
        let families = FAMILIES.into_iter().map(names::family_of).zip(self.families).collect();
        // A replay divides by the price of a read.
        prices.weighted(Weighting { read: self.read.max(0.001), families })
    }

    pub fn of_work(&self, work: &Work) -> f64 {
        let of_family = |family: usize| work.fresh_usd[family] + self.read * work.read_usd[family];
        self.families.iter().enumerate().map(|(family, weight)| weight * of_family(family)).sum()
    }
}

impl Default for Weights {
    fn default() -> Self {
        Self::AS_PRICED
    }
}
