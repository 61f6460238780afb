//! From the items of one transcript to the events of a session.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;
use serde_json::Value;

use crate::claude::decoder::{Item, Json, LineInfo, target_of};
use crate::claude::{AgentSketch, kept, plan};
use crate::model::books::timeline::Request;
use crate::model::books::totals::Totals;
use crate::model::conversation::event::{AgentFacts, Compacted, Event, Record, Reply};
use crate::model::{Millis, digest};

/// A tool call that matters once its result says that it worked.
struct Call {
    tool: String,
    input: Value,
    at: Millis,
    /// The agent that it started, where that agent's lines are in this file.
    guest: Option<String>,
}

#[derive(Default)]
pub struct EventReader {
    /// Whose file it is; `None` for the main thread's.
    agent: Option<String>,
    /// The time of its first message.
    pub began_at: Option<Millis>,
    /// The time and text of the latest compaction's summary, until it is taken.
    pub summary: Option<(Millis, String)>,
    /// Claude Code has written its own count, and no work has come after it.
    pub ends_in_totals: bool,
    has_ended: bool,
    calls: HashMap<String, Call>,
    /// The notifications that have been told once.
    notified: HashSet<u64>,
}

impl EventReader {
    pub fn of(agent: Option<String>) -> Self {
        Self { agent, ..Self::default() }
    }

    pub fn read(&mut self, line: &LineInfo, item: Item, take: &mut dyn FnMut(Record)) {
        let (agent, is_own) = (line.agent.map(str::to_owned), line.agent == self.agent.as_deref());
        let mut tell = |event: Event| take(event.at(line.at).not_before(line.order));
        if matches!(item, Item::Request { .. } | Item::Compaction { .. }) {
            self.ends_in_totals = false;
        }
        match (item, agent) {
            (Item::Folder(project), _) => {
                tell(Event::Began { project: project.to_owned() });
                // The plugin has told of an earlier start, and `/cd` may have come before the transcript's first line.
                tell(Event::Moved { project: project.to_owned() });
            }
            (Item::Moved(project), _) => tell(Event::Moved { project: project.to_owned() }),
            (Item::Began, Some(id)) => {
                self.began_at = self.began_at.or(is_own.then_some(line.at));
                tell(Event::Agent { id, facts: AgentFacts::default() });
            }
            (Item::Request { id, request }, agent) => tell(Event::Reply(reply(id, agent, request))),
            (Item::ToolCall { id, name, input }, agent) => self.call(id, name, input, agent.is_none(), line.at),
            (Item::ToolResult { call_id, is_error, details }, _) => self.result(line, call_id, is_error, details, take),
            (Item::AgentInput { text, is_note }, Some(id)) => {
                // The agents whose lines are in their parent's file ran only once.
                if !is_own {
                    self.launch_of(&id, text)
                        .into_iter()
                        .for_each(|facts| tell(Event::Agent { id: id.clone(), facts }));
                } else if std::mem::take(&mut self.has_ended) || !is_note {
                    tell(Event::AgentRan { id });
                }
            }
            // Once for each run.
            (Item::Ended { failed }, Some(id)) if is_own && !std::mem::replace(&mut self.has_ended, true) => {
                tell(Event::AgentEnded { id, failed });
            }
            (_, Some(_)) => {}
            (Item::Prompt { id, text, is_typed }, None) => {
                tell(Event::Prompt { id: id.to_owned(), text: kept(text), typed: is_typed })
            }
            (Item::TaskEnded { id, failed, notification }, None) if self.notified.insert(digest(notification)) => {
                tell(Event::AgentEnded { id: id.to_owned(), failed });
            }
            (Item::Compaction { before, after }, None) => {
                tell(Event::Compacted(Compacted { before, after, ..Compacted::default() }))
            }
            (Item::Summary(text), None) => self.summary = Some((line.at, text.to_owned())),
            (Item::Rewind { context, to, until: (at, order) }, None) => {
                take(Event::Rewound { context, to: Some(to) }.at(at).not_before(order))
            }
            (Item::Title { text, is_users }, None) => tell(Event::Title { text: kept(text), is_users }),
            (Item::PullRequest(linked), None) => tell(Event::PullRequestLinked(linked)),
            (Item::AgentTypes(types), None) => tell(Event::AgentTypes(types)),
            (Item::Cost(usd), None) => tell(Event::Cost(usd)),
            (Item::Totals { since, usd, by_model }, None) => {
                self.ends_in_totals = true;
                if let Some(totals) = Totals::in_tokens(since, line.order, usd, by_model) {
                    tell(Event::Totals(totals));
                }
            }
            (_, None) => {}
        }
    }

