//! The index of an account's conversations: each transcript's title, folder and time. It can always be made again.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files;
use super::paths::Paths;
use crate::model::conversation::past::Outline;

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
    files::read_index(&path(paths), FORMAT).unwrap_or_default()
}

pub fn save(paths: &Paths, index: &TitleIndex) -> Result<()> {
    files::write_index(&path(paths), FORMAT, index)
}

/// A title holds the user's words, so it goes when its transcript does.
pub fn forget_deleted(paths: &Paths) -> Result<()> {
    let mut index = load(paths);
    let before = index.len();
    index.retain(|transcript, _| fs::exists(transcript).unwrap_or(true));
    if index.len() < before { save(paths, &index) } else { Ok(()) }
}
