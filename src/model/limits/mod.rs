//! The plan's limits. They belong to the account, so every session adds its readings to the same value.

pub mod counted;
pub mod fit;
pub mod history;
mod regression;
pub mod share;
#[cfg(test)]
mod simulation;
mod stretch;
pub mod work;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::model::pricing::prices;
use crate::model::time::pace::{self, Rule};
use crate::model::{DAY, HOUR, MINUTE, Millis, SECOND};
use crate::text::fold;

/// The share of a limit at which the user is told.
pub const ALARM: f64 = 90.0;
/// The least time between two `/usage` calls for one account.
pub const ASK_EVERY: Millis = 5 * MINUTE;
const TRAIL: usize = 128;
/// Another session may write its reading while this one waits for the file.
const CLOCK_SLACK: Millis = 5 * SECOND;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Window {
    Week,
    FiveHours,
    /// A week that one model has to itself, under the name that `/usage` gives it.
    ModelWeek(String),
}

impl Window {
    pub fn length(&self) -> Millis {
        if *self == Self::FiveHours { 5 * HOUR } else { 7 * DAY }
    }

    /// As JSON has it.
    pub fn key(&self) -> &str {
        match self {
            Self::FiveHours => "five_hour",
            Self::Week => "week",
            Self::ModelWeek(model) => model,
        }
    }

    pub fn of_key(key: &str) -> Self {
        let shared = [Self::FiveHours, Self::Week].into_iter().find(|window| window.key() == key);
        shared.unwrap_or_else(|| Self::ModelWeek(key.to_owned()))
    }

    /// Whether a person who typed this means it.
    pub fn is_named(&self, typed: &str) -> bool {
        let plain = |text: &str| fold(text).replace([' ', '-', '_'], "");
        let names: &[&str] = match self {
            Self::FiveHours => &["5h", "5hour", "5hours", "5horas", "fivehour", "fivehours", "session", "sesion"],
            Self::Week => &["week", "weekly", "7d", "semana", "semanal"],
            Self::ModelWeek(model) => &[model],
        };
        names.iter().any(|name| plain(name) == plain(typed))
    }

    /// Whether a request to this model counts towards it.
    pub fn covers(&self, model: &str) -> bool {
        let Self::ModelWeek(name) = self else { return true };
        format!("{}-", prices::short_name(model)).starts_with(&format!("{}-", prices::short_name(name)))
    }

