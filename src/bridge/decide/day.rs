//! What the account has spent today, for the day's cap.

use super::Bridge;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::model::budget::day::{Quarters, recent};
use crate::model::conversation::session::Session;
use crate::model::live::card::State;
use crate::model::{MINUTE, Millis};

/// How often the transcripts are counted during work, for the sessions that have no plugin.
const COUNT_EVERY: Millis = 10 * MINUTE;

#[derive(Default)]
pub struct DayWatch {
    /// The conversation's part as it was last shared, and the revision of the session that it was read from.
    own: Quarters,
    revision: Option<u64>,
    has_asked_for_count: bool,
    counts_running: usize,
}

impl DayWatch {
    /// After the conversation has changed.
    pub fn forget_own_part(&mut self) {
        (self.own, self.revision) = (Quarters::default(), None);
    }

    pub fn on_counted(&mut self) {
        self.counts_running = self.counts_running.saturating_sub(1);
    }
}

impl Bridge {
    /// Whether every count that this bridge asked for has ended. Until then the day's figure may be too low.
    pub(super) fn is_day_counted(&self) -> bool {
        self.day.counts_running == 0
    }

    /// Adds this conversation to the account's day, and returns that day's total. `None` without a cap on it.
    pub(super) fn day_usd(&mut self, session: &Session, seen: &Snapshot) -> Option<f64> {
        let (prices, now) = (&seen.context.settings.prices, seen.now);
        seen.context.settings.budget.day_usd?;
        let is_stale = self.card.state == State::Working && !(0..COUNT_EVERY).contains(&(now - seen.day.counted_at));
        if !std::mem::replace(&mut self.day.has_asked_for_count, true) || is_stale {
            self.day.counts_running += 1;
            self.emit(Effect::CountDay);
        }
        if self.day.revision.replace(session.revision) != Some(session.revision) {
            let own = Quarters::of(session.requests_since(recent(now).start).iter().map(|request| &**request), now);
            if own != self.day.own {
                self.day.own = own.clone();
                self.emit(Effect::ShareDayCost { session: session.id.clone(), own });
            }
        }
        Some(seen.day.day_usd_with(&session.id, &self.day.own, prices, now))
    }
}
