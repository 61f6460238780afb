//! Days, weeks and months, and dates as people type them.

use chrono::{Datelike, Days, Months, NaiveDate, Weekday};

use crate::text::fold;

/// Each day with its names: Spanish, English, then their short forms.
pub const WEEKDAYS: [(Weekday, &[&str]); 7] = [
    (Weekday::Sun, &["domingo", "sunday", "dom", "sun"]),
    (Weekday::Mon, &["lunes", "monday", "lun", "mon"]),
    (Weekday::Tue, &["martes", "tuesday", "mar", "tue", "tues"]),
    (Weekday::Wed, &["miércoles", "wednesday", "mie", "wed"]),
    (Weekday::Thu, &["jueves", "thursday", "jue", "thu", "thur", "thurs"]),
    (Weekday::Fri, &["viernes", "friday", "vie", "fri"]),
    (Weekday::Sat, &["sábado", "saturday", "sab", "sat"]),
];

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

/// `today`, `yesterday`, a day of the week, a time ago, or a date with the year first. With the year last, day and
/// month cannot be told apart.
pub fn parse_date(typed: &str, today: NaiveDate) -> Option<NaiveDate> {
    let typed = fold(typed);
    written_date(&typed, today).or_else(|| weekday(&typed, today)).or_else(|| days_ago(&typed, today))
}

/// `5h`, `24 hours ago` or `hace 2 horas`, in hours.
pub fn parse_hours_ago(typed: &str) -> Option<u32> {
    let (count, unit) = time_ago(&fold(typed))?;
    matches!(unit.as_str(), "h" | "hr" | "hour" | "hora").then_some(count)
}

/// The latest day of that name. It may be today, unless it is called the last one.
fn weekday(typed: &str, today: NaiveDate) -> Option<NaiveDate> {
    let words = typed.split_whitespace().filter(|word| !matches!(*word, "el" | "este" | "this"));
    let (past, name): (Vec<_>, Vec<_>) = words.partition(|word| matches!(*word, "last" | "pasado"));
    let (day, _) = WEEKDAYS.iter().find(|(_, names)| names.iter().any(|known| name == [fold(known)]))?;
    Some(Period::Week(*day).start(if past.is_empty() { today } else { today.pred_opt()? }))
}

/// `m` alone is not taken: it could be minutes or months.
fn days_ago(typed: &str, today: NaiveDate) -> Option<NaiveDate> {
    let (count, unit) = time_ago(typed)?;
    match unit.as_str() {
        "d" | "day" | "dia" => today.checked_sub_days(Days::new(count.into())),
        "w" | "week" | "sem" | "semana" => today.checked_sub_days(Days::new(u64::from(count) * 7)),
        "mo" | "month" | "me" | "mese" => today.checked_sub_months(Months::new(count)),
        "y" | "year" | "ano" => today.checked_sub_months(Months::new(count.checked_mul(12)?)),
        _ => None,
    }
}

/// The count and the unit, less a final `s`, of `7d`, `2 weeks ago` or `hace 3 dias`.
fn time_ago(typed: &str) -> Option<(u32, String)> {
    let span = typed.trim_start_matches("hace").trim_end_matches("ago").trim_matches([' ', '.', '-']);
    let (count, unit) = span.split_at(span.find(|c: char| !c.is_ascii_digit())?);
    let unit = unit.trim_start_matches([' ', '.', '-']);
    Some((count.parse().ok()?, unit.strip_suffix('s').unwrap_or(unit).to_owned()))
}

fn written_date(typed: &str, today: NaiveDate) -> Option<NaiveDate> {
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
    fn a_day_can_be_named_or_counted_back_in_either_language() {
        let wednesday = date("2026-12-02");
        let cases: [(&[&str], &str); 5] = [
            (&["tuesday", "Tue", "el martes", "last tuesday", "1d", "hace 1 día"], "2026-12-01"),
            (&["wednesday", "MIÉRCOLES", "miercoles", "0d"], "2026-12-02"),
            (&["last wednesday", "el miércoles pasado", "7d", "7D", "7 days ago", "1w", "1 semana"], "2026-11-25"),
            (&["2mo", "2 months", "hace 2 meses", "2.months.ago"], "2026-10-02"),
            (&["1y", "hace 1 año", "12 meses"], "2025-12-02"),
        ];
        for (spellings, day) in cases {
            spellings.iter().for_each(|typed| assert_eq!(parse_date(typed, wednesday), Some(date(day)), "{typed}"));
        }
        for typed in ["3m", "7", "d", "1.5d", "last", "next tuesday", "4000000000y"] {
            assert_eq!(parse_date(typed, wednesday), None, "{typed}");
        }
        assert_eq!(["5h", "Hace 24 horas", "5d"].map(parse_hours_ago), [Some(5), Some(24), None]);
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
