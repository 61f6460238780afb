//! How much of the week each remaining day can have.

use super::day::start_of_day;
use crate::model::limits::{Limits, Window};
use crate::model::{DAY, Millis};

/// Percentages of the weekly limit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allowance {
    pub left: f64,
    pub renews_in: Millis,
    pub per_day: f64,
    /// `None` without a reading from before today.
    pub today: Option<f64>,
}

impl Allowance {
    pub fn at(limits: &Limits, now: Millis) -> Option<Self> {
        let week = limits.standing(Window::Week, now)?;
        let (left, renews_at, midnight) = ((100.0 - week.percent).max(0.0), week.resets_at?, start_of_day(now));
        let began_today = renews_at - Window::Week.length() >= midnight;
        let at_midnight = if began_today { Some(0.0) } else { limits.week_before(midnight) };
        Some(Self {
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
            Allowance::at(&limits, now)
        };
        let expected = Allowance { left: 15.0, renews_in: 4 * DAY, per_day: 3.75, today: Some(6.0) };
        assert_eq!(after(&[(now - DAY, 79.0), (now, 85.0)]), Some(expected));
        assert_eq!(after(&[(now, 85.0)]), Some(Allowance { today: None, ..expected }));
        assert_eq!(after(&[]), None);
    }
}
