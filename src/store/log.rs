//! What went wrong where nobody was looking.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use super::files;
use super::paths::Paths;
use crate::model::Millis;
use crate::text::{excerpt, local};

/// At this size the log takes the place of the one before it.
const LARGEST: u64 = 256 << 10;

pub fn path(paths: &Paths) -> PathBuf {
    paths.state.join("log")
}

/// There is nowhere to tell of a failure to do this.
pub fn write(paths: &Paths, at: Millis, text: &str) {
    let path = path(paths);
    if fs::metadata(&path).is_ok_and(|log| log.len() >= LARGEST) {
        fs::rename(&path, path.with_extension("old")).ok();
    }
    let line = format!("{} [{}] {}\n", local(at).format("%F %T"), std::process::id(), excerpt(text, 500));
    if let Ok(mut log) = files::appendable(&path) {
        log.write_all(line.as_bytes()).ok();
    }
}
