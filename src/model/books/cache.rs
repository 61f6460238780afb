//! How long a thread's cache lasts, and what it costs to read its context, to write it again or to compact it.
//! Every screen, policy and replay that foretells one of those asks here.

use crate::model::Millis;
use crate::model::books::timeline::Request;
pub use crate::model::books::timeline::lifetime;
use crate::model::pricing::prices::{Price, Surcharges, Tariff};
use crate::model::pricing::usage::{LONG_LIFETIME, SHORT_LIFETIME, Usage};

/// The usual length of a summary.
pub const SUMMARY_TOKENS: u64 = 15_000;
/// What a compaction usually leaves. It is written once, and about as much again is read back in.
pub const REMAINDER_TOKENS: u64 = 45_000;

/// What the next request writes if the cache is cold: the context, and the answer of the reply that read it.
pub fn to_write_again(context: u64, latest_reply: Option<&Request>) -> u64 {
    let answer = latest_reply.filter(|reply| reply.context == context).map_or(0, |reply| reply.usage_as_made().output);
    context.saturating_add(answer)
}

/// The prices that a thread's next request will pay.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CachePrices {
    pub price: Price,
    pub surcharges: Surcharges,
    pub lifetime: Millis,
}

impl CachePrices {
    /// For a thread that goes on as it last ran: in fast mode or not, and with the same lifetime.
    pub fn after(timeline: &[Request], price: Price) -> Self {
        let latest = timeline.iter().rfind(|request| request.is_reply());
        let surcharges = latest.map(|reply| reply.surcharges).unwrap_or_default();
        Self { price, surcharges, lifetime: lifetime(timeline).unwrap_or(SHORT_LIFETIME) }
    }

    /// Dollars for one request.
    #[inline(always)]
    pub fn cost(self, usage: Usage) -> f64 {
        self.price.dollars(usage, Tariff::of(usage, self.surcharges)).total()
    }

    /// Dollars to read a context from a warm cache, as a ping or any next request does.
    pub fn read(self, context: u64) -> f64 {
        self.cost(Usage { read: context, ..Usage::default() })
    }

    /// Dollars to write a whole context, as a request does that finds the cache cold.
    pub fn write(self, context: u64) -> f64 {
        let write_1h = if self.lifetime >= LONG_LIFETIME { context } else { 0 };
        self.cost(Usage { write: context, write_1h, ..Usage::default() })
    }

    /// Dollars for the request that writes a summary. It finds `cached` tokens of the context in the cache, and
    /// writes the rest for five minutes.
    pub fn summary(self, context: u64, cached: u64, summary_tokens: u64) -> f64 {
        let read = cached.min(context);
        self.cost(Usage { read, write: context - read, output: summary_tokens, ..Usage::default() })
    }

    /// Dollars for a whole compaction of the usual sizes: the summary, writing what is left, and reading files in again.
    pub fn compaction(self, context: u64, is_warm: bool) -> f64 {
        self.summary(context, if is_warm { context } else { 0 }, SUMMARY_TOKENS) + self.write(2 * REMAINDER_TOKENS)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::pricing::prices::Prices;

    fn wrote(write: u64, write_1h: u64) -> Request {
        Request { usage: Usage { write, write_1h, ..Usage::default() }, ..Request::default() }
    }

    fn cents(usd: f64) -> f64 {
        (usd * 100.0).round()
    }

    #[test]
    fn the_cache_lasts_as_long_as_most_of_the_latest_write() {
        assert_eq!(lifetime(&[wrote(10, 0), wrote(10, 6), wrote(0, 0)]), Some(LONG_LIFETIME));
        assert_eq!(lifetime(&[wrote(10, 10), wrote(10, 4)]), Some(SHORT_LIFETIME));
        assert_eq!(lifetime(&[wrote(0, 0)]), None);
    }

    #[test]
    fn a_cold_cache_in_fast_mode_is_written_at_the_fast_price() {
        let (price, mut reply) = (Prices::default().of("claude-opus-4-6").unwrap(), wrote(10, 10));
        assert_eq!(cents(CachePrices::after(&[reply.clone()], price).write(150_000)), 150.0);
        reply.surcharges.is_fast = true;
        assert_eq!(cents(CachePrices::after(&[reply], price).write(150_000)), 900.0);
    }

    #[test]
    fn compacting_a_cold_context_pays_to_write_it_first() {
        let prices = CachePrices::after(&[wrote(10, 10)], Prices::default().of("claude-opus-5-5").unwrap());
        assert_eq!([true, false].map(|is_warm| cents(prices.compaction(400_000, is_warm))), [110.0, 302.0]);
    }
}
