//! A ledger's three main files: the requests, an exact copy of them, and the index.
//!
//! A conversation that has changed is added to the end of both copies, and then a new index takes the old one's name.
//! When over half of a copy is outdated, both are written anew.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};

use super::contents::{Contents, Place};
use super::index::{Fingerprints, Index, Progress};
use super::{file, frame};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::store::files::{self, cannot_read, cannot_write};

const COPIES: [&str; 2] = ["requests", "requests.copy"];
const INDEX: &str = "index";
const FILES: [&str; 3] = [COPIES[0], COPIES[1], INDEX];

const PATIENCE: Duration = Duration::from_secs(10);
/// A small ledger is not worth writing anew for what is outdated in it.
const SPARE_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Folder(pub PathBuf);

/// Of the three files. If it is the same later, nobody has written meanwhile.
pub type Stamps = [Option<FileStamp>; 3];

/// What a reader finds in the folder.
pub struct Opened {
    pub index: Option<(Index, Fingerprints)>,
    /// Those that could be opened and have the right title.
    pub copies: Vec<File>,
}

impl Folder {
    pub fn requests(&self) -> PathBuf {
        self.0.join(COPIES[0])
    }

    /// Waits as long as others keep saving, since the queue is then moving.
    pub fn lock(&self) -> Result<File> {
        loop {
            let before = self.stamps();
            let turn = files::lock(&self.0.join("lock"), PATIENCE);
            if turn.is_ok() || self.stamps() == before {
                return turn;
            }
        }
    }

    pub fn stamps(&self) -> Stamps {
        FILES.map(|name| self.0.join(name).metadata().ok().as_ref().map(FileStamp::from))
    }

    /// Fails only on a newer format.
    pub fn open(&self) -> Result<Opened> {
        let index = self.open_file(INDEX)?.and_then(Index::read);
        let copies = [self.open_file(COPIES[0])?, self.open_file(COPIES[1])?];
        Ok(Opened { index, copies: copies.into_iter().flatten().collect() })
    }

    fn open_file(&self, name: &str) -> Result<Option<File>> {
        let (path, mut title) = (self.0.join(name), Vec::new());
        let Ok(file) = File::open(&path) else { return Ok(None) };
        (&file).take(frame::LONGEST_TITLE as u64).read_to_end(&mut title).ok();
        frame::refuse_newer(&path, &title)?;
        Ok(title.starts_with(&frame::title(frame::LEDGER)).then_some(file))
    }

