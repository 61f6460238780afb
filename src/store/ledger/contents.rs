//! The conversations of a ledger: those that are saved stay in their file, and those that have changed are in memory.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use super::index::{Fingerprints, Summary};
use super::{file, format_3, frame};
use crate::model::books::archive::{Archive, Depth};
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::sorting::Sorting;
use crate::model::{Millis, digest, parallel};

/// About this many requests move from one ledger to another at a time.
const BATCH: u32 = 20_000;

/// Something that the index points to is not as it was written.
#[derive(Debug)]
pub struct Damaged;

#[derive(Default)]
pub struct Contents {
    /// By the digest of their session id.
    pub entries: BTreeMap<u64, Entry>,
    pub repos: Repos,
    /// The two copies of the saved requests.
    copies: Vec<File>,
    /// Until the entries have been given theirs.
    unread_fingerprints: Option<Fingerprints>,
}

pub struct Entry {
    pub summary: Summary,
    pub place: Place,
    pub fingerprints: Vec<u32>,
}

pub enum Place {
    /// At this offset in both copies.
    Saved(u64),
    Unsaved(Vec<u8>),
}

impl Contents {
    pub fn saved(entries: &[([u8; 8], Summary, u64)], repos: Repos, copies: Vec<File>, unread: Fingerprints) -> Self {
        let entry = |&(key, summary, offset): &([u8; 8], Summary, u64)| {
            (u64::from_le_bytes(key), Entry { summary, place: Place::Saved(offset), fingerprints: Vec::new() })
        };
        Self { entries: entries.iter().map(entry).collect(), repos, copies, unread_fingerprints: Some(unread) }
    }

    pub fn unsaved_keys(&self) -> Vec<u64> {
        let unsaved = self.entries.iter().filter(|(_, entry)| matches!(entry.place, Place::Unsaved(_)));
        unsaved.map(|(key, _)| *key).collect()
    }

    /// Reads the conversations of these times once, so that no report meets damage halfway.
    pub fn check(&self, times: &Range<Millis>) -> Result<(), Damaged> {
        parallel::map(self.keys_in(times), |key| self.frames(&self.entries[&key]).map(drop)).into_iter().collect()
    }

    pub fn frames<'a>(&self, entry: &'a Entry) -> Result<Cow<'a, [u8]>, Damaged> {
        self.frames_from(0, entry)
    }

    fn frames_from<'a>(&self, copy: usize, entry: &'a Entry) -> Result<Cow<'a, [u8]>, Damaged> {
        match &entry.place {
            Place::Unsaved(bytes) => Ok(Cow::Borrowed(bytes)),
            Place::Saved(offset) => {
                let mut bytes = vec![0; entry.summary.length as usize];
                self.copies[copy].read_exact_at(&mut bytes, *offset).map_err(|_| Damaged)?;
                if crc32fast::hash(&bytes) == entry.summary.checksum { Ok(Cow::Owned(bytes)) } else { Err(Damaged) }
            }
        }
    }

    pub fn read_fingerprints(&mut self) -> Result<(), Damaged> {
        let Some(unread) = &self.unread_fingerprints else { return Ok(()) };
        let mut all = unread.read().ok_or(Damaged)?.into_iter();
        for entry in self.entries.values_mut() {
            entry.fingerprints = all.by_ref().take(entry.summary.requests as usize).collect();
        }
        self.unread_fingerprints = None;
        Ok(())
    }

    /// Takes in threads, and leaves `news` empty. Each request counts once, so the conversations that may hold the same
    /// ones are read too, and no other. If one of those is damaged, nothing changes.
    pub fn take_in(&mut self, news: &mut UsageLog) -> Result<(), Damaged> {
        if !news.threads.is_empty() {
            self.read_fingerprints()?;
            let read = |key: &u64| Ok(decode(&self.frames(&self.entries[key])?, Depth::Whole));
            let known =
                parallel::map(&self.related_to(&news.threads), read).into_iter().collect::<Result<Vec<_>, _>>()?;
            let mut log = UsageLog { threads: known.into_iter().flatten().collect(), ..UsageLog::default() };
            log.absorb(std::mem::take(&mut news.threads));
            self.replace(log.threads);
        }
        self.repos.learn(std::mem::take(&mut news.repos.0));
        Ok(())
    }

    fn related_to(&self, threads: &[ThreadLog]) -> Vec<u64> {
        if self.entries.is_empty() {
            return Vec::new();
        }
        let sessions: BTreeSet<u64> = threads.iter().map(|thread| digest(&thread.session)).collect();
        let sought = Sought::new(fingerprints_of(threads));
        let is_related = |(key, entry): &(&u64, &Entry)| {
            sessions.contains(key) || entry.fingerprints.iter().any(|fingerprint| sought.contains(*fingerprint))
        };
        self.entries.iter().filter(is_related).map(|(key, _)| *key).collect()
    }

    /// With all the threads of each conversation. One that is as it was saved stays in its file.
    fn replace(&mut self, threads: Vec<ThreadLog>) {
        let mut conversations: BTreeMap<u64, Vec<ThreadLog>> = BTreeMap::new();
        for thread in threads {
            conversations.entry(digest(&thread.session)).or_default().push(thread);
        }
        for (key, entry) in parallel::map(conversations, |(key, threads)| (key, Entry::of(threads))) {
            if self.entries.get(&key).is_none_or(|known| known.summary != entry.summary) {
                self.entries.insert(key, entry);
            }
        }
    }

    /// Hands over these conversations, a batch at a time, and the repositories.
    pub fn hand_over(&self, keys: &[u64], mut take: impl FnMut(UsageLog)) {
        let (mut threads, mut requests) = (Vec::new(), 0);
        for key in keys {
            threads.extend(self.conversation(*key, Depth::Whole));
            requests += self.entries[key].summary.requests;
            if requests >= BATCH {
                take(UsageLog { threads: std::mem::take(&mut threads), ..UsageLog::default() });
                requests = 0;
            }
        }
        take(UsageLog { threads, repos: self.repos.clone() });
    }
}

