//! Calls to the `claude` program.

use std::io::ErrorKind;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, bail, ensure};

use crate::os::child;
use crate::text::excerpt;

/// The oldest version on which the plugin has been tried.
pub const OLDEST: [u32; 3] = [2, 1, 358];
const PATIENCE: Duration = Duration::from_secs(30);

pub fn run(args: &[&str]) -> Result<String> {
    run_as(None, args)
}

/// As the account in that folder, or with `None` as this process's.
pub fn run_as(account: Option<&Path>, args: &[&str]) -> Result<String> {
    let mut command = Command::new("claude");
    match account {
        // Naming the usual folder would make Claude Code look for `.claude.json` inside it.
        Some(folder) if dirs::home_dir().is_some_and(|home| home.join(".claude") == folder) => {
            command.env_remove("CLAUDE_CONFIG_DIR")
        }
        folder => command.envs(folder.map(|folder| ("CLAUDE_CONFIG_DIR", folder))),
    };
    // It is no part of the session or the pane from which it is called.
    command.args(args).env_remove("TMUX").env_remove("TMUX_PANE").env_remove("CLAUDECODE");
    let typed = args.join(" ");
    let finished = child::run(command, "", PATIENCE).map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(say!(
            "no encuentro Claude Code: instálalo con `npm install -g @anthropic-ai/claude-code`",
            "cannot find Claude Code: install it with `npm install -g @anthropic-ai/claude-code`"
        )),
        _ => anyhow!("claude {typed}: {error}"),
    })?;
    ensure!(finished.succeeded, "claude {typed}: {}", excerpt(&finished.text, 300));
    Ok(finished.text)
}

pub fn version() -> Result<String> {
    run(&["--version"])
}

/// The installed version, if the plugin can run on it.
pub fn check_version() -> Result<String> {
    let printed = version()?;
    let numbers =
        |word: &str| word.split(['.', '-']).take(3).map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>();
    let found = printed.split_whitespace().find_map(|word| Some((word, numbers(word).filter(|all| all.len() == 3)?)));
    match found {
        Some((version, numbers)) if numbers[..] >= OLDEST[..] => Ok(version.to_owned()),
        _ => {
            let (found, oldest) = (excerpt(&printed, 40), OLDEST.map(|part| part.to_string()).join("."));
            bail!(say!(
                "el plugin necesita Claude Code {oldest} o posterior, y este es {found}: ejecuta `claude update`",
                "the plugin needs Claude Code {oldest} or later, and this is {found}: run `claude update`"
            ))
        }
    }
}

/// The text of `/usage`. It takes a few seconds, and makes no model call.
pub fn usage() -> Result<String> {
    run(&["-p", "/usage", "--safe-mode", "--no-session-persistence"])
}
