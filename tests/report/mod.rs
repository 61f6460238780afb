//! `pw report`, through the binary. This file has what its tests share: transcripts in few words.

mod agreement;
mod bad_input;
mod blocks;
mod branches;
mod browser;
mod choosing;
mod counting;
mod damage;
mod generated;
mod groupings;
mod ledger;
mod machines;
mod migration;
mod moved;
mod output;
mod page;
mod prices;
mod real_host;
mod why;

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::harness::{Desk, Output};

const OPUS: &str = "claude-opus-5-5";
const SONNET: &str = "claude-sonnet-5-6";

fn english() -> Desk {
    Desk::builder().env("PW_LANG", "en").build()
}

/// The folder of the account's ledger.
fn ledger_folder(desk: &Desk) -> PathBuf {
    desk.state().join("ledger").join(pw::store::paths::Paths::under(&desk.home).account())
}

/// One line of a reply, whose only tokens are these of output.
#[derive(Clone)]
struct Reply(Value);

fn reply(id: &str, output: u64) -> Reply {
    Reply(json!({
        "type": "assistant",
        "timestamp": "2026-12-01T12:00:00.000Z",
        "cwd": "/home/ana/shop",
        "message": {
            "id": id,
            "model": OPUS,
            "content": [{"type": "text", "text": "TEXT"}],
            "usage": {"input_tokens": 0, "output_tokens": output},
        },
    }))
}

impl Reply {
    fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0[key] = value.into();
        self
    }

    fn at(self, timestamp: &str) -> Self {
        self.with("timestamp", timestamp)
    }

    fn model(mut self, model: &str) -> Self {
        self.0["message"]["model"] = model.into();
        self
    }

    fn usage(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.0["message"]["usage"][key] = value.into();
        self
    }

    fn line(&self) -> String {
        format!("{}\n", self.0)
    }
}

/// Writes a file at this path inside the account's `projects`.
fn file(desk: &Desk, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
    desk.write(Path::new(".claude/projects").join(path), content)
}

fn transcript(desk: &Desk, path: &str, replies: &[Reply]) -> PathBuf {
    file(desk, path, replies.iter().map(Reply::line).collect::<String>())
}

fn append(path: &Path, content: impl AsRef<[u8]>) {
    File::options().append(true).open(path).unwrap().write_all(content.as_ref()).unwrap();
}

#[track_caller]
fn run(desk: &Desk, args: &[&str]) -> Output {
    desk.pw(&[&["report"], args].concat())
}

/// A report that cannot make a file longer than 1,024 bytes.
fn on_a_full_disk(desk: &Desk, args: &[&str]) -> Output {
    let script = "set -o pipefail; (trap '' XFSZ; ulimit -f 1; exec pw report \"$@\") | cat";
    desk.run(&[&["bash", "-c", script, "-"], args].concat())
}

/// A report as JSON, and its warnings.
#[track_caller]
fn warned(desk: &Desk, args: &[&str]) -> (Value, String) {
    let output = run(desk, &[args, &["--json"]].concat());
    let warnings = output.stderr.clone();
    (output.json(), warnings)
}

/// A report as JSON, which must come with no warning.
#[track_caller]
fn report(desk: &Desk, args: &[&str]) -> Value {
    let (report, warnings) = warned(desk, args);
    assert_eq!(warnings, "");
    report
}

fn all_tokens(report: &Value) -> u64 {
    report["totals"]["totalTokens"].as_u64().unwrap()
}

#[track_caller]
fn total(desk: &Desk) -> u64 {
    all_tokens(&report(desk, &[]))
}

/// These keys of each row.
fn columns(rows: &Value, keys: &[&str]) -> Value {
    rows.as_array().unwrap().iter().map(|row| keys.iter().map(|key| row[key].clone()).collect::<Value>()).collect()
}

#[track_caller]
fn assert_has(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
