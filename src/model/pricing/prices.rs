//! What models cost and how much they hold.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

pub use super::names::short_name;
use super::names::{Region, base_name, family_of, is_fast, region_of, version_of};
use crate::model::pricing::usage::Usage;

/// Above this context a request pays a model's `long_factor`.
const LONG_CONTEXT: u64 = 100_000;
const VERY_LONG_CONTEXT: u64 = 200_000;
/// For input, writes and reads, and for output.
const VERY_LONG_FACTORS: (f64, f64) = (2.0, 1.5);
/// Anthropic's price list has this step for these models. Claude Code's own figure leaves it out.
const WITH_VERY_LONG_PRICE: [&str; 2] = ["sonnet-4-5", "sonnet-4"];
const REGIONAL_FACTOR: f64 = 1.1;
const GOVCLOUD_FACTOR: f64 = 1.2;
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
    /// Above 200,000 tokens of context, output costs half as much again and the other tokens twice as much.
    pub has_very_long_price: bool,
}

/// What a request asked for that makes its tokens more expensive.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Surcharges {
    pub is_fast: bool,
    /// It was to run in the United States only.
    pub is_us: bool,
}

/// All that decides the price of a model's tokens. Requests with the same tariff can be added up and then priced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Tariff {
    pub length: Length,
    pub surcharges: Surcharges,
}

/// The steps of a request's context at which some model's price rises.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Length {
    #[default]
    Short,
    Long,
    VeryLong,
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

impl Tariff {
    /// Of one request.
    #[inline]
    pub fn of(request: Usage, surcharges: Surcharges) -> Self {
        let length = match request.context() {
            ..=LONG_CONTEXT => Length::Short,
            tokens if tokens <= VERY_LONG_CONTEXT => Length::Long,
            _ => Length::VeryLong,
        };
        Self { length, surcharges }
    }
}

impl Price {
    /// With the same price at any length and speed.
    pub const fn flat(input: f64, output: f64, read: f64) -> Self {
        Self { input, output, read, long_factor: 1.0, fast_factor: 1.0, has_very_long_price: false }
    }

    fn built_in(name: &str) -> Option<Self> {
        let &(_, input, output, read, long_factor, fast_factor, _) = TABLE.iter().find(|row| row.0 == name)?;
        let has_very_long_price = WITH_VERY_LONG_PRICE.contains(&name);
        Some(Self { input, output, read, long_factor, fast_factor, has_very_long_price })
    }

    fn times(self, factor: f64) -> Self {
        Self { input: self.input * factor, output: self.output * factor, read: self.read * factor, ..self }
    }

    /// Dollars for one request with no surcharge.
    pub fn cost(self, request: Usage) -> f64 {
        self.dollars(request, Tariff::of(request, Surcharges::default())).total()
    }

