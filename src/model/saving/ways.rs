//! The three ways on from a large context, with what each costs: to go on, to compact, or to start fresh.

use super::sizes;
use crate::model::books::cache::CachePrices;
use crate::model::conversation::session::Session;

/// The most that the note of a fresh start holds.
pub const NOTE_TOKENS: u64 = 2_500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Way {
    /// Dollars up to and including the next request.
    pub first_usd: f64,
    /// Dollars to read the context in each request after that.
    pub then_usd: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ways {
    pub go_on: Way,
    pub compact: Way,
    pub fresh: Way,
}

impl Ways {
    pub fn of(session: &Session, context: u64, prices: CachePrices, is_warm: bool) -> Self {
        let (left, new) = (sizes::after_compaction(session), sizes::start(session) + NOTE_TOKENS);
        let next_request = if is_warm { prices.read(context) } else { prices.write(context) };
        Self {
            go_on: Way { first_usd: next_request, then_usd: prices.read(context) },
            compact: Way { first_usd: prices.compaction(context, is_warm), then_usd: prices.read(left) },
            fresh: Way { first_usd: prices.write(new), then_usd: prices.read(new) },
        }
    }

    /// After how many more requests a compaction has cost less than going on. `None` if it never does.
    pub fn compaction_pays_after(&self) -> Option<usize> {
        let extra = (self.compact.first_usd - self.go_on.first_usd).max(0.0);
        let gain = self.go_on.then_usd - self.compact.then_usd;
        (gain > 0.0).then(|| (extra / gain).ceil() as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;
    use crate::model::conversation::event::Event;
    use crate::model::pricing::prices::{Prices, Surcharges};

    fn ways(context: u64, is_warm: bool) -> Ways {
        let mut session = Session::new("s");
        session.apply(&Event::StartingContext(vec![("system_prompt".into(), 30_000)]).at(0));
        let price = Prices::default().of("opus-5-5").unwrap();
        Ways::of(&session, context, CachePrices { price, surcharges: Surcharges::default(), lifetime: HOUR }, is_warm)
    }

    #[test]
    fn on_a_cold_cache_a_large_compaction_pays_at_once() {
        let cold = ways(408_955, false);
        let cents = |way: Way| [way.first_usd, way.then_usd].map(|usd| (usd * 100.0).round());
        assert_eq!([cold.go_on, cold.compact, cold.fresh].map(cents), [[327.0, 8.0], [306.0, 1.0], [26.0, 1.0]]);
        assert_eq!(cold.compaction_pays_after(), Some(0));
    }

    #[test]
    fn on_a_warm_cache_it_takes_some_requests_and_a_small_one_never_pays() {
        assert_eq!([408_955, 40_000].map(|context| ways(context, true).compaction_pays_after()), [Some(15), None]);
    }
}
