//! From the lines of one transcript to events.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::line::{Attachment, Block, Line, blocks, part, tagged, text_of};
use crate::claude::{AgentSketch, instant, kept, plan};
use crate::model::event::{AgentFacts, Compacted, Event, Record, Reply};
use crate::model::usage::Usage;
use crate::model::{Millis, digest};
use crate::os::jsonl::mend;

/// How Claude Code's own messages begin, in versions that do not give each message an origin.
const NOT_TYPED: [&str; 6] =
    ["<command-name>", "<local-command", "<bash-", "<system-reminder>", "<task-notification>", "Caveat: The messages"];
const INTERRUPTED: &str = "[Request interrupted";

/// A tool call that matters once its result says that it worked.
struct Call {
    tool: String,
    input: Value,
    at: Millis,
    /// Before agents had ids: the first line of the chain that this call started.
    chain: Option<String>,
}

#[derive(Default)]
pub struct Reader {
    /// Whose file it is; `None` for the main thread's.
    agent: Option<String>,
    /// The time of its first line that has one.
    pub began_at: Option<Millis>,
    /// The latest time seen, for lines that have none.
    at: Millis,
    has_project: bool,
    has_ended: bool,
    calls: HashMap<String, Call>,
    /// Before agents had files: the chain of each agent's line in the main file, by the digest of its uuid.
    chains: HashMap<u64, String>,
    /// A task's end is written when it is queued, and again, later, when it is delivered.
    queued: HashSet<u64>,
}

impl Reader {
    pub fn of(agent: Option<String>) -> Self {
        Self { agent, ..Self::default() }
    }

    /// Adds the line's events to `records`, and says whether it could be read.
    pub fn read(&mut self, bytes: &[u8], records: &mut Vec<Record>) -> bool {
        let text = mend(bytes);
        let Ok(line) = serde_json::from_str::<Line>(&text) else {
            // A kind of line that pw does not know may use the same keys for other things.
            let kind = serde_json::from_str::<Value>(&text).map(|mut other| other["type"].take());
            return kind.is_ok_and(|kind| kind != "assistant" && kind != "user");
        };
        let dated = line.timestamp.as_deref().and_then(instant);
        self.at = self.at.max(dated.unwrap_or_default());
        let at = dated.unwrap_or(self.at);
        let mut events = Vec::new();
        if matches!(&*line.kind, "user" | "assistant") && self.began_at.is_none() && dated.is_some() {
            self.began_at = dated;
            events.extend(self.agent.clone().map(|id| Event::Agent { id, facts: AgentFacts::default() }));
        }
        if let (None, false, Some(project), Some(_)) = (&self.agent, self.has_project, &line.cwd, dated) {
            self.has_project = true;
            events.push(Event::Began { project: project.clone() });
        }
        let thread = self.thread(&line, &mut events);
        match (&*line.kind, &thread) {
            ("assistant", _) => self.reply(&line, thread, at, &mut events),
            ("user", _) => {
                let blocks = blocks(line.message.as_ref().and_then(|message| message.content));
                if blocks.iter().any(|block| block.kind == "tool_result") {
                    blocks.iter().for_each(|block| self.result(&line, block, thread.as_deref(), at, records));
                } else {
                    self.message(&line, &text_of(&blocks).unwrap_or_default(), thread, &mut events);
                }
            }
            ("attachment", None) => self.attachment(&line, &mut events),
            ("queue-operation", None) => {
                events.extend(part(line.content).and_then(|text: String| self.task_end(&text)))
            }
            ("system", None) if line.subtype.as_deref() == Some("compact_boundary") => {
                let [before, after] = ["preTokens", "postTokens"].map(|size| line.compact_metadata[size].as_u64());
                events.push(Event::Compacted(Compacted { before, after, ..Compacted::default() }));
            }
            ("cost-state", None) => events.extend(line.total_cost_usd.as_f64().map(Event::Cost)),
            _ => {}
        }
        records.extend(events.into_iter().map(|event| event.at(at)));
        true
    }

    /// The agent that a line belongs to. Old versions wrote agents' lines into the main file.
    fn thread(&mut self, line: &Line, events: &mut Vec<Event>) -> Option<String> {
        if self.agent.is_some() || line.is_sidechain != Some(true) {
            return self.agent.clone();
        }
        let uuid = line.uuid.clone().unwrap_or_default();
        let known = line.parent_uuid.as_deref().and_then(|parent| self.chains.get(&digest(parent))).cloned();
        let id = known.unwrap_or_else(|| {
            let id = line.agent_id.clone().unwrap_or_else(|| uuid.clone());
            let prompt = text_of(&blocks(line.message.as_ref().and_then(|message| message.content)));
            let is_its = |call: &&mut Call| call.chain.is_none() && call.input["prompt"].as_str() == prompt.as_deref();
            let facts = self.calls.values_mut().filter(is_its).min_by_key(|call| call.at).map(|call| {
                call.chain = Some(id.clone());
                facts_of(call)
            });
            events.push(Event::Agent { id: id.clone(), facts: facts.unwrap_or_default() });
            id
        });
        self.chains.insert(digest(&uuid), id.clone());
        Some(id)
    }

