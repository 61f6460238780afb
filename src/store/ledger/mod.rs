//! The file in which an account's usage log outlives its transcripts. `docs/formats.md` describes it.
//!
//! It is replaced in one step, so reading takes no lock. Writing does, and first takes in what others wrote meanwhile.

pub mod export;
pub mod format;
mod format_1;
mod format_2;
pub mod notes;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use self::format::{Fault, VERSION};
use super::files::{self, cannot_read, cannot_write};
use super::paths::Paths;
use crate::model::books::usage_log::UsageLog;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Ledger {
    path: PathBuf,
    loaded: Loaded,
}

#[derive(Clone, Copy, PartialEq)]
enum Loaded {
    Nothing,
    Sound {
        version: u32,
        checksum: u32,
    },
    /// The file is there, but damaged or out of reach.
    Unusable,
}

impl Loaded {
    fn of(&format::Sound { version, checksum, .. }: &format::Sound) -> Self {
        Self::Sound { version, checksum }
    }
}

pub fn path(paths: &Paths, account: &str) -> PathBuf {
    paths.state.join("ledger").join(account).with_extension("bin")
}

impl Ledger {
    /// Fails only on a newer format. With any other fault the log starts empty, and [`Self::save`] tells of it.
    pub fn load(paths: &Paths, account: &str) -> Result<(Self, UsageLog)> {
        let path = path(paths, account);
        let decode = |bytes: &[u8]| format::open(bytes).and_then(|sound| Ok((Loaded::of(&sound), sound.decode()?)));
        let (loaded, log) = match read(&path).map(|bytes| bytes.as_deref().map(decode)) {
            Ok(None) => (Loaded::Nothing, UsageLog::default()),
            Ok(Some(Ok(sound))) => sound,
            Ok(Some(Err(Fault::Newer(version)))) => bail!(too_new(&path, version)),
            Ok(Some(Err(Fault::Damaged))) | Err(_) => (Loaded::Unusable, UsageLog::default()),
        };
        Ok((Self { path, loaded }, log))
    }

    /// Whether the file needs saving even if no transcript has changed.
    pub fn needs_saving(&self) -> bool {
        matches!(self.loaded, Loaded::Unusable | Loaded::Sound { version: ..VERSION, .. })
    }

    pub fn is_unusable(&self) -> bool {
        self.loaded == Loaded::Unusable
    }

    /// Writes the log. A damaged file is first given another name, which `on_damage` is told.
    pub fn save(self, log: &mut UsageLog, on_damage: impl FnOnce(&Path)) -> Result<()> {
        let _turn = files::lock(&self.path.with_extension("lock"), PATIENCE)?;
        if let Some(bytes) = read(&self.path)? {
            let news = format::open(&bytes)
                .and_then(|sound| (self.loaded != Loaded::of(&sound)).then(|| sound.decode()).transpose());
            match news {
                Ok(None) => {}
                Ok(Some(theirs)) => log.join(theirs),
                Err(Fault::Newer(version)) => bail!(too_new(&self.path, version)),
                Err(Fault::Damaged) => on_damage(&self.set_aside()?),
            }
        }
        self.replace(&format::encode(log)?)
    }

    fn set_aside(&self) -> Result<PathBuf> {
        let mut names = (1u64..).map(|n| self.path.with_extension(format!("damaged-{n}")));
        let free = names.find(|name| !name.exists()).with_context(|| cannot_write(&self.path))?;
        fs::rename(&self.path, &free).with_context(|| cannot_write(&free))?;
        Ok(free)
    }

    /// The draft has one name, so that killed reports leave no heap of them. It reaches the disk before it takes the
    /// ledger's name, since a ledger cannot be made again.
    fn replace(&self, bytes: &[u8]) -> Result<()> {
        let draft = self.path.with_extension("draft");
        let write = |mut file: File| {
            file.set_len(0)?;
            file.write_all(bytes)?;
            file.sync_data()?;
            fs::rename(&draft, &self.path)
        };
        write(files::appendable(&draft)?).with_context(|| cannot_write(&self.path))
    }
}

fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some).with_context(|| cannot_read(path)),
    }
}

fn too_new(path: &Path, version: u32) -> String {
    say!(
        "el libro de cuentas {} tiene el formato {version} y este pw solo conoce hasta el {VERSION}: actualiza pw",
        "the ledger {} has format {version}, and this pw knows formats up to {VERSION}: update pw",
        path.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::books::timeline::Request;
    use crate::model::books::usage_log::ThreadLog;
    use crate::testing::usage;

    #[test]
    fn of_two_reports_that_overlap_neither_loses_what_the_other_counted() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let overlapping = [1, 2].map(|id| (id, Ledger::load(&paths, "a").unwrap()));
        for (id, (ledger, mut log)) in overlapping {
            let request = Request { id, order: id as i64, usage: usage([id, 0, 0, 0]), ..Request::default() };
            log.threads.push(ThreadLog { requests: vec![request], ..ThreadLog::default() });
            ledger.save(&mut log, |_| panic!("nothing is damaged")).unwrap();
        }
        let (_, log) = Ledger::load(&paths, "a").unwrap();
        assert_eq!(log.threads[0].requests.iter().map(|request| request.usage.input).collect::<Vec<_>>(), [1, 2]);
    }
}
