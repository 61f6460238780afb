//! Finds the transcripts under `projects`, for a report or for one conversation, and reads from each path whose it is.

use std::borrow::Cow;
use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::books::usage_log::cursor::{FileStamp, FolderContents, KnownFolders};
use crate::model::sorting::Sorting;
use crate::model::{Millis, SECOND, digest, digest_after, parallel};

/// How the name of an agent's transcript starts.
const AGENT: &str = "agent-";
/// A folder that changed more recently could change again and keep its time: some file systems count in two seconds.
const SETTLES_IN: Millis = 4 * SECOND;
const TASKS_IN_A_FOLDER: usize = 8;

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
    /// The digest of that.
    key: u64,
}

#[derive(Default)]
pub struct Listing {
    pub transcripts: Vec<TranscriptFile>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
    pub has_changed_what_is_known: bool,
    /// The keys of the folders that are known from now on, each with its contents if they were read anew.
    known: Vec<(u64, Option<Box<FolderContents>>)>,
}

/// In a fixed order. Reading folders would be a third of a warm report, and most are those of conversations that have
/// ended. So one that has not changed is taken from `known`, which is brought up to date. Every file is still asked about.
pub fn transcripts(projects: &Path, known: &mut KnownFolders, now: Millis) -> Listing {
    let mut listing = Listing::default();
    Walk { known, now }.folder(&Folder::new(projects, ""), &mut listing);
    let is_unchanged = listing.known.len() == known.len() && listing.known.iter().all(|(_, anew)| anew.is_none());
    if !is_unchanged {
        let contents = |(key, anew): (u64, Option<Box<_>>)| Some((key, anew.map(|it| *it).or(known.remove(&key))?));
        *known = std::mem::take(&mut listing.known).into_iter().filter_map(contents).collect();
    }
    Listing { has_changed_what_is_known: !is_unchanged, ..listing }
}

/// The transcripts in one conversation's `subagents` folder, at any depth: a workflow's are in a folder of their own.
pub fn agents_under(folder: &Path) -> Vec<PathBuf> {
    let (walk, mut found) = (Walk { known: &KnownFolders::new(), now: 0 }, Listing::default());
    walk.folder(&Folder::new(folder, "project/session/subagents/"), &mut found);
    found.transcripts.iter().map(TranscriptFile::path).collect()
}

struct Walk<'k> {
    known: &'k KnownFolders,
    now: Millis,
}

/// One folder, without what lies deeper.
#[derive(Default)]
struct Level {
    transcripts: Vec<TranscriptFile>,
    folders: Vec<Arc<Folder>>,
    /// It has a link, whose target can change while the folder does not, a name that is no text, or a fault.
    is_unusual: bool,
}

impl Walk<'_> {
    /// One conversation's folders are walked in one thread, so a bridge, which stays running, starts no pool.
    fn folder(&self, folder: &Arc<Folder>, found: &mut Listing) {
        if folder.is_of_a_conversation() {
            let level = self.recall_or_read(folder, found);
            found.transcripts.extend(level.transcripts);
            return level.folders.iter().for_each(|below| self.folder(below, found));
        }
        let Level { transcripts, folders, .. } = read(folder, found);
        found.transcripts.extend(transcripts);
        let walk_some = |some: &[Arc<Folder>]| {
            let mut part = Listing::default();
            some.iter().for_each(|below| self.folder(below, &mut part));
            part
        };
        for part in parallel::map(folders.chunks(folders.len() / TASKS_IN_A_FOLDER + 1), walk_some) {
            found.transcripts.extend(part.transcripts);
            found.unreadable.extend(part.unreadable);
            found.known.extend(part.known);
        }
    }

    fn recall_or_read(&self, folder: &Arc<Folder>, found: &mut Listing) -> Level {
        let Ok(stamp) = folder.path.metadata().map(|own| FileStamp::from(&own)) else { return read(folder, found) };
        let known = self.known.get(&folder.key).filter(|known| known.stamp == stamp);
        if let Some(level) = known.and_then(|known| recall(folder, known)) {
            found.known.push((folder.key, None));
            return level;
        }
        let level = read(folder, found);
        let has_settled = stamp.changed.0.saturating_mul(SECOND) < self.now - SETTLES_IN;
        if has_settled && !level.is_unusual {
            let name = |name: &OsStr| name.to_string_lossy().into_owned();
            let contents = FolderContents {
                stamp,
                transcripts: level.transcripts.iter().map(|file| (name(&file.name), file.has_meta)).collect(),
                folders: level.folders.iter().filter_map(|below| below.path.file_name().map(name)).collect(),
            };
            found.known.push((folder.key, Some(contents.into())));
        }
        level
    }
}

/// `None` if one of its files is not there after all.
fn recall(folder: &Arc<Folder>, known: &FolderContents) -> Option<Level> {
    let mut level = Level::default();
    for (name, has_meta) in &known.transcripts {
        let file = TranscriptFile::new(folder, name.into(), &folder.path_of(name.as_ref()).metadata().ok()?);
        level.transcripts.push(TranscriptFile { has_meta: *has_meta, ..file });
    }
    level.folders = known.folders.iter().map(|name| folder.below(name.as_ref())).collect();
    Some(level)
}

