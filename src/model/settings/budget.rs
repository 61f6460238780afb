//! The `[budget]` settings, and how each may be typed.

use serde::{Deserialize, Serialize};

use super::routes::Routes;
use crate::text::{fold, one_line};

/// What a cap is a cap on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CapScope {
    Agent,
    Session,
    /// All the account's sessions since midnight.
    Day,
}

impl CapScope {
    pub const ALL: [Self; 3] = [Self::Agent, Self::Session, Self::Day];
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unit {
    /// At API prices.
    #[default]
    Dollars,
    /// Percentage points of the weekly limit.
    Points,
}

/// The size of a cap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub value: f64,
    pub unit: Unit,
}

/// The user's choices. `None` is off.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Budget {
    /// A percentage of the weekly or the 5-hour limit.
    pub economy_at: Option<f64>,
    pub agent_usd: Option<f64>,
    pub session_usd: Option<f64>,
    pub day_usd: Option<f64>,
    pub agent_points: Option<f64>,
    pub session_points: Option<f64>,
    pub day_points: Option<f64>,
    /// Whether a cap stops the work, or only warns.
    pub stops: bool,
    pub economy_threshold: Option<u64>,
    /// `None` for the recommended table.
    pub economy_routes: Option<Routes>,
}

impl Budget {
    /// A scope can have a cap in each unit, and then both hold.
    pub fn caps(&self, scope: CapScope) -> Vec<Amount> {
        let (usd, points) = match scope {
            CapScope::Agent => (self.agent_usd, self.agent_points),
            CapScope::Session => (self.session_usd, self.session_points),
            CapScope::Day => (self.day_usd, self.day_points),
        };
        let in_dollars = usd.map(|value| Amount { value, unit: Unit::Dollars });
        let in_points = points.map(|value| Amount { value, unit: Unit::Points });
        in_dollars.into_iter().chain(in_points).collect()
    }

    /// `own` is a conversation's own cap.
    pub fn has_caps_in_points(&self, own: Option<Amount>) -> bool {
        let session_is = own.map_or(self.session_points.is_some(), |own| own.unit == Unit::Points);
        session_is || self.agent_points.is_some() || self.day_points.is_some()
    }

    pub fn has_caps(&self) -> bool {
        CapScope::ALL.iter().any(|scope| !self.caps(*scope).is_empty())
    }
}

/// The ways to write that a number is in points, the longest first.
const POINTS: [&str; 6] = ["points", "puntos", "point", "punto", "pts", "%"];

/// Reads a cap in either unit: `20` is dollars, and `5%` points.
pub fn parse_cap(typed: &str) -> Result<Option<Amount>, String> {
    let folded = fold(typed);
    let (value, unit) = if POINTS.iter().any(|word| folded.contains(word)) {
        (parse_points(typed)?, Unit::Points)
    } else {
        (parse_dollars(typed)?, Unit::Dollars)
    };
    Ok(value.map(|value| Amount { value, unit }))
}

/// Reads `15`, `15%` or `2,5 puntos`. `0` and `off` are no cap.
pub fn parse_points(typed: &str) -> Result<Option<f64>, String> {
    let bare = POINTS.iter().fold(fold(typed), |text, word| text.replace(word, ""));
    match amount(bare.trim()) {
        Some(None) => Ok(None),
        // A limit is read in whole points, so a smaller cap could not be kept.
        Some(Some(points)) if (1.0..=100.0).contains(&points) => Ok(Some(points)),
        _ => Err(say!(
            "«{}» no vale: un tope en puntos va del 1% al 100% de la semana, como 15%, o bien off",
            "\"{}\" is not valid: a cap in points is from 1% to 100% of the week, such as 15%, or off",
            one_line(typed.trim())
        )),
    }
}

