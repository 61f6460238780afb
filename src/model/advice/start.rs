//! What each repository's conversations start with, and what carrying that has cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::mean::median;
use super::period::Period;
use super::step::Step;
use super::thread::ReplayThread;
use crate::model::parallel;
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;

#[derive(Clone, Debug, PartialEq)]
pub struct ProjectStart {
    /// A repository's main folder, which stands for its worktrees too, or a folder outside git.
    pub project: String,
    /// Of its middle conversation.
    pub tokens: u64,
    /// Of its latest few, which shows whether it has been trimmed since.
    pub latest_tokens: u64,
    pub usd: f64,
    pub latest_session: String,
    /// Claude Code's own estimate, largest first. Only a journal has it, so the replay leaves this empty.
    pub parts: Vec<(String, u64)>,
}

/// The most expensive first.
pub fn by_repo(period: &Period) -> Vec<ProjectStart> {
    let mut repos = BTreeMap::<&str, Vec<&ReplayThread>>::new();
    for thread in period.main_threads() {
        repos.entry(&thread.repo).or_default().push(thread);
    }
    let start = |(repo, mut threads): (&str, Vec<&ReplayThread>)| {
        threads.sort_on(|thread| Reverse(thread.began_at));
        let middle = |most| median(threads.iter().take(most).map(|thread| thread.start).collect()).unwrap_or_default();
        let costs = threads.iter().flat_map(|thread| thread.steps.iter().map(|step| carrying(thread, step)));
        ProjectStart {
            project: repo.to_owned(),
            tokens: middle(usize::MAX),
            latest_tokens: middle(3),
            usd: costs.sum(),
            latest_session: threads[0].session.to_string(),
            parts: Vec::new(),
        }
    };
    let mut starts = parallel::map(repos, start);
    starts.sort_largest_first(|one| one.usd);
    starts
}

/// What a request paid for its thread's starting context: it reads from the bottom, then writes, then sends plain input.
fn carrying(thread: &ReplayThread, step: &Step) -> f64 {
    let (whole, start) = (step.all_passes(), thread.start);
    let read = whole.read.min(start);
    let write = whole.write.min(start - read);
    let input = whole.input.min(start - read - write);
    let write_1h = whole.write_1h * write / whole.write.max(1);
    thread.model(step).part_usd(Usage { input, write, write_1h, read, ..Usage::default() }, whole)
}
