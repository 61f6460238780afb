//! A file of requests that is read without an index: an export, a backup, or a ledger whose index cannot be trusted.

use std::collections::BTreeMap;

use super::{format_3, frame};
use crate::model::books::archive::Depth;
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};

/// About this many bytes of a file are decoded at a time.
const BATCH: usize = 1 << 20;

pub fn frames_of(threads: &[ThreadLog]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for thread in threads {
        format_3::encode(thread, &mut bytes);
    }
    bytes
}

/// What ends a file, or one addition to it.
pub fn ending(repos: &Repos) -> Vec<u8> {
    let mut bytes = Vec::new();
    frame::push(&mut bytes, frame::REPOS, &repos.0);
    frame::push(&mut bytes, frame::END, &());
    bytes
}

/// Hands over all that is sound in a file of format 3, a batch at a time. A request may come more than once.
pub fn read(bytes: &[u8], mut take: impl FnMut(UsageLog)) {
    let (mut batch, mut size) = (UsageLog::default(), 0);
    for frame in frame::all(bytes) {
        if frame.kind == frame::STRETCH {
            format_3::decode(frame.body, Depth::Whole, &mut batch.threads);
        } else if frame.kind == frame::REPOS {
            batch.repos.learn(postcard::from_bytes::<BTreeMap<_, _>>(frame.body).unwrap_or_default());
        }
        size += frame.body.len();
        if size >= BATCH {
            take(std::mem::take(&mut batch));
            size = 0;
        }
    }
    take(batch);
}
