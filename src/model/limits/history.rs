//! One limit's readings put in order: its periods, and the steps from each reading to the next.

use std::ops::Range;

use super::{Reading, Window};
use crate::model::sorting::Sorting;
use crate::model::{HOUR, MINUTE, Millis};

/// Replies in flight together can step back this many points.
const SLIP: f64 = 2.0;
/// A fall of more than this needs no second reading to be believed.
const PLAIN_FALL: f64 = 10.0;
/// A low reading was only late if the figure is back within this time and this many readings.
const BACK_WITHIN: (Millis, usize) = (15 * MINUTE, 16);
/// How many earlier periods a reading may return to, as after signing in to another plan and back.
const OPEN_PERIODS: usize = 8;

/// A limit from one renewal to the next.
#[derive(Clone, Debug, PartialEq)]
pub struct Period {
    pub first_read_at: Millis,
    pub last_read_at: Millis,
    pub resets_at: Option<Millis>,
    /// What had been used at the first reading.
    pub unseen: f64,
    /// The last reading.
    pub used: f64,
    /// The figure before it, if it began ahead of time: the limit renewed early, or grew.
    pub fell_from: Option<f64>,
    /// What its readings are rounded to.
    pub grain: f64,
}

/// From one reading to the next. It holds the requests after `from`, up to and with `to`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Step {
    pub period: usize,
    pub from: Millis,
    pub to: Millis,
    pub rise: f64,
}

#[derive(Clone, Debug)]
pub struct History {
    pub window: Window,
    /// In the order in which they began.
    pub periods: Vec<Period>,
    /// In order of time. Those of a period add up to its `used` less its `unseen`.
    pub steps: Vec<Step>,
}

impl History {
    /// Takes this window's readings from `readings`, which may come in any order and more than once.
    pub fn new(window: &Window, readings: &[(Millis, Reading)]) -> Self {
        let is_sound = |(at, reading): &&(Millis, Reading)| {
            reading.window == *window && reading.is_plausible() && reading.resets_at.is_none_or(|reset| *at < reset)
        };
        let mut readings: Vec<_> = readings.iter().filter(is_sound).collect();
        readings.sort_with(|a, b| a.0.cmp(&b.0).then(b.1.percent.total_cmp(&a.1.percent)));
        readings.dedup_by_key(|(at, _)| *at);

        let mut history = Self { window: window.clone(), periods: Vec::new(), steps: Vec::new() };
        // Each period's highest reading so far.
        let mut highs: Vec<f64> = Vec::new();
        let mut previous_at = Millis::MIN;
        for (index, (at, reading)) in readings.iter().enumerate() {
            let known = history.period_of(*at, reading);
            let later = &readings[index + 1..];
            match known.filter(|period| !has_fallen(highs[*period], *at, reading.percent, later)) {
                Some(period) => {
                    let rise = (reading.percent - highs[period]).max(0.0);
                    highs[period] = highs[period].max(reading.percent);
                    history.steps.push(Step { period, from: previous_at, to: *at, rise });
                    history.periods[period].take(*at, reading);
                }
                None => {
                    history.begin_period(*at, reading);
                    highs.push(reading.percent);
                }
            }
            previous_at = *at;
        }
        history.end_at_last_readings(&highs);
        history
    }

    /// The step that holds a request made at this time.
    pub fn step_at(&self, at: Millis) -> Option<usize> {
        let index = self.steps.partition_point(|step| step.to < at);
        self.steps.get(index).is_some_and(|step| step.from < at).then_some(index)
    }

    /// The periods' indexes, the one that was read last first.
    pub fn latest_first(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.periods.len()).collect();
        order.sort_on(|index| std::cmp::Reverse(self.periods[*index].last_read_at));
        order
    }

    fn period_of(&self, at: Millis, reading: &Reading) -> Option<usize> {
        // `/usage` rounds the time of a renewal.
        let slack = (self.window.length() / 10).min(2 * HOUR);
        let holds = |period: &Period| match period.resets_at.zip(reading.resets_at) {
            Some((ours, its)) => ours.abs_diff(its) <= slack as u64,
            None => at < period.ends_at(&self.window),
        };
        (0..self.periods.len()).rev().take(OPEN_PERIODS).find(|index| holds(&self.periods[*index]))
    }

    fn begin_period(&mut self, at: Millis, reading: &Reading) {
        let cut_short = self.periods.last().filter(|last| at < last.ends_at(&self.window));
        let mut period = Period {
            first_read_at: at,
            last_read_at: at,
            resets_at: None,
            unseen: reading.percent,
            used: reading.percent,
            fell_from: cut_short.map(|last| last.used).filter(|before| *before > reading.percent),
            grain: 1.0,
        };
        period.take(at, reading);
        self.periods.push(period);
    }

    /// The band shows the last reading, even one below an earlier one. So the latest rises give way to it.
    fn end_at_last_readings(&mut self, highs: &[f64]) {
        let mut excess: Vec<f64> = self.periods.iter().zip(highs).map(|(period, high)| high - period.used).collect();
        for step in self.steps.iter_mut().rev() {
            let given_up = step.rise.min(excess[step.period]);
            step.rise -= given_up;
            excess[step.period] -= given_up;
        }
        for period in &mut self.periods {
            period.unseen = period.unseen.min(period.used);
        }
    }
}

