//! Cache misses, by cause.

use std::collections::BTreeMap;

use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::{Cost, Sums, Tally};
use crate::model::Millis;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::{Cause, Miss, Reason, misses};
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::sorting::Sorting;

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

/// The misses that have one cause, or one reason.
pub struct MissGroup<Key> {
    pub key: Key,
    pub sum: MissSum,
    /// These two have the most expensive first.
    pub reasons: Vec<Reason>,
    pub tools: Vec<String>,
    latest: Millis,
}

pub struct CacheReport {
    pub causes: Vec<MissGroup<Cause>>,
    pub reasons: Vec<MissGroup<Reason>>,
    /// The reasons that the ranking left out, and their sum.
    pub omitted: (usize, MissSum),
    pub total: MissSum,
    /// The most expensive first.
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
        all.sort_with(|a, b| b.cost.or_zero().total_cmp(&a.cost.or_zero()).then(a.miss.at.cmp(&b.miss.at)));
        let (causes, _) = ranked(grouped(&all, |miss| miss.cause), ranking);
        let (reasons, omitted) = ranked(grouped(&all, |miss| miss.reason), ranking);
        let left_out = all.iter().filter(|one| omitted.iter().any(|group| group.key == one.miss.reason));
        let omitted = (omitted.len(), MissSum::of(left_out));
        Self { causes, reasons, omitted, total: MissSum::of(&all), misses: all, spent }
    }
}

fn grouped<Key: Ord>(all: &[PricedMiss], key_of: fn(&Miss) -> Key) -> Vec<MissGroup<Key>> {
    let mut groups: BTreeMap<Key, Vec<&PricedMiss>> = BTreeMap::new();
    for one in all {
        groups.entry(key_of(&one.miss)).or_default().push(one);
    }
    let group = |(key, members): (Key, Vec<&PricedMiss>)| MissGroup {
        key,
        sum: MissSum::of(members.iter().copied()),
        reasons: by_cost(&members, |miss| vec![miss.reason]),
        tools: by_cost(&members, |miss| miss.tools.clone()),
        latest: members.iter().map(|one| one.miss.at).max().unwrap_or_default(),
    };
    groups.into_iter().map(group).collect()
}

/// The groups that the ranking keeps, and those that it leaves out.
fn ranked<Key>(mut groups: Vec<MissGroup<Key>>, ranking: Ranking) -> (Vec<MissGroup<Key>>, Vec<MissGroup<Key>>) {
    let omitted = ranking.apply(&mut groups, Some(SortKey::Cost), |group| Measures {
        usd: group.sum.cost.or_zero(),
        tokens: group.sum.tokens,
        at: group.latest,
    });
    (groups, omitted)
}

/// Each thing that these misses name, once, starting with the one whose misses cost most.
fn by_cost<Name: Ord>(misses: &[&PricedMiss], names_in: fn(&Miss) -> Vec<Name>) -> Vec<Name> {
    let mut costs: BTreeMap<Name, f64> = BTreeMap::new();
    for one in misses {
        for name in names_in(&one.miss) {
            *costs.entry(name).or_default() += one.cost.or_zero();
        }
    }
    let mut names = Vec::from_iter(costs);
    names.sort_largest_first(|(_, one)| *one);
    names.into_iter().map(|(name, _)| name).collect()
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
