//! Carrying out `/agentes`.

use anyhow::{Context as _, Result};

use crate::control::screen::side;
use crate::control::screen::subject::{Origin, outside_tmux};
use crate::model::conversation::event::Event;
use crate::model::live::card::PaneRef;
use crate::model::live::slash::Request;
use crate::os::system;
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::store::paths::Paths;
use crate::store::settings;
use crate::tmux::Launcher;

#[derive(Default)]
pub struct Target {
    /// The pane that owns, or would own, the side pane.
    pub place: Option<PaneRef>,
    pub session_id: Option<String>,
}

impl Target {
    pub fn seen_from(origin: &Origin, paths: &Paths) -> Self {
        Self { place: Some(origin.panes.place(origin.subject())), session_id: origin.session_id(paths) }
    }
}

/// Returns what to tell the user.
pub fn run(context: &Context, launcher: &Launcher, target: &Target, request: Request) -> Result<String> {
    let (paths, place) = (&context.paths, || target.place.as_ref().with_context(outside_tmux));
    Ok(match request {
        Request::Open(tab) => {
            side::open(paths, launcher, place()?, tab)?;
            for card in live::cards(paths).iter().filter(|card| card.place == target.place && !card.attached) {
                LiveSessionDir::of(paths, card.host).post(InboxMessage::Attach)?;
            }
            say!("Panel abierto.", "The pane is open.")
        }
        Request::Close => {
            side::close(place()?)?;
            say!("Panel cerrado; el registro sigue.", "The pane is closed; recording goes on.")
        }
        Request::Clear => {
            let none =
                || say!("no hay ninguna sesión en esta ventana de tmux", "there is no session in this tmux window");
            clear(paths, target.session_id.as_deref().with_context(none)?)?;
            say!("Agentes terminados y plan, fuera de pantalla.", "Ended agents and the plan are off the screen.")
        }
        Request::Economy(wanted) => crate::control::commands::budget::set_economy(context, wanted)?,
        Request::Cache(wanted) => {
            wanted.map_or(Ok(()), |keep| settings::edit(paths, |file| file.set("keep_cache", keep)))?;
            if wanted.unwrap_or(context.settings.keep_cache) {
                say!("Mantener la caché: sí.", "Cache keeper: on.")
            } else {
                say!("Mantener la caché: no.", "Cache keeper: off.")
            }
        }
    })
}

pub fn clear(paths: &Paths, session_id: &str) -> Result<()> {
    let mut journal = Journal::of(paths, session_id);
    journal.read(&mut drop)?;
    journal.add(&Event::Cleared.at(system::now()));
    journal.save()
}
