//! The plugin's end of the wire, for tests of the bridge that have no need of Claude Code.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::harness::Desk;

pub struct Plugin {
    /// Stands for Claude Code's process.
    pub host: Child,
    pub bridge: Child,
    session: String,
    to_bridge: ChildStdin,
    from_bridge: BufReader<ChildStdout>,
    seq: u64,
    /// Every order so far but the acknowledgements.
    pub orders: Vec<Value>,
}

impl Plugin {
    /// Starts a bridge outside tmux, and introduces an interactive conversation to it.
    pub fn start(desk: &Desk, session: &str) -> Self {
        Self::start_as(desk, session, &mut desk.command("pw"))
    }

    pub fn start_as(desk: &Desk, session: &str, pw: &mut Command) -> Self {
        let host = desk.command("sleep").arg("600").spawn().unwrap();
        pw.args(["bridge", "--host", &host.id().to_string()]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut bridge = pw.spawn().unwrap();
        let (to_bridge, from_bridge) = (bridge.stdin.take().unwrap(), BufReader::new(bridge.stdout.take().unwrap()));
        let mut plugin =
            Self { host, bridge, session: session.to_owned(), to_bridge, from_bridge, seq: 0, orders: Vec::new() };
        plugin.ask(json!({"type": "hello", "interactive": true, "cwd": desk.project.join(session)}));
        plugin
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.to_bridge.write_all(bytes).unwrap();
    }

    /// Sends a fact, and returns its acknowledgement.
    pub fn ask(&mut self, mut fact: Value) -> Value {
        self.seq += 1;
        let at = UNIX_EPOCH.elapsed().unwrap().as_millis() as u64;
        let envelope = json!({"v": 1, "session": self.session, "at": at, "seq": self.seq, "ack": true});
        fact.as_object_mut().unwrap().extend(envelope.as_object().unwrap().clone());
        self.write(format!("{fact}\n").as_bytes());
        loop {
            let mut line = String::new();
            assert!(self.from_bridge.read_line(&mut line).unwrap() > 0, "the bridge has ended");
            let order: Value = serde_json::from_str(&line).unwrap();
            if order["type"] == "ack" && order["seq"] == self.seq {
                return order;
            }
            self.orders.push(order);
        }
    }

    pub fn spend(&mut self, turn: &str, output: u64) {
        let usage = json!({"output_tokens": output, "model": "claude-opus-5-5"});
        self.ask(json!({"type": "turn_end", "turnId": turn, "reason": "answer", "usage": usage}));
    }

    /// A reply that came with this share of the week used.
    pub fn week(&mut self, percent: u32) {
        self.spend(&format!("week {}", self.seq), 1);
        self.ask(
            json!({"type": "measure", "reading": {"rateLimits": [{"kind": "seven_day", "percentUsed": percent}]}}),
        );
    }

    /// Waits for an order that has this text in it.
    #[track_caller]
    pub fn expect_order(&mut self, desk: &Desk, text: &str) {
        desk.until_true(&format!("an order with {text}"), || {
            self.ask(json!({"type": "turn_start"}));
            self.orders.iter().any(|order| order.to_string().contains(text))
        });
    }
}
