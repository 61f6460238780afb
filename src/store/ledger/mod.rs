//! The file in which an account's book outlives its transcripts. `docs/reports.md` describes it.
//!
//! It is replaced in one step, so reading takes no lock. Writing does, and first takes in what others wrote meanwhile.

mod format;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};

use self::format::{Fault, VERSION};
use super::files::{self, cannot_read, cannot_write};
use super::paths::Paths;
use crate::model::report::book::UsageLog;

const PATIENCE: Duration = Duration::from_secs(10);

pub struct Ledger {
    path: PathBuf,
    loaded: Loaded,
}

#[derive(Clone, Copy, PartialEq)]
enum Loaded {
    Nothing,
    /// A book, whose file had this checksum.
    Sound(u32),
    /// The file is there, but damaged or out of reach.
    Unusable,
}

impl Ledger {
    /// Fails only on a newer format. With any other fault the book starts empty, and [`Self::save`] tells of it.
    pub fn load(paths: &Paths) -> Result<(Self, UsageLog)> {
        let path = paths.state.join("ledger").join(paths.account()).with_extension("bin");
        let decode = |bytes: &[u8]| format::open(bytes).and_then(|(sum, body)| Ok((sum, format::decode(body)?)));
        let (loaded, book) = match read(&path).map(|bytes| bytes.as_deref().map(decode)) {
            Ok(None) => (Loaded::Nothing, UsageLog::default()),
            Ok(Some(Ok((sum, book)))) => (Loaded::Sound(sum), book),
            Ok(Some(Err(Fault::Newer(version)))) => bail!(too_new(&path, version)),
            Ok(Some(Err(Fault::Damaged))) | Err(_) => (Loaded::Unusable, UsageLog::default()),
        };
        Ok((Self { path, loaded }, book))
    }

    /// Whether the file needs saving even if no transcript has changed.
    pub fn is_unusable(&self) -> bool {
        self.loaded == Loaded::Unusable
    }

    /// Writes the book. A damaged file is first given another name, which `on_damage` is told.
    pub fn save(self, book: &mut UsageLog, on_damage: impl FnOnce(&Path)) -> Result<()> {
        let _turn = files::lock(&self.path.with_extension("lock"), PATIENCE)?;
        if let Some(bytes) = read(&self.path)? {
            let news = format::open(&bytes)
                .and_then(|(sum, body)| (self.loaded != Loaded::Sound(sum)).then(|| format::decode(body)).transpose());
            match news {
                Ok(None) => {}
                Ok(Some(theirs)) => book.absorb(vec![theirs]),
                Err(Fault::Newer(version)) => bail!(too_new(&self.path, version)),
                Err(Fault::Damaged) => on_damage(&self.set_aside()?),
            }
        }
        self.replace(&format::encode(book)?)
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
        "el registro {} tiene el formato {version} y este pw solo conoce hasta el {VERSION}: actualiza pw",
        "the ledger {} has format {version}, and this pw knows formats up to {VERSION}: update pw",
        path.display()
    )
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::report::book::{Entry, Thread};
    use crate::testing::usage;

    #[test]
    fn of_two_reports_that_overlap_neither_loses_what_the_other_counted() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let overlapping = [1, 2].map(|id| (id, Ledger::load(&paths).unwrap()));
        for (id, (ledger, mut book)) in overlapping {
            let model = book.model(&format!("model {id}"));
            book.threads.push(Thread::default());
            book.entries.push(Entry { id, at: 0, thread: 0, model, inherited: false, usage: usage([id, 0, 0, 0]) });
            ledger.save(&mut book, |_| panic!("nothing is damaged")).unwrap();
        }
        let (_, book) = Ledger::load(&paths).unwrap();
        let counted = book.entries.iter().map(|entry| (book.models[entry.model as usize].as_str(), entry.usage.input));
        assert_eq!(counted.collect::<Vec<_>>(), [("model 1", 1), ("model 2", 2)]);
    }
}
