//! Tokens and cost by repository and branch.

use std::collections::BTreeMap;

use super::branch_rules::branch_of;
use super::known_branches::KnownBranches;
use super::points::Points;
use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::{Sums, Tally};
use crate::model::Millis;
use crate::model::books::archive::Depth;
use crate::model::pricing::prices::{PriceCache, Prices};

pub struct BranchRow {
    pub repo: String,
    /// `None` for the repository's requests that were on no branch, or whose branch is not known.
    pub branch: Option<String>,
    /// Some of its requests have no word of a branch at all, as in old transcripts and ledgers.
    pub has_unrecorded: bool,
    pub pull_requests: Vec<u64>,
    pub sessions: usize,
    /// The times of the first and last requests.
    pub first: Millis,
    pub last: Millis,
    pub tally: Tally,
    /// Of the week's limit. `None` if no reading covers any of its requests.
    pub points: Option<f64>,
}

pub struct BranchReport {
    pub rows: Vec<BranchRow>,
    /// The rows that the ranking left out. The total includes them.
    pub omitted: Vec<BranchRow>,
    pub total: Tally,
}

/// Some of a branch's requests, added up.
struct Part {
    sums: Sums,
    has_unrecorded: bool,
    sessions: usize,
    first: Millis,
    last: Millis,
    points: Option<f64>,
}

/// By repository and branch.
type Parts = BTreeMap<(String, Option<String>), Part>;

impl BranchReport {
    pub fn new(selection: &Selection, ranking: Ranking, prices: &Prices, points: Option<&Points>) -> Self {
        let (mut parts, mut known) = (Parts::new(), KnownBranches::default());
        let of_conversation = |threads: &[PlacedThread]| {
            (parts_of(threads, selection, prices, points), KnownBranches::of_conversation(threads))
        };
        selection.gather(Depth::Counts, of_conversation, |(own_parts, own_known)| {
            for (branch, part) in own_parts {
                add(&mut parts, branch, part);
            }
            known.join(own_known);
        });
        if selection.is_filtered() {
            known = KnownBranches::of(selection);
        }

        let (mut rows, mut total, mut prices) = (Vec::new(), Sums::default(), PriceCache::new(prices));
        for ((repo, branch), Part { sums, has_unrecorded, sessions, first, last, points }) in parts {
            let pull_requests = branch.iter().flat_map(|branch| known.pull_requests(&repo, branch)).collect();
            let tally = sums.tally(&mut prices);
            rows.push(BranchRow { repo, branch, has_unrecorded, pull_requests, sessions, first, last, tally, points });
            total.join(sums);
        }
        let omitted = ranking.apply(&mut rows, Some(SortKey::Cost), |row| Measures {
            usd: row.tally.amount.cost.or_zero(),
            tokens: row.tally.amount.tokens(),
            at: row.last,
        });
        Self { rows, omitted, total: total.tally(&mut prices) }
    }
}

/// `None` if none of the rows has any.
pub fn points_of<'r>(rows: impl IntoIterator<Item = &'r BranchRow>) -> Option<f64> {
    rows.into_iter().filter_map(|row| row.points).reduce(|sum, points| sum + points)
}

fn parts_of(threads: &[PlacedThread], selection: &Selection, prices: &Prices, points: Option<&Points>) -> Parts {
    let mut parts = Parts::new();
    for thread in threads {
        for (repo, requests) in thread.by_branch() {
            let counted = || requests.iter().filter(|request| selection.counts(request));
            let times = || counted().map(|request| request.at);
            let Some((first, last)) = times().min().zip(times().max()) else { continue };
            let part = Part {
                sums: Sums::of(counted()),
                has_unrecorded: requests[0].branch.is_none(),
                sessions: 1,
                first,
                last,
                points: points.and_then(|points| points.of_requests(&thread.log.session, counted(), prices)),
            };
            add(&mut parts, (repo.to_owned(), branch_of(&requests[0]).map(str::to_owned)), part);
        }
    }
    for part in parts.values_mut() {
        part.sessions = 1;
    }
    parts
}

fn add(parts: &mut Parts, branch: (String, Option<String>), part: Part) {
    let Some(sum) = parts.get_mut(&branch) else {
        parts.insert(branch, part);
        return;
    };
    sum.sums.join(part.sums);
    sum.has_unrecorded |= part.has_unrecorded;
    sum.sessions += part.sessions;
    (sum.first, sum.last) = (sum.first.min(part.first), sum.last.max(part.last));
    if let Some(points) = part.points {
        *sum.points.get_or_insert(0.0) += points;
    }
}