/// Reads `5`, `$5`, `5,50 $` or `1,000.50`. `0` and `off` are no cap.
pub fn parse_dollars(typed: &str) -> Result<Option<f64>, String> {
    let folded = fold(typed);
    let bare =
        ["us$", "$", "usd", "dollars", "dolares", "_", " "].iter().fold(folded, |text, unit| text.replace(unit, ""));
    let typed = one_line(typed.trim());
    if let Some((whole, fraction)) = bare.split_once(['.', ','])
        && fraction.len() == 3
        && (1..=3).contains(&whole.len())
        && [whole, fraction].concat().parse::<u32>().is_ok_and(|digits| digits >= 1000 && !whole.starts_with('+'))
    {
        return Err(say!(
            "«{typed}» puede leerse de dos maneras: escribe {whole}{fraction}, o deja dos decimales",
            "\"{typed}\" can be read in two ways: write {whole}{fraction}, or keep to two decimals"
        ));
    }
    amount(&bare).ok_or_else(|| {
        say!(
            "«{typed}» no vale: un tope es una cantidad positiva de dólares, como 5 o 5,50, o bien off",
            "\"{typed}\" is not valid: a cap is a positive amount of dollars, such as 5 or 5.50, or off"
        )
    })
}

/// Reads `85` or `85%`. `0` and `off` are never.
pub fn parse_percent(typed: &str) -> Result<Option<f64>, String> {
    let percent = amount(fold(typed).trim_end_matches(['%', ' ']));
    percent.filter(|percent| percent.is_none_or(|percent| (1.0..=100.0).contains(&percent))).ok_or_else(|| {
        say!(
            "«{}» no vale: escribe un porcentaje de 1 a 100, como 85, o bien off",
            "\"{}\" is not valid: write a percentage from 1 to 100, such as 85, or off",
            one_line(typed.trim())
        )
    })
}

/// Reads `at_cap`, and says whether it is to stop.
pub fn parse_at_cap(typed: &str) -> Result<bool, String> {
    match fold(typed).as_str() {
        "warn" | "avisar" | "avisa" => Ok(false),
        "stop" | "parar" | "para" | "detener" => Ok(true),
        _ => Err(say!("«{}» no vale; valen: warn, stop", "\"{}\" is not valid; valid: warn, stop", one_line(typed))),
    }
}

pub fn is_off(typed: &str) -> bool {
    matches!(fold(typed).as_str(), "" | "off" | "no" | "false" | "none" | "ninguno")
}

/// The last separator is the decimal one, and any of the other kind before it marks thousands.
fn amount(word: &str) -> Option<Option<f64>> {
    if is_off(word) {
        return (!word.is_empty()).then_some(None);
    }
    let thousands = if word.rfind(',') > word.rfind('.') { '.' } else { ',' };
    let plain = word.replace(thousands, "").replace(',', ".");
    let value: f64 = plain.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| plain.parse().ok())??;
    value.is_finite().then_some((value > 0.0).then_some(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_usual_spelling_of_a_cap_is_the_same_amount() {
        for typed in ["5.5", "5,50", "$5.50", " 5,50 $", "US$ 5.5", "5.5 USD"] {
            assert_eq!(parse_dollars(typed), Ok(Some(5.5)), "{typed}");
        }
        assert_eq!(["1,200.50", "1.200,50"].map(parse_dollars), [Ok(Some(1200.5)), Ok(Some(1200.5))]);
        assert_eq!(["0", "Off", "0.125"].map(parse_dollars), [Ok(None), Ok(None), Ok(Some(0.125))]);
    }

    #[test]
    fn a_cap_is_in_points_only_if_it_says_so() {
        for typed in ["2.5%", "2,5 %", "%2.5", "2.5 Points", "2,5 puntos", "2.5pts"] {
            assert_eq!(parse_cap(typed), Ok(Some(Amount { value: 2.5, unit: Unit::Points })), "{typed}");
        }
        assert_eq!(parse_cap("20"), Ok(Some(Amount { value: 20.0, unit: Unit::Dollars })));
        assert_eq!(["0%", "off"].map(parse_cap), [Ok(None), Ok(None)]);
        for typed in ["0.15%", "101%", "-5%", "$5%", "%"] {
            assert!(parse_cap(typed).unwrap_err().contains("from 1% to 100%"), "{typed}");
        }
    }

    #[test]
    fn anything_else_gets_a_message_that_names_the_cause() {
        for typed in ["-5", "five", "nan", "inf", "1e3", "5€", "$", "1.2.3"] {
            assert!(parse_dollars(typed).unwrap_err().contains("positive amount"), "{typed}");
        }
        assert!(parse_dollars("1,000").unwrap_err().contains("two ways: write 1000"));
        assert!(["0.85", "101", "-1"].iter().all(|typed| parse_percent(typed).is_err()));
        assert_eq!(parse_percent("85 %"), Ok(Some(85.0)));
    }
}
