//! Starting Claude Code in a tmux window of pw's making, and bringing the user to it.

use std::env;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;

use anyhow::{Context as _, Result};

use crate::model::card::PaneRef;
use crate::tmux::Tmux;

/// They describe the terminal, the folder or the Claude Code that is being left.
const NOT_PASSED_ON: [&str; 9] =
    ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "TMUX", "TMUX_PANE", "PWD", "CLAUDECODE"];
const ACCOUNT: &str = "CLAUDE_CONFIG_DIR";
/// A pane closes with its program, which would take a message about bad arguments with it.
const KEEP_A_FAILURE_IN_SIGHT: &str = r#"claude "$@" || { printf '\n%s' "$0"; read -r _; }"#;

/// This process's environment, for a new window: a server that already runs has one of its own.
pub fn environment() -> Vec<(String, String)> {
    let readable =
        env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    // tmux cannot unset a variable for one window, so the usual account is named by an empty value.
    let usual_account = env::var_os(ACCOUNT).is_none().then(|| (ACCOUNT.to_owned(), String::new()));
    readable.filter(|(name, _)| !NOT_PASSED_ON.contains(&name.as_str())).chain(usual_account).collect()
}

/// Claude Code as the one program of a pane, for the caller to add arguments to.
pub fn claude_in_own_pane() -> Command {
    let mut shell = Command::new("sh");
    shell.args(["-c", KEEP_A_FAILURE_IN_SIGHT, &press_enter()]);
    if env::var_os(ACCOUNT).is_some_and(|folder| folder.is_empty()) {
        shell.env_remove(ACCOUNT);
    }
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
