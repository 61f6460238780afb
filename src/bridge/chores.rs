//! What the bridge does by the clock, and for the account and the machine rather than for its own session.

use std::collections::BTreeSet;

use super::Bridge;
use super::timers::Timer;
use crate::claude::limits;
use crate::claude::wire::Order;
use crate::control::{notice, sweep};
use crate::model::Millis;
use crate::model::limits::{Limits, Reading};
use crate::model::machine::SAMPLE_EVERY;
use crate::os::system::Sampler;
use crate::records::conversation::Conversation;
use crate::store::live;
use crate::view::notice::limit_passed;

/// A session's part in running `/usage`.
#[derive(Default)]
pub struct Asking {
    /// When it last asked, or found that another session just had.
    last: Option<Millis>,
    /// For the runtime, which makes the call in the background.
    pub is_due: bool,
}

impl Asking {
    /// At the start, and after that only for a plan that has a model's own week, and after new work.
    fn is_wanted(&self, limits: &Limits, active_at: Millis, now: Millis) -> bool {
        self.last.is_none_or(|last| {
            limits.has_model_weeks() && active_at > last.max(limits.asked_at.unwrap_or_default()) && limits.may_ask(now)
        })
    }
}

impl Bridge {
    pub(super) fn run_timers(&mut self, now: Millis) {
        for timer in self.timers.take_due(now) {
            match timer {
                Timer::Settings => self.reload_settings(),
                Timer::Measure => self.orders.push(Order::Measure),
                Timer::History => self.write_histories(now),
                Timer::Sample => self.sample(now),
                Timer::Tick => self.tick(now),
                Timer::Wake => {}
            }
        }
    }

    pub(super) fn tick(&mut self, now: Millis) {
        self.timers.postpone(Timer::Tick, now + SAMPLE_EVERY);
        self.write_off_earlier(now);
        if self.card.interactive && self.farewell.is_none() {
            self.surroundings.others_waiting = live::others_waiting(&self.context.paths, self.card.host);
            let is_due = self.surroundings.machine.value.clone().claim(now);
            if is_due && self.surroundings.machine.update(|machine| machine.claim(now)) {
                self.sample(now);
                sweep::sweep(&self.context);
            }
            // All bridges then wake together, just after the next sample is due, and one of them takes it.
            self.timers.postpone(
                Timer::Tick,
                self.surroundings.machine.value.claimed_at.min(now).max(now - SAMPLE_EVERY + 1) + SAMPLE_EVERY,
            );
            self.consider_asking(now);
        }
    }

    fn sample(&mut self, now: Millis) {
        match self.sampler.look(now) {
            Some(load) => self.surroundings.machine.update(|machine| machine.read(now, load)),
            None => self.timers.by(Timer::Sample, now + Sampler::SETTLES_IN),
        }
    }

    fn consider_asking(&mut self, now: Millis) {
        let active_at = self.current.as_ref().map_or(0, |current| current.session.active_at);
        let is_allowed = self.context.settings.model_limits && !self.card.read_only;
        if is_allowed && self.asking.is_wanted(&self.surroundings.limits.value, active_at, now) {
            self.asking =
                Asking { last: Some(now), is_due: self.surroundings.limits.update(|limits| limits.claim_asking(now)) };
        }
    }

    /// Takes the text of `/usage`. If it names no model's week, or never came, the week of all models is shown.
    pub(super) fn heard_usage(&mut self, text: anyhow::Result<String>, now: Millis) {
        let text = text.map_err(|error| self.log(&format!("{error:#}"))).unwrap_or_default();
        let (readings, asked_at) = (limits::read(&text, now), self.asking.last.unwrap_or(now));
        if !text.is_empty() {
            self.surroundings.limits.update(|limits| limits.keep_model_weeks(&readings));
        }
        self.share_limits(&readings.into_iter().map(|reading| (asked_at, reading)).collect::<Vec<_>>());
    }

    /// Adds readings to the account's. Of all its sessions, only the one that takes a limit past the alarm tells.
    pub(super) fn share_limits(&mut self, readings: &[(Millis, Reading)]) {
        if readings.is_empty() {
            return;
        }
        let read =
            |limits: &mut Limits| readings.iter().filter(|(at, reading)| limits.read(*at, reading)).collect::<Vec<_>>();
        for (_, reading) in self.surroundings.limits.update(read) {
            let cards = live::cards(&self.context.paths);
            let of_account = cards.iter().filter(|card| card.account == self.card.account && card.attached);
            let servers: BTreeSet<_> = of_account.filter_map(|card| Some(&card.place.as_ref()?.server)).collect();
            notice::send(&self.context, servers, &limit_passed(reading, self.context.lang, crate::os::system::now()));
        }
    }

    /// Lets go of the conversations that were left, once nothing more can happen in them.
    fn write_off_earlier(&mut self, now: Millis) {
        let is_over = |left: &mut Conversation| {
            let session = &left.session;
            session.agents.running().next().is_none() && now - session.closed_at.unwrap_or_default() > SAMPLE_EVERY / 2
        };
        self.earlier.retain_mut(|left| !(is_over(left) && left.journal.save().is_ok()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::MINUTE;
    use crate::model::limits::Window;

    #[test]
    fn usage_is_asked_at_the_start_and_then_only_after_work_on_a_plan_with_a_models_week() {
        let mut limits = Limits::default();
        assert!(Asking::default().is_wanted(&limits, 0, 0));
        assert!(limits.claim_asking(MINUTE) && !limits.claim_asking(5 * MINUTE));
        let asked = Asking { last: Some(MINUTE), is_due: false };
        assert!(!asked.is_wanted(&limits, 2 * MINUTE, 60 * MINUTE));

        limits.read(MINUTE, &Reading { window: Window::ModelWeek("Fable".into()), percent: 1.0, resets_at: None });
        assert!(asked.is_wanted(&limits, 2 * MINUTE, 6 * MINUTE));
        assert!(!asked.is_wanted(&limits, 2 * MINUTE, 5 * MINUTE) && !asked.is_wanted(&limits, 0, 60 * MINUTE));
    }
}
