//! Whether a live conversation is heading for a break. When in doubt it is not: the user's work comes before a saving.

use super::keeper;
use super::pause::{Act, Pause, Rules};
use crate::model::books::timeline::CompactionReason;
use crate::model::conversation::event::Cache;
use crate::model::conversation::session::Session;
use crate::model::pricing::prices::Prices;
use crate::model::{MINUTE, Millis, SECOND};

/// With less of the cache left than this, as after a sleep, the summary's request might not find it.
pub const LEAST_CACHE_LEFT: Millis = 5 * SECOND;

/// The pause of an idle conversation, if a break may compact in it.
pub fn open_pause(session: &Session, cache: Cache, prices: &Prices, quiet_since: Millis, now: Millis) -> Option<Pause> {
    let is_warm = now < cache.expires_at - LEAST_CACHE_LEFT;
    if !is_warm || session.agents.running().next().is_some() || session.keeper_has_stopped() {
        return None;
    }
    keeper::pause_of(session, cache, prices).map(|pause| Pause { quiet_since, ..pause })
}

/// When the break comes, if it is the next thing to happen in the pause.
pub fn due_at(pause: &Pause, rules: &Rules) -> Option<Millis> {
    let step = pause.next_step(rules)?;
    (step.act == Act::Compact(CompactionReason::Break)).then_some(step.at)
}

/// What a countdown shows of the time that is left: minutes, then tens of seconds, and single ones at the end.
/// Each change is a call of tmux, and a pause should cost next to nothing.
pub fn countdown(left: Millis) -> Millis {
    let step = countdown_step(left);
    (left.max(0) + step - 1) / step * step
}

/// How long until that changes.
pub fn countdown_changes_in(left: Millis) -> Millis {
    left - (countdown(left) - countdown_step(left))
}

fn countdown_step(left: Millis) -> Millis {
    [MINUTE, 10 * SECOND].into_iter().find(|step| left > *step).unwrap_or(SECOND)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_countdown_goes_by_minutes_then_by_tens_and_then_by_seconds() {
        let lefts = [180_000, 121_001, 60_000, 10_001, 9_500, 1];
        assert_eq!(lefts.map(countdown), [180_000, 180_000, 60_000, 20_000, 10_000, 1_000]);
        assert_eq!(lefts.map(countdown_changes_in), [60_000, 1_001, 10_000, 1, 500, 1]);
    }
}
