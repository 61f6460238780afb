//! A real bridge that a test feeds in the plugin's place, for tests that have no need of Claude Code.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::thread;
use std::time::Duration;

use pw::claude::usage::ApiUsage;
use pw::claude::wire::{CompactionRules, Fact, FactWriter, Hello, Measure, RateLimit};
use pw::model::pricing::usage::Usage;
use pw::os::system::now;
use serde::Serialize;
use serde_json::Value;

use super::desk::Desk;

const MODEL: &str = "claude-opus-5-5";
const NO_NEWS: Fact = Fact::TurnStart { agent_id: None, is_typed: false };

pub struct StandIn {
    bridge: Child,
    /// Outside tmux, the process that stands for Claude Code. In tmux that is the pane's shell.
    host: Option<Child>,
    from_bridge: BufReader<ChildStdout>,
    /// Every order so far but the acknowledgements.
    orders: Vec<Value>,
    writer: FactWriter,
}

impl StandIn {
    /// A session in a pane of the user's server, with a million-token window that compacts at 650,000.
    pub fn start(desk: &Desk, pane: &str, project: &str, context: u64) -> Self {
        Self::on_server(desk, "default", pane, project, context)
    }

    pub fn on_server(desk: &Desk, server: &str, pane: &str, project: &str, context: u64) -> Self {
        let format = "#{pane_pid} #{socket_path},#{pid},0";
        let found = desk.run(&["tmux", "-L", server, "display-message", "-p", "-t", pane, format]).success();
        let (host, tmux) = found.trim_end().split_once(' ').unwrap();
        let session = format!("00000000-0000-4000-8000-{host:0>12}");
        let mut stand_in = Self::new(desk.command("pw").env("TMUX", tmux).env("TMUX_PANE", pane), host, &session);
        stand_in.tell(hello(&desk.root.join(project)));
        stand_in.measure(context, 1_000_000, 650_000);
        // The bridge calls tmux from another thread, after its answers.
        let is_unwanted =
            fs::read_to_string(desk.settings_path()).is_ok_and(|text| text.contains("auto_attach = false"));
        let shown = ["tmux", "-L", server, "display-message", "-p", "-t", pane, "#{@pw_context}|#{@pw_rows}"];
        desk.until_true("the session's band", || {
            let shown = desk.run(&shown).success().replace(['.', ','], "");
            is_unwanted || shown.trim().strip_prefix(&format!("{context}|")).is_some_and(|rows| !rows.is_empty())
        });
        stand_in
    }

    /// An interactive conversation outside tmux, in a project of the same name.
    pub fn outside(desk: &Desk, session: &str) -> Self {
        Self::outside_as(desk, session, &mut desk.command("pw"))
    }

    pub fn outside_as(desk: &Desk, session: &str, pw: &mut Command) -> Self {
        let host = desk.command("sleep").arg("600").spawn().unwrap();
        let mut stand_in = Self::new(pw, &host.id().to_string(), session);
        stand_in.host = Some(host);
        stand_in.tell(hello(&desk.project.join(session)));
        stand_in
    }

    fn new(pw: &mut Command, host: &str, session: &str) -> Self {
        pw.args(["bridge", "--host", host]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut bridge = pw.spawn().unwrap();
        let from_bridge = BufReader::new(bridge.stdout.take().unwrap());
        Self { bridge, host: None, from_bridge, orders: Vec::new(), writer: FactWriter::new(session) }
    }

    pub fn measure(&mut self, context: u64, window: u64, compacts_at: u64) {
        // Of two readings of the context in one millisecond, the first stands.
        thread::sleep(Duration::from_millis(1));
        let reading = Measure {
            tokens: Some(context),
            window: Some(window),
            model: Some(MODEL.to_owned()),
            compaction: Some(CompactionRules::at(compacts_at)),
            ..Measure::default()
        };
        self.tell(Fact::Measure { reading: reading.into() });
    }

    pub fn prompt(&mut self, text: &str) {
        self.tell(Fact::typed_prompt(format!("p{}", self.writer.sent), text));
    }

    pub fn spawn(&mut self, description: &str) {
        self.tell(Fact::spawn(description, "Explore", description));
    }

    pub fn finish(&mut self, description: &str) {
        self.tell(Fact::turn_end(description, Some(description), None));
    }

    pub fn wait_for_the_user(&mut self) {
        self.tell(Fact::state("waiting", Some("permission prompt")));
    }

    /// As `/clear` does.
    pub fn begin_another_conversation(&mut self) {
        self.tell(Fact::End { reason: "clear".to_owned() });
        self.writer.session.replace_range(..8, &format!("{:08}", self.writer.sent));
        self.tell(hello(Path::new("/")));
    }

    pub fn spend(&mut self, turn: &str, output: u64) {
        let usage = ApiUsage::of(Usage { output, ..Usage::default() }, Some(MODEL));
        self.tell(Fact::turn_end(turn, None, Some(usage)));
    }

    /// A reply that came with this share of the week used.
    pub fn week(&mut self, percent: u32) {
        self.spend(&format!("week {}", self.writer.sent), 1);
        let rate_limits = vec![RateLimit::new("seven_day", percent.into(), None)];
        self.tell(Fact::Measure { reading: Measure { rate_limits, ..Measure::default() }.into() });
    }

    /// Waits for an order that has this text in it.
    #[track_caller]
    pub fn expect_order(&mut self, desk: &Desk, text: &str) {
        desk.until_true(&format!("an order with {text}"), || {
            self.send(NO_NEWS);
            self.orders.iter().any(|order| order.to_string().contains(text))
        });
    }

    /// Returns once the bridge has left tmux.
    pub fn end(mut self) {
        self.send(Fact::End { reason: "prompt_input_exit".to_owned() });
    }

    /// Returns once the bridge has acted on the fact, which it does between one answer and the next but one. tmux
    /// hears of it a little later.
    pub fn tell(&mut self, fact: impl Serialize) {
        self.send(fact);
        for _ in 0..2 {
            self.send(NO_NEWS);
        }
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.bridge.stdin.as_ref().unwrap().write_all(bytes).unwrap();
    }

    fn send(&mut self, fact: impl Serialize) {
        let line = self.writer.line(now(), &fact);
        self.write(line.as_bytes());
        for line in (&mut self.from_bridge).lines() {
            let order: Value = serde_json::from_str(&line.unwrap()).unwrap();
            if order["seq"] == self.writer.sent {
                return;
            }
            self.orders.push(order);
        }
        panic!("the bridge ended");
    }
}

fn hello(folder: &Path) -> Fact {
    Fact::Hello(Box::new(Hello { interactive: true, cwd: folder.display().to_string(), ..Hello::default() }))
}

impl Drop for StandIn {
    fn drop(&mut self) {
        for child in self.host.iter_mut().chain([&mut self.bridge]) {
            child.kill().ok();
            child.wait().ok();
        }
    }
}
