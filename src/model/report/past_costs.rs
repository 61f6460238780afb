//! What each past conversation has cost, and what taking it up again would.

use std::collections::HashMap;

use super::tally::Sums;
use super::{PlacedThread, Selection};
use crate::model::books::archive::Depth;
use crate::model::books::cache::{self, CachePrices};
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::conversation::past::PastCost;
use crate::model::pricing::prices::{PriceCache, Prices};

/// By session id.
pub fn past_costs(selection: &Selection, prices: &Prices) -> HashMap<String, PastCost> {
    let of_conversation = |threads: &[PlacedThread]| {
        let usd = Sums::of(selection.requests(threads)).tally(&mut PriceCache::new(prices)).amount.cost.exact();
        let main = threads.iter().find(|thread| thread.log.agent.is_none());
        let resume_usd = main.and_then(|main| cost_of_rewriting(&main.log.requests, prices));
        (threads[0].log.session.clone(), PastCost { usd, resume_usd })
    };
    let mut costs = HashMap::new();
    selection.gather(Depth::Counts, of_conversation, |(session, cost)| _ = costs.insert(session, cost));
    costs
}

fn cost_of_rewriting(requests: &[Request], prices: &Prices) -> Option<f64> {
    let mut since_compaction = requests.iter().rev().take_while(|request| request.kind != RequestKind::Compaction);
    let last = since_compaction.find(|request| request.is_reply())?;
    let prices = CachePrices::after(requests, prices.of(&last.setup.model)?);
    Some(prices.write(cache::to_write_again(last.context, Some(last))))
}
