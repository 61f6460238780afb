//! The lines that start within a stretch of a file, read through one small buffer.

use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::unix::fs::FileExt;

use memchr::{memchr, memchr_iter};

use super::reply::{USAGE, mentions_usage};
use crate::os::jsonl::LONGEST_LINE;

pub enum Line<'a> {
    Whole(&'a [u8]),
    /// The start of a line that is longer than the buffer and mentions no usage. It is never held whole.
    Head(&'a [u8]),
    TooLong,
}

pub struct Reader<'a> {
    pub file: &'a File,
    /// What is written beyond this is left for the next report.
    pub length: u64,
    pub buffer: &'a mut [u8],
}

impl Reader<'_> {
    /// Hands over each line, with whether a line break ends it. Returns the offset after the last that one did end.
    pub fn read(&mut self, starts: Range<u64>, mut each: impl FnMut(Line, bool)) -> io::Result<Option<u64>> {
        let (mut at, mut finished) = (self.first_line(&starts)?, None);
        while at < starts.end {
            let (chunk, mut from) = (self.fill(at)?, 0);
            for end in memchr_iter(b'\n', chunk) {
                each(Line::Whole(&chunk[from..end]), true);
                from = end + 1;
                if at + from as u64 >= starts.end {
                    break;
                }
            }
            at = match from {
                0 => match self.read_alone(at, &mut each)? {
                    Some(next) => next,
                    None => break,
                },
                _ => at + from as u64,
            };
            finished = Some(at);
        }
        Ok(finished)
    }

    fn fill(&mut self, at: u64) -> io::Result<&[u8]> {
        let wanted = (self.length - at).min(self.buffer.len() as u64) as usize;
        self.file.read_exact_at(&mut self.buffer[..wanted], at)?;
        Ok(&self.buffer[..wanted])
    }

    /// Where the first line of the stretch starts; at or past its end if none does.
    fn first_line(&mut self, starts: &Range<u64>) -> io::Result<u64> {
        let Some(mut at) = starts.start.checked_sub(1) else {
            return Ok(0);
        };
        while at < starts.end {
            let chunk = self.fill(at)?;
            match memchr(b'\n', chunk) {
                Some(end) => return Ok(at + end as u64 + 1),
                None => at += chunk.len() as u64,
            }
        }
        Ok(at)
    }

    /// Reads a line that outgrows the buffer or has no end yet, and returns where the next one starts.
    fn read_alone(&mut self, start: u64, each: &mut impl FnMut(Line, bool)) -> io::Result<Option<u64>> {
        let (length, mut at, mut matters) = (self.length, start, false);
        let end = loop {
            let chunk = self.fill(at)?;
            let line_break = memchr(b'\n', chunk);
            let taken = line_break.unwrap_or(chunk.len());
            matters = matters || mentions_usage(&chunk[..taken]);
            if line_break.is_some() || at + taken as u64 == length {
                break at + taken as u64;
            }
            // Chunks overlap, so that the word is found where it lies across two.
            at += (taken - USAGE.len()) as u64;
        };
        let (size, is_finished) = (end - start, end < length);
        if size <= self.buffer.len() as u64 {
            each(Line::Whole(&self.fill(start)?[..size as usize]), is_finished);
        } else if !matters {
            each(Line::Head(self.fill(start)?), is_finished);
        } else if size > LONGEST_LINE as u64 {
            each(Line::TooLong, is_finished);
        } else {
            let mut line = vec![0; size as usize];
            self.file.read_exact_at(&mut line, start)?;
            each(Line::Whole(&line), is_finished);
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
        fn each_line_is_seen_once_wherever_pieces_and_buffers_end(
            text in r#"(x{0,30}("usage")?y{0,9}\n){0,8}(z{0,30}("usage")?)?"#,
            piece in 1..60usize,
            room in 8..40usize,
        ) {
            let mut file = tempfile::tempfile().unwrap();
            file.write_all(text.as_bytes()).unwrap();
            let length = text.len() as u64;
            let mut reader = Reader { file: &file, length, buffer: &mut vec![0; room] };
            let (mut seen, mut finished) = (Vec::new(), None);
            for start in (0..length).step_by(piece) {
                let end = reader.read(start..length.min(start + piece as u64), |line, is_finished| match line {
                    Line::Whole(bytes) | Line::Head(bytes) => seen.push((bytes.to_vec(), is_finished)),
                    Line::TooLong => panic!("no line is that long"),
                });
                finished = finished.max(end.unwrap());
            }

            let expect = |line: &str| {
                let bytes = line.trim_end().as_bytes();
                let kept = if line.contains("usage") { bytes.len() } else { bytes.len().min(room) };
                (bytes[..kept].to_vec(), line.ends_with('\n'))
            };
            prop_assert_eq!(seen, text.split_inclusive('\n').map(expect).collect::<Vec<_>>());
            prop_assert_eq!(finished, text.rfind('\n').map(|at| at as u64 + 1));
        }
    }
}
