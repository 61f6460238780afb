//! The index of an account's conversations: each transcript's title, folder and time. It can always be made again.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files;
use super::paths::Paths;
use crate::model::conversation::past::Outline;

/// An index that starts otherwise is of another release, and is made again.
const FORMAT: &[u8] = b"pw titles 2\n";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indexed {
    /// A digest of the file's size, identity and time of change when it was read.
    pub version: u64,
    pub outline: Option<Outline>,
}

/// By the transcript's path.
pub type TitleIndex = BTreeMap<String, Indexed>;

fn path(paths: &Paths) -> PathBuf {
    paths.state.join("titles").join(paths.account())
}

pub fn load(paths: &Paths) -> TitleIndex {
    let decode = |bytes: Vec<u8>| {
        let (checksum, body) = bytes.strip_prefix(FORMAT)?.split_first_chunk()?;
        postcard::from_bytes(body).ok().filter(|_| u32::from_le_bytes(*checksum) == crc32fast::hash(body))
    };
    fs::read(path(paths)).ok().and_then(decode).unwrap_or_default()
}

pub fn save(paths: &Paths, index: &TitleIndex) -> Result<()> {
    let body = postcard::to_stdvec(index)?;
    files::replace(&path(paths), &[FORMAT, &crc32fast::hash(&body).to_le_bytes(), &body].concat())
}

/// A title holds the user's words, so it goes when its transcript does.
pub fn forget_deleted(paths: &Paths) -> Result<()> {
    let mut index = load(paths);
    let before = index.len();
    index.retain(|transcript, _| fs::exists(transcript).unwrap_or(true));
    if index.len() < before { save(paths, &index) } else { Ok(()) }
}
