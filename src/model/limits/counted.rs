//! The week's points as they were last counted, for what cannot read the ledger: a bridge's caps, and the pane.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::work::{Scales, Weights};
use super::{Limits, Window};
use crate::model::books::timeline::Request;
use crate::model::pricing::prices::Prices;
use crate::model::{MINUTE, Millis};

/// An older reading of the week stops no work.
const FRESH_FOR: Millis = 10 * MINUTE;
/// Every time zone's midnight falls on a multiple of this.
pub const QUARTER: Millis = 15 * MINUTE;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CountedPoints {
    pub counted_at: Millis,
    /// When the week last rose, as far as the count knew. Later requests have no points in it.
    pub through: Millis,
    /// The week's figure then.
    pub percent: f64,
    /// When that week ends.
    pub ends_at: Millis,
    pub weights: Weights,
    /// Points for a weighted dollar, once more than one rise bears it out.
    pub rate: Option<f64>,
    /// This week's points, by the conversation's id.
    pub conversations: BTreeMap<String, f64>,
    /// By id, for the agents that worked in the last day.
    pub agents: BTreeMap<String, f64>,
    /// All the conversations' points in each [`QUARTER`] of the last day, by its start.
    pub quarters: Vec<(Millis, f64)>,
}

/// Whose points are asked for.
#[derive(Clone, Copy, Debug)]
pub enum Spender<'a> {
    Conversation(&'a str),
    Agent(&'a str),
    /// All the account's conversations since this midnight.
    Day(Millis),
}

/// Points of the week. Use elsewhere is in none of them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PointsUsed {
    pub points: f64,
    /// The reading is fresh and the usual rate is known, so a cap may stop work on it.
    pub is_firm: bool,
}

impl CountedPoints {
    /// What the count gave this spender. `None` if there is no count of the present week.
    pub fn of(&self, spender: Spender, now: Millis) -> Option<f64> {
        let points = match spender {
            Spender::Conversation(id) => self.conversations.get(id).copied().unwrap_or_default(),
            Spender::Agent(id) => self.agents.get(id).copied().unwrap_or_default(),
            Spender::Day(midnight) => {
                self.quarters.iter().filter(|(start, _)| *start >= midnight).fold(0.0, |sum, (_, points)| sum + points)
            }
        };
        (now < self.ends_at).then_some(points)
    }

    /// The same, and what the spender has used since the count: its requests at the usual rate, but never more than
    /// the week has risen. `requests` are those of the spender that the caller knows; earlier ones are passed over.
    pub fn used<'r>(
        &self,
        spender: Spender,
        requests: impl IntoIterator<Item = &'r Request>,
        limits: &Limits,
        prices: &Prices,
        now: Millis,
    ) -> Option<PointsUsed> {
        let (counted, (read_at, week)) = (self.of(spender, now)?, limits.latest(&Window::Week)?);
        let from = if let Spender::Day(midnight) = spender { self.through.max(midnight) } else { self.through };
        let (risen, mut scales) = (week.percent - self.percent, Scales::new(prices));
        let mut points = counted;
        if let Some(rate) = self.rate.filter(|_| risen > 0.0) {
            let since = requests.into_iter().filter(|request| request.at > from);
            points += risen.min(rate * since.map(|request| self.weights.of(scales.load(request))).sum::<f64>());
        }
        // After a fall, the count may be of a week that has renewed.
        let is_firm = self.rate.is_some() && risen > -2.0 && (-MINUTE..FRESH_FOR).contains(&(now - read_at));
        Some(PointsUsed { points, is_firm })
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::DAY;
    use crate::model::books::timeline::Setup;
    use crate::model::limits::Reading;
    use crate::model::pricing::usage::Usage;

    /// A conversation with 10 counted points makes a request of $2, worth two more. Then the week reads `percent`.
    fn used(percent: f64, now: Millis) -> Option<(f64, bool)> {
        let conversations = [("a".to_owned(), 10.0)].into();
        let counted =
            CountedPoints { percent: 40.0, ends_at: DAY, rate: Some(1.0), conversations, ..Default::default() };
        let setup = Arc::new(Setup { model: "claude-opus-5-5".into(), ..Setup::default() });
        let request =
            Request { at: 1, setup, usage: Usage { output: 100_000, ..Usage::default() }, ..Request::default() };
        let mut limits = Limits::default();
        limits.read(2, &Reading { window: Window::Week, percent, resets_at: Some(DAY) });
        let used = counted.used(Spender::Conversation("a"), [&request], &limits, &Prices::default(), now)?;
        Some((used.points, used.is_firm))
    }

    #[test]
    fn work_since_the_count_takes_no_more_than_the_week_rose_nor_than_it_explains() {
        assert_eq!([40.0, 41.0, 60.0].map(|percent| used(percent, 3).unwrap().0), [10.0, 11.0, 12.0]);
    }

    #[test]
    fn a_stale_reading_or_a_renewed_week_is_not_firm() {
        assert_eq!(used(41.0, 3), Some((11.0, true)));
        assert_eq!(used(41.0, 11 * MINUTE), Some((11.0, false)));
        assert_eq!(used(0.0, 3), Some((10.0, false)));
        assert_eq!(used(41.0, DAY), None);
    }
}
