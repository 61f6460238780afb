//! The ledger's index: where each conversation lies, and how far the transcripts and journals have been read.
//! It can all be made again from the requests.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::os::unix::fs::FileExt;

use serde::{Deserialize, Serialize};

use super::frame;
use crate::model::Millis;
use crate::model::books::usage_log::cursor::{Cursors, FileStamp};

/// Raise it when the fields here change, or when transcripts must be read again for something new.
const EDITION: u32 = 1;

/// What the ledger has taken in.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub cursors: Cursors,
    /// By the digest of their conversation's id.
    pub journals: BTreeMap<u64, FileStamp>,
    /// The account's ledger of format 1 or 2.
    pub older: Option<FileStamp>,
    /// The working folders, whose repositories are looked for until they are found.
    pub folders: BTreeSet<String>,
}

/// What is known of a conversation without reading it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub first: Millis,
    pub last: Millis,
    pub requests: u32,
    /// Of its frames.
    pub length: u32,
    pub checksum: u32,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// Of each copy of the requests.
    pub length: u64,
    /// Each one's key, summary and offset, in the order of the keys.
    pub conversations: Vec<([u8; 8], Summary, u64)>,
    pub repos: BTreeMap<String, String>,
    pub progress: Progress,
}

/// The part of the index that only a writer needs, still in its file: a fingerprint of each request's id, in the
/// order of the conversations.
pub struct Fingerprints {
    file: File,
    offset: u64,
}

impl Index {
    /// `None` if it is damaged, or of another edition.
    pub fn read(file: File) -> Option<(Self, Fingerprints)> {
        let title = frame::title(frame::LEDGER);
        let bytes = frame_at(&file, title.len() as u64)?;
        let (edition, body) = postcard::take_from_bytes::<u32>(frame::first(&bytes)?.0.body).ok()?;
        if edition != EDITION {
            return None;
        }
        let offset = (title.len() + bytes.len()) as u64;
        Some((postcard::from_bytes(body).ok()?, Fingerprints { file, offset }))
    }

    pub fn encode(&self, fingerprints: impl Iterator<Item = u32>) -> Vec<u8> {
        let mut bytes = frame::title(frame::LEDGER);
        frame::push(&mut bytes, frame::INDEX, &(EDITION, self));
        let fingerprints: Vec<u8> = fingerprints.flat_map(u32::to_le_bytes).collect();
        frame::push(&mut bytes, frame::FINGERPRINTS, &serde_bytes::Bytes::new(&fingerprints));
        bytes
    }
}

impl Fingerprints {
    /// `None` if they are damaged.
    pub fn read(&self) -> Option<Vec<u32>> {
        let bytes = frame_at(&self.file, self.offset)?;
        let all: &[u8] = postcard::from_bytes(frame::first(&bytes)?.0.body).ok()?;
        Some(all.as_chunks().0.iter().map(|one| u32::from_le_bytes(*one)).collect())
    }
}

fn frame_at(file: &File, offset: u64) -> Option<Vec<u8>> {
    let mut header = [0; frame::HEADER];
    file.read_exact_at(&mut header, offset).ok()?;
    let length = frame::length(&header)?;
    if offset + length as u64 > file.metadata().ok()?.len() {
        return None;
    }
    let mut bytes = vec![0; length];
    file.read_exact_at(&mut bytes, offset).ok()?;
    Some(bytes)
}
