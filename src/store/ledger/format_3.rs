//! Format 3's stretches: a few requests of one thread, with all that is needed to read them alone.
//! A change to a field here, or to their order, needs a format 4.

use std::sync::Arc;

use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

use super::frame;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, Loaded, OutputSizes, Request, RequestKind, RewindPoint,
    Setup, Source,
};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::moves::Moves;
use crate::model::books::usage_log::{PullRequest, ThreadLog};
use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;

/// The most that one place of damage can cost.
const REQUESTS_IN_A_STRETCH: usize = 64;
const USUAL_REQUEST_BYTES: usize = 40;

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
const REASONS: [CompactionReason; 5] = [
    CompactionReason::Threshold,
    CompactionReason::ByHand,
    CompactionReason::Idle,
    CompactionReason::Keeper,
    CompactionReason::Break,
];
/// Tools are numbered on from these, by their place in [`Stretch::names`].
const SOURCES: [Source; 5] = [Source::Start, Source::Prompts, Source::Replies, Source::Reminders, Source::Unknown];

#[derive(Serialize, Deserialize)]
struct Stretch<'a> {
    #[serde(borrow)]
    thread: StoredThread<'a>,
    /// Model, effort and Claude Code's version.
    setups: Vec<StoredSetup<'a>>,
    branches: Vec<&'a str>,
    /// Of tools and skills.
    names: Vec<&'a str>,
    count: usize,
    /// A [`StoredRequest`] after another.
    #[serde(with = "serde_bytes")]
    requests: &'a [u8],
    /// A [`StoredDetail`] for each of them. They lie apart because most reports skip them.
    #[serde(with = "serde_bytes")]
    details: &'a [u8],
}

type StoredSetup<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredThread<'a> {
    session: &'a str,
    agent: Option<&'a str>,
    agent_type: Option<&'a str>,
    parent: Option<&'a str>,
    routed_from: Option<&'a str>,
    folder: &'a str,
    cwd: Option<&'a str>,
    /// The order before each move, and the folder.
    moves: Vec<(i64, &'a str)>,
    first: i64,
    last: i64,
    /// Number, repository, and the order of the reply before the link.
    pull_requests: Vec<(u64, Option<&'a str>, i64)>,
    #[serde(borrow)]
    totals: Vec<StoredTotals<'a>>,
}

#[derive(PartialEq, Serialize, Deserialize)]
struct StoredTotals<'a> {
    since: i64,
    at: i64,
    usd: f64,
    model: &'a str,
    /// With counts as a request has them.
    by_model: Vec<(&'a str, [u64; 6])>,
}

#[derive(Serialize, Deserialize)]
struct StoredRequest {
    id: [u8; 8],
    /// Since the request before, or since 1970.
    at: i64,
    /// How much later than `at`.
    order: i64,
    setup: u8,
    branch: Option<u8>,
    kind: u8,
    detail: u8,
    /// From the lowest bit: fast mode, US inference, calls tools, inherited, and paid for in another conversation.
    flags: u8,
    /// Input, output, cache write, its part for an hour, cache read and web searches.
    counts: [u64; 6],
    /// Only if it is not the sum of input, write and read.
    context: Option<u64>,
    instance: Option<[u32; 3]>,
}

#[derive(Serialize, Deserialize)]
struct StoredDetail {
    /// From the lowest bit: after a compaction, after a microcompaction, after a resume, scheduled.
    flags: u8,
    compaction_reason: Option<u8>,
    told_cause: Option<u8>,
    /// Context and output.
    rewound_to: Option<(u64, u64)>,
    /// Source and size.
    added: Vec<(usize, u32)>,
    read_again_percent: u8,
    /// The tools that were loaded, and the skills that were used.
    loaded: Option<(Vec<usize>, Vec<usize>)>,
    /// The weights of thinking, tools' inputs and text, and the tokens of thinking.
    output_sizes: [u32; 4],
}

/// Adds a thread's frames. One with no requests still has one.
pub fn encode(thread: &ThreadLog, bytes: &mut Vec<u8>) {
    if thread.requests.is_empty() {
        encode_stretch(thread, &[], bytes);
    }
    for requests in thread.requests.chunks(REQUESTS_IN_A_STRETCH) {
        encode_stretch(thread, requests, bytes);
    }
}

fn encode_stretch(thread: &ThreadLog, requests: &[Request], bytes: &mut Vec<u8>) {
    let (mut setups, mut branches, mut names) = (Vec::new(), Vec::new(), Vec::new());
    let room = requests.len() * USUAL_REQUEST_BYTES;
    let (mut stored, mut details, mut before) = (Vec::with_capacity(room), Vec::with_capacity(room), 0);
    for request in requests {
        let Setup { model, effort, version } = &*request.setup;
        let setup = number(&mut setups, (model.as_str(), effort.as_deref(), version.as_deref())) as u8;
        let branch = request.branch.as_deref().map(|branch| number(&mut branches, branch) as u8);
        append(&mut stored, &StoredRequest::of(request, before, setup, branch));
        append(&mut details, &StoredDetail::of(request, &mut names));
        before = request.at;
    }
    let (thread, count) = (StoredThread::of(thread), requests.len());
    let stretch = Stretch { thread, setups, branches, names, count, requests: &stored, details: &details };
    frame::push(bytes, frame::STRETCH, &stretch);
}

/// Nearly every field here takes a byte or two, and `postcard::to_io` would make a call to copy each.
fn append(bytes: &mut Vec<u8>, value: &impl Serialize) {
    struct ByteByByte<'a>(&'a mut Vec<u8>);

    impl Flavor for ByteByByte<'_> {
        type Output = ();

        #[inline]
        fn try_push(&mut self, byte: u8) -> postcard::Result<()> {
            self.0.push(byte);
            Ok(())
        }

        fn finalize(self) -> postcard::Result<()> {
            Ok(())
        }
    }
    postcard::serialize_with_flavor(value, ByteByByte(bytes)).expect("a vector takes any value");
}

