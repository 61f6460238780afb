//! Lives a month of work under given settings, as Claude Code, the API's cache and the keeper would, and writes its
//! transcripts and journals. It uses nothing of pw's: prices and policies are written here again, from the manual.

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::work::{Call, HOUR, Job, MINUTE};
use crate::corpus::dice::Dice;
use crate::harness::Desk;

/// The tools and the system prompt, which all main threads on one model share in the cache.
const SHARED_PREFIX: u64 = 15_000;
const UNCACHED: u64 = 3;

#[derive(Clone, Copy, Debug)]
pub struct Setup {
    pub threshold: u64,
    /// 0 is off.
    pub break_at: u64,
    pub keeper: bool,
    pub main_lifetime: i64,
    pub agent_lifetime: i64,
    pub explore_on_haiku: bool,
    pub general_on_sonnet: bool,
    pub idle_compaction: bool,
}

pub const SHIPPED: Setup = Setup {
    threshold: 650_000,
    break_at: 0,
    keeper: false,
    main_lifetime: HOUR,
    agent_lifetime: 5 * MINUTE,
    explore_on_haiku: false,
    general_on_sonnet: false,
    idle_compaction: true,
};

#[derive(Default)]
pub struct Lived {
    pub usd: f64,
    /// The part of it that no transcript holds: pings, and the requests that wrote summaries.
    pub unseen_usd: f64,
    pub compactions: u64,
    /// Those at the threshold.
    pub interruptions: u64,
    transcripts: Vec<(String, String)>,
    journals: Vec<(String, String)>,
}

/// Input, output, cache write and cache read.
type Tokens = [u64; 4];

struct Thread<'t> {
    job: &'t Job,
    setup: Setup,
    lifetime: i64,
    lived: &'t mut Lived,
    writes_files: bool,
    dice: Dice,
    model: &'static str,
    context: u64,
    /// How much of the context the cache holds, and until when.
    cached: u64,
    expires_at: i64,
    /// The files that it has yet to read again after a compaction.
    to_read_back: Vec<u64>,
    transcript: String,
    journal: String,
}

impl Setup {
    /// As pw's settings and Claude Code's.
    pub fn write(&self, desk: &Desk) {
        let rows = [
            (self.explore_on_haiku, "Explore = { model = \"haiku\" }\n"),
            (self.general_on_sonnet, "general-purpose = { model = \"sonnet\" }\n"),
        ];
        let routes: String = rows.iter().filter(|(is_set, _)| *is_set).map(|(_, row)| *row).collect();
        desk.write_settings(&format!(
            "threshold = {}\nkeep_cache = {}\n[saving]\nbreak_at = {}\n[routes]\n{routes}",
            self.threshold, self.keeper, self.break_at
        ));
        let [main, agents] =
            [self.main_lifetime, self.agent_lifetime].map(|lifetime| if lifetime == HOUR { "1h" } else { "5m" });
        let claude =
            json!({"promptCacheTtl": main, "subagentPromptCacheTtl": agents, "idleCompaction": self.idle_compaction});
        desk.write(".claude/settings.json", claude.to_string());
    }
}

impl Lived {
    pub fn write_transcripts(&self, desk: &Desk) {
        self.transcripts.iter().for_each(|(path, text)| _ = desk.write(format!(".claude/projects/{path}"), text));
    }

    pub fn write_journals(&self, desk: &Desk) {
        let folder = desk.state().join("journals");
        self.journals.iter().for_each(|(session, text)| _ = desk.write(folder.join(format!("{session}.jsonl")), text));
    }
}

