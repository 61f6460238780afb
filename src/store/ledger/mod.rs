//! The folder in which an account's requests outlive its transcripts. `docs/footprint.md` describes it.
//!
//! Reading takes no lock. What is new is merged in memory, so a report is complete even if it cannot be saved. Saving
//! takes the lock, and first takes in what others have saved meanwhile.

pub mod accounts;
mod contents;
pub mod damage;
pub mod export;
mod file;
mod folder;
mod format_1;
mod format_2;
mod format_3;
mod frame;
mod inbox;
mod index;
mod mend;
pub mod notes;
mod older;
mod salvage;
mod save;
#[cfg(test)]
mod tests;

use std::fs;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use self::contents::{Contents, Damaged};
use self::damage::{Damage, Loss};
use self::folder::{Folder, Opened, Stamps};
use self::index::Progress;
use self::mend::Diagnosis;
use super::files::cannot_read;
use super::paths::Paths;
use crate::model::books::archive::{Archive, Depth};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::{Millis, digest};
pub use notes::ALWAYS;

pub struct Ledger {
    folder: Folder,
    contents: Contents,
    pub progress: Progress,
    /// The times whose conversations were found sound.
    times: Range<Millis>,
    saved: Saved,
    /// Set if the contents had to be made again.
    diagnosis: Option<Diagnosis>,
    pending: Pending,
    /// Why parts of it could not be read. They are left as they are.
    pub unread: Vec<anyhow::Error>,
}

/// The main files as they were when they were read.
#[derive(Default)]
struct Saved {
    stamps: Stamps,
    /// Of each copy; 0 if they cannot be added to.
    length: u64,
    progress: Progress,
    repos: usize,
    is_out_of_reach: bool,
}

/// What to do once the ledger has been saved.
#[derive(Default)]
struct Pending {
    /// The inbox's files that have been taken in.
    arrivals: Vec<PathBuf>,
    /// Those of them that could not be read whole.
    damaged_arrivals: Vec<PathBuf>,
    damage: Vec<Damage>,
    /// The names of the ledgers that this one takes over.
    adopted: Vec<String>,
}

/// Adds a conversation that has ended to the ledger of this name. It costs only what the conversation holds.
pub fn enter(paths: &Paths, name: &str, log: &UsageLog) -> Result<()> {
    let folder = Folder(accounts::folder(paths, name));
    for path in folder.main_files().into_iter().chain([accounts::older_file(&folder.0)]) {
        let mut title = Vec::new();
        if let Ok(file) = fs::File::open(&path) {
            file.take(frame::LONGEST_TITLE as u64).read_to_end(&mut title).ok();
        }
        frame::refuse_newer(&path, &title)?;
    }
    inbox::add(&folder, log)?;
    if name == paths.account() {
        accounts::remember(paths, &Default::default())?;
    }
    Ok(())
}

impl Ledger {
    /// The account's ledger, for reading the conversations of these times. It fails only on a newer format: after any
    /// other fault it has all that could be read.
    pub fn open(paths: &Paths, times: &Range<Millis>) -> Result<Self> {
        let mut ledger = Self::at(&accounts::folder(paths, &paths.account()), times)?;
        for name in accounts::left_behind(paths) {
            ledger.take_over(paths, name)?;
        }
        Ok(ledger)
    }

    fn at(path: &Path, times: &Range<Millis>) -> Result<Self> {
        let folder = Folder(path.to_owned());
        // What leaves the inbox is in the main files by then, so the inbox is read first.
        let arrivals = inbox::read(&folder);
        let mut ledger = match Self::read(&folder, times)? {
            Ok(ledger) => ledger,
            Err(Damaged) => {
                // The files also disagree while another process writes them.
                let _turn = folder.lock();
                Self::read_or_mend(&folder, times)?
            }
        };
        ledger.take_in_older()?;
        ledger.take_in_arrivals(arrivals);
        Ok(ledger)
    }

    /// `None` if the folder holds no ledger. It may also be one that holds those of several accounts.
    fn of_backup(path: &Path) -> Result<Option<Self>> {
        let folder = Folder(path.to_owned());
        if folder.stamps() != Stamps::default() || inbox::of(&folder).is_dir() {
            return Self::at(path, &ALWAYS).map(Some);
        }
        let mut all: Option<Self> = None;
        for name in accounts::names_in(path) {
            all.get_or_insert_with(|| Self::empty(path)).join(Self::at(&path.join(name), &ALWAYS)?);
        }
        Ok(all)
    }

