//! Turning the cache keeper's intent into orders, one at a time, and judging how each went.

use crate::claude::wire::Order;
use crate::model::event::Cache;
use crate::model::keeper::Intent;
use crate::model::{Millis, SECOND};

#[derive(Default)]
pub struct Keeper {
    /// The order that the plugin has yet to report on.
    pending: Option<Order>,
    not_before: Millis,
}

impl Keeper {
    pub fn is_due(&self, intent: Intent, now: Millis) -> bool {
        self.pending.is_none() && self.due_at(intent).is_some_and(|at| at <= now)
    }

    pub fn due_at(&self, intent: Intent) -> Option<Millis> {
        Some(intent.due_at()?.max(self.not_before))
    }

    /// The order was not tried, which is no failure.
    pub fn put_off(&mut self, now: Millis) {
        (self.pending, self.not_before) = (None, now + SECOND);
    }

    pub fn order(&mut self, intent: Intent, cache: Cache) -> Order {
        let before = cache.expires_at;
        let order =
            if matches!(intent, Intent::Compact { .. }) { Order::Compact { before } } else { Order::Ping { before } };
        self.pending.insert(order).clone()
    }

    /// Whether to go on in this pause: only after a ping that was answered and moved the expiry.
    pub fn goes_on(&mut self, is_done: bool, cache: Option<Cache>) -> bool {
        matches!((self.pending.take(), cache), (Some(Order::Ping { before }), Some(cache)) if is_done && cache.expires_at > before)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PING: Intent = Intent::Ping { at: 50, left: 3, then_compact: true };

    fn cache(expires_at: Millis) -> Cache {
        Cache { lifetime: 100, expires_at }
    }

    #[test]
    fn one_order_is_out_at_a_time() {
        let mut keeper = Keeper::default();
        assert!(!keeper.is_due(PING, 49) && keeper.is_due(PING, 50) && !keeper.is_due(Intent::Expired, 200));
        assert_eq!(keeper.order(PING, cache(100)), Order::Ping { before: 100 });
        assert!(!keeper.is_due(PING, 60));
        assert!(keeper.goes_on(true, Some(cache(160))) && keeper.is_due(PING, 60));
    }

    #[test]
    fn an_order_that_was_put_off_is_given_again_a_second_later() {
        let mut keeper = Keeper::default();
        keeper.order(PING, cache(100));
        keeper.put_off(60);
        assert!(!keeper.is_due(PING, 1_059) && keeper.is_due(PING, 1_060));
    }

    #[test]
    fn it_stops_after_a_failure_an_unmoved_expiry_or_a_compaction() {
        for (intent, is_done, expiry) in
            [(PING, false, 160), (PING, true, 100), (Intent::Compact { at: 50 }, true, 160)]
        {
            let mut keeper = Keeper::default();
            keeper.order(intent, cache(100));
            assert!(!keeper.goes_on(is_done, Some(cache(expiry))));
        }
    }
}
