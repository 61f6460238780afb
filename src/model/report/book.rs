//! What has been counted, and how far each transcript was read.
//!
//! These types are the ledger's format: a change to a field, or to their order, needs a new version of it.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::model::usage::Usage;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UsageLog {
    pub models: Vec<String>,
    pub threads: Vec<Thread>,
    /// One for each request, oldest first.
    pub entries: Vec<Entry>,
    /// By the digest of a transcript's path.
    pub marks: BTreeMap<u64, Mark>,
}

/// A conversation's main thread, or one agent's work in it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Thread {
    pub session: String,
    pub agent: Option<String>,
    pub agent_type: Option<String>,
    /// Claude Code's name for the project: a folder in `projects`.
    pub folder: String,
    /// The working folder at the first reply.
    pub cwd: Option<String>,
    pub first: Millis,
    pub last: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// The digest of the request's id.
    pub id: u64,
    pub at: Millis,
    /// An index into [`UsageLog::threads`].
    pub thread: u32,
    /// An index into [`UsageLog::models`].
    pub model: u32,
    /// The line names another conversation as its origin.
    pub inherited: bool,
    pub usage: Usage,
}

/// Where the reading of a transcript stopped.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub stamp: Stamp,
    /// The end of the last finished line.
    pub offset: u64,
    /// A checksum of the bytes just before `offset`, which tells a file that grew from one that was rewritten.
    pub seam: u32,
    /// Finished lines that could not be counted.
    pub skipped: u64,
    pub ending: Ending,
}

/// What changes when a transcript does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    pub inode: u64,
    /// Seconds and nanoseconds of the last change of status, which no program can set back.
    pub changed: (i64, i64),
    /// An agent's `.meta.json` can arrive after its transcript.
    pub has_meta: bool,
}

/// What follows a transcript's last line break.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Sound,
    Unfinished,
    Damaged,
}

impl Thread {
    /// Widens this thread by another sighting of it.
    fn join(&mut self, other: Self) {
        if other.first < self.first {
            (self.first, self.folder) = (other.first, other.folder);
            self.cwd = other.cwd.or(self.cwd.take());
        }
        self.last = self.last.max(other.last);
        self.agent_type = other.agent_type.or(self.agent_type.take());
    }
}

impl UsageLog {
    /// The index of a model, which is added if it is new.
    pub fn model(&mut self, name: &str) -> u32 {
        let known = self.models.iter().position(|model| model == name);
        known.unwrap_or_else(|| {
            self.models.push(name.to_owned());
            self.models.len() - 1
        }) as u32
    }

    /// Takes in the requests of other books. Each request counts once, however often and in whatever order it is seen.
    pub fn absorb(&mut self, others: Vec<Self>) {
        let key = |thread: &Thread| (thread.session.clone(), thread.agent.clone());
        let mut known: HashMap<_, _> = self.threads.iter().map(key).zip(0..).collect();
        self.entries.reserve_exact(others.iter().map(|other| other.entries.len()).sum());
        for other in others {
            let models: Vec<u32> = other.models.iter().map(|name| self.model(name)).collect();
            let mut threads = Vec::with_capacity(other.threads.len());
            for thread in other.threads {
                let index = *known.entry(key(&thread)).or_insert(self.threads.len() as u32);
                match self.threads.get_mut(index as usize) {
                    Some(ours) => ours.join(thread),
                    None => self.threads.push(thread),
                }
                threads.push(index);
            }
            self.entries.extend(other.entries.into_iter().map(|entry| Entry {
                thread: threads[entry.thread as usize],
                model: models[entry.model as usize],
                ..entry
            }));
        }
        self.join_repeats();
    }

    /// A request belongs where it was seen first. Copies keep their time, so a tie goes to a main thread before an
    /// agent, then to a line that names no other origin, then to the lowest ids.
    fn join_repeats(&mut self) {
        let Self { models, threads, entries, .. } = self;
        let claim = |entry: &Entry| {
            let Thread { session, agent, .. } = &threads[entry.thread as usize];
            (entry.at, agent.is_some(), entry.inherited, session, agent, &models[entry.model as usize])
        };
        entries.sort_unstable_by_key(|entry| entry.id);
        entries.dedup_by(|repeat, kept| {
            let is_repeat = repeat.id == kept.id;
            if is_repeat {
                let owner = if claim(repeat) < claim(kept) { *repeat } else { *kept };
                *kept = Entry { usage: kept.usage.merge(repeat.usage), ..owner };
            }
            is_repeat
        });
        entries.sort_unstable_by_key(|entry| (entry.at, entry.id));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{seeded, usage};

    fn sighting(id: u64, at: Millis, session: &str, agent: Option<&str>, inherited: bool, output: u64) -> UsageLog {
        let thread = Thread { session: session.into(), agent: agent.map(str::to_owned), ..Thread::default() };
        let entry = Entry { id, at, thread: 0, model: 0, inherited, usage: usage([0, output, 0, 0]) };
        UsageLog { models: vec!["m".into()], threads: vec![thread], entries: vec![entry], ..UsageLog::default() }
    }

    fn owners(book: &UsageLog) -> Vec<(&str, Option<&str>, u64)> {
        let owner = |entry: &Entry| {
            let thread = &book.threads[entry.thread as usize];
            (thread.session.as_str(), thread.agent.as_deref(), entry.usage.output)
        };
        book.entries.iter().map(owner).collect()
    }

    #[test]
    fn a_copy_adds_its_counts_but_does_not_take_the_request() {
        let copies = [
            sighting(1, 6, "a", None, false, 9),
            sighting(1, 5, "a", None, true, 9),
            sighting(1, 5, "a", Some("fork"), false, 9),
        ];
        for copy in copies {
            let mut book = UsageLog::default();
            book.absorb(vec![copy, sighting(1, 5, "z", None, false, 2)]);
            assert_eq!(owners(&book), [("z", None, 9)]);
        }
    }

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn order_and_repetition_change_nothing(
            seen in prop::collection::vec((0..5u64, 0..3i64, "[ab]", prop::option::of("[xy]"), any::<bool>(), 1..9u64), 0..20),
        ) {
            let books: Vec<UsageLog> = seen
                .iter()
                .map(|(id, at, session, agent, inherited, output)| {
                    sighting(*id, *at, session, agent.as_deref(), *inherited, *output)
                })
                .collect();
            let (mut at_once, mut backwards) = (UsageLog::default(), UsageLog::default());
            at_once.absorb(books.clone());
            for book in books.into_iter().rev() {
                backwards.absorb(vec![book.clone(), book]);
            }
            prop_assert_eq!(owners(&at_once), owners(&backwards));
        }
    }
}
