//! Usage in blocks of five hours, cut as ccusage cuts them: each starts on the hour of its first request.

use std::collections::BTreeMap;

use super::ranking::{Measures, Ranking};
use super::scope::{PlacedThread, Selection};
use super::tally::{Cost, Sums, Tally};
use crate::model::books::archive::Depth;
use crate::model::books::timeline::Request;
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::sorting::Sorting;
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
pub struct Block {
    pub start: Millis,
    pub end: Millis,
    /// The times of the first and last requests. A gap has none.
    pub used: Option<(Millis, Millis)>,
    pub requests: usize,
    /// In the order of their first use.
    pub models: Vec<String>,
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

pub struct BlockReport {
    pub blocks: Vec<Block>,
    /// The blocks that the ranking left out. The total includes them.
    pub omitted: Vec<Block>,
    pub total: Tally,
    pub limit: Option<u64>,
}

impl Block {
    /// Of the requests whose times come first in `sorted`. It has no figures yet.
    fn first_of(sorted: &[Millis], length: Millis, now: Millis) -> Self {
        let start = sorted[0].div_euclid(HOUR) * HOUR;
        let end = start + length;
        // A block shorter than an hour can end before its first request.
        let requests = sorted.partition_point(|at| *at <= end.max(sorted[0]));
        let used = Some((sorted[0], sorted[requests - 1]));
        Self { start, end, used, requests, is_active: (start..end).contains(&now), ..Self::default() }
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

impl BlockReport {
    /// The selection's times choose among the blocks by their start, and move none of them.
    pub fn new(selection: &Selection, options: BlockOptions, ranking: Ranking, prices: &Prices, now: Millis) -> Self {
        let mut blocks = cut(&selection.during(Millis::MIN..Millis::MAX), options.length, now);
        blocks.retain(|block| selection.times.contains(&block.start));
        fill(&mut blocks, selection, prices);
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

/// The blocks and gaps that the requests' times make.
fn cut(selection: &Selection, length: Millis, now: Millis) -> Vec<Block> {
    let mut times: Vec<Millis> = Vec::new();
    let of_conversation = |threads: &[PlacedThread]| selection.requests(threads).map(|request| request.at).collect();
    selection.gather(Depth::Counts, of_conversation, |more: Vec<Millis>| times.extend(more));
    times.sort_unstable();
    let (mut blocks, mut rest) = (Vec::<Block>::new(), &times[..]);
    while let Some(&next) = rest.first() {
        let idle_from = blocks.last().and_then(|block| Some(block.used?.1 + length));
        if let Some(start) = idle_from.filter(|start| *start < next) {
            blocks.push(Block { start, end: next, ..Block::default() });
        }
        let block = Block::first_of(rest, length, now);
        rest = &rest[block.requests..];
        blocks.push(block);
    }
    blocks
}

/// Some of a block's requests.
#[derive(Default)]
struct Part {
    sums: Sums,
    /// The time at which each model was first used.
    models: BTreeMap<String, Millis>,
}

impl Part {
    fn of(requests: &[&Request]) -> Self {
        let mut part = Self { sums: Sums::of(requests.iter().copied()), ..Self::default() };
        for request in requests {
            part.note(&request.setup.model, request.at);
        }
        part
    }

    fn note(&mut self, model: &str, at: Millis) {
        match self.models.get_mut(model) {
            Some(first) => *first = at.min(*first),
            None => drop(self.models.insert(model.to_owned(), at)),
        }
    }
}

/// Gives the blocks their models and figures.
fn fill(blocks: &mut [Block], selection: &Selection, prices: &Prices) {
    let spans: Vec<(Millis, Millis)> = blocks.iter().filter_map(|block| block.used).collect();
    let (Some(first), Some(last)) = (spans.first(), spans.last()) else { return };
    let selection = selection.during(first.0..last.1.saturating_add(1));
    let of_conversation = |threads: &[PlacedThread]| {
        let mut by_block: BTreeMap<usize, Vec<&Request>> = BTreeMap::new();
        for request in selection.requests(threads) {
            by_block.entry(spans.partition_point(|(_, last)| *last < request.at)).or_default().push(request);
        }
        by_block.into_iter().map(|(index, requests)| (index, Part::of(&requests))).collect::<Vec<_>>()
    };
    let mut wholes: Vec<Part> = spans.iter().map(|_| Part::default()).collect();
    selection.gather(Depth::Counts, of_conversation, |parts| {
        for (index, part) in parts {
            wholes[index].sums.join(part.sums);
            for (model, at) in part.models {
                wholes[index].note(&model, at);
            }
        }
    });
    let mut prices = PriceCache::new(prices);
    for (block, whole) in blocks.iter_mut().filter(|block| block.used.is_some()).zip(wholes) {
        block.models = whole.models.keys().cloned().collect();
        block.models.sort_on(|model| whole.models[model]);
        block.tally = whole.sums.tally(&mut prices);
    }
}
