//! A server of pw's own, for the demo, which reads none of the user's configuration.

use std::path::Path;
use std::process::Command;

use anyhow::Result;

use super::{Script, Tmux};

const CONFIGURATION: &str = "\
set -s exit-unattached on
set -s escape-time 10
set -g default-terminal screen-256color
set -g mouse on
set -g base-index 1
set -g assume-paste-time 0
set -g status-style bg=colour236,fg=colour250
set -g status-left ' pw demo  '
set -g status-right '%H:%M '
set -g window-status-format ' #I:#W#{@pw_mark} '
set -g window-status-current-format '#[bg=colour240,fg=colour255] #I:#W#{@pw_mark} '
set -g pane-border-style fg=colour240
set -g pane-active-border-style fg=colour240
# The client is not the shell's own job, so nothing would wake it.
unbind C-z
";

/// Runs a command, and scrolls back to where its output starts.
const SHOW_FROM_THE_TOP: &str =
    r#""$@"; tmux copy-mode -t "$TMUX_PANE" \; send-keys -t "$TMUX_PANE" -X history-top; read -r _"#;

/// A configuration file with this prefix key. Its server ends with its last client.
pub fn configuration(prefix: &str) -> String {
    Script::default().source(CONFIGURATION).words(&["set", "-g", "prefix", prefix]).text().to_owned()
}

impl Tmux {
    /// The client that starts the server, with one window, for the caller to run.
    pub fn first_client(&self, configuration: &Path, window_name: &str, argv: &[String]) -> Command {
        let mut client = self.command(&["-f"]);
        client.arg(configuration).args(["new-session", "-s", "demo", "-n", window_name, "--"]);
        client.args(argv.iter().map(|word| word.strip_suffix(';').map_or(word.clone(), |rest| format!("{rest}\\;"))));
        client
    }

    /// Adds a window, and leaves the focus where it is.
    pub fn open_window(&self, name: &str, argv: &[String]) -> Result<()> {
        let start = ["new-window", "-d", "-n", name, "--"].map(str::to_owned);
        self.run(Script::default().words(&[&start, argv].concat())).map(drop)
    }

    /// Runs a program in a new pane over `pane`, of which `rows` stay in sight, and returns the new pane. What the program
    /// prints stays until that is hidden. A window that has no room for it goes without.
    pub fn show_above(&self, pane: &str, rows: usize, argv: &[String]) -> Option<String> {
        let height =
            self.run(Script::default().words(&["display-message", "-p", "-t", pane, "#{pane_height}"])).ok()?;
        let size = height.trim().parse::<usize>().ok()?.checked_sub(rows + 1)?.to_string();
        let start = ["split-window", "-dbP", "-F", "#{pane_id}", "-l", &size, "-t", pane, "--"];
        let shell = ["sh", "-c", SHOW_FROM_THE_TOP, "sh"];
        let words: Vec<String> =
            start.into_iter().chain(shell).map(str::to_owned).chain(argv.iter().cloned()).collect();
        Some(self.run(Script::default().words(&words)).ok()?.trim().to_owned())
    }

    pub fn scroll_to_end(&self, pane: &str) {
        self.attempt(Script::default().words(&["send-keys", "-t", pane, "-X", "history-bottom"])).ok();
    }

    /// The user may have closed it already.
    pub fn hide(&self, pane: &str) {
        self.attempt(Script::default().words(&["kill-pane", "-t", pane])).ok();
    }

    /// Does nothing if the user has closed the side pane.
    pub fn press_in_side_pane(&self, owner: &str, keys: &[&str]) -> Result<()> {
        let Some(side) = self.panes()?.all.into_iter().find(|pane| pane.owner.as_deref() == Some(owner)) else {
            return Ok(());
        };
        self.attempt(Script::default().words(&[&["send-keys", "-t", &side.id], keys].concat())).map(drop)
    }

    pub fn prefix(&self) -> Result<String> {
        Ok(self.run(Script::default().words(&["show-options", "-gv", "prefix"]))?.trim().to_owned())
    }

    pub fn detach_all(&self) -> Result<()> {
        self.run(Script::default().words(&["detach-client", "-s", "demo"])).map(drop)
    }
}
