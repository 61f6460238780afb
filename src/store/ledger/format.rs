//! The ledger's bytes: a line that names the version, a CRC-32, and the book in postcard's encoding.

use crate::model::report::book::UsageLog;

pub const VERSION: u32 = 1;
const TITLE: &str = "pw ledger ";

#[derive(Debug, PartialEq)]
pub enum Fault {
    Newer(u32),
    Damaged,
}

pub fn encode(book: &UsageLog) -> postcard::Result<Vec<u8>> {
    let mut bytes = format!("{TITLE}{VERSION}\n").into_bytes();
    let checksum = bytes.len()..bytes.len() + size_of::<u32>();
    bytes.resize(checksum.end, 0);
    let mut bytes = postcard::to_extend(book, bytes)?;
    let sum = crc32fast::hash(&bytes[checksum.end..]);
    bytes[checksum].copy_from_slice(&sum.to_le_bytes());
    Ok(bytes)
}

/// The checksum and the encoded book of a file that is sound.
pub fn open(bytes: &[u8]) -> Result<(u32, &[u8]), Fault> {
    let titled = || {
        let rest = bytes.strip_prefix(TITLE.as_bytes())?;
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest)?);
        Some((str::from_utf8(version).ok()?.parse().ok()?, &rest[1..]))
    };
    match titled() {
        Some((version, _)) if version > VERSION => Err(Fault::Newer(version)),
        Some((VERSION, rest)) => {
            let (sum, body) = rest.split_first_chunk().ok_or(Fault::Damaged)?;
            let sum = u32::from_le_bytes(*sum);
            (sum == crc32fast::hash(body)).then_some((sum, body)).ok_or(Fault::Damaged)
        }
        _ => Err(Fault::Damaged),
    }
}

pub fn decode(body: &[u8]) -> Result<UsageLog, Fault> {
    postcard::from_bytes(body).map_err(|_| Fault::Damaged)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::report::book::{Ending, Entry, Mark, Stamp, Thread};
    use crate::model::usage::Usage;

    fn book() -> UsageLog {
        let thread = Thread {
            session: "s".into(),
            agent: Some("a".into()),
            agent_type: Some("t".into()),
            folder: "f".into(),
            cwd: Some("c".into()),
            first: 1,
            last: 2,
        };
        let usage = Usage { input: 4, output: 5, write: 7, write_1h: 6, read: 8 };
        let stamp = Stamp { length: 11, inode: 12, changed: (7, 8), has_meta: true };
        UsageLog {
            models: vec!["m".into()],
            threads: vec![thread],
            entries: vec![Entry { id: 9, at: 3, thread: 0, model: 0, inherited: true, usage }],
            marks: [(10, Mark { stamp, offset: 17, seam: 18, skipped: 19, ending: Ending::Damaged })].into(),
        }
    }

    /// Users' ledgers hold these bytes. If they change, `VERSION` must rise and the old ones must still be read.
    #[test]
    fn version_1_keeps_its_bytes() {
        let body = [
            &b"\x01\x01m"[..],
            b"\x01\x01s\x01\x01a\x01\x01t\x01f\x01\x01c\x02\x04",
            &[1, 9, 6, 0, 0, 1, 4, 5, 7, 6, 8],
            &[1, 10, 11, 12, 14, 16, 1, 17, 18, 19, 2],
        ]
        .concat();
        let file = [&b"pw ledger 1\n"[..], &crc32fast::hash(&body).to_le_bytes(), &body].concat();
        assert_eq!(encode(&book()).unwrap(), file);
        assert_eq!(decode(open(&file).unwrap().1), Ok(book()));
    }

    #[test]
    fn any_cut_or_flipped_bit_is_noticed() {
        let sound = encode(&book()).unwrap();
        for at in 0..sound.len() {
            assert_eq!(open(&sound[..at]), Err(Fault::Damaged), "cut at {at}");
            for bit in 0..8 {
                let mut bytes = sound.clone();
                bytes[at] ^= 1 << bit;
                assert!(open(&bytes).is_err(), "bit {bit} of byte {at}");
            }
        }
    }
}
