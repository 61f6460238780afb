//! What the side pane asks tmux: whether the pane that it stands beside is still there, and who has the keyboard.

use crate::control::screen::subject::Origin;
use crate::os::system;
use crate::tmux;
use crate::view::tabs::Focus;

pub struct Owner {
    origin: Origin,
}

impl Owner {
    pub fn new(origin: Origin) -> Self {
        Self { origin }
    }

    pub fn focus(&self) -> Focus {
        match tmux::own_pane().and_then(|pane| self.origin.tmux.keyboard(&pane).ok()) {
            Some(keyboard) if !keyboard.is_here => Focus::Elsewhere(keyboard.table_keys),
            _ => Focus::Here,
        }
    }

    /// This asks tmux nothing.
    pub fn has_lost_its_process(&self) -> bool {
        !system::is_alive(self.origin.pane.pid)
    }

    /// A pane that was respawned is still there, with another process. If tmux does not answer, it counts as there.
    pub fn is_gone(&mut self) -> bool {
        let Ok(panes) = self.origin.tmux.panes() else { return false };
        let Some(pane) = panes.get(&self.origin.pane.id) else { return true };
        self.origin.pane.pid = pane.pid;
        false
    }
}