    fn pace(&self) -> Rule {
        if *self == Self::FiveHours { pace::FIVE_HOURS } else { pace::WEEK }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Reading {
    pub window: Window,
    pub percent: f64,
    pub resets_at: Option<Millis>,
}

impl Reading {
    /// A limit can be overrun a little; far more than that is no percentage.
    fn is_plausible(&self) -> bool {
        (0.0..=200.0).contains(&self.percent)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
struct Limit {
    resets_at: Option<Millis>,
    /// When the reply with the newest reading came.
    read_at: Millis,
    /// Each change of the percentage in this period.
    trail: Vec<(Millis, f64)>,
}

impl Limit {
    /// Replies in flight together can step back a point. Only a larger fall is a renewal.
    fn has_reached(&self, mark: f64) -> bool {
        let mut since_renewal = self.trail.iter().rev().take_while(|(_, percent)| *percent >= mark - 10.0);
        since_renewal.any(|(_, percent)| *percent >= mark)
    }
}

/// A limit as it stands now.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    pub window: Window,
    pub percent: f64,
    pub resets_at: Option<Millis>,
    /// When it will run out at the present pace, if that is before it renews.
    pub runs_out_at: Option<Millis>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Limits {
    five_hours: Limit,
    week: Limit,
    model_weeks: BTreeMap<String, Limit>,
    /// When any session last ran `/usage`.
    pub asked_at: Option<Millis>,
    pub economy: Option<EconomyChoice>,
    /// What `notify_command` last heard of economy, so that one session tells it for all.
    pub is_economy_announced: bool,
}

/// The user's word on economy, which holds over `economy_at` until a limit renews.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct EconomyChoice {
    pub is_on: bool,
    pub until: Option<Millis>,
}

impl Limits {
    /// Takes a reading that came with a reply at `at`, and says whether the limit has just passed the alarm.
    pub fn read(&mut self, at: Millis, reading: &Reading) -> bool {
        if !reading.is_plausible() {
            return false;
        }
        let limit = match &reading.window {
            Window::FiveHours => &mut self.five_hours,
            Window::Week => &mut self.week,
            Window::ModelWeek(name) => self.model_weeks.entry(name.clone()).or_default(),
        };
        if at < limit.read_at {
            return false;
        }
        if limit.resets_at.is_some_and(|reset| reset <= at) {
            *limit = Limit::default();
        }
        let had_sounded = limit.has_reached(ALARM);
        if limit.trail.last().is_none_or(|(_, percent)| *percent != reading.percent) {
            limit.trail.push((at, reading.percent));
            limit.trail.drain(..limit.trail.len().saturating_sub(TRAIL));
        }
        (limit.read_at, limit.resets_at) = (at, reading.resets_at.or(limit.resets_at));
        reading.percent >= ALARM && !had_sounded
    }

    /// The newest reading, even if its period is over.
    pub fn latest(&self, window: &Window) -> Option<(Millis, Reading)> {
        let limit = self.limit(window)?;
        let &(_, percent) = limit.trail.last()?;
        Some((limit.read_at, Reading { window: window.clone(), percent, resets_at: limit.resets_at }))
    }

    /// What to keep for good of a reading that has yet to be taken: nothing if it repeats the last. Otherwise it,
    /// and when the figure before it was last seen, since the change lies between the two.
    pub fn worth_keeping(&self, at: Millis, reading: &Reading) -> Vec<(Millis, Reading)> {
        let mut kept = Vec::new();
        if let Some((read_at, last)) = self.latest(&reading.window) {
            let is_repeat = last.percent == reading.percent && last.resets_at.is_none_or(|reset| at < reset);
            if is_repeat || at < read_at {
                return kept;
            }
            let changed_at = self.limit(&reading.window).and_then(|limit| limit.trail.last()).map(|(then, _)| *then);
            if changed_at != Some(read_at) {
                kept.push((read_at, last));
            }
        }
        if reading.is_plausible() {
            kept.push((at, reading.clone()));
        }
        kept.retain(is_dated);
        kept
    }

    /// Every reading that this value still holds: the present periods' changes, and the newest of each limit.
    pub fn readings(&self) -> Vec<(Millis, Reading)> {
        let mut readings = Vec::new();
        for (read_at, newest) in self.windows().filter_map(|window| self.latest(&window)) {
            let trail = self.limit(&newest.window).map_or(&[][..], |limit| &limit.trail);
            readings.extend(trail.iter().map(|&(at, percent)| (at, Reading { percent, ..newest.clone() })));
            readings.push((read_at, newest));
        }
        readings.retain(is_dated);
        readings
    }

    /// Lets any new reading win over one that is dated ahead of the clock, as all are after it is set back.
    pub fn follow_clock(&mut self, now: Millis) {
        let all = [&mut self.five_hours, &mut self.week].into_iter().chain(self.model_weeks.values_mut());
        for limit in all.filter(|limit| limit.read_at > now + CLOCK_SLACK) {
            limit.read_at = now - MINUTE;
            // Their times say nothing of the pace.
            limit.trail = limit.trail.last().map(|(_, percent)| (limit.read_at, *percent)).into_iter().collect();
        }
    }

    pub fn has_model_weeks(&self) -> bool {
        !self.model_weeks.is_empty()
    }

    /// Takes the account's next `/usage` call for the caller, if it may be made yet.
    pub fn claim_asking(&mut self, now: Millis) -> bool {
        let may_ask = self.may_ask(now);
        if may_ask {
            self.asked_at = Some(now);
        }
        may_ask
    }

    pub fn may_ask(&self, now: Millis) -> bool {
        self.asked_at.is_none_or(|at| !(-MINUTE..ASK_EVERY).contains(&(now - at)))
    }

    /// Forgets the models' weeks that `/usage` no longer lists.
    pub fn keep_model_weeks(&mut self, listed: &[Reading]) {
        self.model_weeks
            .retain(|name, _| listed.iter().any(|reading| reading.window == Window::ModelWeek(name.clone())));
    }

    /// `None` while there is no reading, or once its period is over.
    pub fn standing(&self, window: Window, now: Millis) -> Option<Standing> {
        let limit = self.limit(&window)?;
        let ends_at = limit.resets_at.unwrap_or(limit.read_at + window.length());
        let &(_, percent) = limit.trail.last().filter(|_| now < ends_at)?;
        let runs_out_at = pace::reaches(limit.trail.iter().rev().copied(), 100.0, window.pace(), now);
        let runs_out_at = runs_out_at.filter(|at| Some(*at) < limit.resets_at);
        Some(Standing { window, percent, resets_at: limit.resets_at, runs_out_at })
    }

    fn limit(&self, window: &Window) -> Option<&Limit> {
        match window {
            Window::FiveHours => Some(&self.five_hours),
            Window::Week => Some(&self.week),
            Window::ModelWeek(name) => self.model_weeks.get(name),
        }
    }

    /// Whether a limit has been at this percentage since it renewed.
    pub fn has_reached(&self, window: &Window, mark: f64) -> bool {
        self.limit(window).is_some_and(|limit| limit.has_reached(mark))
    }

    /// A limit's last percentage before an instant of its present period.
    pub fn percent_before(&self, window: &Window, instant: Millis) -> Option<f64> {
        self.limit(window)?.trail.iter().rfind(|(at, _)| *at < instant).map(|(_, percent)| *percent)
    }

    pub fn all(&self, now: Millis) -> Vec<Standing> {
        self.windows().filter_map(|window| self.standing(window, now)).collect()
    }

    fn windows(&self) -> impl Iterator<Item = Window> {
        [Window::FiveHours, Window::Week].into_iter().chain(self.model_weeks.keys().cloned().map(Window::ModelWeek))
    }

    /// The week that applies to a model: its own if it has one.
    pub fn week_for(&self, model: Option<&str>, now: Millis) -> Option<Standing> {
        let is_own =
            |window: &Window| matches!(window, Window::ModelWeek(_)) && window.covers(model.unwrap_or_default());
        self.windows().find(is_own).and_then(|own| self.standing(own, now)).or_else(|| self.standing(Window::Week, now))
    }

    /// Whether this account has had limits lately, even if they have renewed since.
    pub fn are_in_force(&self, now: Millis) -> bool {
        [&self.five_hours, &self.week].iter().any(|limit| !limit.trail.is_empty() && now - limit.read_at < 7 * DAY)
    }
}

/// A reading that came with no reply is dated long before its limit began, and would pass for an early renewal.
fn is_dated((at, reading): &(Millis, Reading)) -> bool {
    reading.resets_at.is_none_or(|reset| reset - at <= 8 * DAY)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reading(window: Window, percent: f64) -> Reading {
        Reading { window, percent, resets_at: Some(5 * HOUR) }
    }

    fn week(limits: &Limits) -> Option<f64> {
        limits.standing(Window::Week, HOUR).map(|week| week.percent)
    }

    #[test]
    fn a_reading_that_came_with_no_reply_is_not_kept() {
        let reading = Reading { window: Window::Week, percent: 28.0, resets_at: Some(100 * DAY) };
        let kept = |at| Limits::default().worth_keeping(at, &reading).len();
        assert_eq!([0, 99 * DAY].map(kept), [0, 1]);
        let mut limits = Limits::default();
        limits.read(0, &reading);
        assert!(limits.readings().is_empty() && limits.latest(&Window::Week).is_some());
    }

    #[test]
    fn readings_are_ordered_by_when_their_reply_came() {
        let mut limits = Limits::default();
        limits.read(100, &reading(Window::Week, 61.0));
        limits.read(50, &reading(Window::Week, 48.0));
        assert_eq!(week(&limits), Some(61.0));
        limits.read(200, &reading(Window::Week, 3.0));
        assert_eq!(week(&limits), Some(3.0));
    }

    #[test]
    fn a_reading_from_before_the_clock_was_set_back_gives_way_to_the_next() {
        let mut limits = Limits::default();
        limits.read(2 * HOUR, &reading(Window::Week, 61.0));
        limits.follow_clock(HOUR);
        assert_eq!(week(&limits), Some(61.0));
        limits.read(HOUR - SECOND, &reading(Window::Week, 62.0));
        assert_eq!(week(&limits), Some(62.0));
    }

    #[test]
    fn an_absurd_reading_changes_nothing() {
        let mut limits = Limits::default();
        limits.read(1, &reading(Window::FiveHours, 1_800_000_000.0));
        limits.read(1, &reading(Window::Week, 40.0));
        limits.read(2, &reading(Window::Week, -1.0));
        assert_eq!(limits.all(HOUR).iter().map(|limit| limit.percent).collect::<Vec<_>>(), [40.0]);
    }

    #[test]
    fn a_reading_is_unknown_once_its_period_is_over() {
        let mut limits = Limits::default();
        limits.read(1, &reading(Window::Week, 80.0));
        assert_eq!(limits.standing(Window::Week, 5 * HOUR), None);
    }

    #[test]
    fn the_alarm_sounds_once_in_a_period() {
        let mut limits = Limits::default();
        let percents = [85.0, 90.0, 89.0, 91.0, 95.0, 2.0, 92.0];
        let alarms = percents.map(|percent| limits.read(1, &reading(Window::Week, percent)));
        assert_eq!(alarms, [false, true, false, false, false, false, true]);
    }

    #[test]
    fn a_model_with_a_week_of_its_own_shows_that_one() {
        let mut limits = Limits::default();
        limits.read(1, &reading(Window::Week, 80.0));
        limits.read(1, &reading(Window::ModelWeek("Fable".into()), 12.0));
        let shown = |limits: &Limits, model| limits.week_for(Some(model), HOUR).map(|week| week.percent);
        assert_eq!(
            ["claude-fable-5-2[1m]", "claude-opus-5-5"].map(|model| shown(&limits, model)),
            [Some(12.0), Some(80.0)]
        );
        limits.keep_model_weeks(&[]);
        assert_eq!(shown(&limits, "claude-fable-5-2"), Some(80.0));
    }

    #[test]
    fn a_limit_is_forecast_only_if_it_runs_out_before_it_renews() {
        let forecast = |percents: &[f64]| {
            let mut limits = Limits::default();
            for (index, percent) in percents.iter().enumerate() {
                limits.read(index as Millis * 10 * MINUTE, &reading(Window::FiveHours, *percent));
            }
            limits.standing(Window::FiveHours, (percents.len() as Millis - 1) * 10 * MINUTE).unwrap().runs_out_at
        };
        assert_eq!(forecast(&[40.0, 45.0, 50.0, 55.0]), Some(2 * HOUR));
        assert_eq!(forecast(&[40.0, 41.0, 42.0, 43.0]), None);
        assert_eq!(forecast(&[70.0, 80.0, 90.0, 5.0, 30.0]), None);
    }
}