/// Adds a stretch's requests to the last of `threads`, if they are that thread's, or else adds their thread.
/// `None` if it is no stretch.
pub fn decode(body: &[u8], depth: Depth, threads: &mut Vec<ThreadLog>) -> Option<()> {
    let stretch: Stretch = postcard::from_bytes(body).ok()?;
    if !threads.last().is_some_and(|last| stretch.thread.continues(last)) {
        threads.push(stretch.thread.to_log());
    }
    let requests = &mut threads.last_mut()?.requests;
    requests.reserve(stretch.count.min(REQUESTS_IN_A_STRETCH));
    let setup = |(model, effort, version): &StoredSetup| {
        Arc::new(Setup { model: owned(model), effort: effort.map(owned), version: version.map(owned) })
    };
    let setups: Vec<Arc<Setup>> = stretch.setups.iter().map(setup).collect();
    let branches: Vec<Arc<str>> = stretch.branches.iter().map(|branch| Arc::from(*branch)).collect();
    let mut stored = postcard::Deserializer::from_bytes(stretch.requests);
    let mut details = postcard::Deserializer::from_bytes(stretch.details);
    let mut before = 0;
    for _ in 0..stretch.count {
        let mut request = StoredRequest::deserialize(&mut stored).ok()?.into_request(before, &setups, &branches)?;
        if depth == Depth::Whole {
            StoredDetail::deserialize(&mut details).ok()?.fill(&mut request, &stretch.names)?;
        }
        before = request.at;
        requests.push(request);
    }
    Some(())
}

impl<'a> StoredThread<'a> {
    fn of(thread: &'a ThreadLog) -> Self {
        let pull_request = |one: &'a PullRequest| (one.number, one.repository.as_deref(), one.after);
        Self {
            session: &thread.session,
            agent: thread.agent.as_deref(),
            agent_type: thread.agent_type.as_deref(),
            routed_from: thread.routed_from.as_deref(),
            folder: &thread.folder,
            cwd: thread.cwd.as_deref(),
            parent: thread.parent.as_deref(),
            moves: thread.moves.0.iter().map(|(order, folder)| (*order, folder.as_str())).collect(),
            first: thread.first,
            last: thread.last,
            pull_requests: thread.pull_requests.iter().map(pull_request).collect(),
            totals: thread.totals.iter().map(StoredTotals::of).collect(),
        }
    }