pub fn live(month: &[Job], setup: Setup, now: i64, writes_files: bool) -> Lived {
    let mut main_calls: Vec<_> = month.iter().filter(|job| job.agent.is_none()).flat_map(|job| &job.calls).collect();
    main_calls.sort_by_key(|call| call.at);
    let mut lived = Lived::default();
    for (job, seed) in month.iter().zip(1..) {
        let lifetime = if job.agent.is_some() { setup.agent_lifetime } else { setup.main_lifetime };
        let began = json!({"at": job.calls[0].at - 1, "event": {"began": {"project": job.project}}});
        let mut thread = Thread {
            job,
            setup,
            lifetime,
            lived: &mut lived,
            writes_files,
            dice: Dice::new(seed),
            model: "",
            context: job.start,
            cached: 0,
            expires_at: 0,
            to_read_back: Vec::new(),
            transcript: String::new(),
            journal: format!("{}\n{began}\n", json!({"pw_journal": 1})),
        };
        for (index, call) in job.calls.iter().enumerate() {
            let earlier = main_calls[..main_calls.partition_point(|other| other.at < call.at)].iter().rev();
            let mut recent = earlier.take_while(|other| other.at + lifetime > call.at);
            thread.request(call, job.agent.is_none() && recent.any(|other| other.model == call.model));
            if call.ends_turn && job.agent.is_none() {
                let until = job.calls.get(index + 1).map_or(now, |next| next.at);
                let agents = month.iter().filter(|other| other.session == job.session && other.agent.is_some());
                let agent_calls = agents.flat_map(|agent| &agent.calls).map(|call| call.at);
                let quiet_since = agent_calls.filter(|at| *at < until).fold(call.at, i64::max);
                if !thread.take_a_break(quiet_since, until) {
                    thread.idle(call.at, until);
                }
            }
        }
        thread.finish();
    }
    lived
}

