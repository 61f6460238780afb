//! The imitation of Claude Code and its plugin: what it holds, what it tells the bridge, and how it obeys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::link::Link;
use super::transcript::{Transcript, timestamp};
use crate::model::limits::{Reading, Window};
use crate::model::routes::{BUILT_IN, REST};
use crate::model::{DAY, HOUR, Millis, digest};
use crate::os::system;
use crate::store::paths::Paths;
use crate::store::shared;

const WINDOW: u64 = 1_000_000;
/// Claude Code compacts this far below its compaction window.
const RESERVE: u64 = 33_000;
/// What a thread reads before any work: the system prompt and the tools.
const PREAMBLE: u64 = 14_200;
const SUMMARY_TOKENS: u64 = 11_840;
const MODELS: [&str; 4] = ["claude-fable-5-2", "claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5"];
const MAIN_MODEL: &str = MODELS[0];

struct Thread {
    model: &'static str,
    effort: Value,
    context: u64,
}

pub struct Host {
    pub link: Link,
    /// How far its clock is behind the real one, while it acts out the session's past.
    pub behind: Millis,
    transcript: Transcript,
    main: Thread,
    /// Those that run.
    agents: BTreeMap<&'static str, Thread>,
    /// From the bridge's last `settings` order.
    routes: Value,
    compacts_at: u64,
    cached_at: Option<Millis>,
    spend: u64,
    /// The hour from which the limits' renewals are counted, if this session tells of them.
    limits_from: Option<Millis>,
}

impl Host {
    pub fn new(link: Link, paths: &Paths, project: &Path, session: &str, behind: Millis) -> Result<Self> {
        fs::create_dir_all(project)?;
        Ok(Self {
            link,
            behind,
            transcript: Transcript::new(&paths.claude, project.to_owned(), session),
            main: Thread { model: MAIN_MODEL, effort: json!("high"), context: 0 },
            agents: BTreeMap::new(),
            routes: Value::Null,
            compacts_at: WINDOW - RESERVE,
            cached_at: None,
            spend: 0,
            limits_from: None,
        })
    }

    /// Gives the account its limits. A model's own week never crosses the wire, so it goes where `/usage` would put it.
    pub fn subscribe(&mut self, paths: &Paths) {
        let (now, hour) = (self.now(), *self.limits_from.insert(system::now() / HOUR * HOUR));
        let week =
            Reading { window: Window::ModelWeek("Fable".into()), percent: 68.0, resets_at: Some(hour + 3 * DAY) };
        shared::limits(paths, &paths.account()).update(|limits| limits.read(now, &week));
    }

    pub fn hello(&mut self) -> Result<()> {
        let Transcript { path, project, .. } = &self.transcript;
        self.tell(json!({"type": "hello", "interactive": true, "transcriptPath": path, "cwd": project}))?;
        self.tell(json!({"type": "plan_tool"}))
    }

    pub fn set_state(&mut self, status: &str) -> Result<()> {
        self.tell(json!({"type": "state", "state": {"status": status, "waitingFor": say!("permiso", "permission")}}))
    }

    pub fn prompt(&mut self, text: &str) -> Result<()> {
        let id = self.transcript.prompt(self.now(), text)?;
        self.tell(json!({"type": "prompt", "promptId": id, "text": text, "origin": "composer"}))?;
        self.set_state("busy")
    }

    pub fn command(&mut self, command: &str, args: &str) -> Result<()> {
        self.tell(json!({"type": "command", "command": command, "args": args}))
    }

    /// A request of the main thread, which reads about this many new tokens.
    pub fn reply(&mut self, tokens: u64) -> Result<()> {
        self.cached_at = Some(self.now());
        self.request(None, tokens)?;
        self.measure()
    }

    /// A request of each agent that runs.
    pub fn let_agents_work(&mut self) -> Result<()> {
        self.agents.keys().copied().collect::<Vec<_>>().into_iter().try_for_each(|id| self.request(Some(id), 900))
    }

    pub fn plan(&mut self, titles: &[String], done: usize) -> Result<()> {
        let status = |index: usize| ["completed", "in_progress", "pending"][(index.cmp(&done) as isize + 1) as usize];
        let steps: Value =
            titles.iter().enumerate().map(|(n, title)| json!({"title": title, "status": status(n)})).collect();
        self.tell(json!({"type": "plan", "call": {"tool_use_id": format!("plan-{done}"), "steps": steps}}))
    }

