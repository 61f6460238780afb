//! Which branch a request or a pull request belongs to. The ledger keeps what the transcripts said, and these rules
//! are applied as a conversation is read. Applying them twice changes nothing, so an export may hold their result.

use std::collections::HashMap;
use std::sync::Arc;

use super::whereabouts::Whereabouts;
use crate::model::Millis;
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::{PullRequest, ThreadLog};

/// What Claude Code writes for a detached head, and also outside git.
const NO_BRANCH: &str = "HEAD";
/// How the branch of the worktree that an agent is given begins.
const AGENTS_OWN: &str = "worktree-agent-";

/// `None` if the request was on no branch, or its branch is not known.
pub fn branch_of(request: &Request) -> Option<&str> {
    request.branch.as_deref().filter(|branch| *branch != NO_BRANCH)
}

/// For each thread, when the main thread launched it, or the agent that it descends from. The main thread has `None`.
pub fn launch_times(threads: &[ThreadLog]) -> Vec<Option<Millis>> {
    let mut by_id = HashMap::new();
    if threads.iter().any(|thread| thread.parent.is_some()) {
        by_id.extend(threads.iter().filter_map(|thread| Some((thread.agent.as_deref()?, thread))));
    }
    let launch_time = |thread: &ThreadLog| {
        thread.agent.as_ref()?;
        let (mut first, mut parent) = (thread.first, thread.parent.as_deref());
        // A parent starts before its child, which also ends a circle in damaged data.
        while let Some(above) = parent.and_then(|id| by_id.get(id)).filter(|above| above.first < first) {
            (first, parent) = (above.first, above.parent.as_deref());
        }
        Some(first)
    };
    threads.iter().map(launch_time).collect()
}

/// Gives every request the branch that it counts on. `launches` are the [`launch_times`].
pub fn settle(threads: &mut [ThreadLog], launches: &[Option<Millis>], whereabouts: &Whereabouts) {
    let main = threads.iter().position(|thread| thread.agent.is_none());
    if let Some(main) = main {
        bridge_gaps(&mut threads[main].requests, whereabouts);
    }
    for (index, launched_at) in launches.iter().enumerate() {
        let Some(launched_at) = *launched_at else { continue };
        let parents: &[Request] = main.map_or(&[], |main| &threads[main].requests);
        let branch = agents_branch(&threads[index].requests, parents, launched_at);
        for request in &mut threads[index].requests {
            if request.branch != branch {
                request.branch.clone_from(&branch);
            }
        }
    }
}

/// A detached head stays with the branch before it. So do pings and compactions, which no line of a transcript has.
fn bridge_gaps(requests: &mut [Request], whereabouts: &Whereabouts) {
    for index in 0..requests.len() {
        let request = &requests[index];
        let is_detached = request.branch.as_deref() == Some(NO_BRANCH);
        let is_untold = request.branch.is_none() && !request.is_reply();
        if !is_detached && !is_untold {
            continue;
        }
        let neighbour = match index {
            0 if is_untold => requests.iter().find(|later| later.is_reply()),
            0 => None,
            _ => Some(&requests[index - 1]),
        };
        let is_same_repo = |other: &&Request| whereabouts.repo_at(other.order) == whereabouts.repo_at(request.order);
        if let Some(branch) = neighbour.filter(is_same_repo).and_then(|other| other.branch.clone()) {
            requests[index].branch = Some(branch);
        }
    }
}

/// An agent counts where its parent was when it started. If that is not on record, its own first line has to do.
fn agents_branch(own: &[Request], parents: &[Request], launched_at: Millis) -> Option<Arc<str>> {
    if let Some(launcher) = last_up_to(parents, launched_at) {
        return launcher.branch.clone();
    }
    let told = own.iter().find_map(|request| request.branch.clone());
    match told.as_deref() {
        Some(branch) if !branch.starts_with(AGENTS_OWN) && branch != NO_BRANCH => told,
        _ => parents.first().and_then(|request| request.branch.clone()).or(told),
    }
}

/// The request on whose branch a pull request is.
pub fn linked_request<'r>(requests: &'r [Request], link: &PullRequest) -> Option<&'r Request> {
    // A fork repeats its parent's links, but keeps only the last of the requests that came before it.
    last_up_to(requests, link.after).or(requests.first().filter(|first| !first.usage.is_empty()))
}

/// The pull requests of a thread, for a copy of it that has only the requests in `kept`.
pub fn links_within(thread: &ThreadLog, kept: &[Request]) -> Vec<PullRequest> {
    let mut links = Vec::new();
    for link in &thread.pull_requests {
        let Some(branch) = linked_request(&thread.requests, link).and_then(branch_of) else { continue };
        if linked_request(kept, link).and_then(branch_of) == Some(branch) {
            links.push(link.clone());
        } else if let Some(other) = kept.iter().find(|request| branch_of(request) == Some(branch)) {
            links.push(PullRequest { after: other.order, ..link.clone() });
        }
    }
    links
}

fn last_up_to(requests: &[Request], order: Millis) -> Option<&Request> {
    requests[..requests.partition_point(|request| request.order <= order)].last()
}
