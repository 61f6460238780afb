//! Starting Claude Code in a tmux window of pw's making, and bringing the user to it.

use std::env;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::model::live::card::PaneRef;
use crate::tmux::{Launcher, Tmux};

/// They describe the terminal, the folder or the Claude Code that is being left.
const NOT_PASSED_ON: [&str; 9] =
    ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "TMUX", "TMUX_PANE", "PWD", "CLAUDECODE"];
/// They say whose files are meant. pw's keys give those that are not set an empty value.
const CHOOSE_THE_ACCOUNT: [&str; 4] = ["CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "PW_LANG"];
/// A pane closes with its program, which would take a message about bad arguments with it.
const KEEP_A_FAILURE_IN_SIGHT: &str = r#"claude "$@" || { printf '\n%s' "$0"; read -r _; }"#;

/// This process's environment, for a new window: a server that already runs has one of its own.
pub fn environment() -> Vec<(String, String)> {
    let readable =
        env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let is_passed_on = |name: &str| !NOT_PASSED_ON.contains(&name) && !unset().any(|unset| unset == name);
    let passed_on = readable.filter(|(name, _)| is_passed_on(name));
    passed_on.map(|(name, value)| (name.clone(), Launcher::for_any_folder(&name, value))).collect()
}

/// The command of a new window. tmux can add variables for one window but remove none, and the server may have those
/// of another account.
pub fn as_this_account<'w>(argv: impl IntoIterator<Item = &'w str>) -> Vec<String> {
    let script: String = unset().map(|name| format!("unset {name}; ")).chain([r#"exec "$@""#.to_owned()]).collect();
    let own = argv.into_iter().map(str::to_owned);
    ["sh", "-c", &script, "sh"].map(str::to_owned).into_iter().chain(own).collect()
}

fn unset() -> impl Iterator<Item = &'static str> {
    CHOOSE_THE_ACCOUNT.into_iter().filter(|name| env::var_os(name).is_none_or(|value| value.is_empty()))
}

/// Claude Code as the one program of a pane, for the caller to add arguments to.
pub fn claude_in_own_pane() -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", KEEP_A_FAILURE_IN_SIGHT, &press_enter()]);
    shell
}

pub fn press_enter() -> String {
    say!("Pulsa Intro para cerrar.", "Press Enter to close.")
}

pub fn has_terminal() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Outside tmux: gives this terminal to the session that has the pane. It returns only if it fails.
pub fn enter(place: &PaneRef) -> Result<()> {
    let tmux = Tmux::of(&place.server);
    tmux.select(&place.pane)?;
    Err(tmux.command(&["attach-session", "-t", &place.pane]).env_remove("TMUX").exec()).context("tmux")
}
