//! What the folders of an account's conversations held when they were last read. It can always be made again.

use std::path::PathBuf;

use anyhow::Result;

use super::files;
use super::paths::Paths;
use crate::model::books::usage_log::cursor::KnownFolders;

const FORMAT: &[u8] = b"pw listings 1\n";

fn path(paths: &Paths) -> PathBuf {
    paths.state.join("listings").join(paths.account())
}

pub fn load(paths: &Paths) -> KnownFolders {
    files::read_index(&path(paths), FORMAT).unwrap_or_default()
}

pub fn save(paths: &Paths, known: &KnownFolders) -> Result<()> {
    files::write_index(&path(paths), FORMAT, known)
}
