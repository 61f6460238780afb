//! Finds the transcripts under `projects`, for a report or for one conversation, and reads from each path whose it is.

use std::fs::{self, DirEntry};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::{digest, parallel};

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

/// In a fixed order. A warm report spends most of its time here, so each file is asked about through its open folder,
/// which spares the system a walk down the whole path.
pub fn transcripts(projects: &Path) -> Listing {
    walk(projects, "", Threads::Many)
}

/// The transcripts in one conversation's `subagents` folder, at any depth: a workflow's are in a folder of their own.
pub fn agents_under(folder: &Path) -> Vec<PathBuf> {
    let found = walk(folder, "project/session/subagents/", Threads::One);
    found.transcripts.into_iter().map(|transcript| transcript.path).collect()
}

/// A bridge stays running, so it starts no pool of threads.
#[derive(Clone, Copy)]
enum Threads {
    One,
    Many,
}

/// `inside` is the folder's path inside `projects`, with a slash at its end.
fn walk(folder: &Path, inside: &str, threads: Threads) -> Listing {
    let (mut found, mut folders) = (Listing::default(), Vec::new());
    let mut entries: Vec<(String, DirEntry)> = Vec::new();
    let listed = fs::read_dir(folder).and_then(|listed| {
        for entry in listed {
            let entry = entry?;
            entries.push((entry.file_name().to_string_lossy().into_owned(), entry));
        }
        Ok(())
    });
    if let Err(error) = listed {
        found.failed(folder, error);
    }
    entries.sort_unstable_by(|one, other| one.0.cmp(&other.0));
    for (name, entry) in &entries {
        match Kind::of(entry, name) {
            // Large tool results are kept as files, of any name and content.
            Ok(Kind::Folder) if name == "tool-results" && !inside.is_empty() => {}
            Ok(Kind::Folder) => folders.push((entry.path(), format!("{inside}{name}/"))),
            Ok(Kind::Lines(metadata)) => {
                let Some(mut transcript) = TranscriptFile::new(entry.path(), &format!("{inside}{name}"), &metadata)
                else {
                    continue;
                };
                if let Some(agent) = &transcript.agent {
                    let meta = format!("agent-{agent}.meta.json");
                    transcript.has_meta = entries.binary_search_by(|(name, _)| name.cmp(&meta)).is_ok();
                }
                found.transcripts.push(transcript);
            }
            Ok(Kind::Other) => {}
            Err(error) => found.failed(&entry.path(), error),
        }
    }
    // The entries keep their folder open.
    drop(entries);
    let descend = |(folder, inside): &(PathBuf, String)| walk(folder, inside, threads);
    let all_below: Vec<Listing> = match threads {
        Threads::One => folders.iter().map(descend).collect(),
        Threads::Many => parallel::map(&folders, descend),
    };
    for below in all_below {
        found.transcripts.extend(below.transcripts);
        found.unreadable.extend(below.unreadable);
    }
    found
}

enum Kind {
    Folder,
    /// A `.jsonl` file.
    Lines(fs::Metadata),
    Other,
}

impl Kind {
    /// A link counts as what it leads to, unless that is a folder above it.
    fn of(entry: &DirEntry, name: &str) -> io::Result<Self> {
        let (kind, has_lines) = (entry.file_type()?, name.ends_with(".jsonl"));
        if kind.is_dir() {
            return Ok(Self::Folder);
        }
        if !kind.is_symlink() {
            return Ok(if kind.is_file() && has_lines { Self::Lines(entry.metadata()?) } else { Self::Other });
        }
        let (link, target) = (entry.path(), entry.path().canonicalize()?);
        let metadata = target.metadata()?;
        if metadata.is_file() && has_lines {
            return Ok(Self::Lines(metadata));
        }
        let leads_up = link.ancestors().skip(1).any(|above| above.canonicalize().is_ok_and(|above| above == target));
        Ok(if metadata.is_dir() && !leads_up { Self::Folder } else { Self::Other })
    }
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
    fn new(path: PathBuf, inside: &str, metadata: &fs::Metadata) -> Option<Self> {
        let parts: Vec<&str> = inside.strip_suffix(".jsonl")?.split('/').collect();
        let (name, folders) = parts.split_last()?;
        let agent = name.strip_prefix("agent-");
        let session = match folders.windows(2).find(|pair| pair[1] == "subagents") {
            Some(pair) => agent.and(Some(pair[0]))?,
            None => name,
        };
        Some(Self {
            path,
            key: digest(inside),
            stamp: FileStamp::from(metadata),
            has_meta: false,
            modified: metadata.mtime(),
            folder: parts[0].to_owned(),
            session: session.to_owned(),
            agent: agent.map(str::to_owned),
        })
    }
}
