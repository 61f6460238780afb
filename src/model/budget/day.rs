//! What an account has used lately, from which each process works out the day's cost, in its own time zone and at its
//! own prices. Bridges put in their conversations as they go, and a count of the ledger adds those that no bridge saw.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use chrono::{Local, NaiveTime};
use serde::{Deserialize, Serialize};

use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{PriceCache, Prices, Tariff};
use crate::model::pricing::usage::Usage;
use crate::model::{DAY, HOUR, MINUTE, Millis};
use crate::text::local;

/// Every time zone's midnight falls on a quarter of an hour.
const QUARTER: Millis = 15 * MINUTE;
/// No zone's today began earlier than this, even on the day when its clocks go back.
const LONGEST_DAY: Millis = DAY + 2 * HOUR;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct DayCost {
    /// By session id, each with the time at which it was read.
    conversations: BTreeMap<String, (Millis, Quarters)>,
    /// When any bridge last had the ledger counted.
    pub counted_at: Millis,
    /// The notices that one session has given for all, each with the start of its day.
    told: BTreeSet<(Millis, String)>,
}

/// One conversation's recent requests, added up as far as their times and prices allow.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quarters(Vec<Priced>);

/// Requests with one model and tariff: the start of each quarter of an hour, and the counts of a [`Usage`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Priced {
    model: String,
    tariff: Tariff,
    quarters: Vec<(Millis, [u64; 7])>,
}

impl DayCost {
    /// Dollars since the asker's midnight, but for the models that have no price.
    pub fn day_usd(&self, prices: &Prices, now: Millis) -> f64 {
        day_usd(self.conversations.values().map(|(_, quarters)| quarters), prices, now)
    }

    /// The same, with what the asker itself knows of one conversation.
    pub fn day_usd_with(&self, session: &str, own: &Quarters, prices: &Prices, now: Millis) -> f64 {
        let others = self.conversations.iter().filter(|(id, _)| *id != session).map(|(_, (_, quarters))| quarters);
        day_usd(others.chain([own]), prices, now)
    }

    /// Replaces what is known of these conversations, unless that was read later.
    pub fn put<'a>(&mut self, read: impl IntoIterator<Item = (&'a str, &'a Quarters)>, read_at: Millis, now: Millis) {
        for (session, quarters) in read {
            // A time that is still to come shows that the clock has been set back.
            let is_newer = |(known_at, _): &(Millis, Quarters)| read_at < *known_at && *known_at <= now;
            if !self.conversations.get(session).is_some_and(is_newer) {
                self.conversations.insert(session.to_owned(), (read_at, quarters.clone()));
            }
        }
        self.conversations.retain(|_, (_, quarters)| quarters.has_any_since(recent(now).start));
    }

    /// Puts in a conversation that has cost this much just now.
    #[cfg(test)]
    pub fn raise(&mut self, session: &str, usd: f64, now: Millis) {
        let searches = (usd * 100.0).round() as u64;
        let (model, quarters) = ("claude-opus-5-5".to_owned(), vec![(now, [0, 0, 0, 0, 0, searches, 0])]);
        self.put([(session, &Quarters(vec![Priced { model, tariff: Tariff::default(), quarters }]))], now, now);
    }

    /// Says whether the caller is the first today to give this notice.
    pub fn claim_notice(&mut self, key: &str, now: Millis) -> bool {
        self.told.retain(|(day, _)| *day >= recent(now).start);
        self.told.insert((start_of_day(now), key.to_owned()))
    }
}

impl Quarters {
    pub fn of<'r>(requests: impl IntoIterator<Item = &'r Request>, now: Millis) -> Self {
        let (mut sums, times) = (BTreeMap::<(&str, Tariff), BTreeMap<Millis, Usage>>::new(), recent(now));
        for request in requests.into_iter().filter(|one| times.contains(&one.at) && !one.usage.is_empty()) {
            let quarters = sums.entry((&request.setup.model, request.tariff())).or_default();
            *quarters.entry(request.at - request.at.rem_euclid(QUARTER)).or_default() += request.usage;
        }
        let counts = |(start, usage): (Millis, Usage)| {
            let Usage { input, output, write, write_1h, read, searches, worth } = usage;
            (start, [input, output, write, write_1h, read, searches, worth])
        };
        let mut all = Vec::new();
        for ((model, tariff), quarters) in sums {
            all.push(Priced { model: model.to_owned(), tariff, quarters: quarters.into_iter().map(counts).collect() });
        }
        Self(all)
    }

    fn has_any_since(&self, since: Millis) -> bool {
        self.0.iter().any(|priced| priced.quarters.last().is_some_and(|(start, _)| *start >= since))
    }
}

