//! Compacting and starting fresh when the user asks for it. The session may have moved on since they did, so it is
//! checked again here, and once more by the plugin.

use super::Bridge;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::Order;
use crate::model::MINUTE;
use crate::model::books::timeline::CompactionReason;
use crate::view::notice::ways;

impl Bridge {
    pub(super) fn compact_by_hand(&mut self, id: &str, seen: &Snapshot) {
        if id != self.card.session_id {
            return;
        }
        if let Some(refusal) = ways::refusal_to_compact(&self.card, seen.context.lang) {
            return self.notice(&refusal);
        }
        (self.is_compacting_by_hand, self.card.is_compacting) = (true, true);
        self.order(Order::Compact { before: seen.now + MINUTE, reason: CompactionReason::ByHand, quiet_since: None });
    }

    pub(super) fn start_fresh(&mut self, id: &str, seen: &Snapshot) {
        if id != self.card.session_id {
            return;
        }
        match ways::refusal_to_start_fresh(&self.card, seen.context.lang) {
            Some(refusal) => self.notice(&refusal),
            // The note says where the history is, so that is written first.
            None => self.effects.extend([Effect::CatchUp, Effect::WriteHistories, Effect::StartFresh]),
        }
    }

    pub(super) fn on_fresh(&mut self, left: &str, is_done: bool, failure: Option<&str>, seen: &Snapshot) {
        let lang = seen.context.lang;
        self.notice(&if is_done { ways::started_fresh(left, lang) } else { ways::fresh_start_failed(failure, lang) });
    }
}
