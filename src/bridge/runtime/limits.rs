//! Taking in readings of the account's limits.

use super::Runtime;
use crate::bridge::protocol::Input;
use crate::control::sessions::sweep;
use crate::model::Millis;
use crate::model::limits::{Limits, Reading, Window};
use crate::os::system::now;
use crate::store::readings;

impl Runtime {
    /// Of all the account's sessions, only the one that brings a new figure keeps it, or sounds the alarm.
    pub(super) fn share_limits(&mut self, dated: &[(Millis, Reading)]) {
        let read = |limits: &mut Limits| {
            let (mut news, mut alarms) = (Vec::new(), Vec::new());
            limits.follow_clock(now());
            for (at, reading) in dated {
                news.extend(limits.worth_keeping(*at, reading));
                if limits.read(*at, reading) {
                    alarms.push(reading);
                }
            }
            (news, alarms)
        };
        let (news, alarms) = self.surroundings.limits.update(read);
        let kept = news.iter().try_for_each(|(at, reading)| readings::add(&self.context.paths, *at, reading));
        self.report(kept);
        if let Some((_, week)) = news.iter().rfind(|(_, reading)| reading.window == Window::Week) {
            self.feed(Input::WeekMoved { percent: week.percent });
        }
        for reading in alarms {
            let (limit, percent) =
                (format!("--warn={}", reading.window.key()), format!("--percent={}", reading.percent));
            sweep::in_background([limit.as_str(), percent.as_str()], || {});
        }
    }
}