    fn empty(path: &Path) -> Self {
        Self {
            folder: Folder(path.to_owned()),
            contents: Contents::default(),
            progress: Progress::default(),
            times: ALWAYS,
            saved: Saved::default(),
            diagnosis: None,
            pending: Pending::default(),
            unread: Vec::new(),
        }
    }

    /// The main files, if they agree and the conversations of these times are sound.
    fn read(folder: &Folder, times: &Range<Millis>) -> Result<Result<Self, Damaged>> {
        let (mut ledger, stamps) = (Self { times: times.clone(), ..Self::empty(&folder.0) }, folder.stamps());
        if stamps == Stamps::default() {
            return Ok(Ok(ledger));
        }
        let Opened { index: Some((index, fingerprints)), copies } = folder.open()? else { return Ok(Err(Damaged)) };
        let has_its_length = |copy: &fs::File| copy.metadata().is_ok_and(|file| file.len() == index.length);
        if copies.len() != 2 || !copies.iter().all(has_its_length) {
            return Ok(Err(Damaged));
        }
        let (length, progress, repos) = (index.length, index.progress.clone(), index.repos.len());
        ledger.saved = Saved { stamps, length, progress, repos, is_out_of_reach: false };
        ledger.contents = Contents::saved(&index.conversations, Repos(index.repos), copies, fingerprints);
        ledger.progress = index.progress;
        Ok(ledger.contents.check(times).map(|()| ledger))
    }

    fn read_or_mend(folder: &Folder, times: &Range<Millis>) -> Result<Self> {
        Ok(Self::read(folder, times)?.unwrap_or_else(|Damaged| {
            let mut ledger = Self { times: times.clone(), ..Self::empty(&folder.0) };
            ledger.mend();
            ledger
        }))
    }

    /// Makes the contents again from the main files, and keeps what has been taken in since they were read.
    fn mend(&mut self) {
        let stamps = self.folder.stamps();
        let index = self.folder.open().ok().and_then(|opened| opened.index).map(|(index, _)| index);
        let mended = mend::mend(&self.folder, index);
        let earlier = std::mem::replace(&mut self.contents, mended.contents);
        self.saved = Saved { stamps, is_out_of_reach: mended.refusal.is_some(), ..Saved::default() };
        (self.progress, self.diagnosis) = (mended.progress, Some(mended.diagnosis));
        self.unread.extend(mended.refusal);
        earlier.hand_over(&earlier.unsaved_keys(), |log| self.take_in(log));
    }

    /// Looks for damage in the parts that a report need not read too. It fails if the ledger could not be saved.
    pub fn examine(&mut self) -> Result<()> {
        if self.saved.stamps == Stamps::default() {
            return Ok(());
        }
        let _turn = self.folder.lock()?;
        let is_whole = |copy: Result<Vec<u8>>| copy.is_ok_and(|bytes| frame::is_whole(&bytes));
        if !self.is_mended() && (!self.folder.read_copies().all(is_whole) || self.contents.read_fingerprints().is_err())
        {
            self.mend();
        }
        if self.is_mended() { Ok(()) } else { self.folder.open_to_append().map(drop) }
    }

    /// Whether damage has been met, which may have set [`Self::progress`] back.
    pub fn is_mended(&self) -> bool {
        self.diagnosis.is_some()
    }

    /// Each request counts once, however often and in whatever order it is taken in.
    pub fn take_in(&mut self, mut news: UsageLog) {
        let folders: Vec<String> = news.threads.iter().flat_map(|thread| thread.folders()).map(str::to_owned).collect();
        if self.contents.take_in(&mut news).is_err() {
            self.mend();
            self.contents.take_in(&mut news).expect("mended contents are all in memory");
        }
        self.progress.folders.extend(folders);
    }