fn day_usd<'a>(conversations: impl Iterator<Item = &'a Quarters>, prices: &Prices, now: Millis) -> f64 {
    let midnight = start_of_day(now);
    let (today, mut prices, mut usd) = (midnight..start_of_day(midnight + LONGEST_DAY), PriceCache::new(prices), 0.0);
    for Priced { model, tariff, quarters } in conversations.flat_map(|quarters| &quarters.0) {
        let mut usage = Usage::default();
        for &(start, [input, output, write, write_1h, read, searches, worth]) in quarters {
            if today.contains(&start) {
                usage += Usage { input, output, write, write_1h, read, searches, worth };
            }
        }
        usd += prices.of(model).map_or(0.0, |price| price.dollars(usage, *tariff).total());
    }
    usd
}

/// The times that may be of today in some zone.
pub fn recent(now: Millis) -> Range<Millis> {
    let this_quarter = now - now.rem_euclid(QUARTER);
    this_quarter - LONGEST_DAY..this_quarter + LONGEST_DAY
}

/// Local midnight, or where a change of the clocks skips it, a day after the one before.
pub fn start_of_day(now: Millis) -> Millis {
    let midnight = local(now).date_naive().and_time(NaiveTime::MIN).and_local_timezone(Local).earliest();
    midnight.map_or_else(|| start_of_day(now - DAY) + DAY, |midnight| midnight.timestamp_millis())
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::books::timeline::Setup;
    use crate::model::pricing::prices::Price;
    use crate::testing::usage;

    /// On this model a million tokens of output cost $20.
    const OPUS: &str = "claude-opus-5-5";

    fn noon() -> Millis {
        start_of_day(100 * DAY) + 12 * HOUR
    }

    fn used(millions_at: &[(u64, Millis)]) -> Quarters {
        let setup = Arc::new(Setup { model: OPUS.into(), ..Setup::default() });
        let request = |&(millions, at): &(u64, Millis)| Request {
            at,
            setup: setup.clone(),
            usage: usage([0, millions * 1_000_000, 0, 0]),
            ..Request::default()
        };
        Quarters::of(&millions_at.iter().map(request).collect::<Vec<_>>(), noon())
    }

    #[test]
    fn a_request_counts_on_its_day_and_at_the_prices_of_whoever_asks() {
        let (mut day, midnight) = (DayCost::default(), start_of_day(noon()));
        day.put([("a", &used(&[(1, midnight - 1), (2, midnight)])), ("b", &used(&[(3, noon())]))], noon(), noon());
        let days = [midnight - 1, noon(), noon() + DAY].map(|now| day.day_usd(&Prices::default(), now));
        assert_eq!(days, [20.0, 100.0, 0.0]);

        let mut mistyped = Prices::default();
        mistyped.set(OPUS, Price::flat(4.0, 2000.0, 0.2));
        assert_eq!([&mistyped, &Prices::default()].map(|prices| day.day_usd(prices, noon())), [10_000.0, 100.0]);
    }

    #[test]
    fn the_later_reading_of_a_conversation_stands_even_if_it_is_less() {
        let (mut day, now) = (DayCost::default(), noon());
        let mut put = |millions, read_at| {
            day.put([("a", &used(&[(millions, now)]))], read_at, now);
            day.day_usd(&Prices::default(), now)
        };
        assert_eq!([put(3, now - 5), put(1, now - 9), put(2, now)], [60.0, 60.0, 40.0]);
    }

    #[test]
    fn a_notice_is_given_once_a_day() {
        let mut day = DayCost::default();
        assert_eq!([noon(), noon(), noon() + DAY].map(|at| day.claim_notice("cap", at)), [true, false, true]);
    }
}
