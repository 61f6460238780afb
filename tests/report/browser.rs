//! A page in a real Chromium, driven by its DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;
use std::{env, thread};

use serde_json::{Value, json};

use crate::harness::Desk;

const PATIENCE: Duration = Duration::from_secs(120);
const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic --no-first-run \
                     --disable-background-networking --disable-component-update --disable-sync \
                     --use-mock-keychain";

pub struct Browser {
    process: Child,
    messages: Receiver<Value>,
    /// The protocol's session for the one tab.
    tab: Option<Value>,
    events: Vec<Value>,
}

impl Browser {
    pub fn open(desk: &Desk, page: &Path) -> Self {
        let name = env::var_os("PW_TEST_CHROMIUM").unwrap_or_else(|| "chromium".into());
        let program =
            env::split_paths(&env::var_os("PATH").unwrap()).map(|folder| folder.join(&name)).find(|path| path.exists());
        let mut command = desk.command("/bin/sh");
        // Chromium takes commands on descriptor 3, and answers on 4.
        command.args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1"#]);
        command.arg(program.expect("chromium is missing: install it, or name its binary in PW_TEST_CHROMIUM"));
        command.args(FLAGS.split_whitespace()).arg(format!("--user-data-dir={}", desk.root.join("chromium").display()));
        // Its sandbox refuses to start as root.
        command.args(rustix::process::geteuid().is_root().then_some("--no-sandbox"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (answers, (sender, messages)) = (BufReader::new(process.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || {
            answers
                .split(0)
                .map_while(|text| serde_json::from_slice(&text.ok()?).ok())
                .try_for_each(|one| sender.send(one).ok())
        });

        let mut browser = Self { process, messages, tab: None, events: Vec::new() };
        let target = browser.call("Target.createTarget", json!({"url": "about:blank"}))["targetId"].take();
        browser.tab = Some(
            browser.call("Target.attachToTarget", json!({"targetId": target, "flatten": true}))["sessionId"].take(),
        );
        for domain in ["Page", "Network", "Log", "Runtime"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Page.navigate", json!({"url": format!("file://{}", page.display())}));
        browser.eval(
            "new Promise(done => document.readyState == 'complete' ? done() : addEventListener('load', () => done()))",
        );
        browser
    }

    pub fn eval(&mut self, script: &str) -> Value {
        let mut answer =
            self.call("Runtime.evaluate", json!({"expression": script, "returnByValue": true, "awaitPromise": true}));
        assert!(answer["exceptionDetails"].is_null(), "{script}\n{answer:#}");
        answer["result"]["value"].take()
    }

    /// `theme` is the system's: `light` or `dark`.
    pub fn emulate(&mut self, width: u32, theme: &str) {
        self.call(
            "Emulation.setDeviceMetricsOverride",
            json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false}),
        );
        self.call(
            "Emulation.setEmulatedMedia",
            json!({"features": [{"name": "prefers-color-scheme", "value": theme}]}),
        );
    }

    /// The parameters of each event of this name so far.
    pub fn events(&self, name: &str) -> Vec<&Value> {
        self.events.iter().filter(|event| event["method"] == name).map(|event| &event["params"]).collect()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let mut command = json!({"id": 1, "method": method, "params": params});
        self.tab.iter().for_each(|tab| command["sessionId"] = tab.clone());
        write!(self.process.stdin.as_ref().unwrap(), "{command}\0").unwrap();
        loop {
            let mut message =
                self.messages.recv_timeout(PATIENCE).unwrap_or_else(|why| panic!("Chromium, at {method}: {why}"));
            assert!(message["error"].is_null(), "{method}: {message}");
            if message["id"] == 1 {
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}
