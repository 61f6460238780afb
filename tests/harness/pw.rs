//! pw on a desk: setting it up, and reading what it shows.

use pw::store::paths::Paths;
use serde_json::{Value, json};

use super::desk::Desk;
use super::script::{Gate, Step};

impl Desk {
    /// Runs `pw setup` with these settings. `/usage` is off, as it costs seconds of processor time.
    #[track_caller]
    pub fn set_up(self, settings: &str) -> Self {
        self.configure(settings);
        self.pw(&["setup"]).success();
        self
    }

    /// Replaces the settings, with `/usage` off unless they name it.
    pub fn configure(&self, settings: &str) {
        let quiet = if settings.contains("model_limits") { "" } else { "model_limits = false\n" };
        self.write_settings(&format!("{quiet}{settings}\n"));
    }

    /// Opens a terminal in tmux with Claude Code in it, waits for the band, and returns Claude Code's pid.
    #[track_caller]
    pub fn start(&self, columns: u16, flags: &[&str]) -> u32 {
        self.open(columns);
        self.claude_with_band(flags)
    }

    #[track_caller]
    pub fn claude_with_band(&self, flags: &[&str]) -> u32 {
        let pid = self.claude(flags);
        self.until_true("the session's band", || self.client().format("#{@pw_host}") == Some(pid.to_string()));
        self.expect(&["Context"]);
        pid
    }

    /// Types a prompt, and waits out its turn.
    #[track_caller]
    pub fn turn(&self, pid: u32, prompt: &str, last_reply: &str) {
        self.type_line(prompt);
        self.expect_turn_to_end(pid, last_reply);
    }

    /// Waits until the reply is on the screen and in the transcript, and Claude Code is idle.
    #[track_caller]
    pub fn expect_turn_to_end(&self, pid: u32, last_reply: &str) {
        self.expect(&[last_reply]);
        self.expect_in_transcript(last_reply.trim_start_matches("● "));
        self.expect_status(pid, "idle");
    }

    /// Lets an agent end once the turn that launched it is over, and waits out the turn that its end starts.
    #[track_caller]
    pub fn finish_agent_after(&self, pid: u32, last_reply: &str, gate: &Gate) {
        self.expect(&[last_reply]);
        gate.open();
        self.expect_turn_to_end(pid, "● ok");
    }

    /// Waits for `pw show --json` of a conversation to satisfy `check`, and returns it.
    #[track_caller]
    pub fn shown(&self, session: &str, check: impl Fn(&Value) -> bool) -> Value {
        let mut last = Value::Null;
        let found = self.poll_while_working(|| {
            last = serde_json::from_str(&self.pw(&["show", session, "--json"]).stdout).unwrap_or_default();
            check(&last).then_some(())
        });
        let screens: Vec<_> = self.clients().iter().map(|client| client.screen()).collect();
        assert!(found.is_some(), "gave up waiting for the record\n{last:#}\n{}\n{}", screens.join("\n"), self.log());
        last
    }

    /// `pw sessions --json`
    #[track_caller]
    pub fn sessions(&self) -> Vec<Value> {
        self.pw_json(&["sessions", "--json"]).as_array().unwrap().clone()
    }

    pub fn side_panes(&self) -> Vec<String> {
        let listed = self.tmux(&["list-panes", "-a", "-F", "#{?#{@pw_owner},#{pane_id},}"]);
        listed.split_whitespace().map(str::to_owned).collect()
    }

    pub fn state(&self) -> std::path::PathBuf {
        self.home.join(if cfg!(target_os = "macos") { "Library/Application Support/pw" } else { ".local/state/pw" })
    }

    /// Where the desk's pw keeps its files, for tests that read them through the library.
    pub fn paths(&self) -> Paths {
        Paths { state: self.state(), ..Paths::under(&self.home) }
    }

    /// What pw has logged.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.state().join("log")).unwrap_or_default()
    }
}

impl Step {
    /// Adds a call that launches an agent, which then runs the script of that name.
    pub fn agent(self, kind: &str, description: &str, script: &str) -> Self {
        self.tool(
            "Agent",
            json!({"subagent_type": kind, "description": description, "prompt": format!("run:{script}")}),
        )
    }
}
