//! Starts Claude Code on a desk, and reads what it keeps in the home.

use std::fs;
use std::path::PathBuf;

use chrono::{Days, Utc};
use serde_json::Value;

use super::client::{Client, Cursor};
use super::desk::Desk;
use super::{programs, transcripts};

impl Client<'_> {
    /// Starts Claude Code from the shell in the active pane, waits until it takes input, and returns its pid.
    /// Edits need no permission, unless `flags` has a `--permission-mode`.
    #[track_caller]
    pub fn claude(&self, flags: &[&str]) -> u32 {
        programs::require_claude();
        let mut argv = vec!["claude"];
        if !flags.contains(&"--permission-mode") {
            argv.extend(["--permission-mode", "acceptEdits"]);
        }
        argv.extend(flags);
        let earlier = self.desk.claude_pids();
        let (server, pane) = self.focus();
        self.type_line(&shlex::try_join(argv).unwrap());

        // A session's record gains a status once its interface is mounted.
        let pid = self.desk.until("Claude Code to start", || {
            let mut fresh = self.desk.claude_pids().into_iter().filter(|pid| !earlier.contains(pid));
            fresh.find(|&pid| self.desk.claude_record(pid).is_some_and(|record| record["status"].is_string()))
        });
        self.desk.until_true("Claude Code's prompt", || {
            Cursor::read(self.desk, server, &pane).is_some_and(|cursor| cursor.row.starts_with('❯'))
        });
        pid
    }
}

impl Desk {
    #[track_caller]
    pub fn claude(&self, flags: &[&str]) -> u32 {
        self.client().claude(flags)
    }

    /// The id of the conversation that a running Claude Code is in.
    #[track_caller]
    pub fn session_id(&self, pid: u32) -> String {
        self.until("Claude Code's session id", || Some(self.claude_record(pid)?["sessionId"].as_str()?.to_owned()))
    }

    /// Waits for Claude Code to report itself `idle`, `busy` or `waiting`.
    #[track_caller]
    pub fn expect_status(&self, pid: u32, status: &str) {
        self.until_true(&format!("Claude Code to be {status}"), || {
            self.claude_record(pid).is_some_and(|record| record["status"] == status)
        });
    }

    /// The main threads' transcripts. Claude Code writes a reply a moment after it shows it.
    pub fn transcripts(&self) -> Vec<PathBuf> {
        self.all_transcripts().into_iter().filter(|path| !path.iter().any(|part| part == "subagents")).collect()
    }

    /// Waits for a reply that starts with this text to reach a transcript.
    #[track_caller]
    pub fn expect_in_transcript(&self, reply: &str) {
        let text = format!(r#""text":{}"#, Value::from(reply));
        self.until_true(&format!("{reply:?} in a transcript"), || {
            transcripts::have(&self.home.join(".claude/projects"), text.strip_suffix('"').unwrap())
        });
    }

    /// Copies the only conversation to every third day before today, as if it had been lived again and again.
    pub fn copy_to_earlier_days(&self, session: &str, copies: u64) {
        let path = self.transcripts().remove(0);
        let transcript = fs::read_to_string(&path).unwrap();
        for copy in 1..=copies {
            let (id, day) = (format!("{copy:08}{}", &session[8..]), Utc::now().date_naive() - Days::new(3 * copy - 1));
            let mut parts = transcript.split("\"timestamp\":\"");
            let start = parts.next().unwrap().to_owned();
            let dated = parts.fold(start, |text, part| format!("{text}\"timestamp\":\"{day}{}", &part[10..]));
            let text = dated.replace(session, &id).replace("\"msg_", &format!("\"msg_{copy}x"));
            self.write(path.with_file_name(format!("{id}.jsonl")), text);
        }
    }

    pub fn agent_transcripts(&self) -> Vec<PathBuf> {
        self.all_transcripts().into_iter().filter(|path| path.iter().any(|part| part == "subagents")).collect()
    }

    fn all_transcripts(&self) -> Vec<PathBuf> {
        self.files(".claude/projects", "jsonl")
    }

    fn claude_record(&self, pid: u32) -> Option<Value> {
        serde_json::from_slice(&fs::read(self.home.join(format!(".claude/sessions/{pid}.json"))).ok()?).ok()
    }
}
