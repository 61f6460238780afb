//! A thread of an imitated conversation: its context, its cache, and the lines that it leaves in its transcript.

use anyhow::Result;
use serde_json::{Value, json};

use super::transcript::Transcript;
use crate::model::pricing::prices::Prices;
use crate::model::pricing::usage::Usage;
use crate::model::{HOUR, Millis, digest};

/// What a thread reads before any work: the system prompt, the tools and `CLAUDE.md`.
pub const PREAMBLE: [(&str, u64); 3] = [("system_tools", 9_400), ("system_prompt", 3_100), ("memory_files", 1_700)];
pub const SUMMARY_TOKENS: u64 = 11_840;

/// What a request is answered with.
pub enum Reply<'r> {
    /// A call as Claude Code shows it, such as `Read(src/main.rs)`, and about how many tokens its result has.
    Call(&'r str, u64),
    Answer(&'r str),
}

pub struct Thread {
    pub model: &'static str,
    pub context: u64,
    /// When it last used its cache.
    pub cached_at: Option<Millis>,
    agent: Option<&'static str>,
    effort: Value,
    /// What the next request adds to the context.
    added: u64,
    /// The id of the call whose result is still to be written.
    open_call: Option<String>,
    /// What its requests have cost since that was last asked.
    usd: f64,
}

impl Thread {
    pub fn new(agent: Option<&'static str>, model: &'static str, effort: Value) -> Self {
        Self { model, context: 0, cached_at: None, agent, effort, added: preamble(), open_call: None, usd: 0.0 }
    }

    /// Returns the prompt's id.
    pub fn prompt(&mut self, transcript: &mut Transcript, at: Millis, text: &str) -> Result<String> {
        self.added += text.len() as u64 / 3;
        transcript.prompt(at, self.agent, text)
    }

    pub fn request(&mut self, transcript: &mut Transcript, at: Millis, reply: Reply) -> Result<()> {
        if let Some(call) = self.open_call.take() {
            transcript.result(at, self.agent, &call)?;
        }
        // Uneven, and yet the same in every run.
        let noise = digest(&self.context.to_string());
        let is_warm = self.cached_at.replace(at).is_some_and(|then| at - then < HOUR);
        let (output, read) = (120 + noise % 400, if is_warm { self.context } else { 0 });
        self.context += std::mem::replace(&mut self.added, output);
        let (block, stop_reason) = match reply {
            Reply::Answer(text) => (json!({"type": "text", "text": text}), "end_turn"),
            Reply::Call(call, tokens) => {
                self.added += tokens + noise % 700;
                (tool_use(self.open_call.insert(transcript.next_id()), call), "tool_use")
            }
        };
        let usage = usage(output, self.context - read, read);
        let message = json!({"model": self.model, "content": [block], "stop_reason": stop_reason, "usage": usage});
        self.pay(output, self.context - read, read);
        transcript.reply(at, self.agent, &self.effort, message)
    }

    pub fn take_usd(&mut self) -> f64 {
        std::mem::take(&mut self.usd)
    }

    fn pay(&mut self, output: u64, write: u64, read: u64) {
        let usage = Usage { output, write, write_1h: write, read, ..Usage::default() };
        self.usd += Prices::default().of(self.model).map_or(0.0, |price| price.cost(usage));
    }

    /// Returns the context that there was.
    pub fn compact(&mut self, transcript: &mut Transcript, at: Millis) -> Result<u64> {
        let before = std::mem::take(&mut self.context);
        self.pay(SUMMARY_TOKENS, 0, before);
        (self.added, self.open_call) = (preamble() + SUMMARY_TOKENS, None);
        transcript.compaction(at, before, SUMMARY_TOKENS).map(|()| before)
    }
}

fn preamble() -> u64 {
    PREAMBLE.iter().map(|(_, tokens)| tokens).sum()
}

fn tool_use(id: &str, call: &str) -> Value {
    let (tool, target) = call.trim_end_matches(')').split_once('(').unwrap_or((call, ""));
    let (name, field) = match tool {
        "Bash" => (tool, "command"),
        "Grep" => (tool, "pattern"),
        "Update" => ("Edit", "file_path"),
        _ => (tool, "file_path"),
    };
    json!({"type": "tool_use", "id": id, "name": name, "input": {field: target}})
}

pub fn usage(output: u64, write: u64, read: u64) -> Value {
    json!({
        "input_tokens": 3, "output_tokens": output, "cache_read_input_tokens": read,
        "cache_creation_input_tokens": write, "cache_creation": {"ephemeral_1h_input_tokens": write},
    })
}
