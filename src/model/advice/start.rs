//! What each project's conversations start with, and what carrying that has cost.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::habits::median;
use super::thread::{ReplayThread, Step};

#[derive(Clone, Debug, PartialEq)]
pub struct ProjectStart {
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

/// Dearest first.
pub fn by_project(threads: &[ReplayThread]) -> Vec<ProjectStart> {
    let mut projects = BTreeMap::<&str, Vec<&ReplayThread>>::new();
    for thread in threads.iter().filter(|thread| !thread.is_agent()) {
        projects.entry(thread.project).or_default().push(thread);
    }
    let start = |(project, mut threads): (&str, Vec<&ReplayThread>)| {
        threads.sort_by_key(|thread| std::cmp::Reverse(thread.log.first));
        let middle = |most| median(threads.iter().take(most).map(|thread| thread.start).collect()).unwrap_or_default();
        let costs = threads.iter().flat_map(|thread| thread.steps.iter().map(|step| carrying(step, thread.start)));
        ProjectStart {
            project: project.to_owned(),
            tokens: middle(usize::MAX),
            latest_tokens: middle(3),
            usd: costs.sum(),
            latest_session: threads[0].log.session.clone(),
            parts: Vec::new(),
        }
    };
    let mut starts: Vec<_> = projects.into_par_iter().map(start).collect();
    starts.sort_by(|a, b| b.usd.total_cmp(&a.usd));
    starts
}

/// What a request paid for its first `start` tokens: it reads from the bottom, then writes, then sends plain input.
fn carrying(step: &Step, start: u64) -> f64 {
    let (usage, dollars, mut left) = (step.request.usage, step.request.dollars(step.price), start);
    let part = |(tokens, usd): (u64, f64)| {
        let own = tokens.min(left);
        left -= own;
        usd * own as f64 / tokens.max(1) as f64
    };
    [(usage.read, dollars.read), (usage.write, dollars.write), (usage.input, dollars.input)].into_iter().map(part).sum()
}
