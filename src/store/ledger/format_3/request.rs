//! One request of a stretch, in two parts: its counts, and the detail that most reports skip.

use std::sync::Arc;

use super::number;
use super::numbers::{Reader, Writer};
use crate::model::Millis;
use crate::model::books::timeline::{
    Added, Cause, CompactionReason, Detail, Instance, LeadUp, Loaded, OutputSizes, Request, RequestKind, RewindPoint,
    Setup, Source,
};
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
const REASONS: [CompactionReason; 5] = [
    CompactionReason::Threshold,
    CompactionReason::ByHand,
    CompactionReason::Idle,
    CompactionReason::Keeper,
    CompactionReason::Break,
];
/// Tools are numbered on from these, by their place among the stretch's names.
const SOURCES: [Source; 5] = [Source::Start, Source::Prompts, Source::Replies, Source::Reminders, Source::Unknown];

/// `before` is the time of the request before, or 0. `setup` and `branch` are places in the stretch's lists.
pub fn write(out: &mut Writer, request: &Request, before: Millis, setup: u8, branch: Option<u8>) {
    let (usage, Surcharges { is_fast, is_us }) = (request.usage_as_made(), request.surcharges);
    out.0.extend_from_slice(&request.id.to_le_bytes());
    out.signed(request.at.wrapping_sub(before));
    out.signed(request.order.wrapping_sub(request.at));
    out.byte(setup);
    out.optional(branch, Writer::byte);
    out.byte(index_in(&KINDS, &request.kind));
    out.byte(index_in(&DETAILS, &request.detail));
    out.byte(pack([is_fast, is_us, request.calls_tools, request.is_inherited, request.is_only_inherited()]));
    for count in counts_of(usage) {
        out.number(count);
    }
    out.optional((request.context != usage.context()).then_some(request.context), Writer::number);
    out.optional(request.instance, |out, Instance { shape, moment, line }| {
        for digest in [shape, moment, line] {
            out.number(digest.into());
        }
    });
}

#[inline(always)]
pub fn read(from: &mut Reader, before: Millis, setups: &[Arc<Setup>], branches: &[Arc<str>]) -> Option<Request> {
    let (id, at) = (u64::from_le_bytes(from.bytes()?), before.wrapping_add(from.signed()?));
    let order = at.wrapping_add(from.signed()?);
    let (setup, branch) = (setups.get(usize::from(from.byte()?))?, from.optional(Reader::byte)?);
    let [kind, detail, flags] = from.bytes()?;
    let (kind, detail) = (*KINDS.get(usize::from(kind))?, *DETAILS.get(usize::from(detail))?);
    let usage =
        usage_of([from.number()?, from.number()?, from.number()?, from.number()?, from.number()?, from.number()?]);
    let context = from.optional(Reader::number)?.unwrap_or(usage.context());
    let instance =
        from.optional(|from| Some(Instance { shape: from.number()?, moment: from.number()?, line: from.number()? }))?;
    let [is_fast, is_us, calls_tools, is_inherited, is_only_inherited] = unpack(flags);
    Some(Request {
        id,
        instance,
        at,
        order,
        kind,
        setup: setup.clone(),
        branch: branch.and_then(|branch| branches.get(usize::from(branch)).cloned()),
        usage: if is_only_inherited { Usage::default() } else { usage },
        inherited_usage: is_only_inherited.then(|| Box::new(usage)),
        output_sizes: OutputSizes::default(),
        surcharges: Surcharges { is_fast, is_us },
        context,
        calls_tools,
        is_inherited,
        is_filtered_out: false,
        detail,
        lead_up: LeadUp::default(),
    })
}

