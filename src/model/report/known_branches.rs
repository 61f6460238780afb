//! Every branch on record with its pull requests, from which `--branch` and `--pr` choose.

use std::collections::{BTreeMap, BTreeSet};

use super::branch_rules::{branch_of, linked_request};
use super::scope::{ChosenBranches, PlacedThread, Selection};
use crate::model::books::archive::Depth;
use crate::text::fold;

/// The numbers of the pull requests, by repository and branch.
#[derive(Debug, Default)]
pub struct KnownBranches(BTreeMap<(String, String), BTreeSet<u64>>);

impl KnownBranches {
    /// Of the whole account, whatever the selection leaves out: a pull request may be linked in any conversation.
    pub fn of(selection: &Selection) -> Self {
        let mut all = Self::default();
        selection.unfiltered().gather(Depth::Counts, Self::of_conversation, |known| all.join(known));
        all
    }

    pub fn of_conversation(threads: &[PlacedThread]) -> Self {
        let mut known = Self::default();
        for thread in threads {
            for (repo, requests) in thread.by_branch() {
                if let Some(branch) =
                    branch_of(&requests[0]).filter(|_| requests.iter().any(|one| !one.usage.is_empty()))
                {
                    known.0.entry((repo.to_owned(), branch.to_owned())).or_default();
                }
            }
            for link in &thread.log.pull_requests {
                let Some(request) = linked_request(&thread.log.requests, link) else { continue };
                let Some(branch) = branch_of(request) else { continue };
                known.0.entry((thread.repo_of(request).to_owned(), branch.to_owned())).or_default().insert(link.number);
            }
        }
        known
    }

    pub fn join(&mut self, other: Self) {
        for (branch, numbers) in other.0 {
            self.0.entry(branch).or_default().extend(numbers);
        }
    }

    /// Each repository and branch.
    pub fn all(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.keys().map(|(repo, branch)| (repo.as_str(), branch.as_str()))
    }

    pub fn pull_requests(&self, repo: &str, branch: &str) -> impl Iterator<Item = u64> + use<'_> {
        self.0.get(&(repo.to_owned(), branch.to_owned())).into_iter().flatten().copied()
    }

    /// The branches of this name, in any repository. Case and accents count only where they tell two apart.
    pub fn named(&self, name: &str) -> ChosenBranches {
        let exact = self.choose(|branch, _| branch == name);
        if exact.is_empty() { self.choose(|branch, _| fold(branch) == fold(name)) } else { exact }
    }

    pub fn of_pull_request(&self, number: u64) -> ChosenBranches {
        self.choose(|_, numbers| numbers.contains(&number))
    }

    fn choose(&self, is_wanted: impl Fn(&str, &BTreeSet<u64>) -> bool) -> ChosenBranches {
        let mut chosen = ChosenBranches::new();
        for ((repo, branch), numbers) in &self.0 {
            if is_wanted(branch, numbers) {
                chosen.entry(repo.clone()).or_default().insert(branch.clone());
            }
        }
        chosen
    }
}
