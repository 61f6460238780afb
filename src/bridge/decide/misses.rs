//! The main thread's cache misses as they happen: each gets Claude Code's word on its cause, and an expensive one a notice.

use super::Bridge;
use crate::bridge::protocol::Snapshot;
use crate::claude::wire::{Measure, Order};
use crate::model::Millis;
use crate::model::books::timeline::{Miss, miss_at, miss_told};
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::view::notice;

const WORTH_A_NOTICE_USD: f64 = 0.50;

#[derive(Default)]
pub struct MissWatch {
    /// The order of the last reply that was looked at. `None` while the conversation's past is being read.
    seen_through: Option<Millis>,
    /// The miss that waits for a reading, with its request's id and its cost.
    unexplained: Option<(Miss, u64, Option<f64>)>,
    /// A reading from before this may not know of the miss.
    asked_at: Millis,
}

impl MissWatch {
    pub fn from_now_on(session: &Session) -> Self {
        Self { seen_through: Some(last_reply(session)), ..Self::default() }
    }
}

impl Bridge {
    pub(super) fn look_for_misses(&mut self, seen: &Snapshot) {
        let (Some(session), Some(seen_through)) = (seen.current, self.misses.seen_through) else { return };
        self.misses.seen_through = Some(last_reply(session));
        let timeline = session.main().timeline();
        let first_new = timeline.partition_point(|request| request.order <= seen_through);
        for miss in (first_new..timeline.len()).filter_map(|index| miss_at(timeline, index)) {
            let request = &timeline[miss.index];
            let usd = seen.context.settings.prices.of(&request.setup.model).map(|price| miss.usd(request, price));
            // Claude Code remembers the causes of its latest miss only.
            if let Some((earlier, _, usd)) = self.misses.unexplained.replace((miss, request.id, usd)) {
                self.tell_of_miss(earlier, usd, seen);
            }
            self.misses.asked_at = seen.now;
            self.order(Order::Measure);
        }
    }

    pub(super) fn explain_miss(&mut self, at: Millis, measure: &Measure, session: &Session, seen: &Snapshot) {
        let asked_at = self.misses.asked_at;
        let Some((mut miss, id, usd)) = self.misses.unexplained.take_if(|_| at >= asked_at) else { return };
        let is_explained = session.main().timeline().get(miss.index).is_some_and(|it| it.lead_up.told_cause.is_some());
        if let Some(cause) = measure.miss_cause().filter(|_| !is_explained) {
            miss = miss_told(session.main().timeline(), miss.index, Some(cause)).unwrap_or(miss);
            self.record(&session.id, Event::MissExplained { request: id, cause }.at(at));
        }
        self.tell_of_miss(miss, usd, seen);
    }

    fn tell_of_miss(&mut self, miss: Miss, usd: Option<f64>, seen: &Snapshot) {
        if let Some(usd) = usd.filter(|usd| *usd > WORTH_A_NOTICE_USD && self.card.interactive) {
            self.notice(&notice::expensive_miss(&miss, usd, seen.context.lang));
        }
    }
}

fn last_reply(session: &Session) -> Millis {
    session.main().timeline().iter().rfind(|request| request.is_reply()).map_or(0, |reply| reply.order)
}
