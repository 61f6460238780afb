//! The imitation of Claude Code and its plugin: what it holds, what it tells the bridge, and how it obeys.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};

use super::link::Link;
use super::thread::{PREAMBLE, Reply, SUMMARY_TOKENS, Thread, usage};
use super::transcript::{Transcript, timestamp};
use super::week;
use crate::model::limits::Reading;
use crate::model::settings::routes::{BUILT_IN, REST};
use crate::model::{HOUR, Millis};
use crate::os::system;
use crate::store::paths::Paths;

const WINDOW: u64 = 1_000_000;
/// Claude Code compacts this far below its compaction window.
const RESERVE: u64 = 33_000;
const MODELS: [&str; 4] = ["claude-fable-5-2", "claude-opus-5-5", "claude-sonnet-5-5", "claude-haiku-5-5"];
const MAIN_MODEL: &str = MODELS[1];
const BRANCH: &str = "main";

/// What an agent is sent to do.
pub struct Assignment {
    pub id: &'static str,
    pub kind: &'static str,
    pub task: String,
    pub parent: Option<&'static str>,
    /// The calls that it makes, round and round, and about how many tokens each one's result has.
    pub calls: &'static [&'static str],
    pub tokens: u64,
}

struct Agent {
    assignment: Assignment,
    thread: Thread,
    calls_made: usize,
}

pub struct Host {
    pub link: Link,
    /// How far its clock is behind the real one, while it acts out the session's past.
    pub behind: Millis,
    transcript: Transcript,
    main: Thread,
    /// Those that run.
    agents: BTreeMap<&'static str, Agent>,
    /// From the bridge's last `settings` order.
    routes: Value,
    compacts_at: u64,
    usd: f64,
    /// The weekly limit as this session found it, if it tells of the limits.
    week: Option<Reading>,
}

impl Host {
    pub fn new(link: Link, paths: &Paths, project: &Path, session: &str, behind: Millis) -> Result<Self> {
        fs::create_dir_all(project)?;
        Ok(Self {
            link,
            behind,
            transcript: Transcript::new(&paths.claude, project.to_owned(), session, BRANCH),
            main: Thread::new(None, MAIN_MODEL, json!("high")),
            agents: BTreeMap::new(),
            routes: Value::Null,
            compacts_at: WINDOW - RESERVE,
            usd: 0.0,
            week: None,
        })
    }

    /// Makes it tell of the account's limits.
    pub fn subscribe(&mut self, paths: &Paths) -> Result<()> {
        self.week = week::last_reading(paths)?;
        Ok(())
    }

    pub fn hello(&mut self) -> Result<()> {
        let Transcript { path, project, .. } = &self.transcript;
        self.tell(
            json!({"type": "hello", "interactive": true, "canStop": true, "hasPwCommand": true, "transcriptPath": path, "cwd": project}),
        )?;
        self.tell(json!({"type": "plan_tool"}))
    }

    pub fn set_state(&mut self, status: &str) -> Result<()> {
        self.tell(json!({"type": "state", "state": {"status": status, "waitingFor": say!("permiso", "permission")}}))
    }

    pub fn prompt(&mut self, text: &str) -> Result<()> {
        let at = self.now();
        let id = self.main.prompt(&mut self.transcript, at, text)?;
        self.tell(json!({"type": "prompt", "promptId": id, "text": text, "origin": "composer"}))?;
        self.set_state("busy")
    }

    pub fn command(&mut self, command: &str, args: &str) -> Result<()> {
        self.tell(json!({"type": "command", "command": command, "args": args}))
    }

    /// A request of the main thread.
    pub fn reply(&mut self, reply: Reply) -> Result<()> {
        let at = self.now();
        self.main.request(&mut self.transcript, at, reply)?;
        self.usd += self.main.take_usd();
        self.measure()
    }

    /// A request of each agent that runs.
    pub fn let_agents_work(&mut self) -> Result<()> {
        let at = self.now();
        for Agent { assignment, thread, calls_made } in self.agents.values_mut() {
            let call = Reply::Call(assignment.calls[*calls_made % assignment.calls.len()], assignment.tokens);
            thread.request(&mut self.transcript, at, call)?;
            self.usd += thread.take_usd();
            *calls_made += 1;
        }
        Ok(())
    }

    pub fn is_running(&self, agent: &str) -> bool {
        self.agents.contains_key(agent)
    }

    pub fn plan(&mut self, titles: &[String], done: usize) -> Result<()> {
        let status = |index: usize| ["completed", "in_progress", "pending"][(index.cmp(&done) as isize + 1) as usize];
        let steps: Value =
            titles.iter().enumerate().map(|(n, title)| json!({"title": title, "status": status(n)})).collect();
        self.tell(json!({"type": "plan", "call": {"tool_use_id": format!("plan-{done}"), "steps": steps}}))
    }

