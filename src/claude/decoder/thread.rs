//! What has to be remembered from one line of a thread to the next: which lines are one reply, and what came between two.

use std::sync::Arc;

use serde_json::Value;

use super::json::Json;
use super::schema::{Block, Message, TranscriptLine};
use crate::claude::usage::{ApiUsage, Aside, is_billed_refusal};
use crate::model::books::timeline::{
    Added, Cause, Detail, Instance, LeadUp, OutputSizes, Request, RequestKind, Setup, Source,
};
use crate::model::{Millis, digest};
use crate::text::excerpt;

/// Past this many things between two replies, the rest join the last, so that a request stays small.
const MOST_ADDED: usize = 200;
const MOST_SHARED_NAMES: usize = 32;
const LONGEST_NAME: usize = 120;
/// Git keeps a branch in a file of its name, and no file system takes a longer one.
const LONGEST_BRANCH: usize = 255;

/// The reply whose lines are being read.
#[derive(Default)]
struct OpenReply {
    id: String,
    /// The digest of that.
    key: u64,
    request_id: u32,
    context: u64,
    instance: Option<Instance>,
    at: Millis,
    order: Millis,
    /// For each declined attempt, whether it is billed even with no output.
    refusals: Vec<bool>,
    /// Of its lines so far.
    output_sizes: OutputSizes,
    /// A digest of the uuid of its latest line. A line that is written twice adds to the sizes once.
    latest_line: Option<u32>,
}

struct Call {
    id: u64,
    tool: Arc<str>,
    target: Option<String>,
}

#[derive(Default)]
pub struct ThreadState {
    pub has_begun: bool,
    /// Some other line has come since the open reply's latest.
    pub is_interrupted: bool,
    /// The time and the order of the latest line of a reply.
    pub replied: Option<(Millis, Millis)>,
    pub lead_up: LeadUp,
    open: Option<OpenReply>,
    /// Those of the open reply.
    calls: Vec<Call>,
    /// The calls of `ToolSearch` among them that have no result yet, each by the digest of its id.
    searches: Vec<u64>,
    /// The names of the tools that were called, which the requests share.
    tools: Vec<Arc<str>>,
    setup: Arc<Setup>,
    branch: Option<Arc<str>>,
}

/// One line of a reply.
pub struct ReplyLine<'a> {
    pub line: &'a TranscriptLine<'a>,
    pub message: &'a Message<'a>,
    pub usage: &'a ApiUsage,
    pub at: Millis,
    pub order: Millis,
    pub detail: Detail,
    /// For lines that have no uuid: something that differs between files.
    pub file: u64,
}

impl ThreadState {
    pub fn add(&mut self, source: Source, target: Option<String>, size: usize) {
        let (added, size) = (&mut self.lead_up.added, size.try_into().unwrap_or(u32::MAX));
        let is_full = added.len() >= MOST_ADDED;
        match added.last_mut() {
            Some(last) if is_full || (last.source == source && !matches!(source, Source::Tool(_))) => {
                last.size = last.size.saturating_add(size);
            }
            _ => added.push(Added { source, target, size }),
        }
    }

    pub fn call(&mut self, id: &str, tool: &str, target: Option<String>) {
        if tool == "ToolSearch" {
            self.searches.push(digest(id));
        }
        let tool = self.shared_name(tool);
        self.calls.push(Call { id: digest(id), tool, target });
    }

    fn shared_name(&mut self, tool: &str) -> Arc<str> {
        if let Some(known) = self.tools.iter().find(|known| ***known == *tool) {
            return known.clone();
        }
        let name: Arc<str> = plain_name(tool).into();
        if self.tools.len() < MOST_SHARED_NAMES {
            self.tools.push(name.clone());
        }
        name
    }

    pub fn awaits_search(&self) -> bool {
        !self.searches.is_empty()
    }

    /// Says whether the result for this call is that of a search for tools.
    pub fn take_search(&mut self, call_id: Json) -> bool {
        let waiting = self.searches.len();
        self.searches.retain(|id| call_id.unquoted().map(digest) != Some(*id));
        self.searches.len() < waiting
    }

    /// With no reply before, there is nothing to resume.
    pub fn note_resume(&mut self) {
        self.lead_up.is_after_resume |= self.replied.is_some();
    }

