//! Time zones: the one in which a report's days begin, or the one that `/usage` names.
//!
//! Named zones come from jiff, whose database is plain bytes. chrono-tz's tables would be relocated at each start of pw,
//! which takes two megabytes in every process.

use std::ops::Range;

use anyhow::{Context, Result};
use chrono::{DateTime, FixedOffset, Local, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta};
use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::model::{DAY, MINUTE, Millis};

#[derive(Clone, Debug, PartialEq)]
pub enum Zone {
    Local,
    Named(TimeZone),
    Fixed(FixedOffset),
}

impl Zone {
    /// `Europe/Madrid` in any case, `local`, or an offset such as `+05:30` or `UTC-3`.
    pub fn parse(typed: &str) -> Result<Self> {
        let name = typed.trim().replace(' ', "_").to_lowercase();
        let named = || TimeZone::get(&name).ok().filter(|zone| !zone.is_unknown()).map(Self::Named);
        (name == "local").then_some(Self::Local).or_else(named).or_else(|| offset(&name).map(Self::Fixed)).with_context(
            || {
                say!(
                    "--timezone: no conozco la zona «{typed}»; escribe una como Europe/Madrid, UTC o +05:30",
                    "--timezone: unknown time zone \"{typed}\"; write one like Europe/Madrid, UTC or +05:30"
                )
            },
        )
    }

    pub fn local(&self, at: Millis) -> NaiveDateTime {
        let instant = DateTime::from_timestamp_millis(at).unwrap_or_default();
        match self {
            Self::Local => instant.with_timezone(&Local).naive_local(),
            Self::Named(zone) => {
                let offset = zone.to_offset(Timestamp::from_millisecond(at).unwrap_or_default());
                let ahead = TimeDelta::seconds(offset.seconds().into());
                instant.naive_utc().checked_add_signed(ahead).unwrap_or_default()
            }
            Self::Fixed(offset) => instant.with_timezone(offset).naive_local(),
        }
    }

    /// When the zone's clocks show this. Where they go back and show it twice, the second time.
    pub fn instant(&self, local: NaiveDateTime) -> Option<Millis> {
        let as_utc = |time: NaiveDateTime| time.and_utc().timestamp_millis();
        let offsets = [as_utc(local) - DAY, as_utc(local) + DAY].map(|near| as_utc(self.local(near)) - near);
        offsets.into_iter().map(|offset| as_utc(local) - offset).filter(|at| self.local(*at) == local).max()
    }

    pub fn day(&self, at: Millis) -> NaiveDate {
        self.local(at).date()
    }

    /// From a day's first instant to the next day's. They are searched for, since a change of clocks can skip midnight.
    pub fn span(&self, day: NaiveDate) -> Range<Millis> {
        let in_utc = day.and_time(NaiveTime::MIN).and_utc().timestamp_millis();
        let quarters = || (in_utc - DAY..in_utc + 2 * DAY).step_by(15 * MINUTE as usize);
        let start = quarters().find(|at| self.day(*at) >= day).unwrap_or(in_utc);
        start..quarters().find(|at| self.day(*at) > day).unwrap_or(in_utc + DAY)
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
    fn a_day_whose_midnight_is_skipped_starts_at_one() {
        let zone = Zone::parse("America/Havana").unwrap();
        let day = zone.span("2026-03-08".parse().unwrap());
        assert_eq!(
            [day.start, day.end].map(|at| zone.local(at).to_string()),
            ["2026-03-08 01:00:00", "2026-03-09 00:00:00"]
        );
    }

    #[test]
    fn a_time_that_comes_twice_is_the_later_and_one_that_is_skipped_is_none() {
        let in_utc = |local: &str| {
            let at = Zone::parse("Europe/Madrid").unwrap().instant(local.parse().unwrap())?;
            Some(DateTime::from_timestamp_millis(at)?.format("%H:%M").to_string())
        };
        let found = ["2026-07-01T12:00:00", "2026-10-25T02:30:00", "2026-03-29T02:30:00"].map(in_utc);
        assert_eq!(found, [Some("10:00".into()), Some("01:30".into()), None]);
    }

    #[test]
    fn a_zone_is_a_name_in_any_case_or_an_offset() {
        assert_eq!(Zone::parse(" america/new york").unwrap(), Zone::Named(TimeZone::get("America/New_York").unwrap()));
        for (typed, minutes) in [("+05:30", 330), ("+0545", 345), ("UTC-3", -180), ("gmt+10", 600)] {
            assert_eq!(Zone::parse(typed).unwrap(), Zone::Fixed(FixedOffset::east_opt(minutes * 60).unwrap()));
        }
        for typed in ["", "Mars/Olympus", "+", "+25", "5", "+5:3", "+530", "+05:30x"] {
            assert!(Zone::parse(typed).is_err(), "{typed}");
        }
    }
}