impl Thread<'_> {
    fn request(&mut self, call: &Call, is_prefix_warm: bool) {
        let model = match self.job.agent {
            Some((_, "Explore")) if self.setup.explore_on_haiku => "claude-haiku-5-5",
            Some((_, "general-purpose")) if self.setup.general_on_sonnet => "claude-sonnet-5-6",
            _ => call.model,
        };
        if call.at > self.expires_at || model != self.model || call.tools_changed {
            self.cached = if is_prefix_warm && !call.tools_changed { SHARED_PREFIX } else { 0 };
        }
        self.model = model;
        self.context += call.added + self.to_read_back.pop().unwrap_or_default();
        if call.after_manual_compaction || self.context >= self.setup.threshold {
            self.lived.interruptions += u64::from(!call.after_manual_compaction);
            self.compact(call.at - 1500, if call.after_manual_compaction { "manual" } else { "auto" });
        }
        let tokens = [UNCACHED, call.output, self.context - UNCACHED - self.cached, self.cached];
        self.lived.usd += price(model, tokens, self.lifetime);
        // The id is rolled in any case, so that a month is the same with its files and without.
        let id = self.dice.uuid();
        if self.writes_files {
            self.reply(call, &id, tokens);
        }
        (self.cached, self.expires_at) = (self.context - UNCACHED, call.at + self.lifetime);
        self.context += call.output;
    }

    /// Says whether there was one.
    fn take_a_break(&mut self, quiet_since: i64, until: i64) -> bool {
        let (context, at) = (self.cached + UNCACHED, (quiet_since + 3 * MINUTE).min(self.expires_at - 30_000));
        let is_large =
            self.setup.break_at > 0 && context >= self.setup.break_at && context >= 2 * (self.job.start + 11_000);
        let is_due = is_large && at < until && at >= quiet_since + 30_000;
        if is_due {
            self.compact(at, "manual");
            let compacted = json!({"compacted": {"from_wire": true, "reason": "break"}});
            self.journal += &format!("{}\n", json!({"at": at, "event": compacted}));
        }
        is_due
    }

    fn idle(&mut self, from: i64, until: i64) {
        let context = self.cached + UNCACHED;
        if self.lifetime < HOUR {
            return;
        }
        if !self.setup.keeper {
            if self.setup.idle_compaction && context >= 200_000 && until > from + 54 * MINUTE {
                self.compact(from + 54 * MINUTE, "auto");
            }
            return;
        }
        let cost = |tokens| price(self.model, tokens, HOUR);
        let (ping, expiry) = (cost([0, 0, 0, context]), cost([0, 0, context, 0]));
        let compaction = cost([0, 15_000, 0, context]) + cost([0, 0, 90_000, 0]);
        let pings = ((expiry.min(compaction) / ping + 1e-9) as i64).min(12);
        for (turn, at) in (1..=pings + 1).map(|turn| (turn, from + turn * 55 * MINUTE)).filter(|(_, at)| *at < until) {
            if turn <= pings {
                self.unseen("pinged", at, [12, 1, self.context - UNCACHED - self.cached, self.cached], HOUR);
                (self.cached, self.expires_at) = (self.context - UNCACHED, at + HOUR);
            } else if compaction < expiry {
                self.compact(at, "manual");
            }
        }
    }

    fn compact(&mut self, at: i64, trigger: &str) {
        let summary = 4000 + self.dice.below(5000);
        self.unseen("summarised", at, [900, summary, self.context - self.cached, self.cached], 5 * MINUTE);
        let sizes = json!({"trigger": trigger, "preTokens": self.context});
        self.line(at, json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}));
        self.line(
            at,
            json!({"type": "user", "isCompactSummary": true, "message": {"role": "user", "content": "summary"}}),
        );
        self.context = self.job.start + summary + 1000 + self.dice.below(7000);
        (self.cached, self.expires_at) = (SHARED_PREFIX.min(self.job.start), at + self.lifetime);
        self.to_read_back = (0..10).map(|_| self.dice.below(1800)).collect();
        self.lived.compactions += 1;
    }

    fn unseen(&mut self, event: &str, at: i64, tokens @ [input, output, write, read]: Tokens, lifetime: i64) {
        let usd = price(self.model, tokens, lifetime);
        (self.lived.usd, self.lived.unseen_usd) = (self.lived.usd + usd, self.lived.unseen_usd + usd);
        let write_1h = if lifetime == HOUR { write } else { 0 };
        let usage = json!({"input": input, "output": output, "write": write, "write_1h": write_1h, "read": read});
        let id = format!("{} {}", self.dice.uuid(), self.job.session);
        let charge = json!({"id": id, "agent": null, "model": self.model, "usage": usage});
        self.journal += &format!("{}\n", json!({"at": at, "event": {event: charge}}));
    }

    fn reply(&mut self, call: &Call, id: &str, [input, output, write, read]: Tokens) {
        let id = format!("{}{}", id.replace('-', ""), &self.job.session[..8]);
        let write_1h = if self.lifetime == HOUR { write } else { 0 };
        let usage = json!({
            "input_tokens": input,
            "output_tokens": output,
            "cache_creation_input_tokens": write,
            "cache_read_input_tokens": read,
            "cache_creation": {"ephemeral_5m_input_tokens": write - write_1h, "ephemeral_1h_input_tokens": write_1h},
        });
        let block = match call.ends_turn {
            true => json!({"type": "text", "text": "done"}),
            false => {
                json!({"type": "tool_use", "id": format!("toolu_{id}"), "name": "Read", "input": {"file_path": "a.rs"}})
            }
        };
        let message = json!({"id": format!("msg_{id}"), "model": self.model, "content": [block], "usage": usage});
        self.line(call.at, json!({"type": "assistant", "message": message}));
    }

    fn line(&mut self, at: i64, mut line: Value) {
        line["timestamp"] =
            DateTime::from_timestamp_millis(at).unwrap().to_rfc3339_opts(SecondsFormat::Millis, true).into();
        (line["sessionId"], line["cwd"]) = (self.job.session.as_str().into(), self.job.project.into());
        if let Some((id, _)) = &self.job.agent {
            (line["agentId"], line["isSidechain"]) = (id.as_str().into(), true.into());
        }
        self.transcript += &format!("{line}\n");
    }

    fn finish(self) {
        let (session, lived) = (&self.job.session, self.lived);
        let base = format!("{}/{session}", self.job.project.replace('/', "-"));
        if let Some((id, kind)) = &self.job.agent {
            lived
                .transcripts
                .push((format!("{base}/subagents/agent-{id}.meta.json"), json!({"agentType": kind}).to_string()));
            lived.transcripts.push((format!("{base}/subagents/agent-{id}.jsonl"), self.transcript));
        } else {
            lived.transcripts.push((format!("{base}.jsonl"), self.transcript));
            lived.journals.push((session.clone(), self.journal));
        }
    }
}

pub fn price(model: &str, tokens: Tokens, lifetime: i64) -> f64 {
    let [input, output, write, read] = tokens.map(|count| count as f64);
    let (per_input, per_output, per_read) = match model {
        model if model.starts_with("claude-opus-5-5") => (4.0, 20.0, 0.2),
        model if model.starts_with("claude-sonnet-5-6") => (2.0, 10.0, 0.1),
        _ if input + write + read > 100_000.0 => (0.5, 2.5, 0.05),
        _ => (0.1, 0.5, 0.01),
    };
    let per_write = per_input * if lifetime == HOUR { 2.0 } else { 1.25 };
    (input * per_input + output * per_output + write * per_write + read * per_read) / 1e6
}
