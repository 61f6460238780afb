//! Requests that have been counted, as a timeline for each thread, and how two sightings of one are merged.

pub mod cursor;
pub mod moves;
pub mod repos;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use moves::Moves;
use repos::Repos;
use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::model::books::repeats::{self, Sighting};
use crate::model::books::timeline::{Request, RequestKind};
use crate::model::books::totals::Totals;
use crate::model::sorting::Sorting;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct UsageLog {
    pub threads: Vec<ThreadLog>,
    pub repos: Repos,
}

/// A conversation's main thread, or one agent's work in it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ThreadLog {
    pub session: String,
    pub agent: Option<String>,
    pub agent_type: Option<String>,
    /// The agent that launched it, unless the main thread did.
    pub parent: Option<String>,
    /// Its parent's model, if the routing table chose an agent's own.
    pub routed_from: Option<String>,
    /// Claude Code's name for the project: a folder in `projects`.
    pub folder: String,
    /// The working folder at the first reply.
    pub cwd: Option<String>,
    /// Only a main thread has any.
    pub moves: Moves,
    /// The time of an agent's prompt, or else of the first reply.
    pub first: Millis,
    pub last: Millis,
    /// In order. One that it copied is the other thread's, and stays only as [`Request::is_only_inherited`].
    pub requests: Vec<Request>,
    /// Each once: see [`PullRequest::add_to`].
    pub pull_requests: Vec<PullRequest>,
    /// Claude Code's counts of the whole conversation, in order. Only a main thread has them.
    pub totals: Vec<Totals>,
}

/// A pull request that a conversation was linked to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct PullRequest {
    pub number: u64,
    /// As `owner/name`.
    pub repository: Option<String>,
    /// The [`Request::order`] of the thread's last reply before the link, or the link's own if there was none.
    pub after: Millis,
}

impl PullRequest {
    /// Claude Code repeats a link later on, perhaps on another branch, so the earliest holds.
    pub fn add_to(self, all: &mut Vec<Self>) {
        match all.iter_mut().find(|known| known.number == self.number && known.repository == self.repository) {
            Some(known) => known.after = known.after.min(self.after),
            None => all.push(self),
        }
    }
}

/// A request's thread, and its index there.
type Slot = (u32, u32);

impl ThreadLog {
    /// Every working folder that it is known to have had.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        self.cwd.as_deref().into_iter().chain(self.moves.folders())
    }

    /// Widens this thread by another sighting of it.
    fn join(&mut self, mut other: Self) {
        if other.first < self.first {
            (self.first, self.folder) = (other.first, other.folder);
            self.cwd = other.cwd.or(self.cwd.take());
        }
        self.last = self.last.max(other.last);
        self.agent_type = other.agent_type.or(self.agent_type.take());
        self.routed_from = other.routed_from.or(self.routed_from.take());
        self.parent = other.parent.or(self.parent.take());
        self.moves.join(&other.moves);
        self.requests.append(&mut other.requests);
        for totals in other.totals {
            totals.add_to(&mut self.totals);
        }
        for pull_request in other.pull_requests {
            pull_request.add_to(&mut self.pull_requests);
        }
    }
}

impl UsageLog {
    /// Takes in other threads. Each request counts once, however often and in whatever order it is seen.
    pub fn absorb(&mut self, others: Vec<ThreadLog>) {
        if others.is_empty() {
            return;
        }
        let key = |thread: &ThreadLog| (thread.session.clone(), thread.agent.clone());
        let mut known: HashMap<_, _> = self.threads.iter().map(key).zip(0..).collect();
        for thread in others {
            let index = *known.entry(key(&thread)).or_insert(self.threads.len());
            match self.threads.get_mut(index) {
                Some(ours) => ours.join(thread),
                None => self.threads.push(thread),
            }
        }
        self.join_repeats();
    }

    fn join_repeats(&mut self) {
        let mut all: Vec<(u64, Slot)> = Vec::new();
        for (thread, log) in (0..).zip(&self.threads) {
            all.extend((0..).zip(&log.requests).map(|(index, request)| (request.id, (thread, index))));
        }
        all.sort_unstable();
        for same_id in all.chunk_by(|a, b| a.0 == b.0).filter(|same_id| same_id.len() > 1) {
            let slots = self.without_replays(same_id.iter().map(|(_, slot)| *slot).collect());
            for sightings in self.tell_apart(slots) {
                self.join_sightings(sightings);
            }
        }
        for thread in &mut self.threads {
            // A total stands in for replies only until they turn up.
            let has_replies = thread.requests.iter().any(|request| request.is_reply() && !request.usage.is_empty());
            thread.requests.retain(|request| match request.kind {
                RequestKind::Total if has_replies => false,
                _ => !request.usage.is_empty() || request.is_only_inherited(),
            });
            if !thread.requests.is_sorted_by_key(|request| request.order) {
                thread.requests.sort_on(|request| request.order);
            }
        }
    }

