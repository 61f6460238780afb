//! A server's panes, with what pw has noted on each.

use anyhow::Result;
use tmux_interface::ListPanes;

use super::{Script, Tmux};
use crate::model::live::card::{PaneRef, Server};

/// A client is looking at the pane.
pub(super) const IN_SIGHT: &str = "#{&&:#{window_active_clients},#{?window_zoomed_flag,#{pane_active},1}}";

#[derive(Clone, Debug, Default)]
pub struct Pane {
    pub id: String,
    pub window: String,
    pub session: String,
    pub pid: u32,
    pub width: u16,
    pub window_width: u16,
    /// Its window shows only the active pane.
    pub is_zoomed: bool,
    pub is_active: bool,
    pub is_in_sight: bool,
    /// The Claude Code whose band it holds.
    pub host: Option<u32>,
    /// When that one was last given work.
    pub used_at: i64,
    /// The Claude Code for which its side pane has been opened or closed, and so opens by itself no more.
    pub settled_for: Option<u32>,
    /// For a side pane, the pane that it belongs to.
    pub owner: Option<String>,
    /// `pw attach` asked for the next session in its window.
    pub is_wanted: bool,
    /// Its tmux session has been given rows.
    pub has_rows: bool,
    /// Its window has options of a session's.
    pub is_window_marked: bool,
    /// It has changed window or tmux session since its bridge last looked.
    pub has_moved: bool,
}

/// A pane is listed once for each tmux session that has its window.
#[derive(Clone, Debug)]
pub struct Panes {
    pub server: Server,
    pub all: Vec<Pane>,
}

impl Tmux {
    pub fn panes(&self) -> Result<Panes> {
        Ok(self.panes_after(Script::default())?.1)
    }

    /// What a script printed, and the panes as they are just after it, in one call.
    pub(super) fn panes_after(&self, mut script: Script) -> Result<(String, Panes)> {
        let format = format!(
            "#{{pane_id}}|#{{window_id}}|#{{session_id}}|#{{pane_pid}}|#{{pane_width}}|#{{window_width}}|\
             #{{window_zoomed_flag}}|#{{pane_active}}|{IN_SIGHT}|#{{@pw_host}}|#{{@pw_used}}|#{{@pw_settled}}|\
             #{{@pw_owner}}|#{{@pw_wanted}}|#{{@pw_rows}}|#{{@pw_marked}}|#{{E:@pw_moved}}"
        );
        script.words(&["display-message", "-p", "server|#{pid}|#{start_time}|#{socket_path}"]);
        // It fails on a server with no session, which is to say with no panes.
        let listed = self.attempt(script.add(&ListPanes::new().all().format(format).build()))?.text;
        let server = listed.lines().find_map(|line| {
            let [pid, started, socket] = line.strip_prefix("server|")?.splitn(3, '|').collect::<Vec<_>>()[..] else {
                return None;
            };
            let socket = self.socket.as_deref().unwrap_or(socket).to_owned();
            Some(Server { socket, pid: pid.parse().ok()?, started: started.parse().ok()? })
        });
        let server = server.filter(|server| self.pid.is_none_or(|pid| pid == server.pid));
        let server = server.ok_or_else(|| {
            anyhow::anyhow!(say!("tmux no responde como el mismo servidor", "tmux does not answer as the same server"))
        })?;
        let all = listed.lines().filter_map(pane).collect();
        Ok((listed, Panes { server, all }))
    }
}

fn pane(line: &str) -> Option<Pane> {
    let mut fields = line.split('|');
    let mut next = || fields.next();
    Some(Pane {
        id: next()?.to_owned(),
        window: next()?.to_owned(),
        session: next()?.to_owned(),
        pid: next()?.parse().ok()?,
        width: next()?.parse().ok()?,
        window_width: next()?.parse().ok()?,
        is_zoomed: next()? == "1",
        is_active: next()? == "1",
        is_in_sight: next()? == "1",
        host: next()?.parse().ok(),
        used_at: next()?.parse().unwrap_or_default(),
        settled_for: next()?.parse().ok(),
        owner: Some(next()?.to_owned()).filter(|owner| !owner.is_empty()),
        is_wanted: !next()?.is_empty(),
        has_rows: !next()?.is_empty(),
        is_window_marked: !next()?.is_empty(),
        has_moved: !next()?.is_empty(),
    })
}

impl Pane {
    pub fn is_behind_a_zoom(&self) -> bool {
        self.is_zoomed && !self.is_active
    }

    /// Whether it shows whenever `other` does.
    pub fn is_beside(&self, other: &Pane) -> bool {
        self.window == other.window && !self.is_behind_a_zoom()
    }
}

impl Panes {
    pub fn get(&self, id: &str) -> Option<&Pane> {
        self.all.iter().find(|pane| pane.id == id)
    }

    pub fn place(&self, pane: &Pane) -> PaneRef {
        PaneRef { server: self.server.clone(), pane: pane.id.clone() }
    }

    pub fn side_of(&self, owner: &Pane) -> Option<&Pane> {
        self.all.iter().find(|pane| pane.owner.as_ref() == Some(&owner.id))
    }

    pub fn in_window<'p>(&'p self, of: &'p Pane) -> impl Iterator<Item = &'p Pane> {
        self.all.iter().filter(move |pane| pane.window == of.window && pane.session == of.session)
    }

    /// The pane that a command given in `from` is about: the one whose session the band shows, as long as it is in
    /// that window; else one that has a side pane; else `from` itself.
    pub fn subject<'p>(&'p self, from: &'p Pane) -> &'p Pane {
        let own = from.owner.as_deref().and_then(|owner| self.get(owner)).unwrap_or(from);
        let candidates = || [own].into_iter().chain(self.in_window(from));
        let with_side = || candidates().find(|pane| self.side_of(pane).is_some());
        candidates().find(|pane| pane.host.is_some()).or_else(with_side).unwrap_or(own)
    }

    /// The pane whose session the band shows while `from` is active. `tmux/band.conf` has the same rule.
    pub fn shown<'p>(&'p self, from: &'p Pane) -> Option<&'p Pane> {
        Some(self.subject(from)).filter(|pane| pane.host.is_some()).or_else(|| self.latest(&from.session))
    }

    pub fn latest(&self, session: &str) -> Option<&Pane> {
        self.all.iter().filter(|pane| pane.session == session && pane.host.is_some()).max_by_key(|pane| pane.used_at)
    }
}
