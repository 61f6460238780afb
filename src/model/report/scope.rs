//! Which of an account's requests a report covers.

use std::ops::Range;

use rayon::prelude::*;

use super::tally::{Sums, Tally};
use crate::model::Millis;
use crate::model::books::archive::{Archive, Depth};
use crate::model::books::side;
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::text::fold;

/// The results of this many conversations wait to be gathered at a time.
const CONVERSATIONS_AT_ONCE: usize = 1024;

#[derive(Clone, Debug)]
pub struct Scope {
    pub times: Range<Millis>,
    /// A project's path, the last part of that, or Claude Code's folder for it.
    pub project: Option<String>,
    /// The path of a repository or of any folder in it, or the repository's name.
    pub repo: Option<String>,
}

impl Default for Scope {
    fn default() -> Self {
        Self { times: Millis::MIN..Millis::MAX, project: None, repo: None }
    }
}

/// A thread, with the place where its conversation started.
#[derive(Clone, Copy)]
pub struct PlacedThread<'a> {
    pub log: &'a ThreadLog,
    pub project: &'a str,
    /// Claude Code's folder for the project.
    pub folder: &'a str,
    pub repo: &'a str,
}

/// The conversations of a scope's projects that were active in its times, whole, and the times of the requests that count.
#[derive(Clone)]
pub struct Selection<'a> {
    archive: &'a dyn Archive,
    pub times: Range<Millis>,
    /// As [`fold`] makes them.
    project: Option<String>,
    repo: Option<String>,
}

/// A folder's own name.
pub fn last_part(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(path)
}

impl Scope {
    pub fn select<'a>(&self, archive: &'a dyn Archive) -> Selection<'a> {
        let [project, repo] =
            [&self.project, &self.repo].map(|typed| Some(typed.as_ref()?.trim().trim_end_matches('/')));
        let (project, repo) = (project.map(fold), repo.map(|typed| fold(archive.repos().root_of(typed))));
        Selection { archive, times: self.times.clone(), project, repo }
    }
}

impl Selection<'_> {
    /// The same projects at other times.
    pub fn during(&self, times: Range<Millis>) -> Self {
        Self { times, ..self.clone() }
    }

    pub fn counts(&self, request: &Request) -> bool {
        self.times.contains(&request.at) && !request.usage.is_empty()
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
            let threads = self.with_side_requests(*key, depth);
            Some(work(&self.place(&threads)?))
        };
        for keys in self.archive.keys_in(&self.times).chunks(CONVERSATIONS_AT_ONCE) {
            let results: Vec<Option<T>> = keys.par_iter().map(of_key).collect();
            results.into_iter().flatten().for_each(&mut take);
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

    /// `None` if the conversation is in another project.
    fn place<'t>(&'t self, threads: &'t [ThreadLog]) -> Option<Vec<PlacedThread<'t>>> {
        let opener = threads.iter().min_by_key(|thread| (thread.agent.is_some(), thread.first, &thread.agent))?;
        let (project, folder) = (opener.cwd.as_deref().unwrap_or(&opener.folder), opener.folder.as_str());
        let repo = self.archive.repos().root_of(project);
        let is_named = |wanted: &Option<String>, names: &[&str]| {
            wanted.as_ref().is_none_or(|wanted| names.iter().any(|name| fold(name) == *wanted))
        };
        if !is_named(&self.project, &[project, last_part(project), folder])
            || !is_named(&self.repo, &[repo, last_part(repo)])
        {
            return None;
        }
        Some(threads.iter().map(|log| PlacedThread { log, project, folder, repo }).collect())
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
