//! JSON lines as they really arrive: still being written, enormous, or with text that is not quite Unicode.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// A longer line is skipped. Lines that matter are replies, a few hundred kilobytes at the most.
pub const LONGEST_LINE: usize = 32 << 20;

pub enum Line<'a> {
    Whole(&'a [u8]),
    TooLong,
}

/// Hands over each finished line that is not blank, and returns the bytes that finished lines took.
pub fn read_lines(mut input: impl BufRead, mut each: impl FnMut(Line)) -> io::Result<u64> {
    let (mut finished, mut line) = (0, Vec::new());
    loop {
        // Most lines are whole in the buffer, and need no copy.
        if let Some(whole) = input.fill_buf().ok().and_then(|held| Some(&held[..=memchr::memchr(b'\n', held)?])) {
            let length = whole.len();
            hand_over(whole, length, &mut each);
            input.consume(length);
            finished += length as u64;
            continue;
        }
        let mut length = 0;
        loop {
            line.clear();
            match input.by_ref().take(LONGEST_LINE as u64).read_until(b'\n', &mut line)? {
                0 => return Ok(finished),
                read => length += read,
            }
            if line.ends_with(b"\n") {
                break;
            }
            if line.len() < LONGEST_LINE {
                return Ok(finished);
            }
        }
        finished += length as u64;
        hand_over(&line, length, &mut each);
    }
}

fn hand_over(line: &[u8], length: usize, each: &mut impl FnMut(Line)) {
    match line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii() {
        _ if length > LONGEST_LINE => each(Line::TooLong),
        [] => {}
        text => each(Line::Whole(text)),
    }
}

/// A place in a growing file.
#[derive(Debug, Default)]
pub struct Tail {
    offset: u64,
    length: u64,
}

impl Tail {
    /// Reads the lines finished since the last call. A file that shrank is read again from its start.
    pub fn read(&mut self, path: &Path, each: impl FnMut(Line)) -> io::Result<()> {
        let mut file = File::open(path)?;
        let length = file.metadata()?.len();
        if length == self.length {
            return Ok(());
        }
        if length < self.offset {
            self.offset = 0;
        }
        file.seek(SeekFrom::Start(self.offset))?;
        self.offset += read_lines(BufReader::with_capacity(64 << 10, file), each)?;
        self.length = length.max(self.offset);
        Ok(())
    }

    /// Passes over bytes that the reader itself has just added, if it had read all that came before them.
    pub fn skip(&mut self, added: std::ops::Range<u64>) {
        if self.offset == added.start {
            (self.offset, self.length) = (added.end, added.end);
        }
    }

    /// The unfinished line at the end.
    pub fn rest(&self, path: &Path) -> io::Result<Vec<u8>> {
        let (mut file, mut rest) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(self.offset))?;
        file.take(LONGEST_LINE as u64).read_to_end(&mut rest)?;
        Ok(rest)
    }

    /// Whether the last read ended in the middle of a line.
    pub fn is_torn(&self) -> bool {
        self.offset < self.length
    }
}

/// The line as text that `serde_json` takes: stray bytes and lone surrogate escapes become U+FFFD.
pub fn mend(line: &[u8]) -> Cow<'_, str> {
    let mut text = str::from_utf8(line).map_or_else(|_| String::from_utf8_lossy(line), Cow::Borrowed);
    for at in lone_surrogates(text.as_bytes()) {
        text.to_mut().replace_range(at + 2..at + 6, "fffd");
    }
    text
}

fn lone_surrogates(bytes: &[u8]) -> Vec<usize> {
    let unit = |at: usize| {
        let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
        u16::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
    };
    let (mut lone, mut next) = (Vec::new(), 0);
    for at in memchr::memmem::find_iter(bytes, b"\\u") {
        let is_escape = || bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0;
        match unit(at) {
            Some(0xd800..=0xdfff) if at < next || !is_escape() => {}
            Some(0xd800..=0xdbff) if matches!(unit(at + 6), Some(0xdc00..=0xdfff)) => next = at + 12,
            Some(0xd800..=0xdfff) => lone.push(at),
            _ => {}
        }
    }
    lone
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn shown(line: Line) -> String {
        match line {
            Line::Whole(bytes) => mend(bytes).into_owned(),
            Line::TooLong => "too long".to_owned(),
        }
    }

    #[test]
    fn a_half_written_line_waits_for_its_end() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (mut tail, mut lines) = (Tail::default(), Vec::new());
        file.write_all(b"\xef\xbb\xbfone\r\n\r\nma\xc3").unwrap();
        tail.read(file.path(), |line| lines.push(shown(line))).unwrap();
        assert_eq!(lines, ["one"]);
        assert!(tail.is_torn());
        file.write_all(b"\xb1ana\n").unwrap();
        tail.read(file.path(), |line| lines.push(shown(line))).unwrap();
        assert_eq!(lines, ["one", "mañana"]);
    }

    #[test]
    fn an_enormous_line_costs_only_itself() {
        let input = io::repeat(b'x').take(100 << 20).chain(&b"\nlater\n"[..]);
        let mut lines = Vec::new();
        let read = read_lines(BufReader::new(input), |line| lines.push(shown(line))).unwrap();
        assert_eq!(lines, ["too long", "later"]);
        assert_eq!(read, (100 << 20) + 7);
    }

    #[test]
    fn only_lone_surrogates_are_replaced() {
        let parsed: String = serde_json::from_str(&mend(br#""\ud83d \ud83d\ude00 \\ud83d \ude00\ud83d""#)).unwrap();
        assert_eq!(parsed, "\u{fffd} 😀 \\ud83d \u{fffd}\u{fffd}");
    }
}
