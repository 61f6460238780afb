//! Brings a book up to date with all the transcripts of an account, reading only what changed.
//!
//! Reading a line twice is harmless, as the book counts a request once. So whenever it is not plain that a file has
//! merely grown, it is read again from its start.

mod find;
mod lines;
mod piece;
mod reply;

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use rayon::prelude::*;

use self::find::Transcript;
use self::piece::Piece;
use crate::model::report::book::{Ending, Mark, UsageLog};
use crate::model::{MINUTE, Millis, SECOND};

/// A larger file is shared among threads.
const PIECE_BYTES: u64 = 16 << 20;
const SEAM_BYTES: u64 = 512;
/// An unfinished last line that has not grown for this long is torn, not being written.
const PATIENCE: Millis = MINUTE;

#[derive(Debug, Default)]
pub struct Outcome {
    /// Whether the book differs from what it was.
    pub changed: bool,
    /// Transcripts with lines that could not be counted, and how many each has.
    pub damaged: Vec<(PathBuf, u64)>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// `progress` is told the bytes read so far and the bytes to read, from any thread.
pub fn update(book: &mut UsageLog, projects: &Path, now: Millis, progress: impl Fn(u64, u64) + Sync) -> Outcome {
    let find::Found { transcripts, unreadable } = find::transcripts(projects);
    let mut outcome = Outcome { unreadable, ..Outcome::default() };
    let before = std::mem::take(&mut book.marks);
    let mut stale = Vec::new();
    for transcript in &transcripts {
        match before.get(&transcript.key) {
            Some(mark) if mark.stamp == transcript.stamp => drop(book.marks.insert(transcript.key, *mark)),
            mark => stale.push((transcript, starting_point(transcript, mark))),
        }
    }

    let total = stale.iter().map(|(transcript, from)| transcript.stamp.length - from.offset).sum();
    let done = AtomicU64::new(0);
    let advance = |bytes| progress(done.fetch_add(bytes, Ordering::Relaxed) + bytes, total);
    let results: Vec<_> =
        stale.par_iter().with_max_len(1).map(|&(transcript, from)| read(transcript, from, &advance)).collect();

    let mut found = Vec::new();
    for ((transcript, _), result) in stale.iter().zip(results) {
        match result {
            Ok((mark, books)) => {
                book.marks.insert(transcript.key, mark);
                found.extend(books.into_iter().filter(|book| !book.entries.is_empty()));
            }
            // Deleted since it was listed.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => outcome.unreadable.push((transcript.path.clone(), error)),
        }
    }
    if !found.is_empty() {
        book.absorb(found);
    }
    outcome.changed = book.marks != before;
    outcome.damaged = damage(&transcripts, &book.marks, now);
    outcome
}

/// The old mark if the file has only grown since, else a blank one.
fn starting_point(transcript: &Transcript, mark: Option<&Mark>) -> Mark {
    let now = transcript.stamp;
    let has_grown = |mark: &&Mark| {
        (mark.stamp.inode, mark.stamp.has_meta) == (now.inode, now.has_meta)
            && mark.stamp.length < now.length
            && File::open(&transcript.path).and_then(|file| seam(&file, mark.offset)).ok() == Some(mark.seam)
    };
    mark.filter(has_grown).copied().unwrap_or_default()
}

fn seam(file: &File, offset: u64) -> io::Result<u32> {
    let mut bytes = vec![0; offset.min(SEAM_BYTES) as usize];
    file.read_exact_at(&mut bytes, offset.saturating_sub(SEAM_BYTES))?;
    Ok(crc32fast::hash(&bytes))
}

fn read(transcript: &Transcript, from: Mark, advance: &(impl Fn(u64) + Sync)) -> io::Result<(Mark, Vec<UsageLog>)> {
    let (file, length) = (File::open(&transcript.path)?, transcript.stamp.length);
    let agent_type = transcript.agent_type();
    let starts: Vec<u64> = (from.offset..length).step_by(PIECE_BYTES as usize).collect();
    let read_piece = |start: u64| {
        let end = length.min(start + PIECE_BYTES);
        Piece::read(transcript, agent_type.as_deref(), &file, start..end).inspect(|_| advance(end - start))
    };
    let pieces: Vec<Piece> = starts.into_par_iter().map(read_piece).collect::<io::Result<_>>()?;
    let offset = pieces.iter().filter_map(|piece| piece.finished).max().unwrap_or(from.offset);
    let mark = Mark {
        stamp: transcript.stamp,
        offset,
        seam: seam(&file, offset)?,
        skipped: from.skipped + pieces.iter().map(|piece| piece.skipped).sum::<u64>(),
        ending: pieces.iter().find_map(|piece| piece.ending).unwrap_or_default(),
    };
    Ok((mark, pieces.into_iter().map(|piece| piece.book).collect()))
}

fn damage(transcripts: &[Transcript], marks: &BTreeMap<u64, Mark>, now: Millis) -> Vec<(PathBuf, u64)> {
    let lost = |transcript: &Transcript| {
        let mark = marks.get(&transcript.key)?;
        let is_torn = match mark.ending {
            Ending::Sound => false,
            Ending::Unfinished => now.saturating_sub(transcript.modified.saturating_mul(SECOND)) > PATIENCE,
            Ending::Damaged => true,
        };
        let lines = mark.skipped + u64::from(is_torn);
        (lines > 0).then(|| (transcript.path.clone(), lines))
    };
    transcripts.iter().filter_map(lost).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use super::*;

    fn reply(id: u64, padding: usize) -> String {
        let message = format!(r#"{{"id":"{id}","content":"{}","usage":{{"output_tokens":1}}}}"#, "x".repeat(padding));
        format!("{{\"timestamp\":\"2026-12-01T12:00:00Z\",\"message\":{message}}}\n")
    }

    fn bytes_read(book: &mut UsageLog, projects: &Path) -> u64 {
        let read = AtomicU64::new(0);
        let outcome = update(book, projects, 0, |done, _| _ = read.fetch_max(done, Ordering::Relaxed));
        assert!(outcome.damaged.is_empty() && outcome.unreadable.is_empty(), "{outcome:?}");
        read.into_inner()
    }

    #[test]
    fn a_file_of_several_pieces_is_read_once_and_then_only_where_it_grew() {
        let (projects, mut book) = (tempfile::tempdir().unwrap(), UsageLog::default());
        let path = projects.path().join("p/s.jsonl");
        let text: String = (0..200).map(|id| reply(id, PIECE_BYTES as usize / 190)).collect();
        fs::create_dir(path.parent().unwrap()).and_then(|()| fs::write(&path, &text)).unwrap();
        assert_eq!((bytes_read(&mut book, projects.path()), book.entries.len()), (text.len() as u64, 200));
        assert_eq!(bytes_read(&mut book, projects.path()), 0);

        let line = reply(200, 0);
        File::options().append(true).open(&path).unwrap().write_all(line.as_bytes()).unwrap();
        assert_eq!((bytes_read(&mut book, projects.path()), book.entries.len()), (line.len() as u64, 201));
    }
}
