//! Giving a window the band, the keys and the pane, for the session that runs or next starts in it.

use std::collections::BTreeSet;
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};

use crate::claude::registry::{self, Entry};
use crate::control::screen::subject::Origin;
use crate::control::screen::wiring;
use crate::model::live::card::PaneRef;
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::tmux::Launcher;
use crate::tmux::panes::Pane;

const BRIDGE_ARRIVES_IN: Duration = Duration::from_secs(3);
const LOOK_EVERY: Duration = Duration::from_millis(500);
const ASK_TMUX_EVERY: Duration = Duration::from_secs(12);

/// Returns the pane beside which the side pane belongs, and whether a session runs in it.
pub fn window(context: &Context, launcher: &Launcher, origin: &Origin) -> Result<(PaneRef, bool)> {
    wiring::wire(context, launcher, &origin.panes.server)?;
    let running = take_up(context, launcher, origin)?;
    match &running {
        Some(place) => {
            _ = system::wait_until(BRIDGE_ARRIVES_IN, || Origin::of(place).is_ok_and(|now| now.pane.host.is_some()))
        }
        None => origin.tmux.want(&origin.pane.id, true)?,
    }
    wiring::arrange(context, &origin.tmux)?;
    Ok(running.map_or_else(|| (origin.panes.place(origin.subject()), false), |place| (place, true)))
}

/// Where Claude Code cannot run the plugin, nothing tells pw of a new session. This waits for the window's next
/// one, and ends with the window.
pub fn await_session(context: &Context, launcher: &Launcher, place: &PaneRef) -> Result<()> {
    rustix::process::setsid().ok();
    let (mut known, mut asked_at) = (BTreeSet::new(), Instant::now());
    while system::is_alive(place.server.pid) {
        let listed: BTreeSet<u32> = registry::entries(&context.paths.claude).map(|entry| entry.pid).collect();
        if listed != known || asked_at.elapsed() >= ASK_TMUX_EVERY {
            (known, asked_at) = (listed, Instant::now());
            let origin = Origin::of(place)?;
            if !origin.pane.is_wanted || take_up(context, launcher, &origin)?.is_some() {
                break;
            }
        }
        thread::sleep(LOOK_EVERY);
    }
    Ok(())
}

/// Attaches the window's sessions, with a bridge of its own for each that has none. Returns where one is.
fn take_up(context: &Context, launcher: &Launcher, origin: &Origin) -> Result<Option<PaneRef>> {
    let (paths, cards) = (&context.paths, live::cards(&context.paths));
    let is_bare = |entry: &Entry| {
        entry.kind.as_deref().is_none_or(|kind| kind == "interactive")
            && !LiveSessionDir::of(paths, entry.pid).is_taken()
    };
    let bare: Vec<Vec<u32>> =
        registry::entries(&paths.claude).filter(is_bare).map(|entry| system::lineage(entry.pid).collect()).collect();
    let take = |pane: &Pane| -> Result<bool> {
        let place = Some(origin.panes.place(pane));
        if let Some(card) = cards.iter().filter(|card| card.place == place).max_by_key(|card| card.opened_at) {
            return LiveSessionDir::of(paths, card.host).post(InboxMessage::Attach).map(|()| true);
        }
        // One that was started by another is further from the pane's own process.
        let outermost = bare.iter().filter(|lineage| lineage.contains(&pane.pid)).min_by_key(|lineage| lineage.len());
        let Some(host) = outermost.map(|lineage| lineage[0].to_string()) else { return Ok(false) };
        in_background(launcher, &["bridge", "--host", &host, "--follow", &pane.id]).map(|()| true)
    };
    let mut found = None;
    for pane in origin.panes.in_window(&origin.pane) {
        if take(pane)? && (found.is_none() || pane.id == origin.pane.id) {
            found = Some(origin.panes.place(pane));
        }
    }
    Ok(found)
}

/// Starts a pw that outlives this one.
pub fn in_background(launcher: &Launcher, args: &[&str]) -> Result<()> {
    let mut command = Command::new(&launcher.program);
    command.args(args).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    command.spawn().map(drop).with_context(|| say!("no se puede iniciar {}", "cannot start {}", launcher.program))
}
