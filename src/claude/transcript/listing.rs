//! Finds the transcripts under `projects`, for a report or for one conversation, and reads from each path whose it is.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::sorting::Sorting;
use crate::model::{digest, parallel};

/// How the name of an agent's transcript starts.
const AGENT: &str = "agent-";

/// Most transcripts have not changed since the last report, so this holds only what tells that.
pub struct TranscriptFile {
    folder: Arc<Folder>,
    name: OsString,
    /// The digest of the path inside `projects`.
    pub key: u64,
    pub stamp: FileStamp,
    /// An agent's `.meta.json` is beside it.
    pub has_meta: bool,
    /// In seconds since the epoch.
    pub modified: i64,
}

/// Whose a transcript is, by its path.
pub struct Owner {
    /// Claude Code's folder for the project.
    pub folder: String,
    /// For lines that do not name their own.
    pub session: String,
    pub agent: Option<String>,
}

struct Folder {
    path: PathBuf,
    /// Its path inside `projects`, with a slash at its end.
    inside: String,
}

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<TranscriptFile>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// In a fixed order. A warm report spends most of its time here, so each file is asked about through its open folder,
/// which spares the system a walk down the whole path.
pub fn transcripts(projects: &Path) -> Listing {
    walk(Folder { path: projects.to_owned(), inside: String::new() }, Threads::Many)
}

/// The transcripts in one conversation's `subagents` folder, at any depth: a workflow's are in a folder of their own.
pub fn agents_under(folder: &Path) -> Vec<PathBuf> {
    let found = walk(Folder { path: folder.to_owned(), inside: "project/session/subagents/".into() }, Threads::One);
    found.transcripts.iter().map(TranscriptFile::path).collect()
}

/// A bridge stays running, so it starts no pool of threads.
#[derive(Clone, Copy)]
enum Threads {
    One,
    Many,
}

fn walk(folder: Folder, threads: Threads) -> Listing {
    let (folder, mut found, mut folders) = (Arc::new(folder), Listing::default(), Vec::new());
    let mut described = HashSet::new();
    let listed = fs::read_dir(&folder.path).and_then(|entries| {
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            let text = name.to_string_lossy();
            match Kind::of(&entry, &text) {
                // Large tool results are kept as files, of any name and content.
                Ok(Kind::Folder) if text == "tool-results" && !folder.inside.is_empty() => {}
                Ok(Kind::Folder) => {
                    folders.push(Folder { path: entry.path(), inside: [&folder.inside, &*text, "/"].concat() })
                }
                Ok(Kind::Lines(metadata)) => found.transcripts.extend(TranscriptFile::new(&folder, name, &metadata)),
                Ok(Kind::Other) => described.extend(text.strip_suffix(".meta.json").map(digest)),
                Err(error) => found.failed(&entry.path(), error),
            }
        }
        Ok(())
    });
    if let Err(error) = listed {
        found.failed(&folder.path, error);
    }
    for transcript in &mut found.transcripts {
        let stem = stem(&transcript.name);
        transcript.has_meta = stem.starts_with(AGENT) && described.contains(&digest(&stem));
    }
    found.transcripts.sort_with(|one, other| one.name.cmp(&other.name));
    folders.sort_with(|one, other| one.inside.cmp(&other.inside));
    let descend = |folder| walk(folder, threads);
    let all_below = match threads {
        Threads::Many if folders.len() > 1 => parallel::map(folders, descend),
        _ => folders.into_iter().map(descend).collect(),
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
    fn new(folder: &Arc<Folder>, name: OsString, metadata: &fs::Metadata) -> Option<Self> {
        let text = name.to_string_lossy();
        if !text.starts_with(AGENT) && folder.session().is_some() {
            return None;
        }
        let (key, stamp) = (digest(&[&folder.inside, &*text].concat()), FileStamp::from(metadata));
        Some(Self { folder: folder.clone(), name, key, stamp, has_meta: false, modified: metadata.mtime() })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path.join(&self.name)
    }

    pub fn owner(&self) -> Owner {
        let stem = stem(&self.name);
        Owner {
            folder: self.folder.inside.split_once('/').map_or(&*stem, |(first, _)| first).to_owned(),
            session: self.folder.session().unwrap_or(&stem).to_owned(),
            agent: stem.strip_prefix(AGENT).map(str::to_owned),
        }
    }
}

impl Folder {
    /// The conversation whose agents it holds, if it does.
    fn session(&self) -> Option<&str> {
        let (above, _) = self.inside.split_once("/subagents/")?;
        above.rsplit('/').next()
    }
}

fn stem(name: &OsStr) -> Cow<'_, str> {
    Path::new(name).file_stem().unwrap_or_default().to_string_lossy()
}