    /// Takes in another's conversations of the times that this one was opened for, and its faults.
    pub fn join(&mut self, other: Self) {
        other.contents.hand_over(&other.keys_in(&self.times), |log| self.take_in(log));
        self.pending.damage.extend(other.damage().into_iter().filter(|damage| damage.loss != Loss::Nothing));
        self.unread.extend(other.unread);
    }

    /// Takes in all of another ledger of this machine, which goes once this one is saved.
    pub fn take_over(&mut self, paths: &Paths, name: String) -> Result<()> {
        let other = Self::at(&accounts::folder(paths, &name), &ALWAYS)?;
        if other.unread.is_empty() {
            self.pending.adopted.push(name);
        }
        // Those that name it were passed over.
        self.progress.journals.clear();
        self.adopt(other);
        Ok(())
    }

    /// Takes in all of another's conversations.
    pub fn adopt(&mut self, other: Self) {
        let times = std::mem::replace(&mut self.times, ALWAYS);
        self.join(other);
        self.times = times;
    }

    /// The file of formats 1 and 2 stays where it is, since an older pw may still be writing it.
    fn take_in_older(&mut self) -> Result<()> {
        let path = accounts::older_file(&self.folder.0);
        let stamp = path.metadata().ok().as_ref().map(FileStamp::from);
        if stamp.is_none() || stamp == self.progress.older {
            return Ok(());
        }
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(error) => {
                if error.kind() != io::ErrorKind::NotFound {
                    self.unread.extend(Err::<(), _>(error).with_context(|| cannot_read(&path)).err());
                }
                return Ok(());
            }
        };
        frame::refuse_newer(&path, &bytes)?;
        match older::decode(&bytes) {
            Some(log) => self.take_in(log),
            None if self.progress.older.is_none() => self.salvage(&path, &bytes),
            // What it held was taken in while it was sound.
            None => {}
        }
        self.progress.older = stamp;
        Ok(())
    }

    fn take_in_arrivals(&mut self, arrivals: Vec<Result<inbox::Arrival>>) {
        let mut bytes = Vec::new();
        for arrival in arrivals {
            match arrival {
                Ok(arrival) => {
                    bytes.extend(arrival.files.concat());
                    if !arrival.is_whole {
                        self.pending.damaged_arrivals.extend_from_slice(&arrival.paths);
                    }
                    self.pending.arrivals.extend(arrival.paths);
                }
                Err(error) => self.unread.push(error),
            }
        }
        file::read(&bytes, |log| self.take_in(log));
    }

    /// Takes in what can be read of a damaged file, of whichever format.
    fn salvage(&mut self, path: &Path, bytes: &[u8]) {
        let (log, loss) = salvage::salvage(bytes).unwrap_or((UsageLog::default(), Loss::Unknown));
        self.take_in(log);
        file::read(bytes, |log| self.take_in(log));
        self.pending.damage.push(Damage { loss, path: path.to_owned() });
    }

    /// The damage that has been met and is not yet on record.
    pub fn damage(&self) -> Vec<Damage> {
        let mut all = self.pending.damage.clone();
        all.extend(self.loss().map(|loss| Damage { loss, path: self.folder.0.clone() }));
        if !self.pending.damaged_arrivals.is_empty() {
            all.push(Damage { loss: Loss::Unknown, path: inbox::of(&self.folder) });
        }
        all
    }

    /// A copy that pw may not read is not damaged.
    fn loss(&self) -> Option<Loss> {
        self.diagnosis.as_ref().filter(|_| !self.saved.is_out_of_reach)?.loss(&self.contents)
    }

    pub fn has(&self, session: &str) -> bool {
        self.contents.entries.contains_key(&digest(session))
    }

    pub fn is_empty(&self) -> bool {
        self.contents.entries.is_empty()
    }

    pub fn requests(&self) -> usize {
        self.contents.entries.values().map(|entry| entry.summary.requests as usize).sum()
    }
}

impl Archive for Ledger {
    fn repos(&self) -> &Repos {
        self.contents.repos()
    }

    fn span(&self) -> Option<(Millis, Millis)> {
        self.contents.span()
    }

    fn keys_in(&self, times: &Range<Millis>) -> Vec<u64> {
        self.contents.keys_in(times)
    }

    fn conversation(&self, key: u64, depth: Depth) -> Vec<ThreadLog> {
        self.contents.conversation(key, depth)
    }
}