    fn call(&mut self, id: &str, tool: &str, input: Json, is_main: bool, at: Millis) {
        let input = match tool {
            _ if is_edit(tool) => target_of(input).into(),
            "Agent" | "Task" | "TaskStop" => input.parse().unwrap_or_default(),
            _ if is_main && plan::is_plan_tool(tool) => input.parse().unwrap_or_default(),
            _ => return,
        };
        self.calls.insert(id.to_owned(), Call { tool: tool.to_owned(), input, at, guest: None });
    }

    /// What the call that gave an agent this prompt says of it.
    fn launch_of(&mut self, agent: &str, prompt: &str) -> Option<AgentFacts> {
        let is_its = |(_, call): &(&String, &mut Call)| call.guest.is_none() && call.input["prompt"] == prompt;
        let (_, call) = self.calls.iter_mut().filter(is_its).min_by_key(|(id, call)| (call.at, (*id).clone()))?;
        call.guest = Some(agent.to_owned());
        Some(facts_of(call))
    }

    fn result(&mut self, line: &LineInfo, call_id: &str, failed: bool, details: Json, take: &mut dyn FnMut(Record)) {
        let Some((id, call)) = self.calls.remove_entry(call_id) else { return };
        let mut tell = |event: Event, at| take(event.at(at).not_before(line.order));
        let result = || details.parse::<Value>().unwrap_or_default();
        match call.tool.as_str() {
            "Agent" | "Task" => {
                let result = result();
                let Some(id) = result["agentId"].as_str().map(str::to_owned).or(call.guest.clone()) else { return };
                let facts = AgentFacts { parent: line.agent.map(str::to_owned), ..facts_of(&call) };
                let is_over = result["status"].as_str().is_none_or(|status| status == "completed");
                // Its own transcript may be gone, and then only this tells how long it ran.
                let ran_for = result["totalDurationMs"].as_u64().and_then(|length| Millis::try_from(length).ok());
                let started_at = ran_for.filter(|length| *length <= line.at).map_or(call.at, |length| line.at - length);
                tell(Event::Agent { id: id.clone(), facts }, if is_over { started_at } else { line.at });
                if is_over {
                    tell(Event::AgentEnded { id, failed }, line.at);
                }
            }
            _ if failed => {}
            "TaskStop" => {
                let result = result();
                let stopped = result["task_id"].as_str().or(call.input["task_id"].as_str());
                stopped.into_iter().for_each(|id| tell(Event::AgentEnded { id: id.to_owned(), failed: true }, line.at));
            }
            tool if is_edit(tool) => {
                call.input.as_str().into_iter().for_each(|path| tell(Event::FileChanged(path.to_owned()), line.at))
            }
            tool => plan::change(tool, &call.input, &result())
                .into_iter()
                .for_each(|change| tell(Event::Plan { id: id.clone(), change }, line.at)),
        }
    }
}

fn is_edit(tool: &str) -> bool {
    matches!(tool, "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
}

fn reply(id: &str, agent: Option<String>, request: Request) -> Reply {
    // A copied reply gives the context, but was paid for in the other conversation.
    let request = if agent.is_none() && request.is_inherited { request.into_inherited() } else { request };
    Reply {
        id: id.to_owned(),
        usage: request.usage,
        inherited_usage: request.inherited_usage.as_deref().copied(),
        agent,
        model: request.setup.model.clone(),
        effort: request.setup.effort.clone(),
        context: request.is_reply().then_some(request.context),
        instance: request.instance,
        version: request.setup.version.clone(),
        surcharges: request.surcharges,
        calls_tools: request.calls_tools,
        detail: request.detail,
        lead_up: request.lead_up,
        branch: request.branch.as_deref().map(str::to_owned),
        output_sizes: request.output_sizes,
    }
}

/// The model that a call asks for is left out: routing may have changed it.
fn facts_of(call: &Call) -> AgentFacts {
    AgentFacts { model: None, ..AgentSketch::deserialize(&call.input).unwrap_or_default().facts() }
}
