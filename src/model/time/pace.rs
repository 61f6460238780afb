//! Forecasts: when a figure that has been rising will reach a mark, if it goes on as it has.

use crate::model::{DAY, HOUR, MINUTE, Millis};

/// Which readings count for one kind of figure.
#[derive(Clone, Copy)]
pub struct Rule {
    /// Older readings say little about the present pace.
    lookback: Millis,
    /// A longer silence is a break in the work: what came before it does not count.
    longest_gap: Millis,
    least_span: Millis,
    /// A forecast may reach this many times as far ahead as its readings reach back.
    reach: Millis,
}

const LEAST_READINGS: usize = 4;

pub const CONTEXT: Rule = Rule { lookback: 30 * MINUTE, longest_gap: 10 * MINUTE, least_span: 3 * MINUTE, reach: 20 };
pub const FIVE_HOURS: Rule = Rule { lookback: HOUR, longest_gap: 30 * MINUTE, least_span: 10 * MINUTE, reach: 20 };
/// Nights and breaks are part of a week's pace, so they stay in.
pub const WEEK: Rule = Rule { lookback: 3 * DAY, longest_gap: DAY, least_span: 3 * HOUR, reach: 3 };

/// The instant at which the readings, given newest first, reach `mark`.
pub fn reaches(
    mut readings: impl Iterator<Item = (Millis, f64)>,
    mark: f64,
    rule: Rule,
    now: Millis,
) -> Option<Millis> {
    let newest = readings.next().filter(|(at, value)| now - at <= rule.longest_gap && *value < mark)?;
    let (mut oldest, mut count) = (newest, 1);
    for reading in readings {
        // A fall is a compaction or a renewal, and the run starts after it.
        if newest.0 - reading.0 > rule.lookback || oldest.0 - reading.0 > rule.longest_gap || reading.1 > oldest.1 {
            break;
        }
        (oldest, count) = (reading, count + 1);
    }
    let (span, growth) = (newest.0 - oldest.0, newest.1 - oldest.1);
    if count < LEAST_READINGS || span < rule.least_span || growth <= 0.0 {
        return None;
    }
    let ahead = ((mark - newest.1) / growth * span as f64).round() as Millis;
    (ahead <= span * rule.reach).then(|| newest.0 + ahead).filter(|at| *at > now)
}

/// When the context will reach the point where it compacts.
pub fn context_reaches(trail: &[(Millis, Option<u64>)], point: u64, now: Millis) -> Option<Millis> {
    let since_compaction = trail.iter().rev().map_while(|(at, tokens)| Some((*at, (*tokens)? as f64)));
    reaches(since_compaction, point as f64, CONTEXT, now)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Minutes until 650,000, from (minute, thousands of tokens); 0 tokens is a compaction.
    fn forecast(readings: &[(Millis, u64)], now: Millis) -> Option<Millis> {
        let trail: Vec<_> = readings.iter().map(|&(at, k)| (at * MINUTE, (k > 0).then_some(k * 1000))).collect();
        context_reaches(&trail, 650_000, now * MINUTE).map(|at| at / MINUTE - now)
    }

    #[test]
    fn steady_growth_is_carried_forward() {
        assert_eq!(forecast(&[(0, 400), (2, 420), (4, 440), (5, 450)], 6), Some(19));
    }

    #[test]
    fn too_few_readings_or_no_growth_give_nothing() {
        assert_eq!(forecast(&[(0, 400), (3, 420), (6, 440)], 6), None);
        assert_eq!(forecast(&[(0, 400), (0, 420), (1, 440), (1, 460)], 1), None);
        assert_eq!(forecast(&[(0, 400), (2, 400), (4, 400), (6, 400)], 6), None);
        assert_eq!(forecast(&[(0, 400), (2, 400), (4, 400), (6, 401)], 6), None);
    }

    #[test]
    fn only_what_follows_a_compaction_counts() {
        let before = [(0, 500), (1, 550), (2, 600), (3, 640), (4, 0)];
        assert_eq!(forecast(&before, 4), None);
        assert_eq!(forecast(&[&before[..], &[(5, 50), (7, 70), (9, 90), (15, 150)]].concat(), 15), Some(50));
    }

    #[test]
    fn an_idle_spell_neither_slows_the_pace_nor_keeps_it() {
        let series = [(0, 390), (15, 400), (17, 420), (19, 440), (20, 450)];
        assert_eq!(forecast(&series, 20), Some(20));
        assert_eq!(forecast(&series, 31), None);
    }
}