    #[inline(always)]
    pub fn dollars(self, usage: Usage, Tariff { length, surcharges }: Tariff) -> Dollars {
        let times = |applies: bool, factor: f64| if applies { factor } else { 1.0 };
        let factor = times(length >= Length::Long, self.long_factor)
            * times(surcharges.is_fast, self.fast_factor)
            * times(surcharges.is_us, US_FACTOR);
        let is_very_long = length == Length::VeryLong && self.has_very_long_price;
        let (input_factor, output_factor) = if is_very_long { VERY_LONG_FACTORS } else { (1.0, 1.0) };
        let usd = |tokens: f64, per_million: f64| tokens * per_million * factor / 1e6;
        let write_1h = usage.write_1h.min(usage.write);
        let written = (usage.write - write_1h) as f64 * WRITE_5M_FACTOR + write_1h as f64 * WRITE_1H_FACTOR;
        Dollars {
            input: usd(usage.input as f64 + usage.worth as f64 / 1e6, self.input * input_factor),
            output: usd(usage.output as f64, self.output * output_factor),
            write: usd(written, self.input * input_factor),
            read: usd(usage.read as f64, self.read * input_factor),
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

/// The built-in table under the user's overrides.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prices {
    overrides: BTreeMap<String, Price>,
    weighting: Option<Weighting>,
}

/// Factors on every price, for a replay in something other than dollars.
#[derive(Clone, Debug, PartialEq)]
pub struct Weighting {
    pub read: f64,
    /// By the name of a family of models, and with `None` for models of no family.
    pub families: BTreeMap<Option<&'static str>, f64>,
}

impl Prices {
    pub fn set(&mut self, model: &str, price: Price) {
        self.overrides.insert(short_name(model), price);
    }

    pub fn weighted(&self, weighting: Weighting) -> Self {
        Self { weighting: Some(weighting), ..self.clone() }
    }

    pub fn of(&self, model: &str) -> Option<Price> {
        let price = self.unweighted(model)?;
        let Some(Weighting { read, families }) = &self.weighting else { return Some(price) };
        Some(Price { read: price.read * read, ..price }.times(families.get(&family_of(model)).copied().unwrap_or(1.0)))
    }

    /// A price that was set holds as it is, in any region.
    fn unweighted(&self, model: &str) -> Option<Price> {
        if let Some(price) = self.overrides.get(&short_name(model)) {
            return Some(*price);
        }
        let name = base_name(model);
        let price = match self.overrides.get(&name) {
            Some(price) => *price,
            None => Price::built_in(&name)?.times(regional_factor(model, &name)),
        };
        // The reply may say that it was fast too, and that must not count again.
        Some(if is_fast(model) { Price { fast_factor: 1.0, ..price.times(price.fast_factor) } } else { price })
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
    if short_name(model).ends_with("-1m") || model.to_lowercase().ends_with("[1m]") {
        return Some(1_000_000);
    }
    let name = base_name(model);
    TABLE.iter().find(|row| row.0 == name).map(|row| row.6)
}

/// The model that Claude Code takes a family's name for: the latest that has a price.
pub fn newest_of(family: &str) -> Option<&'static str> {
    built_in().filter(|name| name.split('-').next() == Some(family)).max_by_key(|name| version_of(name))
}

/// What the place in a Bedrock id adds. Older models cost the same in every commercial region.
fn regional_factor(model: &str, base_name: &str) -> f64 {
    match region_of(model) {
        Region::GovCloud => GOVCLOUD_FACTOR,
        Region::Named if version_of(base_name) >= vec![4, 5] => REGIONAL_FACTOR,
        Region::Named | Region::Anywhere => 1.0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
        assert_eq!(price.cost(split), 6.8);
        assert_eq!(price.cost(Usage { write_1h: 0, ..split }), 5.0);
    }

    #[test]
    fn haiku_costs_five_times_as_much_above_100_000_tokens() {
        let price = Prices::default().of("claude-haiku-5-5").unwrap();
        let cost = |input| {
            let usage = Usage { input, ..Usage::default() };
            price.cost(usage)
        };
        assert_eq!([cost(100_000), cost(200_000)], [0.01, 0.1]);
    }

    #[test]
    fn fast_mode_and_us_inference_multiply_tokens_and_searches_cost_a_cent() {
        let cost = |model, is_fast, is_us| {
            let usage = Usage { output: 1_000_000, searches: 3, ..Usage::default() };
            let tariff = Tariff::of(usage, Surcharges { is_fast, is_us });
            (Prices::default().of(model).unwrap().dollars(usage, tariff).total() * 100.0).round()
        };
        let costs = [cost("opus-5-5", true, false), cost("opus-4-6", true, true), cost("sonnet-5-6", true, false)];
        assert_eq!(costs, [4003.0, 16503.0, 1003.0]);
    }

    #[test]
    fn an_override_wins_under_any_spelling() {
        let (mut prices, price) = (Prices::default(), Price::flat(1.0, 2.0, 0.5));
        prices.set("Opus-5.5", price);
        assert_eq!(prices.of("claude-opus-5-5[1m]"), Some(price));
    }

    fn cents(prices: &Prices, model: &str, usage: Usage, is_fast: bool) -> f64 {
        let tariff = Tariff::of(usage, Surcharges { is_fast, is_us: false });
        (prices.of(model).unwrap().dollars(usage, tariff).total() * 100.0).round()
    }

    #[test]
    fn sonnet_4_and_4_5_cost_more_above_200_000_tokens() {
        let at_the_step = Usage { input: 20_000, write: 80_000, read: 100_000, output: 100_000, ..Usage::default() };
        let both = |model| {
            [at_the_step, Usage { read: 100_001, ..at_the_step }]
                .map(|usage| cents(&Prices::default(), model, usage, false))
        };
        assert_eq!(both("claude-sonnet-4-5-20250929"), [39.0 + 150.0, 78.0 + 225.0]);
        assert_eq!(both("claude-sonnet-4-20250514"), [189.0, 303.0]);
        assert_eq!(both("claude-sonnet-4-6"), [189.0, 189.0]);
    }

    #[test]
    fn an_id_can_ask_for_thinking_fast_mode_or_a_region() {
        let usage = Usage { output: 1_000_000, ..Usage::default() };
        for (id, usd) in [
            ("claude-opus-4-6-thinking", 25.0),
            ("claude-opus-5-5-fast", 40.0),
            ("anthropic/claude-opus-5.5:fast", 40.0),
            ("us.anthropic.claude-opus-4-6-v1", 27.5),
            ("bedrock/apac.anthropic.claude-opus-5-5", 22.0),
            ("arn:aws:bedrock:eu-west-1:1:inference-profile/eu.anthropic.claude-opus-5", 27.5),
            ("us-gov.anthropic.claude-sonnet-4-5-20250929-v1:0", 18.0),
            ("arn:aws-us-gov:bedrock:us-gov-west-1::foundation-model/anthropic.claude-sonnet-4-5-20250929-v1:0", 18.0),
            ("arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-4-6-v1", 25.0),
            ("anthropic.claude-opus-4-6-v1", 25.0),
            ("us.anthropic.claude-sonnet-4-20250514-v1:0", 15.0),
        ] {
            assert_eq!(cents(&Prices::default(), id, usage, false), usd * 100.0, "{id}");
        }
        assert_eq!(cents(&Prices::default(), "claude-opus-5-5-fast", usage, true), 4000.0);
    }

    #[test]
    fn a_price_that_was_set_holds_in_any_region_and_one_for_a_variant_only_for_that() {
        let (mut prices, usage) = (Prices::default(), Usage { output: 1_000_000, ..Usage::default() });
        prices.set("opus-4-6", Price::flat(1.0, 2.0, 0.1));
        prices.set("claude-opus-5-5-fast", Price::flat(1.0, 3.0, 0.1));
        let ids =
            ["us.anthropic.claude-opus-4-6-v1", "claude-opus-4-6-thinking", "claude-opus-5-5-fast", "claude-opus-5-5"];
        assert_eq!(ids.map(|id| cents(&prices, id, usage, false)), [200.0, 200.0, 300.0, 2000.0]);
    }

    #[test]
    fn the_newest_of_a_family_has_its_highest_version() {
        for name in built_in() {
            let family = name.split('-').next().unwrap();
            assert!(version_of(newest_of(family).unwrap()) >= version_of(name), "{name}");
        }
        assert!(version_of("opus-5-10") > version_of("opus-5-6") && version_of("opus-5") > version_of("opus-4-8"));
        assert_eq!(newest_of("gpt"), None);
    }
}
