//! What the cache keeper weighs. It pings until the pings have cost as much as the cheaper way out of a pause, and
//! then takes that way. So it never pays more than twice what it would if it knew how long the pause will last.

use crate::model::books::cache::CachePrices;

const MOST_PINGS: usize = 12;

/// Dollars for each way of getting through a pause.
#[derive(Clone, Copy, Debug)]
pub struct Costs {
    pub ping: f64,
    pub expire: f64,
    pub compact: f64,
}

impl Costs {
    pub fn at(context: u64, prices: CachePrices) -> Self {
        Self { ping: prices.read(context), expire: prices.write(context), compact: prices.compaction(context, true) }
    }

    pub fn pings(self) -> usize {
        // A quotient that is whole on paper must not fall just short in floating point.
        (((self.expire.min(self.compact) / self.ping) + 1e-9) as usize).min(MOST_PINGS)
    }

    pub fn ends_in_compaction(self) -> bool {
        self.compact < self.expire
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::model::HOUR;
    use crate::model::pricing::prices::{Prices, Surcharges};
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn pings_never_cost_more_than_the_cheaper_way_out(
            context in 1..1_000_000u64,
            model in prop::sample::select(&["fable-5", "fable-5-2", "opus-5-5", "sonnet-5", "haiku-5-5", "haiku-4-5"][..]),
        ) {
            let price = Prices::default().of(model).unwrap();
            let costs = Costs::at(context, CachePrices { price, surcharges: Surcharges::default(), lifetime: HOUR });
            prop_assert!(costs.pings() <= 12);
            prop_assert!(costs.pings() as f64 * costs.ping <= costs.compact.min(costs.expire) * (1.0 + 1e-9));
        }
    }
}
