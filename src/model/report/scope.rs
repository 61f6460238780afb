//! Which of an account's requests a report covers.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::tally::Tally;
use crate::model::Millis;
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::prices::{PriceCache, Prices};
use crate::text::fold;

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

/// The threads of a scope's projects, whole, and the times of the requests that count.
pub struct Selection<'a> {
    pub log: &'a UsageLog,
    pub threads: Vec<PlacedThread<'a>>,
    pub times: Range<Millis>,
}

/// A folder's own name.
pub fn last_part(path: &str) -> &str {
    path.rsplit('/').find(|part| !part.is_empty()).unwrap_or(path)
}

impl Scope {
    pub fn select<'a>(&self, log: &'a UsageLog) -> Selection<'a> {
        let mut openers: HashMap<&str, &ThreadLog> = HashMap::new();
        let rank = |thread: &'a ThreadLog| (thread.agent.is_some(), thread.first, &thread.agent);
        for thread in &log.threads {
            let opener = openers.entry(&thread.session).or_insert(thread);
            if rank(thread) < rank(opener) {
                *opener = thread;
            }
        }
        let placed = log.threads.iter().map(|thread| {
            let opener = openers[thread.session.as_str()];
            let project = opener.cwd.as_deref().unwrap_or(&opener.folder);
            PlacedThread { log: thread, project, folder: &opener.folder, repo: log.repos.root_of(project) }
        });
        let [project, repo] =
            [&self.project, &self.repo].map(|typed| Some(typed.as_ref()?.trim().trim_end_matches('/')));
        let (project, repo) = (project.map(fold), repo.map(|typed| fold(log.repos.root_of(typed))));
        let is_named = |wanted: &Option<String>, names: &[&str]| {
            wanted.as_ref().is_none_or(|wanted| names.iter().any(|name| fold(name) == *wanted))
        };
        let threads = placed.filter(|thread| {
            is_named(&project, &[thread.project, last_part(thread.project), thread.folder])
                && is_named(&repo, &[thread.repo, last_part(thread.repo)])
        });
        Selection { log, threads: threads.collect(), times: self.times.clone() }
    }
}

impl<'a> Selection<'a> {
    /// What `work` makes of each conversation's threads, in a fixed order. It sees one conversation at a time, on any core.
    pub fn map_conversations<T: Send>(&self, work: impl Fn(&[PlacedThread]) -> T + Sync) -> Vec<T> {
        let mut threads = self.threads.clone();
        threads.sort_by_key(|thread| &thread.log.session);
        threads.par_chunk_by(|one, next| one.log.session == next.log.session).map(&work).collect()
    }

    pub fn counts(&self, request: &Request) -> bool {
        self.times.contains(&request.at)
    }

    pub fn total(&self, prices: &Prices) -> Tally {
        let requests = self.threads.iter().flat_map(|thread| &thread.log.requests);
        tally_of(requests.filter(|request| self.counts(request)), &mut PriceCache::new(prices))
    }

    /// A log of these requests alone, with nothing of how this machine's files were read.
    pub fn to_log(&self) -> UsageLog {
        let (mut threads, mut repos) = (Vec::new(), Repos::default());
        for placed in &self.threads {
            let mut thread = placed.log.clone();
            thread.requests.retain(|request| self.counts(request));
            if !thread.requests.is_empty() {
                threads.push(thread);
                repos.learn((placed.project != placed.repo).then(|| (placed.project.into(), placed.repo.into())));
            }
        }
        UsageLog { threads, repos, ..UsageLog::default() }
    }
}

pub(super) fn tally_of<'a>(requests: impl Iterator<Item = &'a Request>, prices: &mut PriceCache) -> Tally {
    Tally::new(requests.map(|request| (request.setup.model.as_str(), request.tariff(), request.usage)), prices)
}
