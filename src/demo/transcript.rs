//! Transcripts, written where and as Claude Code writes them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use crate::model::Millis;
use crate::store::files::{self, cannot_write};

pub struct Transcript {
    /// The main thread's file.
    pub path: PathBuf,
    pub project: PathBuf,
    session: String,
    lines: u64,
}

impl Transcript {
    pub fn new(config: &Path, project: PathBuf, session: &str) -> Self {
        let folder = project.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let path = config.join("projects").join(folder).join(format!("{session}.jsonl"));
        Self { path, project, session: session.to_owned(), lines: 0 }
    }

    /// Returns the prompt's id.
    pub fn prompt(&mut self, at: Millis, text: &str) -> Result<String> {
        let id = self.next_id();
        self.append(at, None, json!({"type": "user", "promptId": id, "message": {"role": "user", "content": text}}))?;
        Ok(id)
    }

    pub fn reply(&mut self, at: Millis, agent: Option<&str>, model: &str, effort: &Value, usage: Value) -> Result<()> {
        let message = json!({"id": self.next_id(), "role": "assistant", "model": model, "usage": usage});
        self.append(at, agent, json!({"type": "assistant", "effort": effort, "message": message}))
    }

    fn next_id(&self) -> String {
        format!("{}-{}", self.session, self.lines)
    }

    fn append(&mut self, at: Millis, agent: Option<&str>, mut line: Value) -> Result<()> {
        (line["uuid"], line["sessionId"]) = (json!(self.next_id()), json!(self.session));
        (line["cwd"], line["timestamp"]) = (json!(self.project), json!(timestamp(at)));
        self.lines += 1;
        let of_agent = |id| self.path.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        let path = agent.map_or_else(|| self.path.clone(), of_agent);
        files::appendable(&path)?.write_all(format!("{line}\n").as_bytes()).with_context(|| cannot_write(&path))
    }
}

pub fn timestamp(at: Millis) -> String {
    DateTime::from_timestamp_millis(at).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}
