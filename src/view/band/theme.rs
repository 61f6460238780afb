//! The band's figures one by one, for themes that lay them out themselves.

use super::{Facts, headline, money};
use crate::text::{UNKNOWN, number_or_unknown, percent};

/// Plain text, always under the same names. Counts are bare digits, as tmux's conditionals take `0` for false.
pub fn theme_values(facts: &Facts) -> Vec<(&'static str, String)> {
    let (card, lang) = (facts.card, facts.lang);
    let share = |value: Option<f64>| value.map_or_else(|| UNKNOWN.to_owned(), percent);
    let held = facts.context().zip(facts.window()).map(|(tokens, window)| tokens as f64 * 100.0 / window as f64);
    vec![
        ("context", number_or_unknown(facts.context(), lang)),
        ("context_percent", share(held)),
        ("spend", number_or_unknown(card.map(|card| card.new_tokens), lang)),
        ("cost", headline::cost(card.and_then(|card| card.cost), lang)),
        ("week", share(facts.week().map(|week| week.percent))),
        ("five_hours", share(facts.five_hours().map(|limit| limit.percent))),
        ("cache", money::cache_left(facts)),
        ("agents", card.map_or_else(|| UNKNOWN.to_owned(), |card| card.running_agents.to_string())),
        ("waiting", facts.others_waiting.to_string()),
    ]
}