    /// Starts an agent on the model and the effort that the routing table has for its type.
    pub fn spawn(&mut self, assignment: Assignment) -> Result<()> {
        let (Assignment { id, kind, task, parent, .. }, at) = (&assignment, self.now());
        let route = self.routes.get(kind.to_lowercase()).unwrap_or(&self.routes[REST]);
        let inherited = parent.and_then(|id| self.agents.get(id)).map_or(self.main.model, |up| up.thread.model);
        let routed = route["model"].as_str().and_then(|alias| MODELS.into_iter().find(|model| model.contains(alias)));
        let mut thread = Thread::new(Some(id), routed.unwrap_or(inherited), route["effort"].clone());
        self.tell(json!({
            "type": "spawn", "agentId": id, "subagentType": kind, "description": task, "parentAgentId": parent,
            "model": thread.model, "routedFrom": routed.map(|_| inherited),
        }))?;
        let prompt = say!("Tienes que {task} en src/import. Sé breve.", "Please {task} in src/import. Report briefly.");
        thread.prompt(&mut self.transcript, at, &prompt)?;
        self.agents.insert(id, Agent { assignment, thread, calls_made: 0 });
        Ok(())
    }

    /// An agent that the user has stopped gives no answer.
    pub fn finish(&mut self, id: &str, answer: &str) -> Result<()> {
        let at = self.now();
        let Some(agent) = self.agents.get_mut(id) else { return Ok(()) };
        agent.thread.request(&mut self.transcript, at, Reply::Answer(answer))?;
        self.usd += agent.thread.take_usd();
        self.end_turn(Some(id), "answer")
    }

    /// Ends an agent's turn, or with `None` the main thread's.
    pub fn end_turn(&mut self, agent: Option<&str>, reason: &str) -> Result<()> {
        self.tell(
            json!({"type": "turn_end", "turnId": self.transcript.next_id(), "agentId": agent, "reason": reason}),
        )?;
        match agent {
            Some(id) => self.agents.retain(|running, _| *running != id),
            None => self.set_state("idle")?,
        }
        Ok(())
    }

    pub fn is_full(&self) -> bool {
        self.main.context >= self.compacts_at
    }

    pub fn is_compacted(&self) -> bool {
        self.main.context == 0
    }

    /// `reason` is that of the bridge's order, if it gave one.
    pub fn compact(&mut self, trigger: &str, reason: &Value) -> Result<()> {
        let at = self.now();
        let before = self.main.compact(&mut self.transcript, at)?;
        let summary = say!(
            "# Resumen\n\nEl importador cargaba cada archivo entero. Ahora lee por filas; falta revisarlo.",
            "# Summary\n\nThe importer loaded each file whole. It now reads row by row; the review is still open."
        );
        self.tell(json!({
            "type": "compacted", "trigger": trigger, "tokensBefore": before, "tokensAfter": SUMMARY_TOKENS,
            "usage": usage(SUMMARY_TOKENS, 0, before), "summary": summary, "reason": reason,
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
            "stop_agent" => self.end_turn(Some(order["agentId"].as_str().unwrap_or_default()), "aborted")?,
            "measure" => self.measure()?,
            task @ ("ping" | "compact") => {
                if task == "ping" {
                    self.tell(json!({"type": "pinged", "usage": usage(4, 0, self.main.context)}))?;
                } else {
                    self.compact("plugin", &order["reason"])?;
                }
                self.main.cached_at = Some(self.now());
                self.measure()?;
                self.tell(json!({"type": "kept", "isDone": true, "reason": order["reason"]}))?;
            }
            _ => {}
        }
        Ok(order["text"].as_str().or(order["error"].as_str()).map(str::to_owned))
    }

    fn measure(&mut self) -> Result<()> {
        let limits = self.week.as_ref().map(|week| {
            let (points, hour) = (self.usd / week::USD_PER_POINT, system::now() / HOUR * HOUR);
            let renewal = week.resets_at.map(timestamp);
            json!([
                {"kind": "five_hour", "percentUsed": (4.0 * points).floor(), "resetsAt": timestamp(hour + 2 * HOUR)},
                {"kind": "seven_day", "percentUsed": (week.percent + points).floor(), "resetsAt": renewal},
            ])
        });
        self.tell(json!({"type": "measure", "reading": {
            "model": MAIN_MODEL, "window": WINDOW, "agentTypes": BUILT_IN, "rateLimits": limits,
            "startingContext": PREAMBLE.map(|(id, tokens)| json!({"id": id, "tokens": tokens})),
            "compaction": {"at": self.compacts_at},
            "promptCache": self.main.cached_at.map(|at| json!({"ttl": "1h", "expiresAt": at + HOUR})),
        }}))
    }

    fn tell(&mut self, fact: Value) -> Result<()> {
        self.link.tell(self.now(), fact)
    }

    fn now(&self) -> Millis {
        system::now() - self.behind
    }
}