/// `names` are those of the stretch's tools and skills, which it adds to.
pub fn write_detail<'a>(out: &mut Writer, request: &'a Request, names: &mut Vec<&'a str>) {
    let (lead_up, OutputSizes { thinking, tool_inputs, text, thinking_tokens }) =
        (&request.lead_up, request.output_sizes);
    let LeadUp { is_after_compaction, is_after_microcompaction, is_after_resume, is_scheduled, .. } = *lead_up;
    out.byte(pack([is_after_compaction, is_after_microcompaction, is_after_resume, is_scheduled]));
    out.optional(lead_up.compaction_reason, |out, reason| out.byte(index_in(&REASONS, &reason)));
    out.optional(lead_up.told_cause, |out, cause| out.byte(index_in(&CAUSES, &cause)));
    out.optional(lead_up.rewound_to, |out, point| {
        out.number(point.context);
        out.number(point.output);
    });
    out.list(&lead_up.added, |out, added| {
        out.number(match &added.source {
            Source::Tool(name) => (SOURCES.len() + number(names, name)) as u64,
            other => index_in(&SOURCES, other).into(),
        });
        out.number(added.size.into());
    });
    out.byte(lead_up.read_again_percent);
    out.optional(lead_up.loaded.as_deref(), |out, loaded| {
        for list in [&loaded.tools, &loaded.skills] {
            out.list(list, |out, name| out.number(number(names, name) as u64));
        }
    });
    for size in [thinking, tool_inputs, text, thinking_tokens] {
        out.number(size.into());
    }
}

pub fn read_detail(from: &mut Reader, request: &mut Request, names: &[Arc<str>]) -> Option<()> {
    let [is_after_compaction, is_after_microcompaction, is_after_resume, is_scheduled, ..] = unpack(from.byte()?);
    let compaction_reason = from.optional(Reader::byte)?.and_then(|at| REASONS.get(usize::from(at)).copied());
    let told_cause = from.optional(Reader::byte)?.and_then(|at| CAUSES.get(usize::from(at)).copied());
    let rewound_to = from.optional(|from| Some(RewindPoint { context: from.number()?, output: from.number()? }))?;
    let added = from.list(|from| {
        let source = match from.number::<usize>()? {
            other if other < SOURCES.len() => SOURCES[other].clone(),
            tool => Source::Tool(names.get(tool - SOURCES.len())?.clone()),
        };
        Some(Added { source, target: None, size: from.number()? })
    })?;
    let read_again_percent = from.byte()?;
    let name = |from: &mut Reader| Some(names.get(from.number::<usize>()?)?.to_string());
    let loaded = from.optional(|from| Some(Box::new(Loaded { tools: from.list(name)?, skills: from.list(name)? })))?;
    request.output_sizes = OutputSizes {
        thinking: from.number()?,
        tool_inputs: from.number()?,
        text: from.number()?,
        thinking_tokens: from.number()?,
    };
    request.lead_up = LeadUp {
        is_after_compaction,
        compaction_reason,
        is_after_microcompaction,
        is_after_resume,
        is_scheduled,
        rewound_to,
        added,
        read_again_percent,
        loaded,
        told_cause,
    };
    Some(())
}

pub fn counts_of(Usage { input, output, write, write_1h, read, searches, worth: _ }: Usage) -> [u64; 6] {
    [input, output, write, write_1h, read, searches]
}

pub fn usage_of([input, output, write, write_1h, read, searches]: [u64; 6]) -> Usage {
    Usage { input, output, write, write_1h, read, searches, worth: 0 }
}

#[inline]
fn index_in<T: PartialEq>(all: &[T], value: &T) -> u8 {
    all.iter().position(|one| one == value).expect("every value has an index") as u8
}

/// The first is the lowest bit.
#[inline]
fn pack<const COUNT: usize>(flags: [bool; COUNT]) -> u8 {
    flags.iter().rev().fold(0, |bits, flag| bits << 1 | u8::from(*flag))
}

#[inline(always)]
fn unpack(bits: u8) -> [bool; 5] {
    [bits & 1 != 0, bits & 2 != 0, bits & 4 != 0, bits & 8 != 0, bits & 16 != 0]
}
