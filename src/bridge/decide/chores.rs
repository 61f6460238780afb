//! What the bridge does by the clock, and for the account and the machine rather than for its own session.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::limits;
use crate::claude::wire::Order;
use crate::model::limits::Limits;
use crate::model::live::machine::SAMPLE_EVERY;
use crate::model::{Millis, SECOND};
use crate::os::system::Sampler;

/// Claude Code tells its cost and limits only at the end of a turn, so in a long one they are asked for.
const MEASURE_AFTER: Millis = 2 * SECOND;

impl Bridge {
    pub(super) fn run_timers(&mut self, seen: &Snapshot) {
        for timer in self.timers.take_due(seen.now) {
            match timer {
                Timer::Settings => self.emit(Effect::ReloadSettings),
                Timer::Measure => self.order(Order::Measure),
                Timer::History => self.emit(Effect::WriteHistories),
                Timer::Summary => self.on_summary_timer(seen),
                Timer::Command => self.on_command_timer(seen),
                Timer::Points => self.count_points(seen),
                Timer::Sample => self.emit(Effect::Sample),
                Timer::Tick => self.tick(seen),
                Timer::Wake => {}
            }
        }
    }

    pub(super) fn on_work(&mut self, seen: &Snapshot) {
        self.timers.set_by(Timer::Measure, seen.now + MEASURE_AFTER);
        self.look_for_misses(seen);
        self.count_again_after_a_late_reply(seen);
    }

    pub(super) fn sample_again(&mut self, seen: &Snapshot) {
        self.timers.set_by(Timer::Sample, seen.now + Sampler::SETTLES_IN);
    }

    fn tick(&mut self, seen: &Snapshot) {
        let now = seen.now;
        self.timers.set(Timer::Tick, now + SAMPLE_EVERY);
        for left in &seen.earlier {
            let is_closing = (0..=SAMPLE_EVERY / 2).contains(&(now - left.closed_at.unwrap_or_default()));
            if left.agents.running().next().is_none() && !is_closing {
                self.emit(Effect::Forget(left.id.clone()));
            }
        }
        if !self.card.interactive || self.shutdown.is_some() {
            return;
        }
        if seen.machine.is_due(now) {
            self.emit(Effect::ClaimSample);
        } else {
            // All bridges then wake together when the next sample is due, and one of them takes it.
            self.timers.set(Timer::Tick, seen.machine.claimed_at + SAMPLE_EVERY);
        }
        let active_at = seen.current.map_or(0, |current| current.active_at);
        let is_allowed = seen.context.settings.model_limits && !self.card.read_only;
        if is_allowed && wants_usage(self.asked_usage_at, seen.limits, active_at, now) {
            self.asked_usage_at = Some(now);
            self.emit(Effect::AskUsage);
        }
    }

    /// Takes the text of `/usage`. If it names no model's week, or never came, the week of all models is shown.
    pub(super) fn on_usage(&mut self, text: Result<String, String>, seen: &Snapshot) {
        match text {
            Err(fault) => self.emit(Effect::Log(fault)),
            Ok(text) if text.is_empty() => {}
            Ok(text) => {
                let (readings, asked_at) = (limits::read(&text, seen.now), self.asked_usage_at.unwrap_or(seen.now));
                self.emit(Effect::KeepModelWeeks(readings.clone()));
                self.emit(Effect::ShareLimits(readings.into_iter().map(|reading| (asked_at, reading)).collect()));
            }
        }
    }
}

/// At the start, and after that only for a plan that has a model's own week, and after new work.
fn wants_usage(asked_at: Option<Millis>, limits: &Limits, active_at: Millis, now: Millis) -> bool {
    asked_at.is_none_or(|own| {
        let last = limits.asked_at.filter(|at| *at <= now).unwrap_or_default().max(own);
        limits.has_model_weeks() && active_at > last && limits.may_ask(now)
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MINUTE;
    use crate::model::limits::{Reading, Window};

    #[test]
    fn usage_is_asked_at_the_start_and_then_only_after_work_on_a_plan_with_a_models_week() {
        let mut limits = Limits::default();
        assert!(wants_usage(None, &limits, 0, 0));
        assert!(limits.claim_asking(MINUTE) && !limits.claim_asking(5 * MINUTE));
        let asked = Some(MINUTE);
        assert!(!wants_usage(asked, &limits, 2 * MINUTE, 60 * MINUTE));

        limits.read(MINUTE, &Reading { window: Window::ModelWeek("Fable".into()), percent: 1.0, resets_at: None });
        assert!(wants_usage(asked, &limits, 2 * MINUTE, 6 * MINUTE));
        assert!(!wants_usage(asked, &limits, 2 * MINUTE, 5 * MINUTE) && !wants_usage(asked, &limits, 0, 60 * MINUTE));
    }
}