    /// The bytes of each copy, in turn. One that is lost has none. An error means that pw may not read it, and so must
    /// not replace it.
    pub fn read_copies(&self) -> impl Iterator<Item = Result<Vec<u8>>> {
        COPIES.into_iter().map(|name| {
            let (path, mut bytes) = (self.0.join(name), Vec::new());
            // A disk's error leaves what was read before it.
            match File::open(&path).and_then(|mut file| file.read_to_end(&mut bytes)) {
                Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
                    Err(error).with_context(|| cannot_read(&path))
                }
                _ => Ok(bytes),
            }
        })
    }

    /// Keeps these files in a folder of their own, since they may hold more than pw could read.
    pub fn set_aside(&self, paths: &[PathBuf]) -> Result<PathBuf> {
        let kept = self.free_name("damaged");
        files::private_folder(&kept)?;
        for path in paths.iter().filter(|path| path.is_file()) {
            let copy = kept.join(path.file_name().unwrap_or_default());
            if let Err(error) = fs::copy(path, &copy) {
                fs::remove_dir_all(&kept).ok();
                return Err(error).with_context(|| cannot_write(&copy));
            }
        }
        Ok(kept)
    }

    pub fn main_files(&self) -> [PathBuf; 3] {
        FILES.map(|name| self.0.join(name))
    }

    pub fn free_name(&self, start: &str) -> PathBuf {
        let mut names = (1u64..).map(|number| self.0.join(format!("{start}-{number}")));
        names.find(|name| !name.exists()).expect("the numbers do not end")
    }

    /// Whether what is unsaved can simply be added to copies of this length.
    pub fn can_append(contents: &Contents, length: u64) -> bool {
        let (mut current, mut added) = (0, 0);
        for entry in contents.entries.values() {
            current += u64::from(entry.summary.length);
            if let Place::Unsaved(bytes) = &entry.place {
                added += bytes.len() as u64;
            }
        }
        length > 0 && length + added <= 2 * current + SPARE_BYTES
    }

    pub fn open_to_append(&self) -> Result<[File; 2]> {
        let open = |name| {
            let path = self.0.join(name);
            File::options().append(true).open(&path).with_context(|| cannot_write(&path))
        };
        Ok([open(COPIES[0])?, open(COPIES[1])?])
    }

    /// Adds what is unsaved to copies of this length. If that fails they are left as they were. Needs the lock.
    pub fn append(&self, contents: &Contents, progress: &Progress, length: u64) -> Result<()> {
        let copies = self.open_to_append()?;
        let written = self.write(&copies, contents, progress, length).and_then(|()| self.put(INDEX));
        if written.is_err() {
            for copy in &copies {
                copy.set_len(length).ok();
            }
        }
        self.remove_drafts();
        written
    }

    /// Writes all three files beside the old ones, and then gives them their names. Needs the lock.
    pub fn write_anew(&self, contents: &Contents, progress: &Progress) -> Result<()> {
        let write = || {
            self.write(&[self.new_draft(COPIES[0])?, self.new_draft(COPIES[1])?], contents, progress, 0)?;
            FILES.into_iter().try_for_each(|name| self.put(name))
        };
        let written = write();
        self.remove_drafts();
        written
    }

    /// Writes to copies that have `length` bytes so far, and then the index's draft. Empty copies are given everything.
    fn write(&self, copies: &[File; 2], contents: &Contents, progress: &Progress, length: u64) -> Result<()> {
        let failure = || cannot_write(&self.requests());
        let mut out = Copies { writers: copies.each_ref().map(|copy| BufWriter::with_capacity(1 << 17, copy)), length };
        if length == 0 {
            out.add(&frame::title(frame::LEDGER)).with_context(failure)?;
        }
        let mut conversations = Vec::with_capacity(contents.entries.len());
        for (key, entry) in &contents.entries {
            let offset = match entry.place {
                Place::Saved(offset) if length > 0 => offset,
                _ => {
                    let frames = contents.frames(entry).map_err(|_| anyhow!(cannot_read(&self.requests())))?;
                    out.add(&frames).with_context(failure)?
                }
            };
            conversations.push((key.to_le_bytes(), entry.summary, offset));
        }
        out.add(&file::ending(&contents.repos)).with_context(failure)?;
        for writer in &mut out.writers {
            writer.flush().with_context(failure)?;
        }
        // The other two files can be made again from this one.
        copies[0].sync_data().with_context(failure)?;

        let (repos, progress) = (contents.repos.0.clone(), progress.clone());
        let fingerprints = contents.entries.values().flat_map(|entry| entry.fingerprints.iter().copied());
        let index = Index { length: out.length, conversations, repos, progress }.encode(fingerprints);
        self.new_draft(INDEX)?.write_all(&index).with_context(|| cannot_write(&self.0.join(INDEX)))
    }

    /// A draft has one name, so that killed reports leave no heap of them.
    fn draft(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.draft"))
    }

    fn new_draft(&self, name: &str) -> Result<File> {
        let mut options = File::options();
        options.write(true).create(true).truncate(true).mode(0o600);
        options.open(self.draft(name)).with_context(|| cannot_write(&self.0.join(name)))
    }

    fn put(&self, name: &str) -> Result<()> {
        let path: &Path = &self.0.join(name);
        fs::rename(self.draft(name), path).with_context(|| cannot_write(path))
    }

    fn remove_drafts(&self) {
        for name in FILES {
            fs::remove_file(self.draft(name)).ok();
        }
    }
}

struct Copies<'a> {
    writers: [BufWriter<&'a File>; 2],
    length: u64,
}

impl Copies<'_> {
    /// Returns the offset at which the bytes lie.
    fn add(&mut self, bytes: &[u8]) -> io::Result<u64> {
        for writer in &mut self.writers {
            writer.write_all(bytes)?;
        }
        self.length += bytes.len() as u64;
        Ok(self.length - bytes.len() as u64)
    }
}
