//! When the week's points are counted again. That reads the ledger, so another process does it.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::model::{MINUTE, Millis, SECOND};

/// Usually long enough for the reply that brought a reading to reach its transcript.
const SOON: Millis = 300;
/// For less than a point, so that steady work starts few counts.
const LATER: Millis = 30 * SECOND;
/// No reply takes longer to reach its transcript.
const LATEST: Millis = MINUTE;

/// The last count that this bridge began.
#[derive(Clone, Copy)]
pub struct Count {
    at: Millis,
    /// How many replies of the minute before it were known then.
    replies: usize,
}

impl Bridge {
    /// This session has brought a new figure for the week.
    pub(super) fn on_week_moved(&mut self, percent: f64, seen: &Snapshot) {
        let is_whole_point = (percent - seen.points.percent).abs() >= 1.0 || seen.now >= seen.points.ends_at;
        self.timers.set_by(Timer::Points, seen.now + if is_whole_point { SOON } else { LATER });
    }

    pub(super) fn count_points(&mut self, seen: &Snapshot) {
        self.last_count = Some(Count { at: seen.now, replies: replies_before(seen.now, seen) });
        self.emit(Effect::CountPoints);
    }

    /// A count takes the points of a reply that has not reached its transcript for use elsewhere, which no cap counts.
    pub(super) fn count_again_after_a_late_reply(&mut self, seen: &Snapshot) {
        self.last_count = self.last_count.filter(|count| seen.now < count.at + LATEST);
        if self.last_count.is_some_and(|count| replies_before(count.at, seen) > count.replies) {
            self.timers.set_by(Timer::Points, seen.now + SOON);
        }
    }
}

fn replies_before(at: Millis, seen: &Snapshot) -> usize {
    let requests = seen.current.map(|session| session.requests_since(at - LATEST)).unwrap_or_default();
    requests.iter().filter(|request| request.is_reply() && request.order <= at).count()
}

#[cfg(test)]
mod tests {
    use super::super::tests::Rig;
    use super::*;
    use crate::bridge::protocol::Input;
    use crate::model::settings::Settings;
    use crate::testing::reply;

    #[test]
    fn a_reply_that_reaches_its_transcript_after_the_count_brings_one_more() {
        let mut rig = Rig::new(Settings::default());
        let read_at = rig.now;
        let counts_after = |rig: &mut Rig, input| {
            rig.feed(input);
            rig.now += SOON;
            rig.feed(Input::Time);
            rig.effects().iter().filter(|effect| matches!(effect, Effect::CountPoints)).count()
        };
        assert_eq!(counts_after(&mut rig, Input::WeekMoved { percent: 11.0 }), 1);

        for (id, at, counts) in [("late", read_at, 1), ("next", read_at + 3 * SOON, 0)] {
            rig.session.apply(&reply(id, None, "claude-opus-5-5", [0, 5, 9, 0]).at(at));
            assert_eq!(counts_after(&mut rig, Input::Worked), counts, "{id}");
        }
    }
}