    fn reply(&mut self, line: &Line, thread: Option<String>, at: Millis, events: &mut Vec<Event>) {
        let Some(message) = &line.message else { return };
        let id = message.id.as_ref().or(line.request_id.as_ref()).or(line.uuid.as_ref());
        if let (Some(id), Some(usage)) = (id, &message.usage) {
            events.extend(usage.requests(id, message.model.as_deref().unwrap_or_default()).map(|request| {
                Event::Reply(Reply {
                    id: request.id.into_owned(),
                    agent: thread.clone(),
                    model: kept(request.model),
                    effort: line.effort.as_str().map(kept),
                    // A copied reply gives the context, but was paid for in the other conversation.
                    usage: if thread.is_none() && line.is_inherited() { Usage::default() } else { request.usage },
                    context: request.context,
                })
            }));
        }
        let mut has_calls = false;
        for block in blocks(message.content) {
            let (Some(id), Some(tool)) = (block.id, block.name) else { continue };
            has_calls |= block.kind == "tool_use";
            if matches!(tool.as_str(), "Agent" | "Task" | "TaskStop") || (thread.is_none() && plan::is_plan_tool(&tool))
            {
                self.calls.insert(id, Call { tool, input: part(block.input).unwrap_or_default(), at, chain: None });
            }
        }
        let failed = line.is_api_error_message == Some(true);
        if failed || (message.stop_reason.as_deref() == Some("end_turn") && !has_calls) {
            events.extend(self.end(failed));
        }
    }

    fn result(&mut self, line: &Line, block: &Block, thread: Option<&str>, at: Millis, records: &mut Vec<Record>) {
        let Some((id, call)) = block.tool_use_id.as_ref().and_then(|id| self.calls.remove_entry(id)) else { return };
        let (failed, result) = (block.is_error == Some(true), part::<Value>(line.tool_use_result).unwrap_or_default());
        match call.tool.as_str() {
            "Agent" | "Task" => {
                let Some(id) = result["agentId"].as_str().map(str::to_owned).or(call.chain.clone()) else { return };
                let facts = AgentFacts { parent: thread.map(str::to_owned), ..facts_of(&call) };
                records.push(Event::Agent { id: id.clone(), facts }.at(at));
                if result["status"].as_str().is_none_or(|status| status == "completed") {
                    records.push(Event::AgentEnded { id, failed }.at(at));
                }
            }
            _ if failed => {}
            "TaskStop" => {
                let id = result["task_id"].as_str().or(call.input["task_id"].as_str());
                records.extend(id.map(|id| Event::AgentEnded { id: id.to_owned(), failed: true }.at(at)));
            }
            tool => {
                records.extend(plan::change(tool, &call.input, &result).map(|change| Event::Plan { id, change }.at(at)))
            }
        }
    }

    /// A user's line that is no tool result.
    fn message(&mut self, line: &Line, text: &str, thread: Option<String>, events: &mut Vec<Event>) {
        let (origin, is_meta) = (line.origin["kind"].as_str(), line.is_meta == Some(true));
        match thread {
            _ if line.is_compact_summary == Some(true) => {}
            _ if text.starts_with(INTERRUPTED) => events.extend(self.end(true)),
            Some(id) if self.has_ended || origin.is_some() || !is_meta => {
                self.has_ended = false;
                events.push(Event::AgentRan { id });
            }
            None if !is_meta => {
                let id = line.prompt_id.as_ref().or(line.uuid.as_ref());
                events.extend(self.task_end(text).or_else(|| prompt(id?, text, origin)));
            }
            _ => {}
        }
    }

    fn attachment(&mut self, line: &Line, events: &mut Vec<Event>) {
        let Some(attachment) = part::<Attachment>(line.attachment) else { return };
        match attachment.kind.as_str() {
            "agent_listing_delta" => {
                events.push(Event::AgentTypes(attachment.added_types.iter().map(|kind| kept(kind)).collect()))
            }
            // What arrives while a turn runs.
            "queued_command" => {
                let text = text_of(&blocks(attachment.prompt)).unwrap_or_default();
                let is_prompt = attachment.command_mode.as_deref().is_none_or(|mode| mode == "prompt");
                let id = attachment.source_uuid.as_ref().or(line.uuid.as_ref()).filter(|_| is_prompt);
                events.extend(self.task_end(&text).or_else(|| prompt(id?, &text, attachment.origin["kind"].as_str())));
            }
            _ => {}
        }
    }

    fn task_end(&mut self, text: &str) -> Option<Event> {
        let text = text.trim_start().strip_prefix("<task-notification>")?;
        let (id, status) = (tagged(text, "task-id")?, tagged(text, "status")?);
        let is_first = self.queued.insert(digest(text));
        is_first.then(|| Event::AgentEnded { id: id.to_owned(), failed: status != "completed" })
    }

    /// The end of this file's agent, once for each run.
    fn end(&mut self, failed: bool) -> Option<Event> {
        let id = self.agent.clone()?;
        (!std::mem::replace(&mut self.has_ended, true)).then_some(Event::AgentEnded { id, failed })
    }
}

/// The model that a call asks for is left out: routing may have changed it.
fn facts_of(call: &Call) -> AgentFacts {
    AgentFacts { model: None, ..AgentSketch::deserialize(&call.input).unwrap_or_default().facts() }
}

fn prompt(id: &str, text: &str, origin: Option<&str>) -> Option<Event> {
    let text = text.trim_start();
    // A command that sets the model to work begins with its message; one that Claude Code runs itself, with its name.
    if text.starts_with("<command-message>") {
        let typed = format!("{} {}", tagged(text, "command-name")?, tagged(text, "command-args").unwrap_or_default());
        return Some(Event::Prompt { id: id.to_owned(), text: kept(&typed), typed: false });
    }
    let is_typed = origin.is_none_or(|kind| kind == "human") && !NOT_TYPED.iter().any(|start| text.starts_with(start));
    is_typed.then(|| Event::Prompt { id: id.to_owned(), text: kept(text), typed: true })
}
