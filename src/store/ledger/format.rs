//! The ledger's bytes: a line that names the version, a CRC-32, and that version's body in postcard's encoding.

use super::{format_1, format_2};
use crate::model::books::usage_log::UsageLog;

pub const VERSION: u32 = 2;
const LEDGER: &str = "pw ledger ";
pub(super) const EXPORT: &str = "pw export ";

#[derive(Debug, PartialEq)]
pub enum Fault {
    Newer(u32),
    Damaged,
}

pub fn encode(log: &UsageLog) -> postcard::Result<Vec<u8>> {
    encode_as(LEDGER, log)
}

pub(super) fn encode_as(title: &str, log: &UsageLog) -> postcard::Result<Vec<u8>> {
    let mut bytes = format!("{title}{VERSION}\n").into_bytes();
    let checksum = bytes.len()..bytes.len() + size_of::<u32>();
    bytes.resize(checksum.end, 0);
    let mut bytes = postcard::to_io(&format_2::Body::of(log)?, bytes)?;
    let sum = crc32fast::hash(&bytes[checksum.end..]);
    bytes[checksum].copy_from_slice(&sum.to_le_bytes());
    Ok(bytes)
}

/// A file whose checksum is right.
#[derive(Debug, PartialEq)]
pub struct Sound<'a> {
    pub version: u32,
    pub checksum: u32,
    body: &'a [u8],
}

pub fn open(bytes: &[u8]) -> Result<Sound<'_>, Fault> {
    open_as(LEDGER, bytes)
}

pub(super) fn open_as<'a>(title: &str, bytes: &'a [u8]) -> Result<Sound<'a>, Fault> {
    let titled = || {
        let rest = bytes.strip_prefix(title.as_bytes())?;
        let (version, rest) = rest.split_at(memchr::memchr(b'\n', rest)?);
        Some((str::from_utf8(version).ok()?.parse().ok()?, &rest[1..]))
    };
    match titled() {
        Some((version, _)) if version > VERSION => Err(Fault::Newer(version)),
        Some((version @ 1.., rest)) => {
            let (sum, body) = rest.split_first_chunk().ok_or(Fault::Damaged)?;
            let checksum = u32::from_le_bytes(*sum);
            (checksum == crc32fast::hash(body)).then_some(Sound { version, checksum, body }).ok_or(Fault::Damaged)
        }
        _ => Err(Fault::Damaged),
    }
}

impl Sound<'_> {
    pub fn decode(&self) -> Result<UsageLog, Fault> {
        let log = match self.version {
            1 => postcard::from_bytes(self.body).ok().and_then(format_1::Body::migrate),
            _ => postcard::from_bytes(self.body).ok().and_then(format_2::Body::into_log),
        };
        log.ok_or(Fault::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::model::books::timeline::{
        Added, Cause, CompactionReason, Detail, Instance, LeadUp, Request, RequestKind, RewindPoint, Setup, Source,
    };
    use crate::model::books::usage_log::ThreadLog;
    use crate::model::books::usage_log::cursor::{FilePosition, FileStamp, LineState, ScanCursor};
    use crate::model::books::usage_log::repos::Repos;
    use crate::model::pricing::prices::Surcharges;
    use crate::model::pricing::usage::Usage;

    fn with(request: Request) -> UsageLog {
        let thread = ThreadLog {
            session: "s".into(),
            agent: Some("a".into()),
            agent_type: Some("t".into()),
            folder: "f".into(),
            cwd: Some("c".into()),
            first: 1,
            last: 2,
            requests: vec![request],
            ..ThreadLog::default()
        };
        UsageLog { threads: vec![thread], ..UsageLog::default() }
    }

    /// All that format 1 kept.
    fn counts() -> Request {
        let usage = Usage { input: 4, output: 5, write: 7, write_1h: 6, read: 8, searches: 0 };
        let setup = Arc::new(Setup { model: "m".into(), ..Setup::default() });
        Request { id: 9, at: 3, order: 3, setup, usage, context: 19, is_inherited: true, ..Request::default() }
    }

    fn whole() -> UsageLog {
        let added =
            [Source::Tool("T".into()), Source::Prompts].map(|source| Added { source, target: None, size: 30 }).into();
        let rewound_to = Some(RewindPoint { context: 31, output: 32 });
        let request = Request {
            instance: Some(Instance { shape: 21, moment: 22, line: 23 }),
            order: 4,
            kind: RequestKind::Ping,
            setup: Arc::new(Setup { model: "m".into(), effort: Some("e".into()), version: Some("v".into()) }),
            usage: Usage { searches: 2, ..counts().usage },
            surcharges: Surcharges { is_fast: true, is_us: false },
            context: 20,
            detail: Detail::Sizes,
            lead_up: LeadUp {
                is_after_compaction: true,
                compaction_reason: Some(CompactionReason::ByHand),
                rewound_to,
                added,
                told_cause: Some(Cause::Tools),
                ..LeadUp::default()
            },
            ..counts()
        };
        let stamp = FileStamp { length: 11, inode: 12, changed: (7, 8) };
        let position = FilePosition { stamp, offset: 17, tail_crc: 18 };
        let cursor = ScanCursor {
            position,
            resume: (15, 3),
            has_meta: true,
            has_sizes: false,
            skipped: 19,
            ending: LineState::Damaged,
        };
        let repos = Repos([("c".into(), "r".into())].into());
        UsageLog { cursors: [(10, cursor)].into(), journals: [(13, stamp)].into(), repos, ..with(request) }
    }

    fn file(version: u32, parts: &[&[u8]]) -> Vec<u8> {
        let body = parts.concat();
        [format!("pw ledger {version}\n").as_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat()
    }

    #[test]
    fn the_bytes_of_version_1_keep_their_requests() {
        let thread = b"\x01\x01s\x01\x01a\x01\x01t\x01f\x01\x01c\x02\x04";
        let file = file(
            1,
            &[b"\x01\x01m", thread, &[1, 9, 6, 0, 0, 1, 4, 5, 7, 6, 8], &[1, 10, 11, 12, 14, 16, 1, 17, 18, 19, 2]],
        );
        assert_eq!(open(&file).unwrap().decode(), Ok(with(counts())));
    }

    /// Users' ledgers hold these bytes. If they change, `VERSION` must rise and the old ones must still be read.
    #[test]
    fn version_2_keeps_its_bytes() {
        let file = file(
            2,
            &[
                b"\x01\x01m\x01\x01e\x01\x01v\x01\x01T",
                b"\x01\x01s\x01\x01a\x01\x01t\x01f\x01\x01c\x02\x04",
                &[36, 9, 0, 0, 0, 0, 0, 0, 0, 4, 2, 0, 3, 2, 0b111001, 4, 5, 7, 6, 8, 2],
                &[1, 20, 1, 21, 22, 23, 1, 31, 32, 1, 3, 2, 5, 30, 1, 30],
                &[1, 10, 11, 12, 14, 16, 17, 18, 15, 6, 1, 0, 19, 2],
                &[1, 13, 11, 12, 14, 16],
                b"\x01\x01c\x01r",
            ],
        );
        assert_eq!(encode(&whole()).unwrap(), file);
        assert_eq!(open(&file).unwrap().decode(), Ok(whole()));
    }

    #[test]
    fn any_cut_or_flipped_bit_is_noticed() {
        let sound = encode(&whole()).unwrap();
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
