//! Putting pw into a tmux server, keeping its rows in step, and taking it out.

use anyhow::Result;

use crate::control::screen::band;
use crate::control::take_turn;
use crate::model::live::card::Server;
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::{InboxMessage, LiveSessionDir};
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
    let (tmux, asked) = (Tmux::of(server), &settings.key);
    let wiring = Wiring { launcher, key: asked, always: settings.band_always, rows, lang: context.lang };
    match tmux.wire(&wiring)? {
        Some(key) if key != *asked => tmux.announce_key(
            &key,
            &say!(
                "ya usas el prefijo y {asked}, así que pw usa el prefijo y {key}",
                "you already use the prefix and {asked}, so pw takes the prefix and {key}"
            ),
        ),
        _ => Ok(()),
    }
}

/// Gives rows to the tmux sessions that should have them, and takes them from the others. The bridge of a
/// pane that has moved is told.
pub fn arrange(context: &Context, tmux: &Tmux) -> Result<()> {
    let _turn = take_turn(&context.paths);
    let wanted = Wanted { rows: context.settings.band_rows, always: context.settings.band_always };
    let panes = tmux.arrange(Some(wanted))?;
    for host in panes.all.iter().filter(|pane| pane.has_moved).filter_map(|pane| pane.host) {
        let live_dir = LiveSessionDir::of(&context.paths, host);
        if live_dir.card().is_some_and(|card| card.attached) {
            live_dir.post(InboxMessage::Attach)?;
        }
    }
    Ok(())
}

/// Closes the side panes, and leaves the server as it was before pw.
pub fn unwire(context: &Context, tmux: &Tmux) -> Result<()> {
    let _turn = take_turn(&context.paths);
    let panes = tmux.arrange(None)?;
    tmux.unwire(&panes)?;
    for side in panes.all.iter().filter(|pane| pane.owner.is_some()) {
        // One that is in two tmux sessions is listed twice.
        tmux.close_pane(side).ok();
    }
    Ok(())
}
