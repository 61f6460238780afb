//! Usage in blocks of five hours, cut as ccusage cuts them: each starts on the hour of its first request.

use super::ranking::{Measures, Ranking};
use super::scope::{Selection, tally_of};
use super::tally::{Cost, Tally};
use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::{DAY, HOUR, MINUTE, Millis};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenLimit {
    Tokens(u64),
    /// That of the largest block that has ended.
    Largest,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BlockOptions {
    pub length: Millis,
    pub only_active: bool,
    /// Only those of the last three days.
    pub only_recent: bool,
    pub limit: Option<TokenLimit>,
}

/// A block, or the gap between two that are more than a block's length apart.
#[derive(Debug, Default)]
pub struct Block<'a> {
    pub start: Millis,
    pub end: Millis,
    /// The times of the first and last requests. A gap has none.
    pub used: Option<(Millis, Millis)>,
    pub requests: usize,
    /// In the order of their first use.
    pub models: Vec<&'a str>,
    pub tally: Tally,
    pub is_active: bool,
}

/// The pace of the active block, and where that leads by its end.
pub struct Projection {
    pub tokens_a_minute: f64,
    /// Of input and output alone.
    pub uncached_a_minute: f64,
    pub cost_an_hour: Cost,
    pub minutes_left: i64,
    pub tokens: u64,
    pub cost: Cost,
}

pub struct BlockReport<'a> {
    pub blocks: Vec<Block<'a>>,
    /// The blocks that the ranking left out. The total includes them.
    pub omitted: Vec<Block<'a>>,
    pub total: Tally,
    pub limit: Option<u64>,
}

impl<'a> Block<'a> {
    /// Of the requests that come first in `sorted`.
    fn first_of(sorted: &[&'a Request], length: Millis, now: Millis, prices: &mut PriceCache) -> Self {
        let start = sorted[0].at.div_euclid(HOUR) * HOUR;
        let end = start + length;
        // A block shorter than an hour can end before its first request.
        let requests = &sorted[..sorted.partition_point(|request| request.at <= end).max(1)];
        let mut models = Vec::new();
        for model in requests.iter().map(|request| request.setup.model.as_str()) {
            models.extend((!models.contains(&model)).then_some(model));
        }
        let (used, tally) =
            (Some((sorted[0].at, requests[requests.len() - 1].at)), tally_of(requests.iter().copied(), prices));
        Self { start, end, used, requests: requests.len(), models, tally, is_active: (start..end).contains(&now) }
    }

    /// A pace needs two requests.
    pub fn projection(&self, now: Millis) -> Option<Projection> {
        let (first, last) = self.used.filter(|(first, last)| self.is_active && first < last)?;
        let (amount, minutes) = (self.tally.amount, (last - first) as f64 / MINUTE as f64);
        let minutes_left = (self.end - now + MINUTE / 2) / MINUTE;
        let growth = 1.0 + minutes_left as f64 / minutes;
        Some(Projection {
            tokens_a_minute: amount.tokens() as f64 / minutes,
            uncached_a_minute: (amount.usage.input + amount.usage.output) as f64 / minutes,
            cost_an_hour: amount.cost.part(amount.cost.or_zero() / minutes * 60.0),
            minutes_left,
            tokens: (amount.tokens() as f64 * growth).round() as u64,
            cost: amount.cost.part(amount.cost.or_zero() * growth),
        })
    }
}

impl<'a> BlockReport<'a> {
    /// The selection's times choose among the blocks by their start, and move none of them.
    pub fn new(
        selection: &Selection<'a>,
        options: BlockOptions,
        ranking: Ranking,
        prices: &Prices,
        now: Millis,
    ) -> Self {
        let mut requests: Vec<&Request> = selection.threads.iter().flat_map(|thread| &thread.log.requests).collect();
        requests.sort_by_key(|request| request.at);
        let (mut blocks, mut rest, mut prices) = (Vec::<Block>::new(), &requests[..], PriceCache::new(prices));
        while let Some(next) = rest.first() {
            let idle_from = blocks.last().and_then(|block| Some(block.used?.1 + options.length));
            let gap = |start| Block { start, end: next.at, ..Block::default() };
            blocks.extend(idle_from.filter(|start| *start < next.at).map(gap));
            let block = Block::first_of(rest, options.length, now, &mut prices);
            rest = &rest[block.requests..];
            blocks.push(block);
        }
        blocks.retain(|block| selection.times.contains(&block.start));
        let largest = blocks.iter().filter(|block| !block.is_active).map(|block| block.tally.amount.tokens()).max();
        let limit = options.limit.and_then(|limit| match limit {
            TokenLimit::Tokens(tokens) => Some(tokens),
            TokenLimit::Largest => largest.filter(|tokens| *tokens > 0),
        });
        let is_ranked = ranking.by.is_some() || ranking.top.is_some();
        blocks.retain(|block| {
            let is_too_old = options.only_active || (options.only_recent && block.start < now - 3 * DAY);
            block.is_active || !(is_too_old || (is_ranked && block.used.is_none()))
        });
        let total = Tally::sum(blocks.iter().map(|block| &block.tally));
        let omitted = ranking.apply(&mut blocks, None, |block| Measures {
            usd: block.tally.amount.cost.or_zero(),
            tokens: block.tally.amount.tokens(),
            at: block.start,
        });
        Self { blocks, omitted, total, limit }
    }
}
