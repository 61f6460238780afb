//! Finds the transcripts under `projects`, and reads from each path whose it is.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rayon::prelude::*;
use walkdir::{DirEntry, WalkDir};

use super::find::meta_of;
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::digest;

pub struct TranscriptFile {
    pub path: PathBuf,
    /// The digest of the path inside `projects`.
    pub key: u64,
    pub stamp: FileStamp,
    /// An agent's `.meta.json` is beside it.
    pub has_meta: bool,
    /// In seconds since the epoch.
    pub modified: i64,
    pub folder: String,
    /// For lines that do not name their own.
    pub session: String,
    pub agent: Option<String>,
}

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<TranscriptFile>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// In the order of their paths.
pub fn transcripts(projects: &Path) -> Listing {
    let mut all = Listing::default();
    let listed = fs::read_dir(projects).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut folders: Vec<PathBuf> = listed.unwrap_or_else(|error| {
        all.failed(projects, error);
        Vec::new()
    });
    folders.sort();
    for found in folders.par_iter().map(|folder| walk(projects, folder)).collect::<Vec<_>>() {
        all.transcripts.extend(found.transcripts);
        all.unreadable.extend(found.unreadable);
    }
    all
}

fn walk(projects: &Path, folder: &Path) -> Listing {
    let (mut found, mut metas) = (Listing::default(), HashSet::new());
    // Large tool results are kept as files, of any name and content.
    let may_hold_transcripts = |entry: &DirEntry| entry.depth() == 0 || entry.file_name() != "tool-results";
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(may_hold_transcripts) {
        let seen = entry.and_then(|entry| {
            match entry.path().extension().and_then(OsStr::to_str) {
                _ if !entry.file_type().is_file() => {}
                Some("jsonl") => {
                    found.transcripts.extend(TranscriptFile::new(projects, entry.path(), &entry.metadata()?))
                }
                Some("json") => drop(metas.insert(entry.into_path().into_os_string())),
                _ => {}
            }
            Ok(())
        });
        if let Err(error) = seen {
            let path = error.path().unwrap_or(folder).to_owned();
            // The one error that is not the system's is a link to a folder above, which hides nothing.
            if let Some(error) = error.into_io_error() {
                found.failed(&path, error);
            }
        }
    }
    for transcript in found.transcripts.iter_mut().filter(|transcript| transcript.agent.is_some()) {
        transcript.has_meta = metas.contains(meta_of(&transcript.path).as_os_str());
    }
    found.transcripts.sort_unstable_by(|a, b| a.path.as_os_str().cmp(b.path.as_os_str()));
    found
}

impl Listing {
    fn failed(&mut self, path: &Path, error: io::Error) {
        let is_lost_transcript = || path.is_symlink() && path.extension().is_some_and(|extension| extension == "jsonl");
        if error.kind() != io::ErrorKind::NotFound || is_lost_transcript() {
            self.unreadable.push((path.to_owned(), error));
        }
    }
}

impl TranscriptFile {
    /// `None` for what only keeps agents company, such as a workflow's `journal.jsonl`.
    fn new(projects: &Path, path: &Path, metadata: &fs::Metadata) -> Option<Self> {
        let inside = path.strip_prefix(projects).ok()?.to_string_lossy();
        let parts: Vec<&str> = inside.strip_suffix(".jsonl")?.split('/').collect();
        let (name, folders) = parts.split_last()?;
        let agent = name.strip_prefix("agent-");
        let session = match folders.windows(2).find(|pair| pair[1] == "subagents") {
            Some(pair) => agent.and(Some(pair[0]))?,
            None => name,
        };
        Some(Self {
            path: path.to_owned(),
            key: digest(&inside),
            stamp: FileStamp::from(metadata),
            has_meta: false,
            modified: metadata.mtime(),
            folder: parts[0].to_owned(),
            session: session.to_owned(),
            agent: agent.map(str::to_owned),
        })
    }
}
