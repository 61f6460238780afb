//! Which of an account's requests a report covers.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::branch_rules::{self, branch_of};
use super::tally::{Sums, Tally};
use super::whereabouts::Whereabouts;
use crate::model::books::archive::{Archive, Depth};
use crate::model::books::side;
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::model::{Millis, parallel};
use crate::text::fold;

/// The results of this many conversations wait to be gathered at a time.
const CONVERSATIONS_AT_ONCE: usize = 1024;

/// The names of branches, by their repository.
pub type ChosenBranches = BTreeMap<String, BTreeSet<String>>;

#[derive(Clone, Debug)]
pub struct Scope {
    pub times: Range<Millis>,
    /// A project's path, the last part of that, or Claude Code's folder for it.
    pub project: Option<String>,
    /// The path of a repository or of any folder in it, or the repository's name.
    pub repo: Option<String>,
    pub branches: Option<ChosenBranches>,
}

impl Default for Scope {
    fn default() -> Self {
        Self { times: Millis::MIN..Millis::MAX, project: None, repo: None, branches: None }
    }
}

/// A thread, with the place where its conversation last was.
#[derive(Clone, Copy)]
pub struct PlacedThread<'a> {
    pub log: &'a ThreadLog,
    pub project: &'a str,
    /// Claude Code's folder for the project.
    pub folder: &'a str,
    pub repo: &'a str,
    pub whereabouts: &'a Whereabouts,
    /// For an agent, when the main thread launched it or its ancestor.
    launched_at: Option<Millis>,
}

impl<'a> PlacedThread<'a> {
    /// The index of the conversation's stay in which a request counts. An agent's all count where it started.
    #[inline]
    pub fn stay_of(&self, request: &Request) -> usize {
        self.whereabouts.stay_at(self.launched_at.unwrap_or(request.order))
    }

    /// A conversation can move to another repository, and each request counts in the one where it was made.
    pub fn repo_of(&self, request: &Request) -> &'a str {
        &self.whereabouts.stays[self.stay_of(request)].repo
    }

    /// Its requests in runs that share a branch and a repository, each with that repository.
    pub fn by_branch(&self) -> impl Iterator<Item = (&'a str, &'a [Request])> + use<'a> {
        let thread = *self;
        let runs =
            thread.log.requests.chunk_by(move |a, b| a.branch == b.branch && thread.stay_of(a) == thread.stay_of(b));
        runs.map(move |requests| (thread.repo_of(&requests[0]), requests))
    }
}

/// The conversations of a scope's projects that were active in its times, whole, and the times of the requests that count.
#[derive(Clone)]
pub struct Selection<'a> {
    archive: &'a dyn Archive,
    pub times: Range<Millis>,
    /// As [`fold`] makes them.
    project: Option<String>,
    repo: Option<String>,
    branches: Option<ChosenBranches>,
}

/// A folder's own name.
pub fn last_part(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(path)
}

/// `wanted` is as [`fold`] makes it. With none, any name will do.
fn is_named(wanted: &Option<String>, names: &[&str]) -> bool {
    wanted.as_ref().is_none_or(|wanted| names.iter().any(|name| fold(name) == *wanted))
}

impl Scope {
    pub fn select<'a>(&self, archive: &'a dyn Archive) -> Selection<'a> {
        let [project, repo] =
            [&self.project, &self.repo].map(|typed| Some(typed.as_ref()?.trim().trim_end_matches('/')));
        let (project, repo) = (project.map(fold), repo.map(|typed| fold(archive.repos().root_of(typed))));
        Selection { archive, times: self.times.clone(), project, repo, branches: self.branches.clone() }
    }
}

