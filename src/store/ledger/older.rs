//! Ledgers and exports of formats 1 and 2: a title, a CRC-32, and that format's body in postcard's encoding.

use super::{format_1, format_2, frame};
use crate::model::books::usage_log::UsageLog;

/// `None` if the file is damaged, or of another format.
pub fn decode(file: &[u8]) -> Option<UsageLog> {
    let (version, rest) = frame::after_title(file)?;
    let (checksum, body) = rest.split_first_chunk()?;
    if u32::from_le_bytes(*checksum) != crc32fast::hash(body) {
        return None;
    }
    match version {
        1 => postcard::from_bytes::<format_1::Body>(body).ok()?.migrate(),
        2 => postcard::from_bytes::<format_2::Body>(body).ok()?.migrate(),
        _ => None,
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
        let usage = Usage { input: 4, output: 5, write: 7, write_1h: 6, read: 8, ..Usage::default() };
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
        let repos = Repos([("c".into(), "r".into())].into());
        UsageLog { repos, ..with(request) }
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
        assert_eq!(decode(&file), Some(with(counts())));
    }

    #[test]
    fn the_bytes_of_version_2_keep_their_requests() {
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
        assert_eq!(decode(&file), Some(whole()));
    }
}
