//! How much of the week each remaining day can have.

use super::day::start_of_day;
use crate::model::limits::{Limits, Window};
use crate::model::{DAY, Millis};

/// Percentages of a weekly limit.
#[derive(Clone, Debug, PartialEq)]
pub struct Allowance {
    pub window: Window,
    pub left: f64,
    pub renews_in: Millis,
    pub per_day: f64,
    /// `None` without a reading from before today.
    pub today: Option<f64>,
}

impl Allowance {
    /// Of the weeks that hold this model's work, the one with the least left. With no model, of them all.
    pub fn at(limits: &Limits, model: Option<&str>, now: Millis) -> Option<Self> {
        let mut weeks = limits.all(now);
        weeks.retain(|week| week.window != Window::FiveHours && model.is_none_or(|model| week.window.covers(model)));
        // `/usage` may give a model's week no date, and it renews with the whole week.
        let whole_week_renews_at = limits.standing(Window::Week, now).and_then(|week| week.resets_at);
        let mut week = weeks.into_iter().max_by(|one, other| one.percent.total_cmp(&other.percent))?;
        week.resets_at = week.resets_at.or(whole_week_renews_at);
        let (left, renews_at, midnight) = ((100.0 - week.percent).max(0.0), week.resets_at?, start_of_day(now));
        let began_today = renews_at - Window::Week.length() >= midnight;
        let at_midnight = if began_today { Some(0.0) } else { limits.percent_before(&week.window, midnight) };
        Some(Self {
            window: week.window,
            left,
            renews_in: renews_at - now,
            per_day: left / ((renews_at - now) as f64 / DAY as f64).max(1.0),
            today: at_midnight.map(|then| week.percent - then).filter(|used| *used >= 0.0),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::limits::Reading;

    #[test]
    fn what_is_left_is_spread_over_the_days_and_today_needs_a_reading_from_before_it() {
        let now = start_of_day(100 * DAY) + DAY / 2;
        let after = |readings: &[(Millis, f64)]| {
            let mut limits = Limits::default();
            for (at, percent) in readings {
                limits.read(*at, &Reading { window: Window::Week, percent: *percent, resets_at: Some(now + 4 * DAY) });
            }
            Allowance::at(&limits, None, now)
        };
        let expected =
            Allowance { window: Window::Week, left: 15.0, renews_in: 4 * DAY, per_day: 3.75, today: Some(6.0) };
        assert_eq!(after(&[(now - DAY, 79.0), (now, 85.0)]), Some(expected.clone()));
        assert_eq!(after(&[(now, 85.0)]), Some(Allowance { today: None, ..expected }));
        assert_eq!(after(&[]), None);
    }

    #[test]
    fn a_models_own_week_is_the_allowance_when_it_has_less_left() {
        let mut limits = Limits::default();
        for (window, percent) in [(Window::Week, 49.0), (Window::ModelWeek("Fable".into()), 68.0)] {
            limits.read(1, &Reading { window, percent, resets_at: Some(4 * DAY) });
        }
        let left = |model| Allowance::at(&limits, model, 2).unwrap().left;
        assert_eq!([Some("claude-fable-5-2"), None, Some("claude-opus-5-5")].map(left), [32.0, 32.0, 51.0]);
    }
}