impl Selection<'_> {
    /// The same projects at other times.
    pub fn during(&self, times: Range<Millis>) -> Self {
        Self { times, ..self.clone() }
    }

    /// All the requests of the same account.
    pub fn unfiltered(&self) -> Self {
        Scope::default().select(self.archive)
    }

    pub fn is_filtered(&self) -> bool {
        self.times != Scope::default().times || self.project.is_some() || self.repo.is_some() || self.branches.is_some()
    }

    pub fn has_repo(&self, repo: &str) -> bool {
        is_named(&self.repo, &[repo, last_part(repo)])
    }

    #[inline]
    pub fn counts(&self, request: &Request) -> bool {
        self.times.contains(&request.at) && !request.is_filtered_out && !request.usage.is_empty()
    }

    /// What `work` makes of each conversation's threads, in a fixed order. It sees one conversation at a time, on any core.
    pub fn map_conversations<T: Send>(&self, work: impl Fn(&[PlacedThread]) -> T + Sync) -> Vec<T> {
        let mut results = Vec::new();
        self.gather(Depth::Whole, work, |result| results.push(result));
        results
    }

    /// As [`Self::map_conversations`], but each result goes to `take` rather than being kept.
    pub fn gather<T: Send>(&self, depth: Depth, work: impl Fn(&[PlacedThread]) -> T + Sync, mut take: impl FnMut(T)) {
        let of_key = |key: &u64| {
            let mut threads = self.with_side_requests(*key, depth);
            let whereabouts = Whereabouts::of(&threads, self.archive.repos())?;
            Some(work(&self.place(&mut threads, &whereabouts)?))
        };
        for keys in self.archive.keys_in(&self.times).chunks(CONVERSATIONS_AT_ONCE) {
            parallel::map(keys, of_key).into_iter().flatten().for_each(&mut take);
        }
    }

    fn with_side_requests(&self, key: u64, depth: Depth) -> Vec<ThreadLog> {
        let mut threads = self.archive.conversation(key, depth);
        // Only the lead-ups tell when they were made.
        if side::settle(&mut threads) && depth == Depth::Counts {
            return self.with_side_requests(key, Depth::Whole);
        }
        threads
    }

    /// Settles each request's branch, and marks those that are left out. `None` if all of them are.
    fn place<'t>(&self, threads: &'t mut [ThreadLog], whereabouts: &'t Whereabouts) -> Option<Vec<PlacedThread<'t>>> {
        let (project, folder) = (whereabouts.project.as_str(), whereabouts.folder.as_str());
        let are_stays_wanted: Vec<bool> = whereabouts.stays.iter().map(|stay| self.has_repo(&stay.repo)).collect();
        if !is_named(&self.project, &[project, last_part(project), folder]) || !are_stays_wanted.contains(&true) {
            return None;
        }
        let launches = branch_rules::launch_times(threads);
        branch_rules::settle(threads, &launches, whereabouts);
        if self.branches.is_some() || are_stays_wanted.contains(&false) {
            for (thread, launched_at) in threads.iter_mut().zip(&launches) {
                for request in &mut thread.requests {
                    let stay = whereabouts.stay_at(launched_at.unwrap_or(request.order));
                    request.is_filtered_out =
                        !are_stays_wanted[stay] || !self.has_branch(&whereabouts.stays[stay].repo, branch_of(request));
                }
            }
            if threads.iter().flat_map(|thread| &thread.requests).all(|request| request.is_filtered_out) {
                return None;
            }
        }
        let (threads, repo): (&[ThreadLog], _) = (threads, whereabouts.repo_at(Millis::MAX));
        let placed = |(log, launched_at)| PlacedThread { log, project, folder, repo, whereabouts, launched_at };
        Some(threads.iter().zip(launches).map(placed).collect())
    }

    fn has_branch(&self, repo: &str, branch: Option<&str>) -> bool {
        let Some(chosen) = &self.branches else { return true };
        chosen.get(repo).zip(branch).is_some_and(|(names, branch)| names.contains(branch))
    }

    /// The requests of a conversation that count.
    pub fn requests<'t>(&self, threads: &[PlacedThread<'t>]) -> impl Iterator<Item = &'t Request> {
        threads.iter().flat_map(|thread| &thread.log.requests).filter(|request| self.counts(request))
    }

    /// The time of the last request that counts.
    pub fn latest(&self) -> Option<Millis> {
        let mut latest = None;
        let of_conversation = |threads: &[PlacedThread]| self.requests(threads).map(|request| request.at).max();
        self.gather(Depth::Counts, of_conversation, |last| latest = latest.max(last));
        latest
    }

    pub fn total(&self, prices: &Prices) -> Tally {
        let mut all = Sums::default();
        self.gather(Depth::Counts, |threads| Sums::of(self.requests(threads)), |sums| all.join(sums));
        all.tally(&mut PriceCache::new(prices))
    }
}
