//! Format 2 of the ledger, frozen: each thread's timeline. It is only ever read.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::Deserialize;

use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, Request, RequestKind, RewindPoint, Setup, Source,
};
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::parallel;
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;

// Each of these is stored as its index.
const KINDS: [RequestKind; 5] =
    [RequestKind::Reply, RequestKind::Aside, RequestKind::Compaction, RequestKind::Ping, RequestKind::Total];
const DETAILS: [Detail; 3] = [Detail::Counts, Detail::Calls, Detail::Sizes];
const CAUSES: [Cause; 8] = [
    Cause::Expired,
    Cause::Model,
    Cause::Effort,
    Cause::Tools,
    Cause::System,
    Cause::Messages,
    Cause::Other,
    Cause::Unknown,
];
/// The tools of [`Body::tools`] are numbered on from these.
const SOURCES: [Source; 5] = [Source::Start, Source::Prompts, Source::Replies, Source::Reminders, Source::Unknown];

#[derive(Deserialize)]
pub struct Body {
    /// Model, effort and Claude Code's version.
    setups: Vec<(String, Option<String>, Option<String>)>,
    tools: Vec<String>,
    threads: Vec<StoredThread>,
    /// How far each file was read. Left behind, so that those that exist are read again for what format 2 lacks.
    _cursors: Vec<StoredCursor>,
    _journals: Vec<(u64, StoredStamp)>,
    /// A folder, and the main folder of its repository.
    repos: BTreeMap<String, String>,
}

#[derive(Deserialize)]
struct StoredThread {
    session: String,
    agent: Option<String>,
    agent_type: Option<String>,
    folder: String,
    cwd: Option<String>,
    first: i64,
    last: i64,
    /// A [`StoredRequest`] after another. As bytes of their own, threads are decoded in parallel.
    #[serde(with = "serde_bytes")]
    requests: Vec<u8>,
}

#[derive(Deserialize)]
struct StoredRequest {
    id: [u8; 8],
    /// Since the thread's `first`.
    at: i64,
    /// How much later than `at`.
    order: i64,
    setup: u32,
    kind: u8,
    detail: u8,
    /// From the lowest bit: fast mode, US inference, calls tools, inherited, after a compaction, which was by hand.
    flags: u8,
    /// Input, output, cache write, its part for an hour, cache read and web searches.
    counts: [u64; 6],
    /// Only if it is not the sum of input, write and read.
    context: Option<u64>,
    instance: Option<[u32; 3]>,
    /// Context and output.
    rewound_to: Option<(u64, u64)>,
    told_cause: Option<u8>,
    /// Source and size.
    added: Vec<(u32, u32)>,
}

/// Length, inode and change time.
type StoredStamp = (u64, u64, (i64, i64));

/// File, stamp, offset, checksum, where to resume, has a `.meta.json`, has sizes, skipped lines and ending.
type StoredCursor = (u64, StoredStamp, u64, u32, (u64, i64), bool, bool, u64, u8);

impl Body {
    /// `None` if an index points nowhere.
    pub fn migrate(self) -> Option<UsageLog> {
        let setups: Vec<_> =
            self.setups.into_iter().map(|(model, effort, version)| Setup { model, effort, version }).collect();
        let sources: Vec<_> =
            SOURCES.into_iter().chain(self.tools.into_iter().map(|name| Source::Tool(name.into()))).collect();
        let threads = parallel::map(self.threads, |thread| thread.into_log(&setups, &sources));
        Some(UsageLog { threads: threads.into_iter().collect::<Option<_>>()?, repos: Repos(self.repos) })
    }
}

impl StoredThread {
    fn into_log(self, setups: &[Setup], sources: &[Source]) -> Option<ThreadLog> {
        /// A stored request takes about this many bytes.
        const USUAL_BYTES: usize = 36;
        let Self { session, agent, agent_type, folder, cwd, first, last, requests: bytes } = self;
        let (mut requests, mut rest) = (Vec::with_capacity(bytes.len() / USUAL_BYTES), &bytes[..]);
        let mut setup: Option<(u32, Arc<Setup>)> = None;
        while !rest.is_empty() {
            // Only a file that was cut ends in the middle of a request.
            let Ok((stored, next)) = postcard::take_from_bytes::<StoredRequest>(rest) else { break };
            rest = next;
            let shared = match setup.take().filter(|(number, _)| *number == stored.setup) {
                Some((_, shared)) => shared,
                None => Arc::new(setups.get(stored.setup as usize)?.clone()),
            };
            setup = Some((stored.setup, shared.clone()));
            requests.push(stored.into_request(first, shared, sources)?);
        }
        Some(ThreadLog { session, agent, agent_type, folder, cwd, first, last, requests, ..ThreadLog::default() })
    }
}

impl StoredRequest {
    fn into_request(self, first: i64, setup: Arc<Setup>, sources: &[Source]) -> Option<Request> {
        let [input, output, write, write_1h, read, searches] = self.counts;
        let (usage, at) =
            (Usage { input, output, write, write_1h, read, searches, worth: 0 }, first.wrapping_add(self.at));
        let [is_fast, is_us, calls_tools, is_inherited, is_after_compaction, is_compacted_by_hand] =
            std::array::from_fn(|bit| self.flags >> bit & 1 == 1);
        let mut added = Vec::with_capacity(self.added.len());
        for (source, size) in self.added {
            added.push(Added { source: sources.get(source as usize)?.clone(), target: None, size });
        }
        Some(Request {
            id: u64::from_le_bytes(self.id),
            instance: self.instance.map(|[shape, moment, line]| Instance { shape, moment, line }),
            at,
            order: at.wrapping_add(self.order),
            kind: *KINDS.get(usize::from(self.kind))?,
            setup,
            usage,
            surcharges: Surcharges { is_fast, is_us },
            context: self.context.unwrap_or(usage.context()),
            calls_tools,
            is_inherited,
            detail: *DETAILS.get(usize::from(self.detail))?,
            lead_up: LeadUp {
                is_after_compaction,
                compaction_reason: is_compacted_by_hand.then_some(CompactionReason::ByHand),
                rewound_to: self.rewound_to.map(|(context, output)| RewindPoint { context, output }),
                added,
                told_cause: self.told_cause.and_then(|cause| CAUSES.get(usize::from(cause)).copied()),
                ..LeadUp::default()
            },
            ..Request::default()
        })
    }
}
