//! Which pane and which session a command is about.

use anyhow::{Context as _, Result};

use crate::model::live::card::{Card, PaneRef};
use crate::store::live::LiveSessionDir;
use crate::store::pane_state::PaneStateDir;
use crate::store::paths::Paths;
use crate::tmux::panes::{Pane, Panes};
use crate::tmux::{self, Tmux};

/// The tmux pane from which something was asked.
pub struct Origin {
    pub tmux: Tmux,
    pub panes: Panes,
    pub pane: Pane,
}

impl Origin {
    /// `None` outside tmux. Without `pane`, the one that this process runs in.
    pub fn from_env(pane: Option<&str>) -> Result<Option<Self>> {
        let pane = pane.map(str::to_owned).or_else(tmux::own_pane);
        Tmux::from_env().zip(pane).map(|(tmux, pane)| Self::at(tmux, &pane)).transpose()
    }

    pub fn of(place: &PaneRef) -> Result<Self> {
        Self::at(Tmux::of(&place.server), &place.pane)
    }

    pub fn at(tmux: Tmux, id: &str) -> Result<Self> {
        let panes = tmux.panes()?;
        let pane =
            panes.get(id).cloned().with_context(|| say!("tmux no tiene el panel {id}", "tmux has no pane {id}"))?;
        Ok(Self { tmux, panes, pane })
    }

    /// The pane of this window that has a session or a side pane, else this one.
    pub fn subject(&self) -> &Pane {
        self.panes.subject(&self.pane)
    }

    pub fn pane_dir(&self, paths: &Paths, pane: &Pane) -> PaneStateDir {
        PaneStateDir::of(paths, &self.panes.place(pane))
    }

    /// The live session that the band shows here.
    pub fn card(&self, paths: &Paths) -> Option<Card> {
        LiveSessionDir::of(paths, self.panes.shown(&self.pane)?.host?).card()
    }

    /// This window's conversation, live or the last that ran in it.
    pub fn session_id(&self, paths: &Paths) -> Option<String> {
        let mut panes = [self.subject()].into_iter().chain(self.panes.in_window(&self.pane));
        panes.find_map(|pane| self.pane_dir(paths, pane).shown(paths).occupant()).map(|occupant| occupant.session_id)
    }
}

pub fn outside_tmux() -> String {
    say!(
        "el panel necesita tmux: sal y abre Claude Code con `pw attach -- --continue`. La sesión queda registrada: `pw show`",
        "the pane needs tmux: exit and open Claude Code with `pw attach -- --continue`. The session is on record: `pw show`"
    )
}
