//! The text of `/usage`, the only place where Claude Code tells of a model's own weekly limit.

use chrono::{Datelike, Days, Month, NaiveDate, NaiveTime};

use crate::model::limits::{Reading, Window};
use crate::model::time::zone::Zone;
use crate::model::{DAY, Millis};
use crate::text::{excerpt, one_line};

/// The limits that the text lists. Anything else in it is passed over.
pub fn read(text: &str, now: Millis) -> Vec<Reading> {
    text.lines().filter_map(|line| reading(&one_line(line), now)).collect()
}

/// `Current week (Fable): 12% used · resets Mar 9 at 7am (Europe/Lisbon)`
fn reading(line: &str, now: Millis) -> Option<Reading> {
    let (label, rest) = line.strip_prefix("Current ")?.split_once(':')?;
    let window = match label {
        "session" => Window::FiveHours,
        "week (all models)" | "week" => Window::Week,
        _ => {
            let model = label.strip_prefix("week (")?.strip_suffix(')')?;
            Window::ModelWeek(excerpt(model.strip_suffix(" only").unwrap_or(model), 24))
        }
    };
    let (percent, rest) = rest.split_once("% used")?;
    let resets_at = rest.split_once("resets ").and_then(|(_, when)| reset(when, now));
    Some(Reading { window, percent: percent.trim().parse().ok()?, resets_at })
}

fn reset(text: &str, now: Millis) -> Option<Millis> {
    match text.split_once('(') {
        Some((when, zone)) => next(when, &Zone::parse(zone.split(')').next()?).ok()?, now),
        None => next(text, &Zone::Local, now),
    }
}

/// The next `4pm`, `Mar 9 at 7:30am`, `Mar 9, 7am` or `Jan 3, 2027, 4am` in a zone.
fn next(when: &str, zone: &Zone, now: Millis) -> Option<Millis> {
    let words: Vec<&str> = when.split([' ', ',']).filter(|word| !word.is_empty() && *word != "at").collect();
    let (time, date) = words.split_last()?;
    let (hour, half) = time.split_at_checked(time.len().checked_sub(2)?)?;
    let minutes = if hour.contains(':') { "" } else { ":00" };
    let time = NaiveTime::parse_from_str(&format!("{hour}{minutes}{half}"), "%I:%M%p").ok()?;
    let today = zone.day(now);
    let on = |year, month: &str, day: &str| {
        NaiveDate::from_ymd_opt(year, month.parse::<Month>().ok()?.number_from_month(), day.parse().ok()?)
    };
    let (dates, grace) = match *date {
        [] => (vec![Some(today), today.checked_add_days(Days::new(1))], 0),
        // A date that has only just passed is not next year's.
        [month, day] => ((-1..=1).map(|ahead| on(today.year() + ahead, month, day)).collect(), DAY),
        [month, day, year] => (vec![on(year.parse().ok()?, month, day)], DAY),
        _ => return None,
    };
    dates.into_iter().filter_map(|date| zone.instant(date?.and_time(time))).find(|at| *at > now - grace)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::claude::instant;
    use crate::testing::seeded;

    const TEXT: &str = "You are using your subscription\r\n\r\n\
        Current session: 12% used · resets 4pm (UTC)\r\n\
        Current week (all models): 48% used · resets Mar 9 at 7am (Europe/Lisbon)\r\n\
        Current week (Fable): 0% used\r\n\r\n\
        71% of your usage was at long context\r\n";

    #[test]
    fn each_listed_limit_is_read_and_nothing_else() {
        let found: Vec<_> = read(TEXT, instant("2027-03-05T10:00:00Z").unwrap())
            .into_iter()
            .map(|reading| (reading.window, reading.percent, reading.resets_at))
            .collect();
        let expected = [
            (Window::FiveHours, 12.0, instant("2027-03-05T16:00:00Z")),
            (Window::Week, 48.0, instant("2027-03-09T07:00:00Z")),
            (Window::ModelWeek("Fable".into()), 0.0, None),
        ];
        assert_eq!(found, expected);
        assert_eq!(read("Total cost: $0.0000\nUsage: 0 input, 0 output", 0), []);
    }

    #[test]
    fn a_reset_is_the_next_such_time_in_its_zone() {
        for (text, now, expected) in [
            ("Jan 2, 7am (UTC)", "2026-12-30T10:00:00Z", "2027-01-02T07:00:00Z"),
            ("Jan 3, 2027, 4am (UTC)", "2026-12-30T10:00:00Z", "2027-01-03T04:00:00Z"),
            ("Mar 29 at 7:30pm (Europe/Lisbon)", "2027-03-25T10:00:00Z", "2027-03-29T18:30:00Z"),
            ("12am (Asia/Kolkata)", "2027-03-25T20:00:00Z", "2027-03-26T18:30:00Z"),
            ("Dec 31, 11pm (UTC)", "2027-01-01T00:00:30Z", "2026-12-31T23:00:00Z"),
        ] {
            assert_eq!(reset(text, instant(now).unwrap()), instant(expected), "{text}");
        }
        assert_eq!(reset("4pm (Mars/Olympus)", 0), None);
        assert!(reset("Jan 3, 2027, 4am", 0).is_some());
    }

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn damage_costs_at_most_the_lines_that_it_touches(damaged in crate::testing::damaged(TEXT.as_bytes())) {
            let text = format!("{}\nCurrent week (Opus): 7% used", String::from_utf8_lossy(&damaged));
            prop_assert_eq!(read(&text, 0).pop().map(|reading| reading.percent), Some(7.0));
        }
    }
}
