//! What models cost and how much they hold, and how to find a model under any spelling of its id.

use std::collections::BTreeMap;

use super::usage::Usage;

/// Above this context a request pays a model's `long_factor`.
const LONG_CONTEXT: u64 = 100_000;
const WRITE_5M_FACTOR: f64 = 1.25;
const WRITE_1H_FACTOR: f64 = 2.0;

/// Dollars per million tokens, as Claude Code's own cost figure implies them.
#[rustfmt::skip]
const TABLE: &[(&str, f64, f64, f64, f64, u64)] = &[
    // model        input  output  read   long  window
    ("fable-5-2",   8.0,   40.0,   0.2,   1.0,  1_000_000),
    ("fable-5-1",   10.0,  50.0,   0.25,  1.0,  1_000_000),
    ("fable-5",     10.0,  50.0,   1.0,   1.0,  1_000_000),
    ("opus-5-6",    4.0,   20.0,   0.2,   1.0,  1_000_000),
    ("opus-5-5",    4.0,   20.0,   0.2,   1.0,  1_000_000),
    ("opus-5",      5.0,   25.0,   0.5,   1.0,  1_000_000),
    ("opus-4-8",    5.0,   25.0,   0.5,   1.0,  1_000_000),
    ("opus-4-6",    5.0,   25.0,   0.5,   1.0,  200_000),
    ("sonnet-5-6",  2.0,   10.0,   0.1,   1.0,  1_000_000),
    ("sonnet-5-5",  2.0,   10.0,   0.1,   1.0,  1_000_000),
    ("sonnet-5",    2.0,   10.0,   0.2,   1.0,  1_000_000),
    ("sonnet-4-6",  3.0,   15.0,   0.3,   1.0,  200_000),
    ("sonnet-4-5",  3.0,   15.0,   0.3,   1.0,  200_000),
    ("haiku-5-5",   0.1,   0.5,    0.01,  5.0,  1_000_000),
    ("haiku-4-5",   1.0,   5.0,    0.1,   1.0,  200_000),
];

/// Dollars per million tokens.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Price {
    pub input: f64,
    pub output: f64,
    pub read: f64,
    /// Multiplies every price in a request with a long context.
    pub long_factor: f64,
}

impl Price {
    /// Dollars for requests that were all long, or all not (see [`is_long`]).
    pub fn cost(self, usage: Usage, long: bool) -> f64 {
        let write_1h = usage.write_1h.min(usage.write);
        let as_input =
            usage.input as f64 + (usage.write - write_1h) as f64 * WRITE_5M_FACTOR + write_1h as f64 * WRITE_1H_FACTOR;
        let base = as_input * self.input + usage.output as f64 * self.output + usage.read as f64 * self.read;
        base * if long { self.long_factor } else { 1.0 } / 1e6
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
            let &(_, input, output, read, long_factor, _) = TABLE.iter().find(|row| row.0 == name)?;
            Some(Price { input, output, read, long_factor })
        };
        self.overrides.get(&name).copied().or_else(built_in)
    }
}

/// A model's usual window, for sessions in which Claude Code cannot be asked.
pub fn window_of(model: &str) -> Option<u64> {
    if model.to_lowercase().ends_with("[1m]") {
        return Some(1_000_000);
    }
    let name = short_name(model);
    TABLE.iter().find(|row| row.0 == name).map(|row| row.5)
}

/// `opus-4-6` for `claude-opus-4-6-20260205[1m]`, `us.anthropic.claude-opus-4-6-v1:0` or `claude-opus-4-6@20260205`.
/// An id that is not Claude's only loses its case.
pub fn short_name(model: &str) -> String {
    let lower = model.trim().to_lowercase();
    let named = lower.rsplit_once("claude-").map_or(lower.as_str(), |(_, name)| name);
    let is_family = |part: &str| matches!(part, "fable" | "opus" | "sonnet" | "haiku");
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
    fn an_override_wins_under_any_spelling() {
        let (mut prices, price) = (Prices::default(), Price { input: 1.0, output: 2.0, read: 0.5, long_factor: 1.0 });
        prices.set("Opus-5.5", price);
        assert_eq!(prices.of("claude-opus-5-5[1m]"), Some(price));
    }
}
