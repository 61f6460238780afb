//! What every file of a ledger is made of: a title that names its format, and then frames.
//!
//! A frame starts with a mark and has its own checksum, so a reader finds the next sound one after any damage.

use std::path::Path;

use anyhow::{Result, ensure};
use memchr::memmem;
use serde::Serialize;

pub const VERSION: u32 = 3;
pub const LEDGER: &str = "pw ledger ";
pub const EXPORT: &str = "pw export ";
/// No title is longer.
pub const LONGEST_TITLE: usize = 24;

/// One flipped bit makes this of a 3, so no format will ever have it.
const NO_VERSION: u32 = 7;
const MARK: &[u8] = b"\xF7pw";
/// The mark, the checksum, the length and the kind.
pub const HEADER: usize = MARK.len() + 4 + 4 + 1;

// The kinds of frame.
pub const STRETCH: u8 = b'S';
pub const REPOS: u8 = b'R';
/// Ends what was written in one go, so that a cut between two frames shows too.
pub const END: u8 = b'E';
pub const INDEX: u8 = b'I';
pub const FINGERPRINTS: u8 = b'F';

pub struct Frame<'a> {
    pub kind: u8,
    pub body: &'a [u8],
}

pub fn title(name: &str) -> Vec<u8> {
    format!("{name}{VERSION}\n").into_bytes()
}

/// The version that a file's title names, and what follows the title.
pub fn after_title(bytes: &[u8]) -> Option<(u32, &[u8])> {
    let rest = bytes.strip_prefix(LEDGER.as_bytes()).or_else(|| bytes.strip_prefix(EXPORT.as_bytes()))?;
    let end = memchr::memchr(b'\n', rest)?;
    let version = str::from_utf8(&rest[..end]).ok()?.parse().ok()?;
    (version != NO_VERSION).then_some((version, &rest[end + 1..]))
}

/// Fails if these, the first bytes of a file, name a format that a later pw wrote.
pub fn refuse_newer(path: &Path, bytes: &[u8]) -> Result<()> {
    let (name, version) = (path.display(), after_title(bytes).map_or(VERSION, |(version, _)| version));
    ensure!(
        version <= VERSION,
        say!(
            "{name} tiene el formato {version} y este pw solo conoce hasta el {VERSION}: actualiza pw",
            "{name} has format {version}, and this pw knows formats up to {VERSION}: update pw"
        )
    );
    Ok(())
}

/// Adds a frame whose body is this value, in postcard's encoding.
pub fn push(bytes: &mut Vec<u8>, kind: u8, value: &impl Serialize) {
    let start = bytes.len();
    bytes.extend_from_slice(MARK);
    bytes.extend_from_slice(&[0; 8]);
    bytes.push(kind);
    postcard::to_io(value, &mut *bytes).expect("a vector takes any value");
    let length = (bytes.len() - start - HEADER) as u32;
    let (checksum, covered) = bytes[start + MARK.len()..].split_at_mut(4);
    covered[..4].copy_from_slice(&length.to_le_bytes());
    checksum.copy_from_slice(&crc32fast::hash(covered).to_le_bytes());
}

/// The length of the frame that starts here, as its header tells it.
pub fn length(bytes: &[u8]) -> Option<usize> {
    let told = bytes.strip_prefix(MARK)?.get(4..)?.first_chunk()?;
    Some(HEADER + u32::from_le_bytes(*told) as usize)
}

/// The frame that starts here, if it is sound, and what follows it.
pub fn first(bytes: &[u8]) -> Option<(Frame<'_>, &[u8])> {
    let (whole, rest) = bytes.split_at_checked(length(bytes)?)?;
    let (checksum, covered) = whole[MARK.len()..].split_first_chunk()?;
    let frame = Frame { kind: whole[HEADER - 1], body: &whole[HEADER..] };
    (u32::from_le_bytes(*checksum) == crc32fast::hash(covered)).then_some((frame, rest))
}

/// Every sound frame, whatever lies between them.
pub fn all(mut bytes: &[u8]) -> impl Iterator<Item = Frame<'_>> {
    std::iter::from_fn(move || {
        loop {
            if let Some((frame, rest)) = first(bytes) {
                bytes = rest;
                return Some(frame);
            }
            let rest = bytes.get(1..)?;
            bytes = &rest[memmem::find(rest, MARK)?..];
        }
    })
}

/// The bodies of frames that one checksum over all of them has shown to be sound.
pub fn bodies(mut bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let whole;
        (whole, bytes) = bytes.split_at_checked(length(bytes)?)?;
        Some(&whole[HEADER..])
    })
}

/// Whether a file has a title, nothing but sound frames, and its end.
pub fn is_whole(file: &[u8]) -> bool {
    let Some((VERSION, mut rest)) = after_title(file) else { return false };
    while let Some((frame, next)) = first(rest) {
        if next.is_empty() {
            return frame.kind == END;
        }
        rest = next;
    }
    false
}
