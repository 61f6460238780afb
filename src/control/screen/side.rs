//! When the side pane opens and closes.

use anyhow::Result;

use crate::control::screen::subject::Origin;
use crate::control::take_turn;
use crate::model::live::card::PaneRef;
use crate::model::live::slash::Tab;
use crate::store::live;
use crate::store::pane_state::PaneStateDir;
use crate::store::paths::Paths;
use crate::tmux::side::NARROWEST_OWNER;
use crate::tmux::{Launcher, Tmux};

/// A narrower window has no room to spare for a pane that nobody asked for.
const OPENS_BY_ITSELF_FROM: u16 = 144;

/// Brings a side pane into sight beside the pane at `place`, on this tab or on its last one.
pub fn open(paths: &Paths, launcher: &Launcher, place: &PaneRef, tab: Option<Tab>) -> Result<()> {
    if let Some(tab) = tab {
        PaneStateDir::of(paths, place).set_tab(tab)?;
    }
    let _turn = take_turn(paths);
    let owner = Origin::of(place)?;
    PaneStateDir::of(paths, place).show_session_of(session_elsewhere(paths, &owner).as_ref())?;
    match owner.panes.side_of(&owner.pane) {
        Some(side) if side.is_beside(&owner.pane) => {}
        Some(side) if side.window == owner.pane.window => owner.tmux.toggle_zoom(side)?,
        left_behind => {
            left_behind.map(|side| owner.tmux.close_pane(side)).transpose()?;
            owner.tmux.open_side(launcher, &owner.pane, false)?;
        }
    }
    settle(&owner)
}

/// The pane of another window whose session the band shows here, because none runs in this pane.
fn session_elsewhere(paths: &Paths, owner: &Origin) -> Option<PaneRef> {
    let here = owner.panes.place(&owner.pane);
    // One that is not attached has no band yet.
    if live::cards(paths).iter().any(|card| card.place.as_ref() == Some(&here)) {
        return None;
    }
    let shown = owner.panes.place(owner.panes.shown(&owner.pane)?);
    (shown != here).then_some(shown)
}

/// For a conversation's first subagent. A pane that has been open, or closed, for this Claude Code stays as it is.
pub fn open_by_itself(paths: &Paths, launcher: &Launcher, place: &PaneRef) -> Result<()> {
    let _turn = take_turn(paths);
    let owner = Origin::of(place)?;
    let (pane, is_open) = (&owner.pane, owner.panes.side_of(&owner.pane).is_some());
    let has_room = pane.window_width >= OPENS_BY_ITSELF_FROM && pane.width >= NARROWEST_OWNER;
    if is_open || pane.settled_for == pane.host || !has_room {
        return Ok(());
    }
    owner.tmux.open_side(launcher, pane, true)?;
    settle(&owner)
}

pub fn close(place: &PaneRef) -> Result<()> {
    let owner = Origin::of(place)?;
    settle(&owner)?;
    owner.panes.side_of(&owner.pane).map_or(Ok(()), |side| owner.tmux.close_pane(side))
}

fn settle(owner: &Origin) -> Result<()> {
    owner.pane.host.map_or(Ok(()), |host| owner.tmux.settle_side(&owner.pane.id, host))
}

/// Keeps every side pane's width through a change of layout.
pub fn fit(paths: &Paths, tmux: &Tmux) -> Result<()> {
    let _turn = take_turn(paths);
    tmux.fit_sides()
}
