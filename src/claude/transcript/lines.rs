//! A transcript's lines, read through one small buffer, and telling a file that grew from one that was replaced.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use memchr::{memchr, memchr_iter};

use crate::claude::decoder::{Decoder, Item, LineInfo, USAGE, Wants, mentions_usage};
use crate::model::books::usage_log::cursor::{FilePosition, FileStamp, LineState};
use crate::os::jsonl::LONGEST_LINE;

/// Small enough to stay in a core's cache between the read and the search.
const BUFFER_BYTES: usize = 256 << 10;
/// A large allocation starts 16 bytes into a page, and AMD's processors take four times as long to copy a file to there.
const ALIGNMENT: usize = 64;
const TAIL_BYTES: u64 = 4096;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER_BYTES + ALIGNMENT]);
}

pub enum RawLine<'a> {
    Whole(&'a [u8]),
    /// The start of a line that is longer than the buffer and is not wanted. It is never held whole.
    Head(&'a [u8]),
    TooLong,
}

impl RawLine<'_> {
    pub fn decode(self, decoder: &mut Decoder, is_finished: bool, take: &mut dyn FnMut(&LineInfo, Item)) -> LineState {
        match self {
            Self::Whole(line) => decoder.decode(line, is_finished, take),
            Self::Head(start) => decoder.pass_over(start),
            Self::TooLong => LineState::Damaged,
        }
    }
}

/// Hands over each line from `from` on, with its offset and whether a line break ends it.
pub fn read(
    file: &File,
    stamp: FileStamp,
    from: u64,
    wants: Wants,
    mut each: impl FnMut(u64, RawLine, bool),
) -> io::Result<FilePosition> {
    let offset = BUFFER.with_borrow_mut(|room| {
        let start = room.as_ptr().align_offset(ALIGNMENT);
        let buffer = &mut room[start..start + BUFFER_BYTES];
        LineReader { file, length: stamp.length, wants, buffer }.read(from, &mut each)
    })?;
    Ok(FilePosition { stamp, offset, tail_crc: tail_crc(file, offset)? })
}

/// Whether all that was read up to `position` still stands. Reading a line twice is harmless, so any doubt means no.
pub fn has_only_grown(file: &File, now: FileStamp, position: FilePosition) -> bool {
    let before = position.stamp;
    (now == before || (now.inode == before.inode && now.length > before.length))
        && tail_crc(file, position.offset).ok() == Some(position.tail_crc)
}

fn tail_crc(file: &File, offset: u64) -> io::Result<u32> {
    let mut bytes = vec![0; offset.min(TAIL_BYTES) as usize];
    file.read_exact_at(&mut bytes, offset.saturating_sub(TAIL_BYTES))?;
    Ok(crc32fast::hash(&bytes))
}

struct LineReader<'a> {
    file: &'a File,
    /// What is written beyond this is left for the next reading.
    length: u64,
    wants: Wants,
    buffer: &'a mut [u8],
}

impl LineReader<'_> {
    /// Returns the offset after the last line that a line break ends.
    fn read(&mut self, mut at: u64, each: &mut dyn FnMut(u64, RawLine, bool)) -> io::Result<u64> {
        // The start of a line, left in the buffer by the read before.
        let mut held = 0;
        while at < self.length {
            let filled = (self.length - at).min(self.buffer.len() as u64) as usize;
            self.file.read_exact_at(&mut self.buffer[held..filled], at + held as u64)?;
            let mut from = 0;
            for end in memchr_iter(b'\n', &self.buffer[held..filled]).map(|end| held + end) {
                each(at + from as u64, RawLine::Whole(&self.buffer[from..end]), true);
                from = end + 1;
            }
            self.buffer.copy_within(from..filled, 0);
            (at, held) = match from {
                0 => match self.read_alone(at, each)? {
                    Some(next) => (next, 0),
                    None => break,
                },
                _ => (at + from as u64, filled - from),
            };
        }
        Ok(at)
    }

    fn fill(&mut self, at: u64) -> io::Result<&[u8]> {
        let wanted = (self.length - at).min(self.buffer.len() as u64) as usize;
        self.file.read_exact_at(&mut self.buffer[..wanted], at)?;
        Ok(&self.buffer[..wanted])
    }

    /// Reads a line that outgrows the buffer or has no end yet, and returns where the next one starts.
    fn read_alone(&mut self, start: u64, each: &mut dyn FnMut(u64, RawLine, bool)) -> io::Result<Option<u64>> {
        let (length, mut at, mut is_wanted) = (self.length, start, self.wants == Wants::Everything);
        let end = loop {
            let chunk = self.fill(at)?;
            let line_break = memchr(b'\n', chunk);
            let taken = line_break.unwrap_or(chunk.len());
            is_wanted = is_wanted || mentions_usage(&chunk[..taken]);
            if line_break.is_some() || at + taken as u64 == length {
                break at + taken as u64;
            }
            // Chunks overlap, so that the word is found where it lies across two.
            at += (taken - USAGE.len()) as u64;
        };
        let (size, is_finished) = (end - start, end < length);
        if size <= self.buffer.len() as u64 {
            each(start, RawLine::Whole(&self.fill(start)?[..size as usize]), is_finished);
        } else if !is_wanted {
            each(start, RawLine::Head(self.fill(start)?), is_finished);
        } else if size > LONGEST_LINE as u64 {
            each(start, RawLine::TooLong, is_finished);
        } else {
            let mut line = vec![0; size as usize];
            self.file.read_exact_at(&mut line, start)?;
            each(start, RawLine::Whole(&line), is_finished);
        }
        Ok(is_finished.then_some(end + 1))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use proptest::prelude::*;

    use super::*;
    use crate::testing::seeded;

    proptest! {
        #![proptest_config(seeded(300))]

        #[test]
        fn each_line_is_seen_once_wherever_readings_and_buffers_end(
            text in r#"(x{0,30}("usage")?y{0,9}\n){0,8}(z{0,30}("usage")?)?"#,
            piece in 1..60usize,
            room in 8..40usize,
        ) {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            let length = text.len() as u64;
            let (mut seen, mut finished) = (Vec::new(), 0);
            for end in (0..length).step_by(piece).chain([length]) {
                let mut reader = LineReader { file: &file, length: end, wants: Wants::Requests, buffer: &mut vec![0; room] };
                let read = reader.read(finished, &mut |_, line, is_finished| match line {
                    _ if !is_finished && end < length => {}
                    RawLine::Whole(bytes) | RawLine::Head(bytes) => seen.push((bytes.to_vec(), is_finished)),
                    RawLine::TooLong => panic!("no line is that long"),
                });
                finished = read.unwrap();
            }
            let expect = |line: &str| {
                let bytes = line.trim_end().as_bytes();
                let kept = if line.contains("usage") { bytes.len() } else { bytes.len().min(room) };
                (bytes[..kept].to_vec(), line.ends_with('\n'))
            };
            prop_assert_eq!(seen, text.split_inclusive('\n').map(expect).collect::<Vec<_>>());
            prop_assert_eq!(finished, text.rfind('\n').map_or(0, |at| at as u64 + 1));
        }
    }
}
