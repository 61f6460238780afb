//! Putting pw into a tmux server, keeping its rows in step, and taking it out.

use anyhow::Result;

use super::{band, take_turn};
use crate::model::card::Server;
use crate::os::system;
use crate::store::context::Context;
use crate::store::shared;
use crate::tmux::rows::Wanted;
use crate::tmux::wiring::Wiring;
use crate::tmux::{Launcher, Tmux};

/// Gives the server pw's formats, keys and commands, and notes it for `pw uninstall`.
pub fn wire(context: &Context, launcher: &Launcher, server: &Server) -> Result<()> {
    shared::servers(&context.paths).update(|servers| {
        servers.retain(|known| system::is_alive(known.pid));
        servers.insert(server.clone());
    });
    let (settings, rows) = (&context.settings, band::of_server(context));
    Tmux::of(server).wire(&Wiring {
        launcher,
        key: &settings.key,
        always: settings.band_always,
        rows,
        lang: context.lang,
    })
}

/// Gives rows to the tmux sessions that should have them, and takes them from the others.
pub fn arrange(context: &Context, tmux: &Tmux) -> Result<()> {
    let _turn = take_turn(&context.paths);
    let wanted = Wanted { rows: context.settings.band_rows, always: context.settings.band_always };
    tmux.arrange(&tmux.panes()?, Some(wanted))
}

/// Closes the side panes, and leaves the server as it was before pw.
pub fn unwire(context: &Context, tmux: &Tmux) -> Result<()> {
    let _turn = take_turn(&context.paths);
    let panes = tmux.panes()?;
    tmux.arrange(&panes, None)?;
    tmux.unwire(&panes)?;
    for side in panes.all.iter().filter(|pane| pane.owner.is_some()) {
        // One that is in two tmux sessions is listed twice.
        tmux.close_pane(side).ok();
    }
    Ok(())
}
