//! What each tool or MCP server added to the context, and what carrying that cost.

use std::collections::BTreeMap;

use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::{Cost, Sums, Tally};
use crate::model::Millis;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::attribution::{Attribution, Carried};
use crate::model::books::timeline::{Request, Source};
use crate::model::pricing::prices::{Price, PriceCache, Prices};

/// What a row is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Filler {
    Tool(String),
    /// All the tools of the MCP server of this name.
    Server(String),
    /// The start, prompts, replies and the like.
    Other(Source),
}

/// What was added to the context, and what writing and re-reading it cost.
#[derive(Clone, Copy, Debug, Default)]
pub struct Load {
    pub count: u64,
    pub tokens: u64,
    pub cost: Cost,
    /// The part of the cost that is cache reads, if that was asked for.
    pub read_usd: f64,
    /// Some of its results came together with others, and shared their tokens by size.
    pub is_estimate: bool,
    /// The last request of the latest thread that carried it.
    pub last: Millis,
}

#[derive(Clone, Copy, Default)]
pub struct ToolOptions {
    /// A row for each tool of an MCP server.
    pub splits_servers: bool,
    /// Tells cache reads from the rest of the cost, which takes a second pass.
    pub splits_cost: bool,
}

pub struct ToolReport {
    pub tools: Vec<(Filler, Load)>,
    /// The tools that the ranking left out, and their sum.
    pub omitted: (usize, Load),
    pub all_tools: Load,
    /// The reader chose the rows or their order.
    pub is_ranked: bool,
    /// What else filled the context, most expensive first.
    pub others: Vec<(Filler, Load)>,
    /// Of every request: the tools, the others and [`Self::output`].
    pub spent: Tally,
}

impl Load {
    pub fn plus(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            tokens: self.tokens.saturating_add(other.tokens),
            cost: [self.cost, other.cost].into_iter().sum(),
            read_usd: self.read_usd + other.read_usd,
            is_estimate: self.is_estimate || other.is_estimate,
            last: self.last.max(other.last),
        }
    }

    pub fn sum(rows: &[(Filler, Self)]) -> Self {
        rows.iter().fold(Self::default(), |sum, (_, load)| sum.plus(*load))
    }

    /// What sending it as input or writing it to the cache cost.
    pub fn write_usd(&self) -> f64 {
        (self.cost.or_zero() - self.read_usd).max(0.0)
    }
}

impl Filler {
    fn of(source: Source, options: ToolOptions) -> Self {
        let Source::Tool(name) = source else { return Self::Other(source) };
        match name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__")) {
            Some((server, _)) if !options.splits_servers => Self::Server(server.to_owned()),
            _ => Self::Tool(name.to_string()),
        }
    }
}

impl ToolReport {
    pub fn new(selection: &Selection, options: ToolOptions, ranking: Ranking, prices: &Prices) -> Self {
        let of_conversation = |threads: &[PlacedThread]| {
            let mut prices = PriceCache::new(prices);
            let of_thread = |thread: &PlacedThread| loads(&thread.log.requests, selection, options, &mut prices);
            (threads.iter().flat_map(of_thread).collect::<Vec<_>>(), Sums::of(selection.requests(threads)))
        };
        let (mut sums, mut spent) = (BTreeMap::<Filler, Load>::new(), Sums::default());
        selection.gather(Depth::Whole, of_conversation, |(loads, used)| {
            for (source, load) in loads {
                let sum = sums.entry(Filler::of(source, options)).or_default();
                *sum = sum.plus(load);
            }
            spent.join(used);
        });
        let spent = spent.tally(&mut PriceCache::new(prices));
        let (mut others, mut tools): (Vec<_>, Vec<_>) =
            sums.into_iter().partition(|(filler, _)| matches!(filler, Filler::Other(_)));
        let measures =
            |(_, load): &(Filler, Load)| Measures { usd: load.cost.or_zero(), tokens: load.tokens, at: load.last };
        let all_tools = Load::sum(&tools);
        let omitted = ranking.apply(&mut tools, Some(SortKey::Cost), measures);
        Ranking::default().apply(&mut others, Some(SortKey::Cost), measures);
        let is_ranked = ranking.by.is_some() || ranking.top.is_some();
        Self { tools, omitted: (omitted.len(), Load::sum(&omitted)), all_tools, is_ranked, others, spent }
    }

    /// Everything that filled the context.
    pub fn context(&self) -> Load {
        self.all_tools.plus(Load::sum(&self.others))
    }

    /// What is no part of carrying a context: the model's output, and web searches.
    pub fn output(&self) -> Cost {
        let spent = self.spent.amount;
        spent.cost.part(spent.dollars.output + spent.dollars.searches)
    }
}

/// One thread's. Requests outside the selected times shape its context, but their tokens and cost do not count.
fn loads(
    timeline: &[Request],
    selection: &Selection,
    options: ToolOptions,
    prices: &mut PriceCache,
) -> Vec<(Source, Load)> {
    let Some(end) = timeline.iter().rposition(|request| selection.counts(request)) else { return Vec::new() };
    let (mut whole, mut reads, mut has_unpriced) = (Attribution::default(), Attribution::default(), false);
    for request in &timeline[..=end] {
        let price = selection.counts(request).then(|| prices.of(&request.setup.model));
        has_unpriced |= price == Some(None);
        let take = |attribution: &mut Attribution, priced: fn(Price) -> Price| match price {
            Some(price) => attribution.push(request, price.map(priced)),
            None => attribution.pass_over(request),
        };
        take(&mut whole, |price| price);
        if options.splits_cost {
            take(&mut reads, |price| Price { input: 0.0, ..price });
        }
    }
    let reads = reads.totals();
    let load = |(source, Carried { count, tokens, usd, is_estimate })| {
        let (cost, read_usd) = (Cost::new(usd, has_unpriced), reads.get(&source).map_or(0.0, |read| read.usd));
        (source, Load { count, tokens, cost, read_usd, is_estimate, last: timeline[end].at })
    };
    whole
        .totals()
        .into_iter()
        .filter(|(_, carried)| carried.count > 0 || carried.tokens > 0 || carried.usd > 0.0)
        .map(load)
        .collect()
}
