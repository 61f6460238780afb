//! The list of live sessions, and finding, resuming and restoring past ones.

mod interrupted;
mod list;
mod moving;
mod picker;
mod search;

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::*;

/// A past conversation's transcript, written line by line.
struct Past {
    id: String,
    project: PathBuf,
    day: u32,
    lines: Vec<Value>,
}

impl Past {
    /// The higher its number, from 1 to 9, the later it took place.
    fn new(number: u32, project: &Path, prompt: &str) -> Self {
        let id = format!("{0}{0}{0}{0}abcd-0000-4000-8000-000000000000", number);
        Self { id, project: project.to_owned(), day: number, lines: Vec::new() }.user(json!(prompt))
    }

    fn user(self, content: Value) -> Self {
        self.message("user", json!({"role": "user", "content": content}))
    }

    /// It costs $0.82, and leaves 101,000 tokens to write again.
    fn reply(self, block: Value) -> Self {
        let usage = json!({
            "input_tokens": 0,
            "output_tokens": 1_000,
            "cache_creation_input_tokens": 100_000,
            "cache_creation": {"ephemeral_1h_input_tokens": 100_000},
        });
        let id = format!("msg_{}_{}", self.id, self.lines.len());
        self.message(
            "assistant",
            json!({"id": id, "role": "assistant", "model": "claude-opus-5-5", "content": [block], "usage": usage}),
        )
    }

    fn says(self, text: &str) -> Self {
        self.reply(json!({"type": "text", "text": text}))
    }

    fn message(self, kind: &str, message: Value) -> Self {
        let uuid = |index: usize| format!("00000000-0000-4000-8000-{}{index:011}", self.day);
        let (index, at) = (self.lines.len(), format!("2026-03-0{}T10:00:00.000Z", self.day));
        let line = json!({
            "type": kind, "message": message, "uuid": uuid(index), "parentUuid": index.checked_sub(1).map(uuid),
            "timestamp": at, "cwd": self.project, "sessionId": self.id, "isSidechain": false, "version": "2.1.358",
        });
        self.line(line)
    }

    fn line(mut self, line: Value) -> Self {
        self.lines.push(line);
        self
    }

    fn save(&self, desk: &Desk) -> PathBuf {
        self.save_in(desk, ".claude")
    }

    fn save_in(&self, desk: &Desk, account: &str) -> PathBuf {
        let folder = self.project.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let text: String = self.lines.iter().map(|line| format!("{line}\n")).collect();
        desk.write(format!("{account}/projects/{folder}/{}.jsonl", self.id), text)
    }
}

/// Makes a folder that Claude Code trusts.
fn another_project(desk: &Desk, name: &str) -> PathBuf {
    let (project, config) = (desk.root.join(name), desk.home.join(".claude.json"));
    fs::create_dir_all(&project).unwrap();
    let mut known: Value = serde_json::from_slice(&fs::read(&config).unwrap()).unwrap();
    known["projects"][project.to_str().unwrap()] = json!({"hasTrustDialogAccepted": true});
    desk.write(config, known.to_string());
    project
}

/// Waits for so many live sessions, all with their context and window known, and returns them.
#[track_caller]
fn expect_sessions(desk: &Desk, count: usize) -> Vec<Value> {
    let are_ready = |all: &Vec<Value>| {
        all.len() == count && all.iter().all(|one| one["context"].is_u64() && one["tmux_window"].is_string())
    };
    desk.until(&format!("{count} sessions"), || Some(desk.sessions()).filter(are_ready))
}
