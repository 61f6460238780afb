//! What models cost and how much they hold, and how to find a model under any spelling of its id.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

use crate::model::pricing::usage::Usage;

/// Above this context a request pays a model's `long_factor`.
const LONG_CONTEXT: u64 = 100_000;
const WRITE_5M_FACTOR: f64 = 1.25;
const WRITE_1H_FACTOR: f64 = 2.0;
const US_FACTOR: f64 = 1.1;
const SEARCH_USD: f64 = 0.01;

/// Dollars per million tokens, as Claude Code's own cost figure implies them. `tests/report/prices.rs` asks it.
#[rustfmt::skip]
const TABLE: &[(&str, f64, f64, f64, f64, f64, u64)] = &[
    // model        input  output  read   long  fast  window
    ("fable-5-2",  8.0,   40.0,   0.2,   1.0,  2.0,  1_000_000),
    ("mythos-5-2", 8.0,   40.0,   0.2,   1.0,  2.0,  1_000_000),
    ("fable-5-1",  10.0,  50.0,   0.25,  1.0,  1.0,  1_000_000),
    ("mythos-5-1", 10.0,  50.0,   0.25,  1.0,  1.0,  1_000_000),
    ("fable-5",    10.0,  50.0,   1.0,   1.0,  1.0,  1_000_000),
    ("mythos-5",   10.0,  50.0,   1.0,   1.0,  1.0,  1_000_000),
    ("opus-5-6",   4.0,   20.0,   0.2,   1.0,  2.0,  1_000_000),
    ("opus-5-5",   4.0,   20.0,   0.2,   1.0,  2.0,  1_000_000),
    ("opus-5",     5.0,   25.0,   0.5,   1.0,  2.0,  1_000_000),
    ("opus-4-8",   5.0,   25.0,   0.5,   1.0,  2.0,  1_000_000),
    ("opus-4-7",   5.0,   25.0,   0.5,   1.0,  6.0,  1_000_000),
    ("opus-4-6",   5.0,   25.0,   0.5,   1.0,  6.0,  200_000),
    ("opus-4-5",   5.0,   25.0,   0.5,   1.0,  1.0,  200_000),
    ("opus-4-1",   15.0,  75.0,   1.5,   1.0,  1.0,  200_000),
    ("opus-4",     15.0,  75.0,   1.5,   1.0,  1.0,  200_000),
    ("sonnet-5-6", 2.0,   10.0,   0.1,   1.0,  1.0,  1_000_000),
    ("sonnet-5-5", 2.0,   10.0,   0.1,   1.0,  1.0,  1_000_000),
    ("sonnet-5",   2.0,   10.0,   0.2,   1.0,  1.0,  1_000_000),
    ("sonnet-4-6", 3.0,   15.0,   0.3,   1.0,  1.0,  200_000),
    ("sonnet-4-5", 3.0,   15.0,   0.3,   1.0,  1.0,  200_000),
    ("sonnet-4",   3.0,   15.0,   0.3,   1.0,  1.0,  200_000),
    ("sonnet-3-7", 3.0,   15.0,   0.3,   1.0,  1.0,  200_000),
    ("sonnet-3-5", 3.0,   15.0,   0.3,   1.0,  1.0,  200_000),
    ("haiku-5-5",  0.1,   0.5,    0.01,  5.0,  1.0,  1_000_000),
    ("haiku-4-5",  1.0,   5.0,    0.1,   1.0,  1.0,  200_000),
    ("haiku-3-5",  0.8,   4.0,    0.08,  1.0,  1.0,  200_000),
];

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub read: f64,
    /// Multiplies every price in a request with a long context.
    pub long_factor: f64,
    /// Multiplies every price in fast mode.
    pub fast_factor: f64,
}

/// What a request asked for that makes its tokens dearer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Surcharges {
    pub is_fast: bool,
    /// It was to run in the United States only.
    pub is_us: bool,
}

/// All that decides the price of a model's tokens. Requests with the same tariff can be added up and then priced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tariff {
    pub is_long: bool,
    pub surcharges: Surcharges,
}

