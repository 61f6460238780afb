//! Transcripts, written where and as Claude Code writes them.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use crate::model::Millis;
use crate::model::books::usage_log::project_folder;
use crate::store::files::{self, cannot_write};

pub struct Transcript {
    /// The main thread's file.
    pub path: PathBuf,
    pub project: PathBuf,
    session: String,
    branch: &'static str,
    lines: u64,
}

impl Transcript {
    pub fn new(config: &Path, project: PathBuf, session: &str, branch: &'static str) -> Self {
        let folder = project_folder(&project.to_string_lossy());
        let path = config.join("projects").join(folder).join(format!("{session}.jsonl"));
        Self { path, project, session: session.to_owned(), branch, lines: 0 }
    }

    /// Returns the prompt's id.
    pub fn prompt(&mut self, at: Millis, agent: Option<&str>, text: &str) -> Result<String> {
        let id = self.next_id();
        self.append(at, agent, json!({"type": "user", "promptId": id, "message": {"role": "user", "content": text}}))?;
        Ok(id)
    }

    pub fn reply(&mut self, at: Millis, agent: Option<&str>, effort: &Value, mut message: Value) -> Result<()> {
        (message["id"], message["role"]) = (json!(self.next_id()), json!("assistant"));
        self.append(at, agent, json!({"type": "assistant", "effort": effort, "message": message}))
    }

    /// Its text does not matter: pw takes a lone result's size from the next reply's counts.
    pub fn result(&mut self, at: Millis, agent: Option<&str>, call_id: &str) -> Result<()> {
        let content = json!([{"type": "tool_result", "tool_use_id": call_id, "content": "…"}]);
        self.append(at, agent, json!({"type": "user", "message": {"role": "user", "content": content}}))
    }

    pub fn compaction(&mut self, at: Millis, before: u64, after: u64) -> Result<()> {
        let sizes = json!({"preTokens": before, "postTokens": after});
        self.append(at, None, json!({"type": "system", "subtype": "compact_boundary", "compactMetadata": sizes}))
    }

    pub fn link_pull_request(&mut self, at: Millis, number: u64) -> Result<()> {
        self.append(at, None, json!({"type": "pr-link", "prNumber": number}))
    }

    pub fn next_id(&self) -> String {
        format!("{}-{}", self.session, self.lines)
    }

    fn append(&mut self, at: Millis, agent: Option<&str>, mut line: Value) -> Result<()> {
        (line["uuid"], line["sessionId"]) = (json!(self.next_id()), json!(self.session));
        (line["cwd"], line["timestamp"]) = (json!(self.project), json!(timestamp(at)));
        line["gitBranch"] = json!(self.branch);
        self.lines += 1;
        let of_agent = |id| self.path.with_extension("").join(format!("subagents/agent-{id}.jsonl"));
        let path = agent.map_or_else(|| self.path.clone(), of_agent);
        files::appendable(&path)?.write_all(format!("{line}\n").as_bytes()).with_context(|| cannot_write(&path))
    }
}

pub fn timestamp(at: Millis) -> String {
    DateTime::from_timestamp_millis(at).unwrap_or_default().to_rfc3339_opts(SecondsFormat::Millis, true)
}