    /// Forgets what has entered or left the context since the last reply, as a compaction or a rewind does.
    pub fn restart_lead_up(&mut self) -> &mut LeadUp {
        let lead_up = &mut self.lead_up;
        (lead_up.is_after_compaction, lead_up.compaction_reason, lead_up.rewound_to) = (false, None, None);
        lead_up.added.clear();
        lead_up
    }

    pub fn latest_reply_order(&self) -> Option<Millis> {
        self.open.as_ref().map(|open| open.order)
    }

    pub fn result(&mut self, call_id: &str, size: usize) {
        let id = digest(call_id);
        match self.calls.iter().rposition(|call| call.id == id).map(|index| self.calls.swap_remove(index)) {
            Some(call) => self.add(Source::Tool(call.tool), call.target, size),
            None => self.add(Source::Unknown, None, size),
        }
    }

    /// Hands over the requests that a line pays for, each with its id, and whether the line is its reply's first.
    /// Returns `None` if the line gives nothing to know it by.
    pub fn requests(&mut self, reply: &ReplyLine, mut take: impl FnMut(&str, Request, bool)) -> Option<()> {
        let ReplyLine { line, message, usage, .. } = *reply;
        let is_first_line = self.open_reply(reply)?;
        let mut lead_up = if is_first_line { self.take_lead_up(reply.detail) } else { LeadUp::default() };
        lead_up.told_cause = message.diagnostics.parse().and_then(|told: Value| told_cause(&told));
        let is =
            |given: Json, known: &Option<String>| known.as_deref().map_or(!given.is_present(), |known| given.is(known));
        if !(message.model.is(&self.setup.model)
            && is(line.effort, &self.setup.effort)
            && is(line.version, &self.setup.version))
        {
            let name = |given: Json| given.text().map(|text| excerpt(&text, 2 * LONGEST_NAME));
            let model = name(message.model).unwrap_or_else(|| "unknown".to_owned());
            let setup = Setup { model, effort: name(line.effort), version: name(line.version) };
            // A process keeps its version, so another version is another process.
            let is_upgraded =
                self.setup.version.is_some() && setup.version.is_some() && self.setup.version != setup.version;
            lead_up.is_after_resume |= is_first_line && is_upgraded;
            self.setup = Arc::new(setup);
        }
        if !self.branch.as_ref().is_some_and(|known| line.git_branch.is(known)) {
            self.branch = line.git_branch.text().map(|name| excerpt(&name, LONGEST_BRANCH).into());
        }
        (self.replied, self.is_interrupted) = (Some((reply.at, reply.order)), false);
        let (open, blocks) = (self.open.as_mut()?, &message.content.blocks);
        for block in blocks.iter().filter(|block| block.kind.is("fallback")) {
            open.refusals.push(is_billed(block));
        }
        let uuid = line.uuid.is_present().then(|| crc32fast::hash(line.uuid.raw()));
        if uuid.is_none() || std::mem::replace(&mut open.latest_line, uuid) != uuid {
            blocks.iter().for_each(|block| block.add_to(&mut open.output_sizes));
        }
        let own = Request {
            id: open.key,
            instance: open.instance,
            at: open.at,
            order: open.order,
            kind: RequestKind::Reply,
            setup: self.setup.clone(),
            usage: usage.tokens(),
            surcharges: usage.surcharges(),
            context: usage.context(),
            calls_tools: blocks.iter().any(|block| block.kind.is("tool_use")),
            is_inherited: line.is_inherited(),
            is_filtered_out: false,
            inherited_usage: None,
            detail: reply.detail,
            lead_up,
            branch: self.branch.clone(),
            output_sizes: OutputSizes { thinking_tokens: usage.thinking_tokens, ..open.output_sizes },
        };
        let mut asides = Vec::new();
        if usage.has_passes() {
            asides.extend(usage.asides(&open.refusals).map(|aside| aside_request(&open.id, &own, aside)));
        }
        if !own.usage.is_empty() {
            take(&open.id, own, is_first_line);
        }
        for (id, aside) in asides {
            take(&id, aside, false);
        }
        Some(())
    }

