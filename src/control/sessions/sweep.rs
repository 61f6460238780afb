//! Clearing up after sessions whose bridge could not.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::control::screen::subject::Origin;
use crate::control::screen::wiring;
use crate::control::sessions::interrupted;
use crate::model::Millis;
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::live::card::{Card, PaneRef};
use crate::os::system;
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::live::{self, LiveSessionDir};
use crate::store::{journal, pane_state, titles};
use crate::tmux::Tmux;

/// How long Claude Code may take to exit, or to start another bridge.
const HOST_DECIDES_IN: Duration = Duration::from_secs(3);
/// The journals that one command line names. The next session prunes the rest.
const MOST_PRUNED: usize = 1000;

pub fn sweep(context: &Context) {
    for live_dir in LiveSessionDir::all(&context.paths) {
        let Some(_held) = live_dir.hold_if_abandoned() else { continue };
        if let Some(card) = clear(context, &live_dir) {
            // Its journal may be unwritable.
            close(context, &card, &card.session_id, None).ok();
            interrupted::survey(&context.paths, system::now());
        }
    }
}

/// For a bridge that has lost its wire, with these conversations open: clears up unless another takes its live folder.
pub fn after_bridge(context: &Context, host: u32, bridge: u32, conversations: &[String]) -> Result<()> {
    let (live_dir, at) = (LiveSessionDir::of(&context.paths, host), system::now());
    system::wait_until(HOST_DECIDES_IN, || live_dir.has_successor_to(bridge) || system::has_ended(host));
    if live_dir.has_successor_to(bridge) {
        return Ok(());
    }
    let Some(card) = clear(context, &live_dir) else { return Ok(()) };
    let closed = conversations.iter().try_for_each(|id| close(context, &card, id, Some(at)));
    // A Claude Code that goes on without the plugin can no longer be followed to its end.
    interrupted::note_end(&context.paths, &card, !system::has_ended(host));
    closed
}

/// Takes a session out of tmux and off the list. Returns its last card.
fn clear(context: &Context, live_dir: &LiveSessionDir) -> Option<Card> {
    let card = live_dir.last_card();
    if let Some(Card { place: Some(place), attached: true, .. }) = &card {
        // Its tmux server may be gone too; the live folder goes all the same.
        vacate(context, place, live_dir.host).ok();
    }
    live_dir.remove();
    card
}

/// Takes a session's band away, unless another session has the pane by now.
pub fn vacate(context: &Context, place: &PaneRef, host: u32) -> Result<()> {
    let tmux = Tmux::of(&place.server);
    if Origin::of(place).is_ok_and(|origin| origin.pane.host == Some(host)) {
        tmux.withdraw(&place.pane)?;
    }
    wiring::arrange(context, &tmux)
}

/// If nobody saw it end, it ended with its last work.
fn close(context: &Context, card: &Card, id: &str, at: Option<Millis>) -> Result<()> {
    if !system::has_ended(card.host) || live::is_open(&context.paths, id) {
        return Ok(());
    }
    let mut conversation = Conversation::open(&context.paths, id, None);
    if conversation.session.account.is_none() {
        // The earliest bridges named the account only on the card.
        conversation.record(&Event::Account(card.account.clone()).at(conversation.session.active_at));
    }
    conversation.catch_up(None);
    conversation.end(at.unwrap_or_default().max(conversation.session.active_at));
    if card.interactive && !card.read_only {
        conversation.write_history(context, system::now())?;
    }
    conversation.journal.save()?;
    enter_in_ledger([&conversation.session]);
    Ok(())
}

/// Puts conversations that have ended into the ledger. If that fails, the next report finds their journals.
pub fn enter_in_ledger<'s>(sessions: impl IntoIterator<Item = &'s Session>) {
    let ids: Vec<_> = sessions.into_iter().filter(|one| one.new_tokens() > 0).map(|one| one.id.as_str()).collect();
    if !ids.is_empty() {
        in_background(["--ledger", "--"].into_iter().chain(ids), || {});
    }
}

/// Runs `pw bridge` with these arguments, for work that loads the ledger: a bridge has to stay small, and Claude Code
/// may be waiting for it.
pub fn in_background<'a>(args: impl IntoIterator<Item = &'a str>, on_end: impl FnOnce() + Send + 'static) {
    let mut command = Command::new(system::own_program());
    command.arg("bridge").args(args).process_group(0);
    let child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    thread::spawn(move || {
        if let Ok(mut child) = child {
            child.wait().ok();
        }
        on_end();
    });
}

/// Removes what has been kept for long enough.
pub fn prune(context: &Context) {
    let cards = live::cards(&context.paths);
    let live: Vec<String> = cards.iter().map(|card| card.session_id.clone()).collect();
    // With the settings at fault, the user's own time may be longer than the one in force.
    let days = if context.faults.is_empty() { context.settings.journal_days } else { 0 };
    let expired = journal::expired(&context.paths, days, &live);
    if !expired.is_empty() {
        // A journal may be the only record of a conversation whose end pw missed.
        let ids = expired.iter().take(MOST_PRUNED).map(String::as_str);
        in_background(["--ledger", "--prune", "--"].into_iter().chain(ids), || {});
    }
    interrupted::survey(&context.paths, system::now());
    // The next reading of the index tries again.
    titles::forget_deleted(&context.paths).ok();
    pane_state::prune(&context.paths, &cards.iter().filter_map(|card| card.place.as_ref()).collect::<Vec<_>>());
}
