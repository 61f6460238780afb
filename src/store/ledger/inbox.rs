//! Conversations that have ended and wait for the next report. Each is a pair of equal files, so adding one reads
//! nothing and waits for nobody.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::folder::Folder;
use super::{file, frame};
use crate::model::books::usage_log::UsageLog;
use crate::os::watch::DRAFT_EXTENSION;
use crate::store::files::{self, cannot_read, cannot_write};

const COPY: &str = "copy";

/// One conversation's files.
#[derive(Default)]
pub struct Arrival {
    pub paths: Vec<PathBuf>,
    /// One that is whole, or else all that there are.
    pub files: Vec<Vec<u8>>,
    pub is_whole: bool,
}

pub fn of(folder: &Folder) -> PathBuf {
    folder.0.join("inbox")
}

pub fn add(folder: &Folder, log: &UsageLog) -> Result<()> {
    let bytes = [frame::title(frame::LEDGER), file::frames_of(&log.threads), file::ending(&log.repos)].concat();
    // The same conversation may end again, with more in it, before this is taken in.
    let path = of(folder).join(format!("{:08x}{:x}-{}", crc32fast::hash(&bytes), bytes.len(), std::process::id()));
    files::private_folder(&of(folder))?;
    for path in [path.clone(), path.with_extension(COPY)] {
        write(&path, &bytes).with_context(|| cannot_write(&path))?;
    }
    Ok(())
}

fn write(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let mut draft = tempfile::Builder::new().suffix(&format!(".{DRAFT_EXTENSION}")).tempfile_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_data()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

/// Each arrival, or why it cannot be read.
pub fn read(folder: &Folder) -> Vec<Result<Arrival>> {
    let mut pairs: BTreeMap<PathBuf, Vec<PathBuf>> = BTreeMap::new();
    for path in files::entries(&of(folder)).filter(|path| path.extension().is_none_or(|ending| ending == COPY)) {
        pairs.entry(path.with_extension("")).or_default().push(path);
    }
    pairs.into_values().map(read_pair).collect()
}

fn read_pair(paths: Vec<PathBuf>) -> Result<Arrival> {
    let mut files = Vec::new();
    for path in &paths {
        match fs::read(path) {
            Ok(bytes) if frame::is_whole(&bytes) => return Ok(Arrival { paths, files: vec![bytes], is_whole: true }),
            Ok(bytes) => files.push(bytes),
            // Another report has just saved it.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => return Err(error).with_context(|| cannot_read(path)),
        }
    }
    Ok(Arrival { is_whole: files.is_empty(), paths, files })
}
