//! The record of one conversation: a line with the format, then a line for each event.
//!
//! Every writer appends whole lines in one write, and events count once however often they are stored, so the
//! same conversation can be open in two processes without a lock.

mod format_1;
mod stored;

use std::collections::VecDeque;
use std::fs::File;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::thread::{self, ScopedJoinHandle};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use self::format_1::StoredRecord;
use self::stored::Stored;
use super::files::{self, cannot_read, cannot_write};
use super::paths::Paths;
use crate::model::conversation::event::Record;
use crate::model::digest;
use crate::os::jsonl::{Line, Tail};

const FORMAT: u32 = 1;
/// A backlog is written in pieces of about this size, so that trying again on a full disk costs little.
const PIECE: usize = 256 << 10;
/// The bytes that one thread parses at a time.
const BATCH: usize = 256 << 10;
const BATCHES_AT_ONCE: usize = 3;

#[derive(Deserialize)]
struct Header {
    pw_journal: u32,
}

#[allow(clippy::large_enum_variant, reason = "nearly every line is a record")]
enum JournalLine {
    Record(Record),
    Header(Header),
    Unreadable,
}

pub struct Journal {
    pub path: PathBuf,
    /// Lines that could not be read: damaged ones, or events of a later release.
    pub skipped: usize,
    tail: Tail,
    unsaved: Vec<u8>,
    format: u32,
}

impl Journal {
    pub fn of(paths: &Paths, session: &str) -> Self {
        let is_plain = (1..=128).contains(&session.len())
            && session.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        let name = if is_plain { session.to_owned() } else { format!("{:016x}", digest(session)) };
        let path = folder(paths).join(format!("{name}.jsonl"));
        Self { path, skipped: 0, tail: Tail::default(), unsaved: Vec::new(), format: FORMAT }
    }

    /// Hands over what other processes have added since the last call. A missing journal is an empty one.
    pub fn read(&mut self, take: &mut dyn FnMut(Record)) -> Result<()> {
        let Self { path, skipped, tail, format, .. } = self;
        let mut hand_over = |lines: Vec<JournalLine>| {
            for line in lines {
                match line {
                    _ if *format > FORMAT => {}
                    JournalLine::Record(record) => take(record),
                    JournalLine::Header(header) => *format = header.pw_journal,
                    JournalLine::Unreadable => *skipped += 1,
                }
            }
        };
        // Parsing is most of the time that a long journal takes, so full batches are parsed on other threads.
        let outcome = thread::scope(|scope| {
            let (mut parsing, mut batch) = (VecDeque::new(), Vec::new());
            let mut finish = |worker: ScopedJoinHandle<_>| hand_over(worker.join().expect("parsing does not panic"));
            let outcome = tail.read(path, |line| {
                batch.extend_from_slice(if let Line::Whole(bytes) = line { bytes } else { b"" });
                batch.push(b'\n');
                if batch.len() >= BATCH {
                    let full = std::mem::replace(&mut batch, Vec::with_capacity(2 * BATCH));
                    parsing.push_back(scope.spawn(move || parse(&full)));
                }
                if parsing.len() > BATCHES_AT_ONCE {
                    parsing.pop_front().into_iter().for_each(&mut finish);
                }
            });
            parsing.into_iter().for_each(finish);
            hand_over(parse(&batch));
            outcome
        });
        match outcome {
            Err(error) if !matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(error).with_context(|| cannot_read(&self.path))
            }
            _ => self.check_format(),
        }
    }

    pub fn add(&mut self, record: &Record) {
        serde_json::to_writer(&mut self.unsaved, &StoredRecord::of(record)).expect("a record is JSON");
        self.unsaved.push(b'\n');
    }

    pub fn unsaved_bytes(&self) -> usize {
        self.unsaved.len()
    }

    /// Appends what was added. If that fails, the next call tries again. `read` must have been called first.
    pub fn save(&mut self) -> Result<()> {
        if self.unsaved.is_empty() {
            return Ok(());
        }
        self.check_format()?;
        let mut file = files::appendable(&self.path)?;
        while !self.unsaved.is_empty() {
            let from = PIECE.min(self.unsaved.len() - 1);
            let length = from + 1 + memchr::memchr(b'\n', &self.unsaved[from..]).expect("it ends with a line end");
            let lines = [self.opening().as_bytes(), &self.unsaved[..length]].concat();
            let written = file.write_all(&lines).and_then(|()| file.stream_position());
            let end = written.with_context(|| cannot_write(&self.path))?;
            self.tail.skip(end.saturating_sub(lines.len() as u64)..end);
            self.unsaved.drain(..length);
        }
        self.unsaved = Vec::new();
        Ok(())
    }

    /// What must come before the next line: the format in an empty file, or the end of a line that was cut.
    fn opening(&self) -> String {
        let last_byte = File::open(&self.path).ok().and_then(|file| {
            let mut byte = [0];
            file.read_exact_at(&mut byte, file.metadata().ok()?.len().checked_sub(1)?).ok().map(|()| byte[0])
        });
        match last_byte {
            Some(b'\n') => String::new(),
            Some(_) => format!("\n{{\"pw_journal\":{FORMAT}}}\n"),
            None => format!("{{\"pw_journal\":{FORMAT}}}\n"),
        }
    }

    fn check_format(&self) -> Result<()> {
        let (path, found) = (self.path.display(), self.format);
        ensure!(
            found <= FORMAT,
            say!(
                "{path} tiene el formato {found} y este pw lee hasta el {FORMAT}: actualiza pw",
                "{path} has format {found}, and this pw reads up to {FORMAT}: upgrade pw"
            )
        );
        Ok(())
    }
}