impl Period {
    /// From its first reading to its last.
    pub fn times(&self) -> Range<Millis> {
        self.first_read_at..self.last_read_at + 1
    }

    pub fn ends_at(&self, window: &Window) -> Millis {
        self.resets_at.unwrap_or(self.first_read_at + window.length())
    }

    fn take(&mut self, at: Millis, reading: &Reading) {
        self.last_read_at = at;
        self.used = reading.percent;
        self.resets_at = reading.resets_at.or(self.resets_at);
        if reading.percent.fract() != 0.0 {
            self.grain = 0.1;
        }
    }
}

/// Whether a reading below the highest so far is a true fall, and not one that came late.
fn has_fallen(high: f64, at: Millis, percent: f64, later: &[&(Millis, Reading)]) -> bool {
    if percent >= high - SLIP {
        return false;
    }
    let Some((_, next)) = later.first() else { return percent < high - PLAIN_FALL };
    let mut soon = later.iter().take(BACK_WITHIN.1).take_while(|(then, _)| then - at <= BACK_WITHIN.0);
    next.percent < high && !soon.any(|(_, reading)| reading.percent >= high)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::DAY;

    /// From (hour, percent, day of renewal): each period's unseen points, rises and last reading.
    fn periods(readings: &[(Millis, f64, Millis)]) -> Vec<(f64, f64, f64)> {
        let dated = |&(hour, percent, day): &(Millis, f64, Millis)| {
            (hour * HOUR, Reading { window: Window::Week, percent, resets_at: Some(day * DAY) })
        };
        let history = History::new(&Window::Week, &readings.iter().map(dated).collect::<Vec<_>>());
        let rises = |index| history.steps.iter().filter(|step| step.period == index).map(|step| step.rise).sum();
        history.periods.iter().enumerate().map(|(index, period)| (period.unseen, rises(index), period.used)).collect()
    }

    #[test]
    fn readings_out_of_order_repeated_or_absurd_make_one_period() {
        let readings =
            [(3, 14.0, 7), (1, 9.0, 7), (2, 12.0, 7), (2, 12.0, 7), (4, 13.0, 7), (5, 9e9, 7), (6, 104.0, 7)];
        assert_eq!(periods(&readings), [(9.0, 95.0, 104.0)]);
    }

    #[test]
    fn a_late_reading_is_no_renewal() {
        assert_eq!(periods(&[(1, 40.0, 7), (2, 60.0, 7), (3, 41.0, 7), (4, 61.0, 7)]), [(40.0, 21.0, 61.0)]);
        assert_eq!(periods(&[(1, 40.0, 1), (25, 2.0, 8), (26, 40.0, 1)]), [(40.0, 0.0, 40.0), (2.0, 0.0, 2.0)]);
    }

    #[test]
    fn the_rises_end_at_the_last_reading() {
        assert_eq!(periods(&[(1, 40.0, 7), (2, 45.0, 7), (3, 44.0, 7)]), [(40.0, 4.0, 44.0)]);
        assert_eq!(periods(&[(1, 40.0, 7), (2, 41.0, 7), (3, 36.0, 7)]), [(36.0, 0.0, 36.0)]);
    }

    #[test]
    fn an_early_renewal_or_a_larger_limit_begins_a_period() {
        for (fallen, renewal) in [(0.0, 7), (0.0, 9), (40.0, 7)] {
            let readings = [(1, 50.0, 7), (2, 60.0, 7), (3, fallen, renewal), (4, fallen + 3.0, renewal)];
            assert_eq!(periods(&readings), [(50.0, 10.0, 60.0), (fallen, 3.0, fallen + 3.0)]);
        }
    }

    #[test]
    fn two_plans_in_one_folder_keep_their_own_periods() {
        let readings = [(1, 50.0, 7), (2, 52.0, 7), (3, 5.0, 4), (4, 9.0, 4), (5, 53.0, 7)];
        assert_eq!(periods(&readings), [(50.0, 3.0, 53.0), (5.0, 4.0, 9.0)]);
    }
}