/// A cost, by what was paid for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dollars {
    pub input: f64,
    pub output: f64,
    pub write: f64,
    pub read: f64,
    pub searches: f64,
}

impl Price {
    /// Dollars for requests with no surcharge that were all long, or all not (see [`is_long`]).
    pub fn cost(self, usage: Usage, is_long: bool) -> f64 {
        self.dollars(usage, Tariff { is_long, ..Tariff::default() }).total()
    }

    pub fn dollars(self, usage: Usage, Tariff { is_long, surcharges }: Tariff) -> Dollars {
        let factors =
            [(is_long, self.long_factor), (surcharges.is_fast, self.fast_factor), (surcharges.is_us, US_FACTOR)];
        let factor: f64 = factors.iter().filter(|(applies, _)| *applies).map(|(_, factor)| factor).product();
        let usd = |tokens: f64, per_million: f64| tokens * per_million * factor / 1e6;
        let write_1h = usage.write_1h.min(usage.write);
        let written = (usage.write - write_1h) as f64 * WRITE_5M_FACTOR + write_1h as f64 * WRITE_1H_FACTOR;
        Dollars {
            input: usd(usage.input as f64, self.input),
            output: usd(usage.output as f64, self.output),
            write: usd(written, self.input),
            read: usd(usage.read as f64, self.read),
            searches: usage.searches as f64 * SEARCH_USD,
        }
    }
}

impl Dollars {
    pub fn total(self) -> f64 {
        self.input + self.output + self.write + self.read + self.searches
    }

    fn zip(self, other: Self, join: fn(f64, f64) -> f64) -> Self {
        Self {
            input: join(self.input, other.input),
            output: join(self.output, other.output),
            write: join(self.write, other.write),
            read: join(self.read, other.read),
            searches: join(self.searches, other.searches),
        }
    }
}

impl Add for Dollars {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        self.zip(other, Add::add)
    }
}

impl AddAssign for Dollars {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Dollars {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, Sub::sub)
    }
}

impl Sum for Dollars {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), Add::add)
    }
}

/// Whether one request falls in the dearer tier of the models that have one.
pub fn is_long(request: Usage) -> bool {
    request.context() > LONG_CONTEXT
}

/// The built-in table under the user's overrides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prices {
    overrides: BTreeMap<String, Price>,
}

impl Prices {
    pub fn set(&mut self, model: &str, price: Price) {
        self.overrides.insert(short_name(model), price);
    }

    pub fn of(&self, model: &str) -> Option<Price> {
        let name = short_name(model);
        let built_in = || {
            let &(_, input, output, read, long_factor, fast_factor, _) = TABLE.iter().find(|row| row.0 == name)?;
            Some(Price { input, output, read, long_factor, fast_factor })
        };
        self.overrides.get(&name).copied().or_else(built_in)
    }
}

/// Finds each model's price once, for passes over many requests.
#[derive(Clone, Debug, Default)]
pub struct PriceCache {
    prices: Prices,
    found: Vec<(String, Option<Price>)>,
}

impl PriceCache {
    pub fn new(prices: &Prices) -> Self {
        Self { prices: prices.clone(), found: Vec::new() }
    }

    pub fn prices(&self) -> &Prices {
        &self.prices
    }

    pub fn of(&mut self, model: &str) -> Option<Price> {
        let index = self.found.iter().position(|(known, _)| known == model).unwrap_or_else(|| {
            self.found.push((model.to_owned(), self.prices.of(model)));
            self.found.len() - 1
        });
        self.found[index].1
    }
}

/// The short name of every model that has a built-in price.
pub fn built_in() -> impl Iterator<Item = &'static str> {
    TABLE.iter().map(|row| row.0)
}

/// A model's usual window, for sessions in which Claude Code cannot be asked.
pub fn window_of(model: &str) -> Option<u64> {
    if model.to_lowercase().ends_with("[1m]") {
        return Some(1_000_000);
    }
    let name = short_name(model);
    TABLE.iter().find(|row| row.0 == name).map(|row| row.6)
}