    /// Makes the line's reply the open one, and says whether it was not already.
    fn open_reply(&mut self, &ReplyLine { line, message, usage, at, order, file, .. }: &ReplyLine) -> Option<bool> {
        let (request_id, context) = (crc32fast::hash(line.request_id.raw()), usage.tokens().context());
        let given = message.id.text().or_else(|| line.request_id.text());
        let goes_on = self.open.as_ref().is_some_and(|open| match &given {
            None => line.api_block_index.parse().is_some_and(|index: u64| index > 0),
            Some(id) if *id != open.id => false,
            Some(_) if open.instance.is_none() => true,
            Some(_) => {
                let is_streaming = line.request_id.is_present() && !self.is_interrupted;
                open.request_id == request_id && (open.context == context || open.context == 0 || is_streaming)
            }
        });
        if let Some(open) = self.open.as_mut().filter(|_| goes_on) {
            open.context = open.context.max(context);
            return Some(false);
        }
        let instance = given.as_ref().filter(|id| !is_the_apis(id)).map(|_| {
            let shape = digest(&format!("{request_id} {context}"));
            let own = line.uuid.unquoted().map_or(file, digest);
            Instance { shape: shape as u32, moment: digest(&format!("{shape} {at}")) as u32, line: own as u32 }
        });
        let id = given.or_else(|| line.uuid.text()).or_else(|| line.timestamp.text())?.into_owned();
        self.open =
            Some(OpenReply { key: digest(&id), id, request_id, context, instance, at, order, ..OpenReply::default() });
        Some(true)
    }

    fn take_lead_up(&mut self, detail: Detail) -> LeadUp {
        let mut calls = std::mem::take(&mut self.calls);
        self.searches.clear();
        // Where results are not read, each call stands for one, and with no call there was a prompt.
        if detail < Detail::Sizes && self.lead_up.added.is_empty() {
            if calls.is_empty() && self.replied.is_some() {
                self.add(Source::Prompts, None, 1);
            }
            calls.drain(..).for_each(|call| self.add(Source::Tool(call.tool), call.target, 1));
        }
        // The list is kept for its room.
        calls.clear();
        self.calls = calls;
        std::mem::take(&mut self.lead_up)
    }
}

/// With its id, which is made from its reply's.
fn aside_request(reply_id: &str, reply: &Request, aside: Aside) -> (String, Request) {
    let id = format!("{reply_id}/{}", aside.name);
    let model = excerpt(aside.model.unwrap_or(&reply.setup.model), 2 * LONGEST_NAME);
    let request = Request {
        id: digest(&id),
        kind: RequestKind::Aside,
        setup: Arc::new(Setup { model, ..Setup::default() }),
        usage: aside.usage,
        context: 0,
        output_sizes: OutputSizes::default(),
        lead_up: LeadUp::default(),
        ..reply.clone()
    };
    (id, request)
}

/// The name of a tool, a skill or a repository, on one line and of a bounded length.
pub fn plain_name(name: &str) -> String {
    let is_plain = name.len() <= LONGEST_NAME && name.bytes().all(|byte| byte.is_ascii_graphic());
    if is_plain { name.to_owned() } else { excerpt(name, LONGEST_NAME) }
}

/// Whether an id has the look of the API's, which are random. A gateway may give every reply the same one.
fn is_the_apis(id: &str) -> bool {
    let characters = id.bytes().fold(0u64, |seen, byte| seen | 1 << (byte & 63));
    (id.starts_with("msg_") || id.starts_with("req_")) && id.len() >= 20 && characters.count_ones() >= 11
}

fn is_billed(fallback: &Block) -> bool {
    fallback.trigger.parse().is_some_and(|trigger: Value| trigger["category"].as_str().is_some_and(is_billed_refusal))
}

/// `previous_message_not_found` and `unavailable` say only that the API could not tell.
fn told_cause(diagnostics: &Value) -> Option<Cause> {
    match diagnostics["cache_miss_reason"]["type"].as_str()? {
        "model_changed" => Some(Cause::Model),
        "system_changed" => Some(Cause::System),
        "tools_changed" => Some(Cause::Tools),
        "messages_changed" => Some(Cause::Messages),
        "previous_message_not_found" | "unavailable" => None,
        _ => Some(Cause::Other),
    }
}
