//! What an account has spent today. Bridges add their own conversations as they go, and a count of all the
//! transcripts adds those that no bridge saw.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{Local, NaiveTime};
use serde::{Deserialize, Serialize};

use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::{DAY, Millis};
use crate::text::local;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DaySpend {
    start: Millis,
    /// Dollars by conversation. Both sources can only fall short, so the greater figure stands.
    conversations: BTreeMap<String, f64>,
    /// When any bridge last had the transcripts counted.
    pub counted_at: Millis,
    /// The notices that one session has given for all.
    told: BTreeSet<String>,
}

impl DaySpend {
    pub fn total(&self, now: Millis) -> f64 {
        self.conversations.values().filter(|_| self.start == start_of_day(now)).fold(0.0, |sum, usd| sum + usd)
    }

    pub fn of(&self, conversation: &str, now: Millis) -> f64 {
        self.conversations.get(conversation).copied().filter(|_| self.start == start_of_day(now)).unwrap_or_default()
    }

    pub fn raise(&mut self, conversation: &str, usd: f64, now: Millis) {
        self.turn_to(now);
        let known = self.conversations.entry(conversation.to_owned()).or_default();
        *known = known.max(usd);
    }

    /// Says whether the caller is the first today to give this notice.
    pub fn claim_notice(&mut self, key: &str, now: Millis) -> bool {
        self.turn_to(now);
        self.told.insert(key.to_owned())
    }

    fn turn_to(&mut self, now: Millis) {
        if self.start != start_of_day(now) {
            *self = Self { start: start_of_day(now), counted_at: self.counted_at, ..Self::default() };
        }
    }
}

/// Local midnight, or where a change of the clocks skips it, a day after the one before.
pub fn start_of_day(now: Millis) -> Millis {
    let midnight = local(now).date_naive().and_time(NaiveTime::MIN).and_local_timezone(Local).earliest();
    midnight.map_or_else(|| start_of_day(now - DAY) + DAY, |midnight| midnight.timestamp_millis())
}

/// Dollars for those of the requests that have a price.
pub fn priced<'r>(requests: impl IntoIterator<Item = &'r Request>, prices: &Prices) -> f64 {
    let mut prices = PriceCache::new(prices);
    let cost = |request: &Request| Some(request.dollars(prices.of(&request.setup.model)?).total());
    requests.into_iter().filter_map(cost).fold(0.0, |sum, usd| sum + usd)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_conversation_counts_once_and_only_on_its_day() {
        let (mut day, now) = (DaySpend::default(), 100 * DAY);
        [("a", 2.0), ("b", 1.0), ("a", 1.5)].into_iter().for_each(|(id, usd)| day.raise(id, usd, now));
        assert_eq!([now, now + DAY].map(|at| day.total(at)), [3.0, 0.0]);
        assert_eq!([now, now, now + DAY].map(|at| day.claim_notice("cap", at)), [true, false, true]);
    }
}
