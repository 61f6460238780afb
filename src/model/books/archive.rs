//! An account's conversations, handed out one at a time, so that a report never holds them all.

use std::collections::BTreeSet;
use std::ops::Range;

use super::usage_log::repos::Repos;
use super::usage_log::{ThreadLog, UsageLog};
use crate::model::{Millis, digest};

/// How much of each request a reader needs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Depth {
    /// Its lead-up and the sizes of its output may be left empty, which is quicker.
    Counts,
    Whole,
}

pub trait Archive: Sync {
    fn repos(&self) -> &Repos;

    /// The times of the first and last requests.
    fn span(&self) -> Option<(Millis, Millis)>;

    /// The conversations that may have requests at these times, in order. A key is the digest of a session id.
    fn keys_in(&self, times: &Range<Millis>) -> Vec<u64>;

    fn conversation(&self, key: u64, depth: Depth) -> Vec<ThreadLog>;
}

impl Archive for UsageLog {
    fn repos(&self) -> &Repos {
        &self.repos
    }

    fn span(&self) -> Option<(Millis, Millis)> {
        let times = || self.threads.iter().flat_map(|thread| &thread.requests).map(|request| request.at);
        times().min().zip(times().max())
    }

    fn keys_in(&self, _: &Range<Millis>) -> Vec<u64> {
        Vec::from_iter(self.threads.iter().map(|thread| digest(&thread.session)).collect::<BTreeSet<_>>())
    }

    fn conversation(&self, key: u64, _: Depth) -> Vec<ThreadLog> {
        self.threads.iter().filter(|thread| digest(&thread.session) == key).cloned().collect()
    }
}
