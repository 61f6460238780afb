//! Sessions and windows as the user knows them: by name. Making them, and looking into a pane.

use anyhow::{Result, anyhow};

use super::escape::{as_kept, as_typed};
use super::{PATIENCE_AT_START, Scope, Script, Tmux, finish, literal};
use crate::model::live::card::{PaneRef, Server};
use crate::text::{excerpt, one_line};

/// The window that a pane is in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PaneWindow {
    pub pane: String,
    pub session_id: String,
    pub session_name: String,
    /// A client shows the session, or one of its group.
    pub is_attached: bool,
    pub index: u32,
    pub name: String,
    /// tmux names it after the program that runs in it.
    pub is_named_by_tmux: bool,
}

#[derive(Clone, Copy)]
pub enum Destination<'d> {
    /// The session that has this pane, or with `None` the one last used.
    Beside(Option<&'d str>),
    /// The session of this name, which is made if there is none.
    Named(&'d str),
    NewSession,
}

pub struct NewWindow<'w> {
    pub destination: Destination<'w>,
    pub name: &'w str,
    pub environment: &'w [(String, String)],
    pub argv: &'w [String],
}

pub struct Opened {
    pub place: PaneRef,
    pub pid: u32,
    pub session_id: String,
}

impl Tmux {
    /// A row for each pane, and again for each further session that has its window.
    pub fn windows(&self) -> Result<Vec<PaneWindow>> {
        // Both names are the user's, and from tmux 3.7 a session's may hold a colon too.
        let format = "#{version} #{pane_id}:#{session_id}:#{?session_grouped,#{session_group_attached},#{session_attached}}:\
                      #{window_index}:#{automatic-rename}:#{session_name}:|:#{window_name}";
        let listed = self.run(Script::default().words(&["list-panes", "-a", "-F", format]))?;
        let window = |line: &str| {
            let (version, line) = line.split_once(' ')?;
            let line = as_kept(line, version);
            let [pane, id, clients, index, renames, names] = line.splitn(6, ':').collect::<Vec<_>>()[..] else {
                return None;
            };
            let (session, name) = names.split_once(":|:")?;
            Some(PaneWindow {
                pane: pane.to_owned(),
                session_id: id.to_owned(),
                session_name: as_typed(session),
                is_attached: clients != "0",
                index: index.parse().ok()?,
                name: as_typed(name),
                is_named_by_tmux: renames == "1",
            })
        };
        Ok(listed.lines().filter_map(window).collect())
    }

    /// Starts the server if need be, and leaves every client where it is. A session that this makes has the mouse on.
    pub fn new_window(&self, window: &NewWindow) -> Result<Opened> {
        let existing = self.windows().unwrap_or_default();
        let found = existing.iter().find(|one| match window.destination {
            Destination::Beside(pane) => pane == Some(&one.pane),
            Destination::Named(name) => name == one.session_name,
            Destination::NewSession => false,
        });
        let mut words: Vec<String> = match (found, &window.destination) {
            (Some(one), _) => vec!["new-window".into(), "-t".into(), format!("{}:", one.session_id)],
            (None, Destination::Beside(_)) => vec!["new-window".into()],
            (None, Destination::Named(name)) => vec!["new-session".into(), "-s".into(), literal(name)],
            (None, Destination::NewSession) => vec!["new-session".into()],
        };
        let is_new_session = words[0] == "new-session";
        let format = "opened|#{pane_id}|#{pane_pid}|#{session_id}|#{pid}|#{start_time}|#{socket_path}";
        words.extend(["-d", "-P", "-F", format, "-n", &literal(&one_line(window.name))].map(str::to_owned));
        words.extend(window.environment.iter().flat_map(|(name, value)| ["-e".to_owned(), format!("{name}={value}")]));
        words.extend(["--".to_owned()].iter().chain(window.argv).cloned());
        let mut script = Script::default();
        let command = self.command(&["start-server", ";", "source-file", "-"]);
        let printed = finish(command, script.words(&words).text(), PATIENCE_AT_START)?.text;
        let opened = printed.lines().find_map(opened).ok_or_else(|| anyhow!("tmux: {}", excerpt(&printed, 300)))?;
        if is_new_session {
            // The session is gone already if its program has ended.
            self.run(Script::default().set(Scope::Session(&opened.session_id), "mouse", "on")).ok();
        }
        Ok(opened)
    }

    /// Makes a pane the active one of its window, and that window the current one of its session.
    pub fn select(&self, pane: &str) -> Result<()> {
        let mut script = Script::default();
        self.run(script.words(&["select-window", "-t", pane]).words(&["select-pane", "-t", pane])).map(drop)
    }

    /// The prefix of the pane's session and the key that pw has bound after it, as tmux writes them.
    pub fn way_to_keys(&self, pane: &str) -> Result<Option<(String, String)>> {
        let printed = self.run(Script::default().print(pane, "#{prefix} #{@pw_bound}"))?;
        Ok(printed.trim().split_once(' ').map(|(prefix, key)| (prefix.to_owned(), key.to_owned())))
    }

    /// What a pane shows, as plain text.
    pub fn pane_text(&self, pane: &str) -> Result<String> {
        self.run(Script::default().words(&["capture-pane", "-p", "-t", pane]))
    }
}

fn opened(line: &str) -> Option<Opened> {
    let [pane, pid, session, server, started, socket] =
        line.strip_prefix("opened|")?.splitn(6, '|').collect::<Vec<_>>()[..]
    else {
        return None;
    };
    let server = Server { socket: socket.to_owned(), pid: server.parse().ok()?, started: started.parse().ok()? };
    Some(Opened {
        place: PaneRef { server, pane: pane.to_owned() },
        pid: pid.parse().ok()?,
        session_id: session.to_owned(),
    })
}