    fn get(&self, (thread, index): Slot) -> (&ThreadLog, &Request) {
        let thread = &self.threads[thread as usize];
        (thread, &thread.requests[index as usize])
    }

    fn request_mut(&mut self, (thread, index): Slot) -> &mut Request {
        &mut self.threads[thread as usize].requests[index as usize]
    }

    /// Of the sightings of one id, empties those that [`repeats::is_replayed`] finds, and returns the others.
    fn without_replays(&mut self, slots: Vec<Slot>) -> Vec<Slot> {
        let mut originals: HashMap<&str, &Request> = HashMap::new();
        for (thread, request) in slots.iter().map(|slot| self.get(*slot)).filter(|(thread, _)| thread.agent.is_none()) {
            let first = originals.entry(&thread.session).or_insert(request);
            if request.at < first.at {
                *first = request;
            }
        }
        let is_replayed = |slot: &Slot| {
            let (thread, copy) = self.get(*slot);
            let original = originals.get(thread.session.as_str());
            thread
                .agent
                .as_deref()
                .zip(original)
                .is_some_and(|(agent, original)| repeats::is_replayed(copy, agent, original))
        };
        let (replays, others): (Vec<Slot>, Vec<Slot>) = slots.into_iter().partition(is_replayed);
        for slot in replays {
            *self.request_mut(slot) = Request::default();
        }
        others
    }

    /// The sightings of one id, grouped by request. They are all one, unless a gateway has reused the id.
    fn tell_apart(&self, slots: Vec<Slot>) -> Vec<Vec<Slot>> {
        let mut doubtful = slots.iter().map(|slot| self.get(*slot).1).filter(|request| request.instance.is_some());
        if doubtful.next().is_none_or(|first| !doubtful.any(|other| repeats::show_reuse(first, other))) {
            return vec![slots];
        }
        let mut by_time = slots;
        by_time.sort_on(|slot| (self.get(*slot).1.at, self.get(*slot).1.is_inherited));
        let is_same = |a: Slot, b: Slot| {
            let ((a_thread, a), (b_thread, b)) = (self.get(a), self.get(b));
            repeats::are_one(a, b, a_thread.session == b_thread.session)
        };
        let mut requests: Vec<Vec<Slot>> = Vec::new();
        for slot in by_time {
            let mut same_time =
                requests.iter_mut().rev().take_while(|group| self.get(group[0]).1.at == self.get(slot).1.at);
            match same_time.find(|group| group.iter().all(|known| is_same(*known, slot))) {
                Some(group) => group.push(slot),
                None => requests.push(vec![slot]),
            }
        }
        requests
    }

    /// Gives a request to the thread with the best claim, and among equals to the lowest ids. The main thread of
    /// another conversation keeps it as inherited. The other sightings are left empty.
    fn join_sightings(&mut self, mut slots: Vec<Slot>) {
        slots.sort_on(|slot| {
            let (thread, request) = self.get(*slot);
            let claim = Sighting { request, is_of_agent: thread.agent.is_some() }.claim();
            (claim, &thread.session, &thread.agent, &request.setup.model)
        });
        let (owner, mut heirs) = (slots[0], Vec::<Slot>::new());
        for &slot in &slots[1..] {
            let (thread, request) = self.get(slot);
            let is_heir = thread.agent.is_none() && request.is_reply() && thread.session != self.get(owner).0.session;
            let repeat = std::mem::take(self.request_mut(slot));
            let kept = self.request_mut(owner);
            // A request of format 1 joined the counts of all those that had its id.
            if repeat.instance.is_some() || kept.instance.is_none() || repeat.context == kept.context {
                kept.merge(&repeat);
            }
            match heirs.iter().find(|heir| heir.0 == slot.0) {
                Some(heir) => _ = self.request_mut(*heir).merge(&repeat.into_inherited()),
                None if is_heir => {
                    *self.request_mut(slot) = repeat.into_inherited();
                    heirs.push(slot);
                }
                None => {}
            }
        }
    }
}

/// Claude Code's folder for a project. Past 200 characters it cuts the name and adds a hash.
pub fn project_folder(project: &str) -> String {
    let plain = |unit: u16| char::from_u32(unit.into()).filter(char::is_ascii_alphanumeric).unwrap_or('-');
    project.encode_utf16().map(plain).take(200).collect()
}

/// The working folder, or the one above it, for which Claude Code has this folder in `projects`.
pub fn filed_folder<'c>(cwd: &'c str, filed_under: &str) -> Option<&'c str> {
    let is_its = |name: String| name == filed_under || (name.len() == 200 && filed_under.starts_with(&name));
    std::path::Path::new(cwd)
        .ancestors()
        .filter_map(|folder| folder.to_str())
        .find(|folder| is_its(project_folder(folder)))
}