    /// A later copy of the same thread may know more of it, and is then no mere continuation.
    fn continues(&self, thread: &ThreadLog) -> bool {
        *self == StoredThread::of(thread)
    }

    fn to_log(&self) -> ThreadLog {
        let pull_request = |&(number, repository, after): &(u64, Option<&str>, i64)| PullRequest {
            number,
            repository: repository.map(owned),
            after,
        };
        ThreadLog {
            session: owned(self.session),
            agent: self.agent.map(owned),
            agent_type: self.agent_type.map(owned),
            routed_from: self.routed_from.map(owned),
            folder: owned(self.folder),
            cwd: self.cwd.map(owned),
            parent: self.parent.map(owned),
            moves: Moves(self.moves.iter().map(|(order, folder)| (*order, owned(folder))).collect()),
            first: self.first,
            last: self.last,
            requests: Vec::new(),
            pull_requests: self.pull_requests.iter().map(pull_request).collect(),
            totals: self.totals.iter().map(StoredTotals::to_totals).collect(),
        }
    }
}

impl<'a> StoredTotals<'a> {
    fn of(Totals { since, at, usd, model, by_model }: &'a Totals) -> Self {
        let by_model = by_model.iter().map(|(model, usage)| (model.as_str(), counts_of(*usage))).collect();
        Self { since: *since, at: *at, usd: *usd, model, by_model }
    }

    fn to_totals(&self) -> Totals {
        let by_model = self.by_model.iter().map(|(model, counts)| (owned(model), usage_of(*counts))).collect();
        Totals { since: self.since, at: self.at, usd: self.usd, model: owned(self.model), by_model }
    }
}

fn counts_of(Usage { input, output, write, write_1h, read, searches, worth: _ }: Usage) -> [u64; 6] {
    [input, output, write, write_1h, read, searches]
}

fn usage_of([input, output, write, write_1h, read, searches]: [u64; 6]) -> Usage {
    Usage { input, output, write, write_1h, read, searches, worth: 0 }
}

impl StoredRequest {
    fn of(request: &Request, before: i64, setup: u8, branch: Option<u8>) -> Self {
        let usage = request.usage_as_made();
        let Surcharges { is_fast, is_us } = request.surcharges;
        Self {
            id: request.id.to_le_bytes(),
            at: request.at.wrapping_sub(before),
            order: request.order.wrapping_sub(request.at),
            setup,
            branch,
            kind: index_in(&KINDS, &request.kind),
            detail: index_in(&DETAILS, &request.detail),
            flags: pack(&[is_fast, is_us, request.calls_tools, request.is_inherited, request.is_only_inherited()]),
            counts: counts_of(usage),
            context: Some(request.context).filter(|context| *context != usage.context()),
            instance: request.instance.map(|Instance { shape, moment, line }| [shape, moment, line]),
        }
    }

    fn into_request(self, before: i64, setups: &[Arc<Setup>], branches: &[Arc<str>]) -> Option<Request> {
        let (usage, at) = (usage_of(self.counts), before.wrapping_add(self.at));
        let [is_fast, is_us, calls_tools, is_inherited, is_only_inherited] = unpack(self.flags);
        Some(Request {
            id: u64::from_le_bytes(self.id),
            instance: self.instance.map(|[shape, moment, line]| Instance { shape, moment, line }),
            at,
            order: at.wrapping_add(self.order),
            kind: *KINDS.get(usize::from(self.kind))?,
            setup: setups.get(usize::from(self.setup))?.clone(),
            branch: self.branch.and_then(|branch| branches.get(usize::from(branch)).cloned()),
            usage: if is_only_inherited { Usage::default() } else { usage },
            inherited_usage: is_only_inherited.then(|| Box::new(usage)),
            output_sizes: OutputSizes::default(),
            surcharges: Surcharges { is_fast, is_us },
            context: self.context.unwrap_or(usage.context()),
            calls_tools,
            is_inherited,
            is_filtered_out: false,
            detail: *DETAILS.get(usize::from(self.detail))?,
            lead_up: LeadUp::default(),
        })
    }
}