/// `opus-4-6` for `claude-opus-4-6-20260205[1m]`, `us.anthropic.claude-opus-4-6-v1:0` or `claude-opus-4-6@20260205`.
/// An id that is not Claude's only loses its case.
pub fn short_name(model: &str) -> String {
    let lower = model.trim().to_lowercase();
    let named = lower.rsplit_once("claude-").map_or(lower.as_str(), |(_, name)| name);
    let is_family = |part: &str| matches!(part, "fable" | "mythos" | "opus" | "sonnet" | "haiku");
    let parts: Vec<&str> = named.split(['[', '@', ':']).next().unwrap_or_default().split(['-', '.', ' ']).collect();
    let Some(family) = parts.iter().find(|part| is_family(part)) else {
        return lower;
    };
    let is_suffix = |part: &str| {
        let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        part == "latest" || (part.len() == 8 && digits(part)) || part.strip_prefix('v').is_some_and(digits)
    };
    // Older ids put the version first: `3-5-haiku`.
    let version = parts.iter().filter(|part| !is_family(part) && !is_suffix(part));
    let name = std::iter::once(family).chain(version).copied().collect::<Vec<_>>().join("-");
    name.strip_suffix("-0").unwrap_or(&name).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_id_finds_its_model() {
        for id in [
            "claude-opus-4-6",
            "claude-opus-4-6-20260205",
            "claude-opus-4-6[1m]",
            "claude-opus-4-6@20260205",
            "us.anthropic.claude-opus-4-6-20260205-v1:0",
            "arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-4-6-v1",
            "anthropic/claude-opus-4.6",
            "Opus 4.6",
        ] {
            assert_eq!(short_name(id), "opus-4-6", "{id}");
        }
        assert_eq!(short_name("claude-3-5-haiku-20241022"), "haiku-3-5");
    }

    #[test]
    fn a_model_that_is_not_listed_borrows_no_price() {
        for id in ["claude-opus-5-9", "gpt-5.1", "opus", ""] {
            assert_eq!(Prices::default().of(id), None, "{id}");
        }
    }

    #[test]
    fn cache_writes_cost_by_their_lifetime() {
        let price = Prices::default().of("claude-opus-5-5").unwrap();
        let split = Usage { write: 1_000_000, write_1h: 600_000, ..Usage::default() };
        assert_eq!(price.cost(split, true), 6.8);
        assert_eq!(price.cost(Usage { write_1h: 0, ..split }, true), 5.0);
    }

    #[test]
    fn haiku_costs_five_times_as_much_above_100_000_tokens() {
        let price = Prices::default().of("claude-haiku-5-5").unwrap();
        let cost = |input| {
            let usage = Usage { input, ..Usage::default() };
            price.cost(usage, is_long(usage))
        };
        assert_eq!([cost(100_000), cost(200_000)], [0.01, 0.1]);
    }

    #[test]
    fn fast_mode_and_us_inference_multiply_tokens_and_searches_cost_a_cent() {
        let cost = |model, is_fast, is_us| {
            let usage = Usage { output: 1_000_000, searches: 3, ..Usage::default() };
            let tariff = Tariff { is_long: false, surcharges: Surcharges { is_fast, is_us } };
            (Prices::default().of(model).unwrap().dollars(usage, tariff).total() * 100.0).round()
        };
        let costs = [cost("opus-5-5", true, false), cost("opus-4-6", true, true), cost("sonnet-5-6", true, false)];
        assert_eq!(costs, [4003.0, 16503.0, 1003.0]);
    }

    #[test]
    fn an_override_wins_under_any_spelling() {
        let (mut prices, price) =
            (Prices::default(), Price { input: 1.0, output: 2.0, read: 0.5, long_factor: 1.0, fast_factor: 1.0 });
        prices.set("Opus-5.5", price);
        assert_eq!(prices.of("claude-opus-5-5[1m]"), Some(price));
    }
}
