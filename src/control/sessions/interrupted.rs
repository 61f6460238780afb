//! Knowing which conversations were open when tmux or the machine went down.
//!
//! Nothing can be counted on to run at that moment. So every open conversation has a note, which is removed when the
//! conversation ends and its tmux server goes on. The notes that are left are the interrupted ones.

use std::time::Duration;

use anyhow::Result;

use crate::model::live::card::{Card, Server};
use crate::model::sorting::Sorting;
use crate::model::{DAY, Millis};
use crate::os::system;
use crate::store::live;
use crate::store::paths::Paths;
use crate::store::reopening::OpenNote;
use crate::tmux::Tmux;
use crate::tmux::windows::PaneWindow;

/// When a machine shuts down, Claude Code may end this long before tmux does.
const SERVER_FOLLOWS_IN: Duration = Duration::from_secs(1);
/// An interruption that was never taken up is forgotten when another comes this much later.
const SUPERSEDED_AFTER: Millis = DAY;

/// For when an interactive session starts, or changes its conversation or its pane.
pub fn note_open(paths: &Paths, card: &Card) {
    if !card.interactive || card.session_id.is_empty() {
        return;
    }
    let mut note = OpenNote::of(paths, card);
    let window = card
        .place
        .as_ref()
        .and_then(|place| Tmux::of(&place.server).windows().ok()?.into_iter().find(|window| window.pane == place.pane));
    if let Some(window) = &window {
        name_after(&mut note, window);
    }
    // A state folder that cannot be written is reported for the journal's sake.
    note.save(paths).ok();
    for earlier in OpenNote::all(paths).into_iter().filter(|earlier| *earlier != note) {
        // It is this process's from before a bridge was killed, or this conversation's from before it was resumed.
        let is_outdated =
            if is_running(&earlier) { earlier.host == note.host } else { earlier.session_id == note.session_id };
        if is_outdated {
            earlier.remove(paths);
        }
    }
}

/// For when the user has renamed a session or a window of this server.
pub fn note_names(paths: &Paths, tmux: &Tmux) -> Result<()> {
    let (windows, cards) = (tmux.windows()?, live::cards(paths));
    for mut note in OpenNote::all(paths).into_iter().filter(is_running) {
        let place = cards.iter().find(|card| card.host == note.host).and_then(|card| card.place.as_ref());
        let Some(place) = place.filter(|place| tmux.is(&place.server)) else { continue };
        let before = note.clone();
        if let Some(window) = windows.iter().find(|window| window.pane == place.pane) {
            name_after(&mut note, window);
        }
        if note != before {
            note.save(paths)?;
        }
    }
    Ok(())
}

fn name_after(note: &mut OpenNote, window: &PaneWindow) {
    (note.tmux_session, note.window_index) = (Some(window.session_name.clone()), window.index);
    note.window_name = Some(window.name.clone()).filter(|_| !window.is_named_by_tmux);
}

/// For a process that Claude Code starts as the user leaves it. By then the bridge can no longer be told.
pub fn note_quit(paths: &Paths, session_id: &str) {
    let above: Vec<u32> = system::lineage(std::process::id()).collect();
    let is_left = |note: &OpenNote| note.session_id == session_id && above.contains(&note.host);
    OpenNote::all(paths).into_iter().filter(is_left).for_each(|note| note.remove(paths));
}

/// For when Claude Code has ended. `has_quit` is whether the user told it to; if not, this may wait for a second.
pub fn note_end(paths: &Paths, card: &Card, has_quit: bool) {
    let went_down_with_tmux = || {
        card.place.as_ref().is_some_and(|place| {
            let panes = Tmux::of(&place.server).panes().map(|panes| panes.all).unwrap_or_default();
            let was_signalled = panes.iter().any(|pane| pane.id == place.pane);
            panes.is_empty() || (was_signalled && system::wait_for_end(place.server.pid, SERVER_FOLLOWS_IN))
        })
    };
    if has_quit || !went_down_with_tmux() {
        OpenNote::of(paths, card).remove(paths);
    }
}

/// The interrupted conversations, in the order of their windows. The notes that prove to be none are removed.
pub fn survey(paths: &Paths, now: Millis) -> Vec<OpenNote> {
    let mut lost = Vec::new();
    for mut note in OpenNote::all(paths).into_iter().filter(|note| !is_running(note)) {
        if note.lost_at.is_none() {
            if note.server.as_ref().is_some_and(is_serving) {
                note.remove(paths);
                continue;
            }
            note.lost_at = Some(now);
            // Unsaved, it is only taken for more recent than it is.
            note.save(paths).ok();
        }
        lost.push(note);
    }
    let cutoff = lost.iter().filter_map(|note| note.lost_at).max().map(|latest| latest - SUPERSEDED_AFTER);
    lost.extract_if(.., |note| note.lost_at < cutoff).for_each(|note| note.remove(paths));
    lost.sort_on(|note| (note.tmux_session.clone(), note.window_index, note.opened_at));
    lost
}

fn is_running(note: &OpenNote) -> bool {
    note.lost_at.is_none() && system::has_run_since(note.host, note.opened_at)
}

fn is_serving(server: &Server) -> bool {
    Tmux::of(server).panes().is_ok_and(|panes| panes.server.started == server.started && !panes.all.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;

    #[test]
    fn a_process_id_that_came_round_again_is_no_sign_of_life_and_old_interruptions_give_way() {
        let home = tempfile::tempdir().unwrap();
        let (paths, now) = (Paths::under(home.path()), system::now());
        let notes = [
            ("running", now, None),
            ("before the restart", now - 30 * DAY, None),
            ("this morning", 2, Some(now - 5 * HOUR)),
            ("last week", 1, Some(now - 7 * DAY)),
        ];
        for (id, opened_at, lost_at) in notes {
            let host = std::process::id();
            OpenNote { host, opened_at, lost_at, session_id: id.to_owned(), ..OpenNote::default() }
                .save(&paths)
                .unwrap();
        }
        let ids = |at| survey(&paths, at).into_iter().map(|note| note.session_id).collect::<Vec<_>>();
        assert_eq!(ids(now), ["this morning", "before the restart"]);
        assert_eq!(ids(now + 60 * DAY), ["this morning", "before the restart"]);
        assert_eq!(OpenNote::all(&paths).len(), 3);
    }
}