    /// Starts an agent on the model and the effort that the routing table has for its type.
    pub fn spawn(&mut self, id: &'static str, kind: &str, task: &str, parent: Option<&str>) -> Result<()> {
        let route = self.routes.get(kind.to_lowercase()).unwrap_or(&self.routes[REST]);
        let inherited = parent.and_then(|id| self.agents.get(id)).unwrap_or(&self.main).model;
        let routed = route["model"].as_str().and_then(|alias| MODELS.into_iter().find(|model| model.contains(alias)));
        let model = routed.unwrap_or(inherited);
        self.agents.insert(id, Thread { model, effort: route["effort"].clone(), context: 0 });
        self.tell(json!({
            "type": "spawn", "agentId": id, "subagentType": kind, "description": task, "parentAgentId": parent,
            "model": model, "routedFrom": routed.map(|_| inherited),
        }))?;
        self.request(Some(id), 900)
    }

    /// Ends an agent's turn, or with `None` the main thread's.
    pub fn end_turn(&mut self, agent: Option<&str>, reason: &str) -> Result<()> {
        self.tell(json!({"type": "turn_end", "turnId": self.spend.to_string(), "agentId": agent, "reason": reason}))?;
        match agent {
            Some(id) => self.agents.retain(|running, _| *running != id),
            None => self.set_state("idle")?,
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.main.context >= self.compacts_at
    }

    pub fn compact(&mut self, trigger: &str) -> Result<()> {
        let before = std::mem::replace(&mut self.main.context, PREAMBLE + SUMMARY_TOKENS);
        let summary = say!(
            "# Resumen\n\nEl importador cargaba cada archivo entero. Ahora lee por filas; falta revisarlo.",
            "# Summary\n\nThe importer loaded each file whole. It now reads row by row; the review is still open."
        );
        self.tell(json!({
            "type": "compacted", "trigger": trigger, "tokensBefore": before, "tokensAfter": SUMMARY_TOKENS,
            "usage": usage(SUMMARY_TOKENS, 0, before), "summary": summary,
        }))
    }

    /// Carries out an order, and returns what it has for the user to read.
    pub fn obey(&mut self, order: &Value) -> Result<Option<String>> {
        match order["type"].as_str().unwrap_or_default() {
            "ack" => self.link.acknowledge(),
            "settings" => {
                let window = order["window"].as_str().and_then(|size| size.parse().ok());
                (self.routes, self.compacts_at) = (order["routes"].clone(), window.unwrap_or(WINDOW) - RESERVE);
                self.measure()?;
            }
            "measure" => self.measure()?,
            task @ ("ping" | "compact") => {
                if task == "ping" {
                    self.tell(json!({"type": "pinged", "usage": usage(4, 0, self.main.context)}))?;
                } else {
                    self.compact("plugin")?;
                }
                self.cached_at = Some(self.now());
                self.measure()?;
                self.tell(json!({"type": "kept", "isDone": true}))?;
            }
            _ => {}
        }
        Ok(order["text"].as_str().or(order["error"].as_str()).map(str::to_owned))
    }

    fn request(&mut self, agent: Option<&str>, about: u64) -> Result<()> {
        // Uneven, and yet the same in every run.
        let (at, noise) = (self.now(), digest(&self.spend.to_string()));
        let Thread { model, effort, context } = agent.and_then(|id| self.agents.get_mut(id)).unwrap_or(&mut self.main);
        let (output, write) = (120 + noise % 400, about + noise % 700 + if *context == 0 { PREAMBLE } else { 0 });
        self.transcript.reply(at, agent, model, effort, usage(output, write, *context))?;
        *context += write;
        self.spend += output + write;
        Ok(())
    }

    fn measure(&mut self) -> Result<()> {
        let limits = self.limits_from.map(|hour| {
            let windows = [("five_hour", 31, 32_000, 3 * HOUR), ("seven_day", 44, 400_000, 3 * DAY)];
            windows.map(|(kind, used, tokens_a_point, lasts)| {
                json!({"kind": kind, "percentUsed": used + self.spend / tokens_a_point, "resetsAt": timestamp(hour + lasts)})
            })
        });
        self.tell(json!({"type": "measure", "reading": {
            "model": MAIN_MODEL, "window": WINDOW, "agentTypes": BUILT_IN, "rateLimits": limits,
            "compaction": {"at": self.compacts_at},
            "promptCache": self.cached_at.map(|at| json!({"ttl": "1h", "expiresAt": at + HOUR})),
        }}))
    }

    fn tell(&mut self, fact: Value) -> Result<()> {
        self.link.tell(self.now(), fact)
    }

    fn now(&self) -> Millis {
        system::now() - self.behind
    }
}

fn usage(output: u64, write: u64, read: u64) -> Value {
    json!({
        "input_tokens": 3, "output_tokens": output, "cache_read_input_tokens": read,
        "cache_creation_input_tokens": write, "cache_creation": {"ephemeral_1h_input_tokens": write},
    })
}
