//! The status lines that pw is compared with, each set up to do no more than read the transcript and show its tokens.

use std::env::{self, consts};
use std::fs::File;
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use super::meter;
use super::terminal::COLUMNS;
use super::transcript::{MODEL, Transcript};
use crate::harness::Desk;

const CCLINE_SETTINGS: &str = r#"
theme = "own"
style = { mode = "plain", separator = " | " }

[[segments]]
id = "context_window"
enabled = true
icon = { plain = "", nerd_font = "" }
colors = {}
styles = { text_bold = false }
options = {}
"#;

pub struct Peer {
    pub name: &'static str,
    command: Command,
}

impl Peer {
    /// Its native binary, without the Node launcher that npm puts before it.
    pub fn ccline(desk: &Desk) -> Self {
        desk.write(".claude/ccline/config.toml", CCLINE_SETTINGS);
        let system = if consts::OS == "macos" { "darwin" } else { consts::OS };
        let processor = if consts::ARCH == "aarch64" { "arm64" } else { "x64" };
        // Where its install script puts it, and its launcher looks first.
        let link = desk.home.join(".claude/ccline/ccline");
        symlink(installed(&format!("@cometix/ccline-{system}-{processor}/ccline")), &link).unwrap();
        let command = desk.command(link);
        Self { name: "CCometixLine's binary", command }
    }

    /// The `ccline` that npm puts on the `PATH`.
    pub fn ccline_from_npm(desk: &Desk) -> Self {
        Self { name: "CCometixLine through npm's launcher", command: node(desk, "@cometix/ccline/bin/ccline.js") }
    }

    pub fn ccstatusline(desk: &Desk) -> Self {
        let line = json!([{"id": "1", "type": "context-length"}, {"id": "2", "type": "tokens-total"}]);
        desk.write(".config/ccstatusline/settings.json", json!({"version": 4, "lines": [line]}).to_string());
        let mut command = node(desk, "ccstatusline/dist/ccstatusline.js");
        // Without the width, it starts `ps` again and again in search of a terminal.
        command.env("CCSTATUSLINE_WIDTH", COLUMNS.to_string());
        Self { name: "ccstatusline", command }
    }

    /// The processor time of one refresh. Its input has no token counts, so the right context shows that it has read
    /// the transcript.
    pub fn refresh(&mut self, desk: &Desk, transcript: &Transcript) -> Duration {
        let input = json!({
            "session_id": transcript.session,
            "transcript_path": transcript.path,
            "cwd": desk.project,
            "workspace": {"current_dir": desk.project},
            "model": {"id": MODEL, "display_name": "Opus"},
        });
        let input = File::open(desk.write(desk.root.join("status.json"), input.to_string())).unwrap();
        let meter::Run { cpu, printed, .. } = meter::run(self.command.stdin(input));
        // Both round to thousands with one decimal, and CCometixLine adds the last reply's output.
        let context = transcript.context as f64 / 1e3;
        let figures = printed.split(|c: char| !c.is_ascii_digit() && !".k".contains(c));
        let is_right = figures
            .filter_map(|figure| figure.strip_suffix('k')?.parse::<f64>().ok())
            .any(|thousands| (-0.1..2.1).contains(&(thousands - context)));
        assert!(is_right, "{} does not show a context of {}: {printed}", self.name, transcript.context);
        cpu
    }
}

fn node(desk: &Desk, script: &str) -> Command {
    let path = env::var_os("PATH").unwrap_or_default();
    let node = env::split_paths(&path).map(|folder| folder.join("node")).find(|node| node.is_file());
    let mut command = desk.command(node.expect("Node.js is missing"));
    command.arg(installed(script));
    command
}

fn installed(file: &str) -> PathBuf {
    let path = PathBuf::from(format!("{}/.tools/peers/node_modules/{file}", env!("CARGO_MANIFEST_DIR")));
    assert!(path.exists(), "{} is missing: run scripts/bench", path.display());
    path
}
