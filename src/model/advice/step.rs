//! One reply as the replay needs it. A year of these is held in memory, so a step is small.

use super::pause::Pause;
use crate::model::Millis;
use crate::model::books::cache::CachePrices;
use crate::model::books::timeline::Request;
use crate::model::pricing::names::family_of;
use crate::model::pricing::prices::{Price, Surcharges, Tariff};
use crate::model::pricing::usage::{LONG_LIFETIME, SHORT_LIFETIME, Usage};

/// Where Claude Code compacts at the latest, in a window of 200,000 tokens and of a million.
pub const SMALL_WINDOW_POINT: u64 = 167_000;
pub const LARGE_WINDOW_POINT: u64 = 967_000;

pub struct Step {
    pub at: Millis,
    tokens: Tokens,
    /// The time until the next request. Nothing differs beyond the 49 days that fit.
    pause_length: u32,
    /// How much of what it added was read in again, because a compaction had taken it.
    pub read_again_percent: u8,
    /// Soon after a compaction, how much more than usual the context grew besides.
    pub excess: u32,
    /// Its place among its thread's models.
    pub model: u8,
    pub arrival: Arrival,
    has_long_cache: bool,
    /// Nothing pings or compacts while a tool runs or waits for permission.
    pub ends_turn: bool,
    /// Few pauses have anything to tell but their length.
    pub eventful_pause: Option<Box<Pause>>,
}

/// The two counts that few requests have are kept as shares. What that rounds off stays in the cost that is not replayed.
#[derive(Clone, Copy)]
#[repr(C, packed(2))]
pub struct Tokens {
    input: u32,
    output: u32,
    write: u32,
    /// In the reply's last pass.
    read: u32,
    /// Of `write`, in 255ths.
    for_an_hour: u8,
    /// What its earlier passes read, in eighths of its context.
    read_earlier: u8,
}

/// How a request found the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arrival {
    Hit,
    Expired,
    /// Something changed that no setting of pw's would have prevented.
    Broken,
    /// It followed a compaction, or it is the first.
    Fresh,
}

/// A model as a thread used it.
#[derive(Clone, Debug, PartialEq)]
pub struct Model {
    pub id: String,
    pub family: Option<&'static str>,
    pub price: Price,
    pub surcharges: Surcharges,
    pub window_point: u64,
}

impl Model {
    pub fn new(id: &str, price: Price, surcharges: Surcharges) -> Self {
        Self { id: id.to_owned(), family: family_of(id), price, surcharges, window_point: LARGE_WINDOW_POINT }
    }

    /// Every cost in a replay comes from these.
    pub fn prices(&self, lifetime: Millis) -> CachePrices {
        CachePrices { price: self.price, surcharges: self.surcharges, lifetime }
    }

    pub fn has_flat_price(&self) -> bool {
        self.price.long_factor == 1.0 && !self.price.has_very_long_price
    }

    /// What some of a request's tokens cost, at the prices that the whole request pays.
    pub fn part_usd(&self, part: Usage, whole: Usage) -> f64 {
        self.price.dollars(part, Tariff::of(whole, self.surcharges)).total()
    }
}

impl Tokens {
    /// `None` for counts that no model could have used.
    pub fn of(request: &Request) -> Option<Self> {
        let (usage, narrow) = (request.usage, |count: u64| u32::try_from(count).ok());
        let read_earlier = usage.context().saturating_sub(request.context).min(usage.read);
        Some(Self {
            input: narrow(usage.input)?,
            output: narrow(usage.output)?,
            write: narrow(usage.write)?,
            read: narrow(usage.read - read_earlier)?,
            for_an_hour: share(usage.write_1h, usage.write, 255),
            read_earlier: share(read_earlier, request.context, 8),
        })
    }
}

fn share(part: u64, whole: u64, units: u8) -> u8 {
    (part as f64 / whole.max(1) as f64 * f64::from(units)).round() as u8
}

impl Step {
    pub fn new(request: &Request, tokens: Tokens, model: u8, arrival: Arrival, lifetime: Millis) -> Self {
        Self {
            at: request.at,
            tokens,
            pause_length: 0,
            read_again_percent: if arrival == Arrival::Fresh { 0 } else { request.lead_up.read_again_percent.min(100) },
            excess: 0,
            model,
            arrival,
            has_long_cache: lifetime >= LONG_LIFETIME,
            ends_turn: !request.calls_tools,
            eventful_pause: None,
        }
    }

    /// Its usage without what the earlier passes of the same reply read, and without web searches, which no setting changes.
    #[inline]
    pub fn last_pass(&self) -> Usage {
        let Tokens { input, output, write, read, for_an_hour, .. } = self.tokens;
        let write_1h = u64::from(write) * u64::from(for_an_hour) / 255;
        Usage {
            input: input.into(),
            output: output.into(),
            write: write.into(),
            write_1h,
            read: read.into(),
            ..Usage::default()
        }
    }

    pub fn read_earlier(&self) -> u64 {
        self.context() * u64::from(self.tokens.read_earlier) / 8
    }

    pub fn all_passes(&self) -> Usage {
        let last = self.last_pass();
        Usage { read: last.read + self.read_earlier(), ..last }
    }

    pub fn context(&self) -> u64 {
        u64::from(self.tokens.input) + self.cached()
    }

    /// How much of the context it left in the cache.
    pub fn cached(&self) -> u64 {
        u64::from(self.tokens.read) + u64::from(self.tokens.write)
    }

    /// What the record shows to have been read in again since the step before.
    pub fn read_again(&self, before: &Self) -> u64 {
        let added = self.context().saturating_sub(before.context() + u64::from(before.tokens.output));
        added * u64::from(self.read_again_percent) / 100
    }

    /// The part of its growth that a compaction caused, if this share of its excess is put down to that.
    pub fn growth_by_compaction(&self, before: &Self, share_of_excess: f64) -> u64 {
        self.read_again(before) + (share_of_excess * f64::from(self.excess)) as u64
    }

    pub fn only_reads_again(&self) -> bool {
        self.read_again_percent >= 90
    }

    /// Of the cache that it left.
    pub fn lifetime(&self) -> Millis {
        if self.has_long_cache { LONG_LIFETIME } else { SHORT_LIFETIME }
    }

    pub fn pause(&self) -> &Pause {
        self.eventful_pause.as_deref().unwrap_or(&Pause::UNEVENTFUL)
    }

    pub fn pause_mut(&mut self) -> &mut Pause {
        self.eventful_pause.get_or_insert_with(|| Box::new(Pause::UNEVENTFUL))
    }

    pub fn pause_length(&self) -> Millis {
        self.pause_length.into()
    }

    pub fn pause_until(&mut self, end: Millis) {
        self.pause_length = end.saturating_sub(self.at).clamp(0, u32::MAX.into()) as u32;
    }
}
