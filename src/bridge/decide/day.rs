//! What the account has spent today, for the day's cap.

use super::Bridge;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::model::budget::day::{priced, start_of_day};
use crate::model::conversation::session::Session;
use crate::model::live::card::State;
use crate::model::pricing::prices::Prices;
use crate::model::{MINUTE, Millis};

/// How often the transcripts are counted during work, for the sessions that have no plugin.
const COUNT_EVERY: Millis = 10 * MINUTE;

#[derive(Default)]
pub struct DayWatch {
    /// The start of the conversation's part in today, and its cost before that.
    before_today: Option<(Millis, f64)>,
    has_asked_for_count: bool,
    counts_running: usize,
}

impl DayWatch {
    /// After the prices or the conversation have changed.
    pub fn forget_costs(&mut self) {
        self.before_today = None;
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
        // What a fork copied from its parent is older than its first opening.
        let from = start_of_day(now).max(session.first_opened_at.unwrap_or(now));
        let before = self.day.before_today.filter(|(then, _)| *then == from).map_or_else(
            || {
                let requests = session.spend.threads().iter().flat_map(|thread| thread.timeline());
                priced(requests.filter(|request| request.at < from), prices)
            },
            |(_, usd)| usd,
        );
        self.day.before_today = Some((from, before));
        let (own, shared) = (priced_total(session, prices) - before, seen.day.of(&session.id, now));
        if own > shared + 1e-6 {
            self.emit(Effect::ShareDaySpend { session: session.id.clone(), usd: own });
        }
        Some(seen.day.total(now) + (own - shared).max(0.0))
    }
}

pub fn priced_total(session: &Session, prices: &Prices) -> f64 {
    session.spend.bill.by_model(prices).values().filter_map(|(_, cost)| *cost).fold(0.0, |sum, usd| sum + usd)
}
