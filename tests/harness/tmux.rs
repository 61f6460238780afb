//! A desk's two tmux servers.
//!
//! The inner one is the user's, on the default socket of the desk's `TMUX_TMPDIR`. The outer one stands for terminal
//! windows: `capture-pane` leaves out status lines, so the inner server's clients run in its panes.

use super::client::Client;
use super::desk::Desk;
use super::programs;
use super::run::Output;

pub const ROWS: u16 = 50;

/// What the inner server needs in order to be driven by a program. The test's own configuration follows it.
const INNER_CONF: &str = "\
# A login shell would take PATH from /etc/profile.
set -g default-command 'exec /bin/sh'
# Keys that arrive together would be taken for a paste, and miss their bindings.
set -g assume-paste-time 0
set -s escape-time 10
";

const OUTER_CONF: &str = "\
set -g status off
set -g default-terminal screen-256color
set -g remain-on-exit on
";

#[derive(Clone, Copy)]
pub(super) enum Server {
    Inner,
    Outer,
}

impl Desk {
    /// Runs a command that must succeed on the user's tmux server, and returns its output less the last newline.
    #[track_caller]
    pub fn tmux(&self, args: &[&str]) -> String {
        let text = self.try_tmux(args).success();
        text.strip_suffix('\n').unwrap_or(&text).to_owned()
    }

    #[track_caller]
    pub fn try_tmux(&self, args: &[&str]) -> Output {
        self.tmux_on(Server::Inner, args)
    }

    /// Starts the user's tmux server with a session named `main` and no client, unless it is running.
    pub fn start_tmux(&self, columns: u16) {
        if self.try_tmux(&["has-session"]).status.success() {
            return;
        }
        let conf = self.write_tmux_conf();
        let (columns, rows) = (columns.to_string(), ROWS.to_string());
        self.tmux(&["-f", &conf, "new-session", "-d", "-s", "main", "-x", &columns, "-y", &rows]);
        // tmux 3.2a can ignore those two flags. Unsetting `window-size` lets the window follow its clients again.
        self.tmux(&["resize-window", "-x", &columns, "-y", &rows, ";", "set", "-wu", "window-size"]);
    }

    /// Opens a terminal attached to the session `main`. A second call gives a second client.
    pub fn open(&self, columns: u16) -> Client<'_> {
        self.start_tmux(columns);
        self.attach("main", columns)
    }

    /// Opens a terminal attached to a tmux session that exists.
    pub fn attach(&self, session: &str, columns: u16) -> Client<'_> {
        let tmux = programs::tmux();
        let client = self.terminal(columns, &[tmux.to_str().unwrap(), "-u", "-T", "RGB", "attach", "-t", session]);
        self.until_true("the client to attach", || {
            client.format("#{client_width}") == Some(columns.to_string()) && !client.screen().trim().is_empty()
        });
        client
    }

    /// Opens a terminal with a shell that is outside tmux.
    pub fn open_shell(&self, columns: u16) -> Client<'_> {
        self.write_tmux_conf();
        let client = self.terminal(columns, &["/bin/sh"]);
        client.expect(&["$"]);
        client
    }

    /// The ids of the panes in every window of the user's server.
    pub fn panes(&self) -> Vec<String> {
        self.tmux(&["list-panes", "-a", "-F", "#{pane_id}"]).lines().map(str::to_owned).collect()
    }

    /// Expands a format as a pane sees it.
    #[track_caller]
    pub fn pane_format(&self, pane: &str, format: &str) -> String {
        self.tmux(&["display-message", "-p", "-t", pane, format])
    }

    /// Opens a window with a shell in the session `main`, goes to it, and returns its pane.
    pub fn new_window(&self) -> String {
        self.tmux(&["new-window", "-t", "main:", "-P", "-F", "#{pane_id}"])
    }

    /// The version under test, such as `3.3a`.
    pub fn tmux_version(&self) -> String {
        self.tmux(&["-V"]).trim_start_matches("tmux ").to_owned()
    }

    /// What one pane shows, in sight or not.
    #[track_caller]
    pub fn pane_text(&self, pane: &str) -> String {
        self.tmux(&["capture-pane", "-p", "-t", pane])
    }

    #[track_caller]
    pub(super) fn tmux_on(&self, server: Server, args: &[&str]) -> Output {
        let socket = match server {
            Server::Inner => "default",
            Server::Outer => "outer",
        };
        // The folder is set again so that no change to the desk's environment can lead to the developer's server.
        let mut tmux = self.command(programs::tmux());
        self.output(tmux.env("TMUX_TMPDIR", &self.root).args(["-u", "-L", socket]).args(args))
    }

    fn write_tmux_conf(&self) -> String {
        self.write(".tmux.conf", format!("{INNER_CONF}{}\n", self.tmux_conf)).display().to_string()
    }

    fn terminal(&self, columns: u16, argv: &[&str]) -> Client<'_> {
        let conf = self.write(self.root.join("outer.conf"), OUTER_CONF);
        let (columns, rows) = (columns.to_string(), ROWS.to_string());
        let mut args = vec!["-f", conf.to_str().unwrap(), "new-session", "-d", "-P", "-F", "#{pane_id}"];
        args.extend(["-x", &columns, "-y", &rows, "/usr/bin/env", "-u", "TMUX", "-u", "TMUX_PANE"]);
        args.extend(argv);
        // tmux 3.2a can ignore the size that `new-session` is given.
        args.extend([";", "resize-window", "-x", &columns, "-y", &rows]);
        let pane = self.tmux_on(Server::Outer, &args).success().trim().to_owned();
        self.terminals.lock().unwrap().push(pane.clone());
        Client::new(self, pane)
    }
}
