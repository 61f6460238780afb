//! The time zone in which a report's days begin.

use anyhow::{Context, Result};
use chrono::{DateTime, FixedOffset, Local, NaiveDate};
use chrono_tz::Tz;

use crate::model::Millis;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Zone {
    Local,
    Named(Tz),
    Fixed(FixedOffset),
}

impl Zone {
    /// `Europe/Madrid` in any case, `local`, or an offset such as `+05:30` or `UTC-3`.
    pub fn parse(typed: &str) -> Result<Self> {
        let name = typed.trim().replace(' ', "_").to_lowercase();
        let named = || Tz::from_str_insensitive(&name).ok().map(Self::Named);
        (name == "local").then_some(Self::Local).or_else(named).or_else(|| offset(&name).map(Self::Fixed)).with_context(
            || {
                say!(
                    "--timezone: no conozco la zona «{typed}»; escribe una como Europe/Madrid, UTC o +05:30",
                    "--timezone: unknown time zone \"{typed}\"; write one like Europe/Madrid, UTC or +05:30"
                )
            },
        )
    }

    pub fn day(self, at: Millis) -> NaiveDate {
        let instant = DateTime::from_timestamp_millis(at).unwrap_or_default();
        match self {
            Self::Local => instant.with_timezone(&Local).date_naive(),
            Self::Named(zone) => instant.with_timezone(&zone).date_naive(),
            Self::Fixed(offset) => instant.with_timezone(&offset).date_naive(),
        }
    }
}

fn offset(name: &str) -> Option<FixedOffset> {
    let (sign, digits) = name.strip_prefix("utc").or(name.strip_prefix("gmt")).unwrap_or(name).split_at_checked(1)?;
    let unseparated = || digits.split_at_checked(2).filter(|_| digits.len() == 4);
    let (hours, minutes) = digits.split_once(':').or_else(unseparated).unwrap_or((digits, "00"));
    (minutes.len() == 2)
        .then(|| format!("{sign}{hours:0>2}:{minutes}"))?
        .parse()
        .ok()
        .filter(|_| matches!(hours.len(), 1 | 2))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_zone_is_a_name_in_any_case_or_an_offset() {
        assert_eq!(Zone::parse(" america/new york").unwrap(), Zone::Named(Tz::America__New_York));
        for (typed, minutes) in [("+05:30", 330), ("+0545", 345), ("UTC-3", -180), ("gmt+10", 600)] {
            assert_eq!(Zone::parse(typed).unwrap(), Zone::Fixed(FixedOffset::east_opt(minutes * 60).unwrap()));
        }
        for typed in ["", "Mars/Olympus", "+", "+25", "5", "+5:3", "+530", "+05:30x"] {
            assert!(Zone::parse(typed).is_err(), "{typed}");
        }
    }
}
