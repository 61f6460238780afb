//! Clearing up after sessions whose bridge was killed before it could.

use anyhow::Result;

use super::conversation::Conversation;
use super::subject::Origin;
use super::wiring;
use crate::model::card::{Card, Place};
use crate::store::context::Context;
use crate::store::live::{self, Seat};
use crate::store::{journal, place};
use crate::system;
use crate::tmux::Tmux;

pub fn sweep(context: &Context) {
    for seat in Seat::all(&context.paths) {
        let Some(_held) = seat.hold_if_abandoned() else { continue };
        if let Some(card) = seat.last_card() {
            // Its tmux server may be gone too, and its journal unwritable; the seat goes all the same.
            card.place.iter().for_each(|place| _ = vacate(context, place, card.host));
            close(context, &card).ok();
        }
        seat.remove();
    }
}

/// Takes a session's band away, unless another session has the pane by now.
pub fn vacate(context: &Context, place: &Place, host: u32) -> Result<()> {
    let tmux = Tmux::of(&place.server);
    if Origin::of(place).is_ok_and(|origin| origin.pane.host == Some(host)) {
        tmux.withdraw(&place.pane)?;
    }
    wiring::arrange(context, &tmux)
}

fn close(context: &Context, card: &Card) -> Result<()> {
    if system::is_alive(card.host) || live::is_open(&context.paths, &card.session_id) {
        return Ok(());
    }
    let mut conversation = Conversation::open(&context.paths, &card.session_id, None);
    conversation.catch_up(None);
    conversation.end(conversation.session.active_at);
    if card.interactive && !card.read_only {
        conversation.write_history(context, system::now())?;
    }
    conversation.journal.save()
}

/// Removes what has been kept for long enough.
pub fn prune(context: &Context) {
    let cards = live::cards(&context.paths);
    let live: Vec<String> = cards.iter().map(|card| card.session_id.clone()).collect();
    // With the settings at fault, the user's own time may be longer than the one in force.
    let days = if context.faults.is_empty() { context.settings.journal_days } else { 0 };
    journal::prune(&context.paths, days, &live);
    place::prune(&context.paths, &cards.iter().filter_map(|card| card.place.as_ref()).collect::<Vec<_>>());
}
