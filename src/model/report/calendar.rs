//! Days, weeks and months, and dates as people type them.

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use crate::text::fold;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Period {
    Day,
    /// From this day of the week.
    Week(Weekday),
    Month,
}

impl Period {
    /// The first day of the period that holds `day`.
    pub fn start(self, day: NaiveDate) -> NaiveDate {
        let into = match self {
            Self::Day => 0,
            Self::Week(first) => day.weekday().days_since(first),
            Self::Month => day.day0(),
        };
        day - Days::new(into.into())
    }

    /// The first day of the last `count` periods, of which today's is one.
    pub fn start_of_last(self, count: u32, today: NaiveDate) -> NaiveDate {
        let (start, earlier) = (self.start(today), count.saturating_sub(1));
        let first = match self {
            Self::Day => start.checked_sub_days(Days::new(earlier.into())),
            Self::Week(_) => start.checked_sub_days(Days::new(u64::from(earlier) * 7)),
            Self::Month => start.checked_sub_months(Months::new(earlier)),
        };
        first.unwrap_or(NaiveDate::MIN)
    }

    pub fn name(self, start: NaiveDate) -> String {
        start.format(if self == Self::Month { "%Y-%m" } else { "%Y-%m-%d" }).to_string()
    }
}

/// `today`, `yesterday`, or a date with the year first. With the year last, day and month cannot be told apart.
pub fn parse_date(typed: &str, today: NaiveDate) -> Option<NaiveDate> {
    let typed = fold(typed);
    let (year, month, day) = match typed.split(['-', '/', '.', ' ']).collect::<Vec<_>>()[..] {
        ["today" | "hoy"] => return Some(today),
        ["yesterday" | "ayer"] => return today.pred_opt(),
        [digits] if digits.len() == 8 => (digits.get(..4)?, digits.get(4..6)?, digits.get(6..)?),
        [year, month, day] if year.len() == 4 => (year, month, day),
        _ => return None,
    };
    NaiveDate::from_ymd_opt(year.parse().ok()?, month.parse().ok()?, day.parse().ok()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn date(text: &str) -> NaiveDate {
        text.parse().unwrap()
    }

    #[test]
    fn a_date_has_many_spellings_but_the_year_comes_first() {
        let today = date("2026-12-02");
        for typed in ["20261201", "2026-12-01", " 2026/12/1 ", "2026.12.01", "Yesterday", "AYER"] {
            assert_eq!(parse_date(typed, today), Some(date("2026-12-01")), "{typed}");
        }
        assert_eq!(parse_date("Hoy", today), Some(today));
        for typed in ["", "01/12/2026", "26-12-01", "2026-02-30", "2026-12", "2026121", "01122026", "202ñ120"] {
            assert_eq!(parse_date(typed, today), None, "{typed}");
        }
    }

    #[test]
    fn the_last_periods_include_the_current_one() {
        let friday = date("2027-01-01");
        let periods = [Period::Day, Period::Week(Weekday::Sun), Period::Week(Weekday::Fri), Period::Month];
        let starts = periods.map(|period| period.name(period.start_of_last(2, friday)));
        assert_eq!(starts, ["2026-12-31", "2026-12-20", "2026-12-25", "2026-12"]);
        assert_eq!(Period::Month.start_of_last(u32::MAX, friday), NaiveDate::MIN);
    }
}
