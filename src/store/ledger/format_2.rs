//! Format 2 of the ledger: each thread's timeline. A change to a field here, or to their order, needs a format 3.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, Request, RequestKind, RewindPoint, Setup, Source,
};
use crate::model::books::usage_log::cursor::{FilePosition, FileStamp, LineState, ScanCursor};
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, UsageLog};
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;

// Each of these is stored as its index.
const KINDS: [RequestKind; 6] = [
    RequestKind::Reply,
    RequestKind::Aside,
    RequestKind::Compaction,
    RequestKind::Ping,
    RequestKind::Total,
    RequestKind::Side,
];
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
const ENDINGS: [LineState; 3] = [LineState::Sound, LineState::Unfinished, LineState::Damaged];
/// The tools of [`Body::tools`] are numbered on from these.
const SOURCES: [Source; 5] = [Source::Start, Source::Prompts, Source::Replies, Source::Reminders, Source::Unknown];

/// What a stored request takes, with some to spare.
const USUAL_BYTES: usize = 40;

#[derive(Default, Serialize, Deserialize)]
pub struct Body {
    /// Model, effort and Claude Code's version.
    setups: Vec<(String, Option<String>, Option<String>)>,
    tools: Vec<String>,
    threads: Vec<StoredThread>,
    cursors: Vec<StoredCursor>,
    journals: Vec<(u64, StoredStamp)>,
    /// A folder, and the main folder of its repository.
    repos: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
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

#[derive(Serialize, Deserialize)]
struct StoredCursor {
    file: u64,
    stamp: StoredStamp,
    offset: u64,
    tail_crc: u32,
    resume: (u64, i64),
    has_meta: bool,
    has_sizes: bool,
    skipped: u64,
    ending: u8,
}

fn index_in<T: PartialEq>(all: &[T], value: &T) -> u8 {
    all.iter().position(|one| one == value).expect("every value has an index") as u8
}

fn stored_stamp(FileStamp { length, inode, changed }: FileStamp) -> StoredStamp {
    (length, inode, changed)
}

fn stamp((length, inode, changed): StoredStamp) -> FileStamp {
    FileStamp { length, inode, changed }
}

/// Gives each setup and tool a number as it is first met.
#[derive(Default)]
struct Numbering<'a> {
    setups: HashMap<&'a Setup, u32>,
    /// A thread seldom changes its setup.
    last_setup: Option<(&'a Arc<Setup>, u32)>,
    tools: HashMap<&'a str, u32>,
    body: Body,
}

impl<'a> Numbering<'a> {
    fn setup(&mut self, setup: &'a Arc<Setup>) -> u32 {
        let again = self.last_setup.filter(|(last, _)| Arc::ptr_eq(last, setup)).map(|(_, number)| number);
        let number = again.unwrap_or_else(|| {
            *self.setups.entry(setup).or_insert_with(|| {
                self.body.setups.push((setup.model.clone(), setup.effort.clone(), setup.version.clone()));
                self.body.setups.len() as u32 - 1
            })
        });
        self.last_setup.insert((setup, number)).1
    }

    fn source(&mut self, source: &'a Source) -> u32 {
        let Source::Tool(name) = source else { return index_in(&SOURCES, source).into() };
        *self.tools.entry(name).or_insert_with(|| {
            self.body.tools.push(name.clone());
            (SOURCES.len() + self.body.tools.len() - 1) as u32
        })
    }

    fn request(&mut self, request: &'a Request, first: i64) -> StoredRequest {
        let Usage { input, output, write, write_1h, read, searches } = request.usage;
        let (Surcharges { is_fast, is_us }, lead_up) = (request.surcharges, &request.lead_up);
        let flags = [
            is_fast,
            is_us,
            request.calls_tools,
            request.is_inherited,
            lead_up.is_after_compaction,
            lead_up.is_compaction_asked_for(),
        ];
        StoredRequest {
            id: request.id.to_le_bytes(),
            at: request.at.wrapping_sub(first),
            order: request.order.wrapping_sub(request.at),
            setup: self.setup(&request.setup),
            kind: index_in(&KINDS, &request.kind),
            detail: index_in(&DETAILS, &request.detail),
            flags: flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag)),
            counts: [input, output, write, write_1h, read, searches],
            context: Some(request.context).filter(|context| *context != request.usage.context()),
            instance: request.instance.map(|Instance { shape, moment, line }| [shape, moment, line]),
            rewound_to: lead_up.rewound_to.map(|point| (point.context, point.output)),
            told_cause: lead_up.told_cause.map(|cause| index_in(&CAUSES, &cause)),
            added: lead_up.added.iter().map(|added| (self.source(&added.source), added.size)).collect(),
        }
    }
}

impl Body {
    pub fn of(log: &UsageLog) -> postcard::Result<Self> {
        let mut numbering = Numbering::default();
        for ThreadLog { session, agent, agent_type, folder, cwd, first, last, requests, .. } in &log.threads {
            let encode = |bytes, request| postcard::to_io(&numbering.request(request, *first), bytes);
            let requests = requests.iter().try_fold(Vec::with_capacity(requests.len() * USUAL_BYTES), encode)?;
            let (session, agent, agent_type, folder, cwd) =
                (session.clone(), agent.clone(), agent_type.clone(), folder.clone(), cwd.clone());
            numbering.body.threads.push(StoredThread {
                session,
                agent,
                agent_type,
                folder,
                cwd,
                first: *first,
                last: *last,
                requests,
            });
        }
        let cursor = |(&file, &ScanCursor { position, resume, has_meta, has_sizes, skipped, ending })| StoredCursor {
            file,
            stamp: stored_stamp(position.stamp),
            offset: position.offset,
            tail_crc: position.tail_crc,
            resume,
            has_meta,
            has_sizes,
            skipped,
            ending: index_in(&ENDINGS, &ending),
        };
        let journals = log.journals.iter().map(|(key, stamp)| (*key, stored_stamp(*stamp))).collect();
        Ok(Self {
            cursors: log.cursors.iter().map(cursor).collect(),
            journals,
            repos: log.repos.0.clone(),
            ..numbering.body
        })
    }

    /// `None` if an index points nowhere.
    pub fn into_log(self) -> Option<UsageLog> {
        let setups: Vec<_> =
            self.setups.into_iter().map(|(model, effort, version)| Setup { model, effort, version }).collect();
        let sources: Vec<_> = SOURCES.into_iter().chain(self.tools.into_iter().map(Source::Tool)).collect();
        let cursor =
            |StoredCursor { file, stamp: stored, offset, tail_crc, resume, has_meta, has_sizes, skipped, ending }| {
                let (position, ending) =
                    (FilePosition { stamp: stamp(stored), offset, tail_crc }, *ENDINGS.get(usize::from(ending))?);
                Some((file, ScanCursor { position, resume, has_meta, has_sizes, skipped, ending }))
            };
        Some(UsageLog {
            threads: self
                .threads
                .into_par_iter()
                .map(|thread| thread.into_log(&setups, &sources))
                .collect::<Option<_>>()?,
            cursors: self.cursors.into_iter().map(cursor).collect::<Option<_>>()?,
            journals: self.journals.into_iter().map(|(key, stored)| (key, stamp(stored))).collect(),
            repos: Repos(self.repos),
        })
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
            let stored: StoredRequest;
            (stored, rest) = postcard::take_from_bytes(rest).ok()?;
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
        let (usage, at) = (Usage { input, output, write, write_1h, read, searches }, first.wrapping_add(self.at));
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
