//! When the week's points are counted again. That reads the ledger, so another process does it.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::Snapshot;
use crate::model::{Millis, SECOND};

/// Long enough for the reply that brought a reading to reach its transcript.
const SOON: Millis = 300;
/// For less than a point, so that steady work starts few counts.
const LATER: Millis = 30 * SECOND;

impl Bridge {
    /// This session has brought a new figure for the week.
    pub(super) fn on_week_moved(&mut self, percent: f64, seen: &Snapshot) {
        let is_whole_point = (percent - seen.points.percent).abs() >= 1.0 || seen.now >= seen.points.ends_at;
        self.timers.set_by(Timer::Points, seen.now + if is_whole_point { SOON } else { LATER });
    }
}
