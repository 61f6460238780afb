//! Numbers, money, durations and local times. Instants and durations come in milliseconds.

use chrono::{DateTime, Datelike, Local};

use super::{Lang, UNKNOWN};

pub fn number(n: u64, lang: Lang) -> String {
    let digits = n.to_string();
    let mut grouped = String::with_capacity(digits.len() * 4 / 3);
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            grouped.push(lang.pick('.', ','));
        }
        grouped.push(digit);
    }
    grouped
}

/// For where there is little room: `950`, `18k`, `1.2M`.
pub fn short_number(n: u64, lang: Lang) -> String {
    match n {
        ..1_000 => n.to_string(),
        1_000..999_500 => format!("{}k", (n + 500) / 1_000),
        _ => format!("{:.1}M", n as f64 / 1e6).replace('.', lang.pick(",", ".")),
    }
}

pub fn number_or_unknown(n: Option<u64>, lang: Lang) -> String {
    n.map_or_else(|| UNKNOWN.to_owned(), |n| number(n, lang))
}

/// US dollars to the cent. A real cost under half a cent is not shown as nothing.
pub fn money(usd: f64, lang: Lang) -> String {
    let cents = (usd * 100.0).round() as u64;
    let (under, cents) = if cents == 0 && usd > 0.0 { ("<", 1) } else { ("", cents) };
    let (whole, cents) = (number(cents / 100, lang), cents % 100);
    tr!(lang, "{under}{whole},{cents:02} $", "{under}${whole}.{cents:02}")
}

/// Marks a figure as an estimate, unless it is already only a bound, as `<$0.01` is.
pub fn estimated(figure: String) -> String {
    if figure.starts_with('<') { figure } else { format!("≈{figure}") }
}

pub fn money_or_unknown(usd: Option<f64>, lang: Lang) -> String {
    usd.map_or_else(|| UNKNOWN.to_owned(), |usd| money(usd, lang))
}

/// A whole percentage that reads 100% only when it is.
pub fn percent(value: f64) -> String {
    let rounded = if value < 100.0 { value.round().min(99.0) } else { value.round() };
    format!("{rounded}%")
}

/// A part's percentage of a whole, which reads 0% only when it is.
pub fn percent_of(part: f64, whole: f64) -> String {
    // The parts of a sum of floats can add up to a hair less than it.
    let value = (part / whole * 1e8).round() / 1e6;
    if part > 0.0 && value < 0.5 { "<1%".to_owned() } else { percent(value) }
}

/// To the second under an hour: `45s`, `1m12s`, `2h05m`, `3d04h`.
pub fn duration(millis: i64) -> String {
    let seconds = millis.max(0) / 1000;
    match seconds {
        ..60 => format!("{seconds}s"),
        60..3600 => format!("{}m{:02}s", seconds / 60, seconds % 60),
        3600..86_400 => format!("{}h{:02}m", seconds / 3600, seconds / 60 % 60),
        _ => format!("{}d{:02}h", seconds / 86_400, seconds / 3600 % 24),
    }
}

/// To the minute, for what is redrawn no more often: `<1m`, `42m`, `2h05m`.
pub fn minutes(millis: i64) -> String {
    match millis / 60_000 {
        ..1 => "<1m".to_owned(),
        whole @ 1..=60 => format!("{whole}m"),
        _ => duration(millis),
    }
}

/// A forecast, in steps that grow with the distance so as to claim no precision that it lacks.
pub fn roughly(millis: i64) -> String {
    let minutes = millis / 60_000;
    let nearest = |step: i64| ((minutes + step / 2) / step).max(1);
    match minutes {
        ..58 => format!("~{} min", nearest(5) * 5),
        58..2160 => format!("~{} h", nearest(60)),
        _ => format!("~{} d", nearest(1440)),
    }
}

pub fn local(at: i64) -> DateTime<Local> {
    DateTime::from_timestamp_millis(at).unwrap_or_default().with_timezone(&Local)
}

/// `09:14:02`
pub fn clock(at: i64) -> String {
    local(at).format("%H:%M:%S").to_string()
}

/// `09:14`
pub fn clock_minutes(at: i64) -> String {
    local(at).format("%H:%M").to_string()
}

/// `2026-12-25 09:14`
pub fn date_and_time(at: i64) -> String {
    local(at).format("%Y-%m-%d %H:%M").to_string()
}

/// `22:00` on the day of `now`, else `vie 9, 22:00`.
pub fn moment(at: i64, now: i64, lang: Lang) -> String {
    let time = local(at);
    if time.date_naive() == local(now).date_naive() {
        return clock_minutes(at);
    }
    format!("{} {}, {}", weekday(&time, lang), time.day(), clock_minutes(at))
}

/// `vie`
pub fn weekday(day: &impl Datelike, lang: Lang) -> &'static str {
    let days =
        lang.pick(["lun", "mar", "mié", "jue", "vie", "sáb", "dom"], ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"]);
    days[day.weekday().num_days_from_monday() as usize]
}

/// `dic`, `Dec`
pub fn month_name(day: impl Datelike, lang: Lang) -> &'static str {
    lang.pick(
        ["ene", "feb", "mar", "abr", "may", "jun", "jul", "ago", "sep", "oct", "nov", "dic"],
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"],
    )[day.month0() as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_and_money_follow_the_language() {
        assert_eq!([0, 999, 9550, 2_431_870].map(|n| number(n, Lang::Es)), ["0", "999", "9.550", "2.431.870"]);
        assert_eq!([999, 17_500, 999_500].map(|n| short_number(n, Lang::Es)), ["999", "18k", "1,0M"]);
        assert_eq!(number(222_807, Lang::En), "222,807");
        assert_eq!([0.0, 0.001, 1234.567].map(|usd| money(usd, Lang::En)), ["$0.00", "<$0.01", "$1,234.57"]);
        assert_eq!(money(1234.5, Lang::Es), "1.234,50 $");
        assert_eq!([0.001, 0.5].map(|usd| estimated(money(usd, Lang::En))), ["<$0.01", "≈$0.50"]);
    }

    #[test]
    fn a_limit_reads_full_only_when_it_is() {
        assert_eq!([0.4, 79.5, 99.7, 100.0].map(percent), ["0%", "80%", "99%", "100%"]);
    }

    #[test]
    fn durations_keep_two_units() {
        let shown = [-5, 45_000, 72_000, 7_500_000, 273_600_000].map(duration);
        assert_eq!(shown, ["0s", "45s", "1m12s", "2h05m", "3d04h"]);
        assert_eq!([59_000, 2_521_000, 7_500_000].map(minutes), ["<1m", "42m", "2h05m"]);
    }

    #[test]
    fn forecasts_are_rounder_the_further_they_look() {
        let shown = [1, 23, 59, 200, 3000].map(|minutes| roughly(minutes * 60_000));
        assert_eq!(shown, ["~5 min", "~25 min", "~1 h", "~3 h", "~2 d"]);
    }
}
