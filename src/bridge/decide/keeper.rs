//! The orders of a pause, for a ping or a compaction: one at a time, and none twice.

use crate::claude::wire::Order;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Session;
use crate::model::saving::keeper;
use crate::model::{Millis, SECOND};

#[derive(Default)]
pub struct Keeper {
    /// The order that the plugin has yet to report on.
    pending: Option<Order>,
    /// The expiry that the last order was for. Whatever the record says, none is paid for twice.
    acted_on: Option<Millis>,
    not_before: Millis,
    /// An expiry from before the clock was set back, and by how much it was.
    set_back: Option<(Millis, Millis)>,
    holds_idle_compaction: bool,
}

impl Keeper {
    /// The conversation's cache, by today's clock.
    pub fn cache(&self, session: &Session) -> Option<Cache> {
        let cache = keeper::cache(session)?;
        Some(Cache { expires_at: cache.expires_at - self.skew_of(cache), ..cache })
    }

    pub fn set_back(&mut self, step: Millis, session: Option<&Session>) {
        self.not_before -= step;
        self.acted_on = self.acted_on.map(|expiry| expiry - step);
        self.set_back = session.and_then(keeper::cache).map(|cache| (cache.expires_at, self.skew_of(cache) + step));
    }

    fn skew_of(&self, cache: Cache) -> Millis {
        self.set_back.filter(|(expiry, _)| *expiry == cache.expires_at).map_or(0, |(_, step)| step)
    }

    /// When the order for a step that is planned at this time should be given.
    pub fn due_at(&self, planned: Option<Millis>, cache: Option<Cache>) -> Option<Millis> {
        let is_free = self.pending.is_none() && self.acted_on != Some(cache?.expires_at);
        planned.filter(|_| is_free).map(|at| at.max(self.not_before))
    }

    pub fn is_compacting(&self) -> bool {
        matches!(self.pending, Some(Order::Compact { .. }))
    }

    /// The order was not tried, which is no failure.
    pub fn put_off(&mut self, now: Millis) {
        (self.pending, self.acted_on, self.not_before) = (None, None, now + SECOND);
    }

    pub fn pass_over(&mut self, cache: Cache) {
        self.acted_on = Some(cache.expires_at);
    }

    pub fn note_order(&mut self, order: &Order, cache: Cache) {
        (self.pending, self.acted_on) = (Some(order.clone()), Some(cache.expires_at));
    }

    /// Whether to go on in this pause: only after a ping that was answered and moved the expiry.
    pub fn goes_on(&mut self, is_done: bool, cache: Option<Cache>) -> bool {
        matches!((self.pending.take(), cache), (Some(Order::Ping { before }), Some(cache)) if is_done && cache.expires_at > before)
    }

    /// The order that keeps Claude Code from compacting in a pause, or lets it again, if that has to change.
    pub fn hold_idle_compaction(&mut self, is_held: bool) -> Option<Order> {
        (std::mem::replace(&mut self.holds_idle_compaction, is_held) != is_held)
            .then_some(Order::IdleCompaction { is_held })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::books::timeline::CompactionReason;

    const PING: Order = Order::Ping { before: 100 };
    const COMPACT: Order = Order::Compact { before: 100, reason: CompactionReason::Keeper, quiet_since: None };

    fn cache(expires_at: Millis) -> Cache {
        Cache { lifetime: 100, expires_at }
    }

    #[test]
    fn one_order_is_out_at_a_time() {
        let mut keeper = Keeper::default();
        assert_eq!([Some(50), None].map(|planned| keeper.due_at(planned, Some(cache(100)))), [Some(50), None]);
        keeper.note_order(&PING, cache(100));
        assert_eq!(keeper.due_at(Some(50), Some(cache(160))), None);
        assert!(keeper.goes_on(true, Some(cache(160))));
        assert_eq!([100, 160].map(|expiry| keeper.due_at(Some(50), Some(cache(expiry)))), [None, Some(50)]);
    }

    #[test]
    fn an_order_that_was_put_off_is_given_again_a_second_later() {
        let mut keeper = Keeper::default();
        keeper.note_order(&PING, cache(100));
        keeper.put_off(60);
        assert_eq!(keeper.due_at(Some(50), Some(cache(100))), Some(1_060));
    }

    #[test]
    fn it_stops_after_a_failure_an_unmoved_expiry_or_a_compaction() {
        for (order, is_done, expiry) in [(PING, false, 160), (PING, true, 100), (COMPACT, true, 160)] {
            let mut keeper = Keeper::default();
            keeper.note_order(&order, cache(100));
            assert!(!keeper.goes_on(is_done, Some(cache(expiry))));
        }
    }
}
