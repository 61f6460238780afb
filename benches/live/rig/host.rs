//! A session without Claude Code. A shell in a tmux window is the parent of a real `pw bridge`, whose wire is a pair
//! of named pipes, so that nothing stands between a fact and the bridge.

use std::fs::{self, File};
use std::path::PathBuf;

use pw::claude::usage::ApiUsage;
use pw::claude::wire::{Fact, Hello};
use pw::model::pricing::usage::Usage;

use super::terminal::COLUMNS;
use super::transcript::{MODEL, Transcript};
use super::wire::{self, Wire};
use crate::harness::{Desk, Signal};

/// The size at which the peers are compared.
const LARGE_TRANSCRIPT: usize = 7_000_000;
const LONG_HISTORY: usize = 50_000;
const AGENTS_OF_LONG_HISTORY: usize = 1_000;

const SCRIPT: &str = r#"sh -c 'echo $$ >"$0.pid" && exec pw bridge' "$0" <"$0.facts" >"$0.orders"; exit"#;

pub struct Host<'a> {
    pub pane: String,
    pub bridge: u32,
    pub transcript: Transcript,
    desk: &'a Desk,
    wire: Wire,
    agents: usize,
    agents_tokens: u64,
}

impl<'a> Host<'a> {
    /// Opens a window, which becomes the current one, and waits until its band has the whole transcript.
    pub fn start(desk: &'a Desk, transcript: Transcript) -> Self {
        desk.start_tmux(COLUMNS);
        let stem = desk.root.join(&transcript.session).display().to_string();
        let [facts, orders, pid] = ["facts", "orders", "pid"].map(|extension| format!("{stem}.{extension}"));
        desk.run(&["mkfifo", &facts, &orders]).success();
        let pane = desk.tmux(&["new-window", "-P", "-F", "#{pane_id}", "-n", "host", "sh", "-c", SCRIPT, &stem]);
        let facts = File::options().write(true).open(facts).unwrap();
        let wire = Wire::new(&transcript.session, facts, File::open(orders).unwrap());
        wire.send(Fact::Hello(Box::new(Hello {
            interactive: true,
            can_stop: true,
            has_pw_command: true,
            transcript_path: Some(transcript.path.clone()),
            cwd: desk.project.display().to_string(),
            reading: wire::reading(),
            ..Hello::default()
        })));
        let bridge = desk.until("the bridge", || fs::read_to_string(&pid).ok()?.trim().parse().ok());
        let host = Self { pane, bridge, transcript, desk, wire, agents: 0, agents_tokens: 0 };
        host.expect_pushed();
        host
    }

    pub fn with_short_history(desk: &'a Desk, seed: u64) -> Self {
        Self::start(desk, Transcript::new(desk, seed))
    }

    pub fn with_large_transcript(desk: &'a Desk) -> Self {
        let mut transcript = Transcript::new(desk, 1);
        transcript.grow_to(LARGE_TRANSCRIPT);
        Self::start(desk, transcript)
    }

    /// Its journal has at least `LONG_HISTORY` events: three for each agent, and the main thread's replies.
    pub fn with_long_history(desk: &'a Desk, seed: u64) -> Self {
        let mut transcript = Transcript::new(desk, seed);
        (0..LONG_HISTORY - 3 * AGENTS_OF_LONG_HISTORY).for_each(|_| transcript.reply());
        let mut host = Self::start(desk, transcript);
        for _ in 0..AGENTS_OF_LONG_HISTORY {
            host.launch_agent();
            host.end_agent();
        }
        host.expect_pushed();
        let events = fs::read_to_string(host.journal()).unwrap().lines().count();
        assert!(events >= LONG_HISTORY, "the journal has {events} events");
        host
    }

    /// Tells the bridge what Claude Code would measure now.
    pub fn measure(&self) {
        self.wire.send(Fact::Measure { reading: wire::reading().into() });
    }

    pub fn new_tokens(&self) -> u64 {
        self.transcript.used.new_tokens() + self.agents_tokens
    }

    pub fn journal(&self) -> PathBuf {
        self.desk.state().join(format!("journals/{}.jsonl", self.transcript.session))
    }

    pub fn launch_agent(&mut self) {
        self.agents += 1;
        let id = format!("a{}", self.agents);
        self.wire.send(Fact::spawn(&id, "Explore", "find uses"));
    }

    /// Ends the latest agent. It has no transcript, so this fact alone moves the new tokens.
    pub fn end_agent(&mut self) {
        let (id, tokens) = (format!("a{}", self.agents), 9_550);
        self.agents_tokens += tokens;
        let usage = ApiUsage::of(Usage { output: tokens, ..Usage::default() }, Some(MODEL));
        self.wire.send(Fact::turn_end(&id, Some(&id), Some(usage)));
    }

    /// Ends the conversation and closes its window.
    pub fn end(self) {
        self.wire.send(Fact::End { reason: "prompt_input_exit".to_owned() });
        self.desk.signal(self.bridge, Signal::TERM);
        self.desk.until_true("the window to close", || !self.desk.panes().contains(&self.pane));
    }

    /// Opens the side pane on its fourth tab, which every update changes, and returns its process.
    pub fn open_pane(&self) -> u32 {
        self.desk.pw_in(&self.pane, &["agents", "session"]).success();
        self.desk.until("the pane's process", || self.desk.pw_pids_of("pane").pop())
    }

    /// Waits for tmux to have the session's new tokens.
    pub fn expect_pushed(&self) {
        let pushed = || self.desk.tmux(&["show-options", "-pqv", "-t", &self.pane, "@pw_spend"]);
        self.desk.until_true("the band to be pushed", || pushed() == super::shown(self.new_tokens()));
    }
}