/// Each line of `batch` has its line end.
fn parse(batch: &[u8]) -> Vec<JournalLine> {
    let mut start = 0;
    let parse_to = |end: usize| {
        let text = str::from_utf8(&batch[std::mem::replace(&mut start, end + 1)..end]).unwrap_or_default();
        let header = |_| serde_json::from_str(text).map_or(JournalLine::Unreadable, JournalLine::Header);
        serde_json::from_str(text).map(StoredRecord::into_working).map_or_else(header, JournalLine::Record)
    };
    // Counted first, since a record is large and a growing list would copy each several times.
    Vec::from_iter(memchr::memchr_iter(b'\n', batch)).into_iter().map(parse_to).collect()
}

fn folder(paths: &Paths) -> PathBuf {
    paths.state.join("journals")
}

/// The id of every conversation on record.
pub fn ids(paths: &Paths) -> impl Iterator<Item = String> + use<> {
    files::entries(&folder(paths)).filter_map(|path| id(&path))
}

/// The id of the conversation whose journal changed last.
pub fn latest(paths: &Paths) -> Option<String> {
    let dated =
        files::entries(&folder(paths)).filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, id(&path)?)));
    dated.max().map(|(_, id)| id)
}

fn id(path: &Path) -> Option<String> {
    Some(path.file_name()?.to_str()?.strip_suffix(".jsonl")?.to_owned())
}

/// The conversations whose journals have not changed for this many days, but for those in `keep`.
pub fn expired(paths: &Paths, days: u32, keep: &[String]) -> Vec<String> {
    let age = Duration::from_secs(u64::from(days) * 86_400);
    let old = files::entries(&folder(paths)).filter(|path| days > 0 && files::is_older(path, age));
    old.filter_map(|path| id(&path)).filter(|id| !keep.contains(id)).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::SystemTime;

    use super::*;
    use crate::testing::{prompt, reply};

    fn stored(paths: &Paths) -> Result<Vec<Record>> {
        let mut records = Vec::new();
        Journal::of(paths, "s").read(&mut |record| records.push(record)).map(|()| records)
    }

    fn append(paths: &Paths, id: &str, records: &[Record]) -> Result<PathBuf> {
        let mut journal = Journal::of(paths, id);
        journal.read(&mut drop).ok();
        records.iter().for_each(|record| journal.add(record));
        journal.save().map(|()| journal.path)
    }

    #[test]
    fn a_journal_cut_at_any_byte_loses_only_the_cut_line_and_takes_more() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let records = [prompt("añade 日本").at(1), reply("m", None, "opus-5-5", [1, 2, 3, 4]).at(2)];
        let path = append(&paths, "s", &records).unwrap();
        let whole = fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            fs::write(&path, &whole[..cut]).unwrap();
            append(&paths, "s", &[prompt("after").at(3)]).unwrap();
            // A line that lacks only its end is whole.
            let kept = whole.iter().take(cut + 1).filter(|byte| **byte == b'\n').count().saturating_sub(1);
            assert_eq!(stored(&paths).unwrap(), [&records[..kept], &[prompt("after").at(3)]].concat(), "at {cut}");
        }
    }

    #[test]
    fn a_newer_format_is_refused_by_name_and_left_as_it_is() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let (path, text) = (Journal::of(&paths, "s").path, "{\"pw_journal\":7}\n{\"at\":1,\"event\":\"closed\"}\n");
        files::replace(&path, text.as_bytes()).unwrap();

        assert!(stored(&paths).unwrap_err().to_string().contains("s.jsonl has format 7"));
        assert!(append(&paths, "s", &[prompt("more").at(2)]).is_err());
        assert_eq!(fs::read_to_string(path).unwrap(), text);
    }

    #[test]
    fn what_could_not_be_saved_is_saved_later() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        files::replace(&folder(&paths), b"in the way").unwrap();
        let mut journal = Journal::of(&paths, "s");
        let backlog: Vec<_> = (0..3000).map(|at| prompt(&"kept".repeat(250)).at(at)).collect();
        backlog.iter().for_each(|record| journal.add(record));
        assert!(journal.save().is_err() && journal.unsaved_bytes() > 5 << 20);

        fs::remove_file(folder(&paths)).unwrap();
        journal.save().unwrap();
        assert!(stored(&paths).unwrap() == backlog);
    }

    #[test]
    fn an_id_never_leads_out_of_the_folder() {
        let paths = Paths::under(Path::new("/home"));
        for id in ["../../x", "", "a/b", "."] {
            assert_eq!(Journal::of(&paths, id).path.parent(), Some(&*folder(&paths)));
        }
    }

    #[test]
    fn only_old_journals_of_ended_conversations_expire() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        for (id, days) in [("old", 91), ("live", 91), ("recent", 89)] {
            let file = File::open(append(&paths, id, &[prompt("p").at(1)]).unwrap()).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(days * 86_400)).unwrap();
        }
        assert!(expired(&paths, 0, &[]).is_empty());
        assert_eq!(expired(&paths, 90, &["live".to_owned()]), ["old"]);
    }
}
