//! Carrying out `/pw`.

use anyhow::{Context as _, Result, bail};

use super::{budget, caps, subcommand, threshold};
use crate::control::screen::side;
use crate::control::screen::subject::{Origin, outside_tmux};
use crate::model::conversation::event::Event;
use crate::model::live::card::{Card, PaneRef};
use crate::model::live::slash::Request;
use crate::os::system;
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::store::paths::Paths;
use crate::store::settings;
use crate::tmux::Launcher;
use crate::view::help;
use crate::view::notice::ways;

#[derive(Default)]
pub struct Target {
    /// The pane that owns, or would own, the side pane.
    pub place: Option<PaneRef>,
    pub session_id: Option<String>,
    /// The live session that the band shows there.
    pub card: Option<Card>,
    /// The width that an answer has.
    pub columns: Option<usize>,
}

impl Target {
    pub fn seen_from(origin: &Origin, paths: &Paths) -> Self {
        let place = Some(origin.panes.place(origin.subject()));
        Self { place, session_id: origin.session_id(paths), card: origin.card(paths), columns: None }
    }

    /// The band may show another window's session, which is not one to compact or end from here.
    fn own_card(&self) -> Result<&Card> {
        self.card.as_ref().filter(|card| Some(&card.session_id) == self.session_id.as_ref()).with_context(no_session)
    }
}

fn no_session() -> String {
    say!("no hay ninguna sesión en esta ventana de tmux", "there is no session in this tmux window")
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
            clear(paths, target.session_id.as_deref().with_context(no_session)?)?;
            say!("Agentes terminados y plan, fuera de pantalla.", "Ended agents and the plan are off the screen.")
        }
        Request::Economy(wanted) => budget::set_economy(context, wanted)?,
        Request::Threshold(typed) => threshold::run(context, &typed, target.card.as_ref())?,
        Request::Subcommand(args) => subcommand::run(&args, target.columns)?,
        Request::Cap(typed) => caps::set_own(context, target.own_card()?, &typed)?,
        Request::Compact => compact(context, target.own_card()?)?,
        Request::Fresh => start_fresh(context, target.own_card()?)?,
        Request::SkipBreak => skip_break(paths, target.card.as_ref().with_context(no_session)?)?,
        Request::Help => help::words(context.lang),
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

pub fn compact(context: &Context, card: &Card) -> Result<String> {
    if let Some(refusal) = ways::refusal_to_compact(card, context.lang) {
        bail!(refusal);
    }
    LiveSessionDir::of(&context.paths, card.host).post(InboxMessage::Compact(card.session_id.clone()))?;
    Ok(say!("Compactando.", "Compacting."))
}

pub fn start_fresh(context: &Context, card: &Card) -> Result<String> {
    if let Some(refusal) = ways::refusal_to_start_fresh(card, context.lang) {
        bail!(refusal);
    }
    LiveSessionDir::of(&context.paths, card.host).post(InboxMessage::Fresh(card.session_id.clone()))?;
    Ok(say!("Empezando de nuevo.", "Starting fresh."))
}

/// It is posted even with no countdown, since the command that asks makes Claude Code busy for a moment.
fn skip_break(paths: &Paths, card: &Card) -> Result<String> {
    if card.is_compacting {
        bail!(say!("ya está compactando", "it is already compacting"));
    }
    if card.is_in_turn {
        bail!(say!("hay un turno en marcha: aún no hay descanso", "a turn is running: there is no break yet"));
    }
    LiveSessionDir::of(paths, card.host).post(InboxMessage::SkipBreak)?;
    Ok(say!("No se compactará en este descanso.", "This break will not compact."))
}

pub fn clear(paths: &Paths, session_id: &str) -> Result<()> {
    let mut journal = Journal::of(paths, session_id);
    journal.read(&mut drop)?;
    journal.add(&Event::Cleared.at(system::now()));
    journal.save()
}