impl StoredDetail {
    fn of<'a>(request: &'a Request, names: &mut Vec<&'a str>) -> Self {
        let (lead_up, OutputSizes { thinking, tool_inputs, text, thinking_tokens }) =
            (&request.lead_up, request.output_sizes);
        let mut added = Vec::with_capacity(lead_up.added.len());
        for Added { source, size, .. } in &lead_up.added {
            let source = match source {
                Source::Tool(name) => SOURCES.len() + number(names, name),
                other => index_in(&SOURCES, other).into(),
            };
            added.push((source, *size));
        }
        let mut numbers = |all: &'a [String]| all.iter().map(|name| number(names, name)).collect();
        Self {
            flags: pack(&[
                lead_up.is_after_compaction,
                lead_up.is_after_microcompaction,
                lead_up.is_after_resume,
                lead_up.is_scheduled,
            ]),
            compaction_reason: lead_up.compaction_reason.map(|reason| index_in(&REASONS, &reason)),
            told_cause: lead_up.told_cause.map(|cause| index_in(&CAUSES, &cause)),
            rewound_to: lead_up.rewound_to.map(|point| (point.context, point.output)),
            added,
            read_again_percent: lead_up.read_again_percent,
            loaded: lead_up.loaded.as_ref().map(|loaded| (numbers(&loaded.tools), numbers(&loaded.skills))),
            output_sizes: [thinking, tool_inputs, text, thinking_tokens],
        }
    }

    fn fill(self, request: &mut Request, names: &[&str]) -> Option<()> {
        let mut added = Vec::with_capacity(self.added.len());
        for (source, size) in self.added {
            let source = match source.checked_sub(SOURCES.len()) {
                Some(tool) => Source::Tool(owned(names.get(tool)?)),
                None => SOURCES[source].clone(),
            };
            added.push(Added { source, target: None, size });
        }
        let named = |numbers: Vec<usize>| numbers.iter().filter_map(|at| names.get(*at).copied().map(owned)).collect();
        let [is_after_compaction, is_after_microcompaction, is_after_resume, is_scheduled] = unpack(self.flags);
        let [thinking, tool_inputs, text, thinking_tokens] = self.output_sizes;
        request.output_sizes = OutputSizes { thinking, tool_inputs, text, thinking_tokens };
        request.lead_up = LeadUp {
            is_after_compaction,
            compaction_reason: self.compaction_reason.and_then(|reason| REASONS.get(usize::from(reason)).copied()),
            is_after_microcompaction,
            is_after_resume,
            is_scheduled,
            rewound_to: self.rewound_to.map(|(context, output)| RewindPoint { context, output }),
            added,
            read_again_percent: self.read_again_percent,
            loaded: self.loaded.map(|(tools, skills)| Box::new(Loaded { tools: named(tools), skills: named(skills) })),
            told_cause: self.told_cause.and_then(|cause| CAUSES.get(usize::from(cause)).copied()),
        };
        Some(())
    }
}

fn owned(text: &str) -> String {
    text.to_owned()
}

/// The value's place among `known`, to which it is added if it is new.
fn number<T: PartialEq>(known: &mut Vec<T>, value: T) -> usize {
    known.iter().rposition(|one| *one == value).unwrap_or_else(|| {
        known.push(value);
        known.len() - 1
    })
}

fn index_in<T: PartialEq>(all: &[T], value: &T) -> u8 {
    all.iter().position(|one| one == value).expect("every value has an index") as u8
}

fn pack(flags: &[bool]) -> u8 {
    flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag))
}

fn unpack<const N: usize>(bits: u8) -> [bool; N] {
    std::array::from_fn(|bit| bits >> bit & 1 == 1)
}
