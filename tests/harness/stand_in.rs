//! A real bridge that a test feeds in the plugin's place, with a pane's shell for its Claude Code.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::UNIX_EPOCH;

use serde_json::{Value, json};

use crate::harness::Desk;

pub struct StandIn {
    bridge: Child,
    orders: BufReader<ChildStdout>,
    session: String,
    sent: u64,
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
        let mut command = desk.command("pw");
        command.args(["bridge", "--host", host]).env("TMUX", tmux).env("TMUX_PANE", pane);
        let mut bridge = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let orders = BufReader::new(bridge.stdout.take().unwrap());
        let mut stand_in = Self { bridge, orders, session: format!("00000000-0000-4000-8000-{host:0>12}"), sent: 0 };
        stand_in.tell(json!({"type": "hello", "interactive": true, "cwd": desk.root.join(project)}));
        stand_in.measure(context, 1_000_000, 650_000);
        stand_in
    }

    pub fn measure(&mut self, context: u64, window: u64, compacts_at: u64) {
        let reading =
            json!({"tokens": context, "window": window, "model": "claude-opus-5-5", "compaction": {"at": compacts_at}});
        self.tell(json!({"type": "measure", "reading": reading}));
    }

    pub fn prompt(&mut self, text: &str) {
        self.tell(json!({"type": "prompt", "promptId": format!("p{}", self.sent), "text": text, "origin": "composer"}));
    }

    pub fn spawn(&mut self, description: &str) {
        self.tell(
            json!({"type": "spawn", "agentId": description, "subagentType": "Explore", "description": description}),
        );
    }

    pub fn finish(&mut self, description: &str) {
        self.tell(json!({"type": "turn_end", "turnId": description, "agentId": description, "reason": "answer"}));
    }

    pub fn wait_for_the_user(&mut self) {
        self.tell(json!({"type": "state", "state": {"status": "waiting", "waitingFor": "permission prompt"}}));
    }

    /// As `/clear` does.
    pub fn begin_another_conversation(&mut self) {
        self.tell(json!({"type": "end", "reason": "clear"}));
        self.session.replace_range(..8, &format!("{:08}", self.sent));
        self.tell(json!({"type": "hello", "interactive": true, "cwd": "/"}));
    }

    /// Returns once the bridge has left tmux.
    pub fn end(mut self) {
        self.send(json!({"type": "end", "reason": "prompt_input_exit"}));
    }

    /// Returns once the bridge has acted on the fact, which it does between one answer and the next but one.
    pub fn tell(&mut self, fact: Value) {
        self.send(fact);
        for _ in 0..2 {
            self.send(json!({"type": "turn_start"}));
        }
    }

    fn send(&mut self, mut fact: Value) {
        self.sent += 1;
        let at = UNIX_EPOCH.elapsed().unwrap().as_millis();
        let Value::Object(envelope) = json!({"v": 1, "session": self.session, "at": at, "seq": self.sent, "ack": true})
        else {
            unreachable!()
        };
        fact.as_object_mut().unwrap().extend(envelope);
        writeln!(self.bridge.stdin.as_ref().unwrap(), "{fact}").unwrap();
        let mut orders = (&mut self.orders).lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
        assert!(orders.any(|order| order["seq"] == self.sent), "the bridge ended");
    }
}

impl Drop for StandIn {
    fn drop(&mut self) {
        self.bridge.kill().ok();
        self.bridge.wait().ok();
    }
}