impl Archive for Contents {
    fn repos(&self) -> &Repos {
        &self.repos
    }

    fn span(&self) -> Option<(Millis, Millis)> {
        let used = || self.entries.values().map(|entry| entry.summary).filter(|summary| summary.requests > 0);
        used().map(|summary| summary.first).min().zip(used().map(|summary| summary.last).max())
    }

    fn keys_in(&self, times: &Range<Millis>) -> Vec<u64> {
        let overlaps = |summary: Summary| summary.first < times.end && summary.last >= times.start;
        self.entries.iter().filter(|(_, entry)| overlaps(entry.summary)).map(|(key, _)| *key).collect()
    }

    fn conversation(&self, key: u64, depth: Depth) -> Vec<ThreadLog> {
        let entry = &self.entries[&key];
        let frames = self.frames(entry).or_else(|Damaged| self.frames_from(1, entry));
        decode(&frames.expect("both copies of the ledger were damaged while pw read them: run it again"), depth)
    }
}

impl Entry {
    fn of(mut threads: Vec<ThreadLog>) -> Self {
        threads.sort_with(|one, other| one.agent.cmp(&other.agent));
        let (mut bytes, fingerprints) = (file::frames_of(&threads), fingerprints_of(&threads));
        bytes.shrink_to_fit();
        // A side request may be dated at the totals that show it.
        let totals = || threads.iter().flat_map(|thread| &thread.totals).map(|totals| totals.at);
        let times = || paid_for(&threads).map(|request| request.at).chain(totals());
        let summary = Summary {
            first: times().min().unwrap_or(threads[0].first),
            last: times().max().unwrap_or(threads[0].last),
            requests: fingerprints.len() as u32,
            length: bytes.len() as u32,
            checksum: crc32fast::hash(&bytes),
        };
        Self { summary, place: Place::Unsaved(bytes), fingerprints }
    }
}

fn decode(frames: &[u8], depth: Depth) -> Vec<ThreadLog> {
    let mut threads = Vec::new();
    for body in frame::bodies(frames) {
        format_3::decode(body, depth, &mut threads);
    }
    threads
}

/// Half of each id. Two that are equal by chance only have a conversation read for nothing.
fn fingerprints_of(threads: &[ThreadLog]) -> Vec<u32> {
    paid_for(threads).map(|request| (request.id ^ request.id >> 32) as u32).collect()
}

/// Without those that a fork only inherited.
fn paid_for(threads: &[ThreadLog]) -> impl Iterator<Item = &Request> {
    threads.iter().flat_map(|thread| &thread.requests).filter(|request| !request.usage.is_empty())
}

/// A set that is asked about every request of the ledger, and nearly always says no at the first step.
struct Sought {
    may_have: Vec<bool>,
    sorted: Vec<u32>,
}

impl Sought {
    const SLOTS: usize = 1 << 18;

    fn new(mut sorted: Vec<u32>) -> Self {
        sorted.sort_unstable();
        let mut may_have = vec![false; Self::SLOTS];
        for fingerprint in &sorted {
            may_have[*fingerprint as usize % Self::SLOTS] = true;
        }
        Self { may_have, sorted }
    }

    fn contains(&self, fingerprint: u32) -> bool {
        self.may_have[fingerprint as usize % Self::SLOTS] && self.sorted.binary_search(&fingerprint).is_ok()
    }
}
