//! Cache misses, by cause.

use std::collections::BTreeMap;

use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::{Cost, Sums, Tally};
use crate::model::books::archive::Depth;
use crate::model::books::timeline::{Cause, Miss, misses};
use crate::model::pricing::prices::{PriceCache, Prices};

#[derive(Clone)]
pub struct PricedMiss {
    pub session: String,
    pub agent: Option<String>,
    pub project: String,
    pub miss: Miss,
    /// What writing the lost tokens cost, less what reading them would have.
    pub cost: Cost,
    /// The writing alone.
    pub written_usd: f64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct MissSum {
    pub count: u64,
    pub tokens: u64,
    /// The part of those two that is in main threads, and not in agents.
    pub main_count: u64,
    pub main_tokens: u64,
    pub cost: Cost,
    pub written_usd: f64,
}

pub struct CacheReport {
    pub causes: Vec<(Cause, MissSum)>,
    /// The causes that the ranking left out, and their sum.
    pub omitted: (usize, MissSum),
    pub total: MissSum,
    /// The dearest first.
    pub misses: Vec<PricedMiss>,
    /// Of every request, missed or not.
    pub spent: Tally,
}

impl MissSum {
    fn of<'a>(misses: impl IntoIterator<Item = &'a PricedMiss>) -> Self {
        misses.into_iter().fold(Self::default(), |sum, one| {
            let in_main = u64::from(one.agent.is_none());
            Self {
                count: sum.count + 1,
                tokens: sum.tokens + one.miss.tokens,
                main_count: sum.main_count + in_main,
                main_tokens: sum.main_tokens + in_main * one.miss.tokens,
                cost: [sum.cost, one.cost].into_iter().sum(),
                written_usd: sum.written_usd + one.written_usd,
            }
        })
    }

    /// What the same tokens would have cost if the cache had held them.
    pub fn usd_if_read(&self) -> f64 {
        (self.written_usd - self.cost.or_zero()).max(0.0)
    }
}

impl CacheReport {
    pub fn new(selection: &Selection, ranking: Ranking, prices: &Prices) -> Self {
        let of_conversation =
            |threads: &[PlacedThread]| (misses_of(threads, selection, prices), Sums::of(selection.requests(threads)));
        let (mut all, mut spent) = (Vec::new(), Sums::default());
        selection.gather(Depth::Whole, of_conversation, |(misses, used)| {
            all.extend(misses);
            spent.join(used);
        });
        let spent = spent.tally(&mut PriceCache::new(prices));
        all.sort_by(|a, b| b.cost.or_zero().total_cmp(&a.cost.or_zero()).then(a.miss.at.cmp(&b.miss.at)));
        let mut by_cause: BTreeMap<Cause, Vec<&PricedMiss>> = BTreeMap::new();
        all.iter().for_each(|one| by_cause.entry(one.miss.cause).or_default().push(one));
        let latest = |cause| by_cause[&cause].iter().map(|one| one.miss.at).max().unwrap_or_default();
        let mut causes: Vec<_> =
            by_cause.iter().map(|(cause, all)| (*cause, MissSum::of(all.iter().copied()))).collect();
        let omitted = ranking.apply(&mut causes, Some(SortKey::Cost), |(cause, sum)| Measures {
            usd: sum.cost.or_zero(),
            tokens: sum.tokens,
            at: latest(*cause),
        });
        let omitted = (omitted.len(), MissSum::of(omitted.iter().flat_map(|(cause, _)| &by_cause[cause]).copied()));
        Self { causes, omitted, total: MissSum::of(&all), misses: all, spent }
    }
}

fn misses_of(threads: &[PlacedThread], selection: &Selection, prices: &Prices) -> Vec<PricedMiss> {
    let (mut all, mut prices) = (Vec::new(), PriceCache::new(prices));
    for PlacedThread { log, project, .. } in threads {
        for miss in misses(&log.requests).filter(|miss| selection.counts(&log.requests[miss.index])) {
            let request = &log.requests[miss.index];
            let price = prices.of(&request.setup.model);
            let cost = price.map_or(Cost::Unknown, |price| Cost::Exact(miss.usd(request, price)));
            let share = miss.tokens as f64 / request.usage.write as f64;
            let written_usd = price.map_or(0.0, |price| request.dollars(price).write * share);
            let (session, agent, project) = (log.session.clone(), log.agent.clone(), project.to_string());
            all.push(PricedMiss { session, agent, project, miss, cost, written_usd });
        }
    }
    all
}
