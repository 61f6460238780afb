//! The plugin's end of the wire, to a real `pw bridge`.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, Command, Stdio};
use std::thread;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use crate::claude::wire::VERSION;
use crate::model::Millis;
use crate::os::system;

pub struct Link {
    input: ChildStdin,
    session: String,
    sent: u64,
    acknowledged: u64,
}

impl Link {
    /// Starts a bridge, which ends with the link. `hear` gets each of its orders, and `None` once it is gone.
    pub fn start(session: &str, hear: impl Fn(Option<Value>) + Send + 'static) -> Result<Self> {
        let mut command = Command::new(system::own_program());
        command.arg("bridge").stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut bridge = command.spawn().context("pw bridge")?;
        let (input, output) = bridge.stdin.take().zip(bridge.stdout.take()).expect("both are piped");
        thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.filter_map(|line| serde_json::from_str(&line).ok()).for_each(|order| hear(Some(order)));
            bridge.wait().ok();
            hear(None);
        });
        Ok(Self { input, session: session.to_owned(), sent: 0, acknowledged: 0 })
    }

    pub fn tell(&mut self, at: Millis, mut fact: Value) -> Result<()> {
        self.sent += 1;
        (fact["v"], fact["session"], fact["at"]) = (json!(VERSION), json!(self.session), json!(at));
        (fact["seq"], fact["ack"]) = (json!(self.sent), json!(true));
        self.input.write_all(format!("{fact}\n").as_bytes()).context("pw bridge")
    }

    /// The bridge acknowledges every fact, in order.
    pub fn acknowledge(&mut self) {
        self.acknowledged += 1;
    }

    pub fn is_heard(&self) -> bool {
        self.acknowledged == self.sent
    }
}
