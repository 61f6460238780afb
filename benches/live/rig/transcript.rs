//! A main transcript that grows as Claude Code's does, with the truth about its tokens.

use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

use chrono::{SecondsFormat, Utc};

use crate::dice::Dice;
use crate::harness::{Desk, Usage};

pub const MODEL: &str = "claude-opus-5-5";
const FRESH_CONTEXT: u64 = 20_000;
/// Under the smallest window that a peer may assume.
const FULL_CONTEXT: u64 = 190_000;

pub struct Transcript {
    pub path: PathBuf,
    pub session: String,
    pub context: u64,
    pub used: Usage,
    pub bytes: usize,
    cwd: String,
    dice: Dice,
    file: File,
}

impl Transcript {
    pub fn new(desk: &Desk, seed: u64) -> Self {
        let (mut dice, cwd) = (Dice::new(seed), desk.project.display().to_string());
        let session = dice.uuid();
        let path = desk.write(format!(".claude/projects/{}/{session}.jsonl", cwd.replace('/', "-")), "");
        let file = File::options().append(true).open(&path).unwrap();
        let mut new = Self { path, session, context: FRESH_CONTEXT, used: Usage::default(), bytes: 0, cwd, dice, file };
        new.prompt();
        new.reply();
        new
    }

    pub fn prompt(&mut self) {
        self.line("user", r#""message":{"role":"user","content":"tidy the parser"}"#);
    }

    /// Requests up to a size, most of which is tool results.
    pub fn grow_to(&mut self, bytes: usize) {
        while self.bytes < bytes {
            self.tool_result(30_000);
            self.reply();
        }
    }

    /// Moves both the context and the new tokens.
    pub fn reply(&mut self) {
        let read = if self.context > FULL_CONTEXT { FRESH_CONTEXT } else { self.context };
        let usage = Usage::new(3, self.dice.skewed(40, 2_000), self.dice.skewed(200, 4_000), read);
        (self.context, self.used) = (usage.context(), self.used + usage);
        let (id, command, Usage { input, output, cache_write, cache_read }) =
            (self.dice.roll(), self.dice.text(40, 400), usage);
        let usage = format!(
            r#"{{"input_tokens":{input},"cache_creation_input_tokens":{cache_write},"cache_read_input_tokens":{cache_read},"output_tokens":{output},"service_tier":"standard","cache_creation":{{"ephemeral_1h_input_tokens":{cache_write},"ephemeral_5m_input_tokens":0}}}}"#
        );
        let body = format!(
            r#""message":{{"id":"msg_{id}","type":"message","role":"assistant","model":"{MODEL}","content":[{{"type":"tool_use","id":"toolu_{id}","name":"Bash","input":{{"command":"{command}"}}}}],"stop_reason":"tool_use","usage":{usage}}},"requestId":"req_{id}","effort":"medium""#
        );
        self.line("assistant", &body);
    }

    pub fn tool_result(&mut self, most_bytes: u64) {
        let output = self.dice.text(200, most_bytes);
        let body = format!(
            r#""message":{{"role":"user","content":[{{"tool_use_id":"toolu_0","type":"tool_result","content":"{output}"}}]}},"toolUseResult":{{"stdout":"{output}","stderr":""}}"#
        );
        self.line("user", &body);
    }

    fn line(&mut self, kind: &str, body: &str) {
        let (uuid, now) = (self.dice.uuid(), Utc::now().to_rfc3339_opts(SecondsFormat::Millis, true));
        let Self { cwd, session, .. } = &*self;
        let line = format!(
            r#"{{"isSidechain":false,{body},"type":"{kind}","uuid":"{uuid}","timestamp":"{now}","cwd":"{cwd}","sessionId":"{session}","version":"2.1.358"}}"#
        ) + "\n";
        self.file.write_all(line.as_bytes()).unwrap();
        self.bytes += line.len();
    }
}
