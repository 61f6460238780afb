//! Making a ledger's contents again from every sound frame of both its copies.

use std::collections::BTreeMap;

use super::contents::Contents;
use super::damage::Loss;
use super::folder::Folder;
use super::index::{Index, Progress, Summary};
use super::{file, frame};

/// What was found wrong.
pub struct Diagnosis {
    /// What the index said of each conversation, if it could be read.
    expected: Option<BTreeMap<u64, Summary>>,
    has_whole_copy: bool,
    /// If not, a writer was only stopped before it had finished.
    is_damage: bool,
}

pub struct Mended {
    pub contents: Contents,
    pub progress: Progress,
    pub diagnosis: Diagnosis,
    /// Why a copy could not be read.
    pub refusal: Option<anyhow::Error>,
}

pub fn mend(folder: &Folder, index: Option<Index>) -> Mended {
    let (mut contents, mut refusal) = (Contents::default(), None);
    let (mut has_whole_copy, mut is_damage) = (false, index.is_none());
    for copy in folder.read_copies() {
        let bytes = match copy {
            Ok(bytes) => bytes,
            Err(error) => {
                refusal = Some(error);
                continue;
            }
        };
        let indexed = index.as_ref().and_then(|index| bytes.get(..index.length as usize));
        is_damage |= !indexed.is_some_and(frame::is_whole);
        has_whole_copy |= frame::is_whole(&bytes);
        file::read(&bytes, |mut log| contents.take_in(&mut log).expect("it is all in memory"));
    }
    let (mut expected, mut progress) = (None, Progress::default());
    if let Some(index) = index {
        let summaries = index.conversations.iter().map(|(key, summary, _)| (u64::from_le_bytes(*key), *summary));
        (expected, progress) = (Some(summaries.collect()), index.progress);
        contents.repos.learn(index.repos);
    }
    let diagnosis = Diagnosis { expected, has_whole_copy, is_damage };
    if diagnosis.loss(&contents).is_some_and(|loss| loss != Loss::Nothing) {
        // The transcripts, the journals and an older ledger may have what is missing.
        progress = Progress::default();
    }
    Mended { contents, progress, diagnosis, refusal }
}

impl Diagnosis {
    /// What these contents lack. `None` if there is nothing to tell.
    pub fn loss(&self, contents: &Contents) -> Option<Loss> {
        if !self.is_damage {
            return None;
        }
        let Some(expected) = &self.expected else {
            return Some(if self.has_whole_copy { Loss::Nothing } else { Loss::Unknown });
        };
        let (mut count, mut first, mut last) = (0, i64::MAX, i64::MIN);
        for (key, summary) in expected {
            let found = contents.entries.get(key).map_or(0, |entry| entry.summary.requests);
            if found < summary.requests {
                count += (summary.requests - found) as usize;
                (first, last) = (first.min(summary.first), last.max(summary.last));
            }
        }
        Some(if count == 0 { Loss::Nothing } else { Loss::Requests { count, first, last } })
    }
}