/// Each file is asked about through its open folder, which spares the system a walk down the whole path.
fn read(folder: &Arc<Folder>, found: &mut Listing) -> Level {
    let (mut level, mut described, faults) = (Level::default(), HashSet::new(), found.unreadable.len());
    let Level { transcripts, folders, is_unusual } = &mut level;
    let is_of_agents = folder.session().is_some();
    let listed = fs::read_dir(&folder.path).and_then(|entries| {
        for entry in entries {
            let entry = entry?;
            let name = entry.file_name();
            let text = name.to_string_lossy();
            *is_unusual |= matches!(text, Cow::Owned(_)) || entry.file_type().is_ok_and(|kind| kind.is_symlink());
            match Kind::of(&entry, &text) {
                // Large tool results are kept as files, of any name and content.
                Ok(Kind::Folder) if text == "tool-results" && !folder.inside.is_empty() => {}
                Ok(Kind::Folder) => folders.push(folder.below(&name)),
                // It only keeps agents company, as a workflow's `journal.jsonl` does.
                Ok(Kind::Lines(_)) if is_of_agents && !text.starts_with(AGENT) => {}
                Ok(Kind::Lines(metadata)) => transcripts.push(TranscriptFile::new(folder, name, &metadata)),
                Ok(Kind::Other) => described.extend(text.strip_suffix(".meta.json").map(digest)),
                Err(error) => found.failed(&entry.path(), error),
            }
        }
        Ok(())
    });
    if let Err(error) = listed {
        found.failed(&folder.path, error);
    }
    *is_unusual |= found.unreadable.len() > faults;
    for transcript in transcripts.iter_mut().filter(|_| !described.is_empty()) {
        let stem = stem(&transcript.name);
        transcript.has_meta = stem.starts_with(AGENT) && described.contains(&digest(&stem));
    }
    transcripts.sort_with(|one, other| one.name.cmp(&other.name));
    folders.sort_with(|one, other| one.inside.cmp(&other.inside));
    level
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
    fn new(folder: &Arc<Folder>, name: OsString, metadata: &fs::Metadata) -> Self {
        let (key, stamp) = (digest_after(folder.key, &name.to_string_lossy()), FileStamp::from(metadata));
        Self { folder: folder.clone(), name, key, stamp, has_meta: false, modified: metadata.mtime() }
    }

    pub fn path(&self) -> PathBuf {
        self.folder.path_of(&self.name)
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
    fn new(path: &Path, inside: &str) -> Arc<Self> {
        Arc::new(Self { path: path.to_owned(), inside: inside.to_owned(), key: digest(inside) })
    }

    fn below(&self, name: &OsStr) -> Arc<Self> {
        let inside = [&self.inside, &*name.to_string_lossy(), "/"].concat();
        Arc::new(Self { path: self.path_of(name), key: digest_after(self.key, &inside[self.inside.len()..]), inside })
    }

    /// `Path::join` would allocate twice.
    fn path_of(&self, name: &OsStr) -> PathBuf {
        let mut path = PathBuf::with_capacity(self.path.as_os_str().len() + 1 + name.len());
        path.extend([self.path.as_os_str(), name]);
        path
    }

    /// Whether it lies below a project's folder. Those above are always read, so that a file system that keeps no
    /// times for folders hides no conversation.
    fn is_of_a_conversation(&self) -> bool {
        self.inside.bytes().filter(|byte| *byte == b'/').nth(1).is_some()
    }

    /// The conversation whose agents it holds, if it does.
    fn session(&self) -> Option<&str> {
        let (above, _) = self.inside.split_once("/subagents/")?;
        above.rsplit('/').next()
    }
}

fn stem(name: &OsStr) -> Cow<'_, str> {
    Path::new(name).file_stem().unwrap_or_default().to_string_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn known_folders_give_what_reading_them_gives_after_every_kind_of_change() {
        let root = tempfile::tempdir().unwrap();
        let at = |path: &str| root.path().join("app/s/subagents").join(path);
        let write = |path: &str, text: &str| {
            fs::create_dir_all(at(path).parent().unwrap()).unwrap();
            fs::write(at(path), text).unwrap();
        };
        let mut known = KnownFolders::new();
        let mut check = |files: usize, known_folders: usize| {
            let facts = |listing: Listing| {
                Vec::from_iter(listing.transcripts.iter().map(|it| (it.path(), it.stamp, it.has_meta)))
            };
            let read = facts(transcripts(root.path(), &mut KnownFolders::new(), 0));
            assert_eq!(facts(transcripts(root.path(), &mut known, Millis::MAX)), read);
            let again = transcripts(root.path(), &mut known, Millis::MAX);
            assert!(!again.has_changed_what_is_known);
            assert_eq!((facts(again), read.len(), known.len()), (read.clone(), files, known_folders));
            // As time passing would: a folder is known only once a further change must give it another time.
            let (tick, latest) = (root.path().join("tick"), known.values().map(|it| it.stamp.changed).max());
            while fs::write(&tick, "x").is_ok() && Some(FileStamp::from(&tick.metadata().unwrap()).changed) <= latest {}
        };

        write("agent-a.jsonl", "1");
        check(1, 2);
        write("agent-a.jsonl", "longer");
        check(1, 2);
        write("agent-a.meta.json", "{}");
        check(1, 2);
        write("workflow/agent-b.jsonl", "1");
        check(2, 3);
        std::os::unix::fs::symlink(at("agent-a.jsonl"), at("workflow/agent-c.jsonl")).unwrap();
        check(3, 2);
        fs::remove_dir_all(root.path().join("app/s")).unwrap();
        check(0, 0);
    }

    #[test]
    fn a_folder_that_has_just_changed_is_not_known() {
        let (root, mut known) = (tempfile::tempdir().unwrap(), KnownFolders::new());
        fs::create_dir_all(root.path().join("app/s")).unwrap();
        let made_at = root.path().join("app/s").metadata().unwrap().ctime() * SECOND;
        for (now, count) in [(made_at + SECOND, 0), (made_at + 9 * SECOND, 1)] {
            transcripts(root.path(), &mut known, now);
            assert_eq!(known.len(), count);
        }
    }
}
