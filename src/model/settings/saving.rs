//! The `[saving]` settings, and how each may be typed.

use std::ops::RangeInclusive;

use super::budget::is_off;
use super::threshold;
use crate::text::{Lang, fold, number, one_line};

/// No model holds more than a million tokens.
pub const BREAK_RANGE: RangeInclusive<u64> = 100_000..=1_000_000;
/// Up to a day.
const BREAK_AFTER_RANGE: RangeInclusive<u32> = 1..=86_400;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Saving {
    /// The context from which a break compacts. `None` is off, which the file spells 0.
    pub break_at: Option<u64>,
    pub break_after_seconds: u32,
    pub fit_tools: bool,
}

impl Default for Saving {
    fn default() -> Self {
        Self { break_at: None, break_after_seconds: 180, fit_tools: false }
    }
}

/// Reads `150000`, `150,000`, `150k` and the like. `0` and `off` are never.
pub fn parse_break_at(typed: &str) -> Result<Option<u64>, String> {
    match threshold::tokens(&fold(typed)) {
        Some(0) => Ok(None),
        Some(tokens) if BREAK_RANGE.contains(&tokens) => Ok(Some(tokens)),
        None if is_off(typed) && !typed.trim().is_empty() => Ok(None),
        _ => {
            let [low, high] = [*BREAK_RANGE.start(), *BREAK_RANGE.end()].map(|n| number(n, Lang::current()));
            let typed = one_line(typed);
            Err(say!(
                "«{typed}» no vale: escribe de {low} a {high} tokens, o 0 para no compactar en los descansos",
                "\"{typed}\" is not valid: write from {low} to {high} tokens, or 0 not to compact at breaks"
            ))
        }
    }
}

/// Reads `180`, `1,800`, `180s` or `3m`, and gives seconds.
pub fn parse_break_after(typed: &str) -> Result<u32, String> {
    let word = fold(typed);
    let (amount, unit) = word.split_at(word.find(char::is_alphabetic).unwrap_or(word.len()));
    let unit_seconds = match unit {
        "" | "s" | "sec" | "seg" | "second" | "seconds" | "segundo" | "segundos" => Some(1),
        "m" | "min" | "minute" | "minutes" | "minuto" | "minutos" => Some(60),
        _ => None,
    };
    if let (Some(amount), Some(unit_seconds)) = (threshold::tokens(amount), unit_seconds)
        && let Ok(seconds) = u32::try_from(amount.saturating_mul(unit_seconds))
        && BREAK_AFTER_RANGE.contains(&seconds)
    {
        return Ok(seconds);
    }
    let (typed, most) = (one_line(typed), number(u64::from(*BREAK_AFTER_RANGE.end()), Lang::current()));
    Err(say!(
        "«{typed}» no vale: escribe un número entero de segundos, de 1 a {most}",
        "\"{typed}\" is not valid: write a whole number of seconds, from 1 to {most}"
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_is_the_same_value() {
        for typed in ["150000", "150_000", "150.000", "150,000", "150k", " 150 K", "0,15M", "150000 tokens"] {
            assert_eq!(parse_break_at(typed), Ok(Some(150_000)), "{typed}");
        }
        assert_eq!(["0", "Off", "false"].map(parse_break_at), [Ok(None), Ok(None), Ok(None)]);
        for typed in ["1800", "1_800", "1,800", "1800s", "1800 Seconds", "30m", "30 min"] {
            assert_eq!(parse_break_after(typed), Ok(1800), "{typed}");
        }
    }

    #[test]
    fn anything_else_gets_the_range() {
        for typed in ["99999", "150", "1000001", "-150000", "true", "", "1.5e5"] {
            assert!(parse_break_at(typed).unwrap_err().contains("100,000 to 1,000,000"), "{typed}");
        }
        for typed in ["0", "-1", "1.5", "86401", "soon", "", "3k", "99999999999999999999m"] {
            assert!(parse_break_after(typed).unwrap_err().contains("from 1 to 86,400"), "{typed}");
        }
    }
}
