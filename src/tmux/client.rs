//! What pw does to a tmux client: showing a message, jumping to a pane, following a drag.

use anyhow::{Context, Result};

use super::{Launcher, Scope, Script, Tmux, literal};
use crate::model::{Millis, SECOND};
use crate::text::{as_drawn, one_line, width};

const SENDER: &str = "pw: ";

/// A drag in progress, which tmux holds between the calls that its events make.
pub struct Drag {
    pub client_width: usize,
    /// The figure under the pointer, once it has moved.
    pub threshold: Option<u64>,
}

impl Tmux {
    /// Shows a message to one client, or to all.
    pub fn tell(&self, client: Option<&str>, text: &str, shown_for: Millis) -> Result<()> {
        let listed = || self.run(Script::default().words(&["list-clients", "-F", "#{client_name}"]));
        let clients = client.map_or_else(listed, |client| Ok(client.to_owned()))?;
        // Through an option the text is not expanded, but styles are still read in it.
        let text = format!("{SENDER}{}", literal(&as_drawn(&one_line(text))));
        let show = |flags: &[Vec<&str>]| {
            let mut script = Script::default();
            script.set(Scope::Global, "@pw_message", &text);
            for flags in flags {
                script.words(
                    &[&["display-message", "-d", &shown_for.to_string()], &flags[..], &["#{@pw_message}"]].concat(),
                );
            }
            self.run(script.unset(Scope::Global, "@pw_message")).map(drop)
        };
        let each: Vec<Vec<&str>> = clients.lines().map(|client| vec!["-c", client]).collect();
        // tmux 3.2a cannot name a client, and takes the one last used.
        show(&each).or_else(|_| show(&[Vec::new()]))
    }

    /// The clients on which a message with this text is cut short.
    pub fn clients_too_narrow_for(&self, text: &str) -> Result<Vec<String>> {
        let is_narrow = format!("#{{e|<:#{{client_width}},{}}}", width(SENDER) + width(text));
        let format = format!("#{{?{is_narrow},#{{client_name}},}}");
        let listed = self.run(Script::default().words(&["list-clients", "-F", &format]))?;
        Ok(listed.split_whitespace().map(str::to_owned).collect())
    }

    /// Runs pw with these arguments, and shows what it prints over a pane, where it scrolls and `q` closes it.
    pub fn show_output(&self, pane: &str, launcher: &Launcher, args: &[String]) -> Result<()> {
        let quoted = shlex::try_join(args.iter().map(String::as_str))?;
        let mut script = Script::default();
        // Through an option the arguments are not read as a format. A failure's status would be shown as one more line.
        script.set(Scope::Global, "@pw_shown", &format!("{} {quoted}", launcher.shell()));
        let command = "env TMUX_PANE=#{pane_id} COLUMNS=#{pane_width} NO_COLOR=1 #{@pw_shown} 2>&1; true";
        script.words(&["run-shell", "-b", "-t", pane, command]);
        self.run(script.unset(Scope::Global, "@pw_shown")).map(drop)
    }

    /// Says which key pw has taken, once for each key, and not before there is a client to read it.
    pub fn announce_key(&self, key: &str, text: &str) -> Result<()> {
        let told = self.attempt(Script::default().words(&["list-clients", "-F", "told #{@pw_told_key}"]))?.text;
        if told.lines().find_map(|line| line.strip_prefix("told ")).is_none_or(|told| told == key) {
            return Ok(());
        }
        self.run(Script::default().set(Scope::Global, "@pw_told_key", key))?;
        self.tell(None, text, 5 * SECOND)
    }

    /// Takes a client out of a key table if it is still there, and, with `idle_since`, has pressed no key since that
    /// second. Says whether it was.
    pub fn leave_table(&self, client: &str, table: &str, idle_since: Option<u64>) -> Result<bool> {
        let format = "#{client_key_table} #{client_activity} #{key-table} #{client_name}";
        let listed = self.run(Script::default().words(&["list-clients", "-F", format]))?;
        let usual = listed.lines().find_map(|line| {
            let [now_in, active_at, usual, name] = line.splitn(4, ' ').collect::<Vec<_>>()[..] else { return None };
            let is_idle = idle_since.is_none_or(|since| active_at.parse() == Ok(since));
            (name == client && now_in == table && is_idle).then_some(usual)
        });
        let Some(usual) = usual else { return Ok(false) };
        let mut script = Script::default();
        script.words(&["switch-client", "-c", client, "-T", usual]).words(&["refresh-client", "-S", "-t", client]);
        self.run(&script).map(|_| true)
    }

    /// Brings a pane into sight and gives it the focus, in whichever window and tmux session it is.
    pub fn jump(&self, client: Option<&str>, pane: &str) -> Result<()> {
        let client = client.map(|client| ["-c", client]);
        let words: Vec<&str> =
            ["switch-client"].into_iter().chain(client.into_iter().flatten()).chain(["-t", pane]).collect();
        self.run(Script::default().words(&words)).map(drop)
    }

    /// The pane and the client at whose prompt a slash command was typed. The window that it runs in closes with it.
    pub fn origin_of_slash(&self, own_pane: &str) -> Result<(String, Option<String>)> {
        let mut script = Script::default();
        script.set(Scope::Pane(own_pane), "remain-on-exit", "off").words(&["show-options", "-gv", "@pw_from"]);
        let origin = self.run(&script)?;
        let (pane, client) = origin.trim_end_matches('\n').split_once(' ').unwrap_or_default();
        Ok((pane.to_owned(), Some(client.to_owned()).filter(|client| !client.is_empty())))
    }

    pub fn drag(&self, client: &str) -> Result<Drag> {
        let listed = self.run(Script::default().words(&[
            "list-clients",
            "-F",
            "#{client_width} #{@pw_drag_to} #{client_name}",
        ]))?;
        let drag = listed.lines().find_map(|line| {
            let (width, threshold) = line.strip_suffix(client)?.strip_suffix(' ')?.split_once(' ')?;
            Some(Drag { client_width: width.parse().ok()?, threshold: threshold.parse().ok() })
        });
        drag.with_context(|| say!("tmux no tiene el cliente {client}", "tmux has no client {client}"))
    }

    /// Shows a row in place of the band's first, for as long as the client is in the table that follows a drag.
    pub fn show_drag(&self, grabbed_by: Option<&str>, row: &str, threshold: Option<u64>) -> Result<()> {
        let mut script = Script::default();
        script.set(Scope::Global, "@pw_drag_row", row);
        script.set(Scope::Global, "@pw_drag_to", &threshold.map(|tokens| tokens.to_string()).unwrap_or_default());
        if let Some(client) = grabbed_by {
            script.words(&["switch-client", "-c", client, "-T", "pw-drag"]);
        }
        self.run(&script).map(drop)
    }
}
