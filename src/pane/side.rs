//! The side pane's loop.

use std::io;
use std::time::Instant;

use anyhow::{Error, Result};
use crossterm::event::{Event, MouseEventKind};
use crossterm::execute;
use crossterm::terminal::SetTitle;

use super::terminal::{Input, Screen};
use super::ui::Ui;
use super::watched::Watched;
use crate::control::commands::slash;
use crate::control::screen::subject::Origin;
use crate::control::sessions::sweep;
use crate::model::Millis;
use crate::model::live::machine::SAMPLE_EVERY;
use crate::model::time::cadence::Cadence;
use crate::os::system::{self, now};
use crate::store::context::Context;
use crate::store::live::InboxMessage;
use crate::store::pane_state::PaneStateDir;
use crate::store::settings;
use crate::tmux::{self, Tmux};
use crate::view::tabs::{Effect, Focus};

/// Runs until the user closes the pane, or `owner` is gone.
pub fn run(context: Context, owner: Origin) -> Result<()> {
    let (place, mut owner_pid) = (owner.panes.place(&owner.pane), owner.pane.pid);
    let pane_dir = PaneStateDir::of(&context.paths, &place);
    let (mut ui, mut screen) = (Ui::default(), Screen::take(&context.paths)?);
    execute!(io::stdout(), SetTitle("pw"))?;
    ui.tab = pane_dir.tab();
    let mut watched = Watched::new(context, pane_dir, focus(&owner.tmux));
    let (mut draw_at, mut check_at) = (Some(0), now() + SAMPLE_EVERY);
    let (mut cadence, mut has_unshown_news) = (Cadence::new(Instant::now()), false);
    loop {
        let news_at = |cadence: &Cadence| {
            now() + cadence.next_push().saturating_duration_since(Instant::now()).as_millis() as Millis
        };
        if has_unshown_news && news_at(&cadence) <= now() {
            cadence.pushed(Instant::now(), false);
            (draw_at, has_unshown_news) = (Some(0), false);
        }
        if draw_at.is_some_and(|at| at <= now()) {
            let (at, mut changes_in, mut has_read) = (now(), None, false);
            // Only drawing tells which agents are in sight. If their transcripts have news, it is done again.
            screen.draw(|buffer| {
                changes_in = ui.draw(buffer, &watched.scene(at));
                has_read = watched.read_agents(ui.interests(), at);
                if has_read {
                    ui.draw(buffer, &watched.scene(at));
                }
            })?;
            draw_at = if has_read { Some(0) } else { changes_in.map(|delay| at + delay) };
        }
        // What the user does is shown at once, and the session's news at the band's cadence.
        let (mut is_stale, mut has_news, mut was_resized) = (false, false, false);
        let wake_at =
            draw_at.into_iter().chain(has_unshown_news.then(|| news_at(&cadence))).fold(check_at, Millis::min);
        let wait = (wake_at - now()).min(SAMPLE_EVERY);
        for input in screen.wait(watched.watch_targets(), wait) {
            match input {
                Input::Changed(path) => {
                    has_news |= watched.changed(path.as_deref());
                    if path.is_none_or(|path| path.starts_with(&watched.pane_dir.folder))
                        && watched.pane_dir.folder.exists()
                    {
                        (ui.tab, is_stale) = (watched.pane_dir.tab(), true);
                    }
                }
                Input::Terminal(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => {}
                Input::Terminal(event) => {
                    (is_stale, was_resized) = (true, was_resized || matches!(event, Event::Resize(..)));
                    let tab = ui.tab;
                    let effects = ui.input(&event, &watched.scene(now()));
                    ui.show_note(|| watched.note());
                    if !carry_out(&mut watched, effects) {
                        return Ok(());
                    }
                    if ui.tab != tab {
                        // A tab that cannot be remembered is still shown.
                        watched.pane_dir.set_tab(ui.tab).ok();
                    }
                }
            }
        }
        if has_news {
            cadence.changed(Instant::now(), watched.spend());
            has_unshown_news = true;
        }
        let due = ui.due(now());
        is_stale |= !due.is_empty();
        if !carry_out(&mut watched, due) {
            return Ok(());
        }
        let is_check_due = !(1..=SAMPLE_EVERY).contains(&(check_at - now()));
        if is_check_due {
            check_at = now() + SAMPLE_EVERY;
            if watched.is_abandoned() {
                sweep::sweep(&watched.context);
            }
        }
        // A hook of tmux's tells of a change of focus with the signal of a resize.
        if was_resized {
            watched.focus = focus(&owner.tmux);
        }
        // When its owner goes, a pane is most often given the room. tmux is only asked when there is such a sign.
        if was_resized || ((is_check_due || is_stale || has_news) && !system::is_alive(owner_pid)) {
            match owner.tmux.panes().map(|panes| panes.get(&place.pane).map(|pane| pane.pid)) {
                Ok(None) => {
                    sweep::sweep(&watched.context);
                    return Ok(());
                }
                Ok(Some(pid)) => owner_pid = pid,
                Err(_) => {}
            }
        }
        draw_at = if is_stale { Some(0) } else { draw_at };
    }
}

fn focus(tmux: &Tmux) -> Focus {
    match tmux::own_pane().and_then(|pane| tmux.keyboard(&pane).ok()) {
        Some(keyboard) if !keyboard.is_here => Focus::Elsewhere(keyboard.table_keys),
        _ => Focus::Here,
    }
}

/// Says whether the pane is to stay open.
fn carry_out(watched: &mut Watched, effects: Vec<Effect>) -> bool {
    let stays_open = !effects.contains(&Effect::Close);
    for effect in effects {
        watched.failure = apply(watched, effect).err().map(|error| format!("{error:#}"));
    }
    stays_open
}

fn apply(watched: &mut Watched, effect: Effect) -> Result<()> {
    let paths = &watched.context.paths;
    match effect {
        Effect::Close => Ok(()),
        Effect::StopAgent(id) => {
            watched.live_dir().map_or(Ok(()), |live_dir| live_dir.post(InboxMessage::StopAgent(id)))
        }
        Effect::Compact(id) => slash::compact(&watched.context, watched.card_of(&id)?).map(drop),
        Effect::StartFresh(id) => slash::start_fresh(&watched.context, watched.card_of(&id)?).map(drop),
        Effect::Refuse(refusal) => Err(Error::msg(refusal)),
        Effect::Clear => watched.session_id().map_or(Ok(()), |id| slash::clear(paths, id)),
        Effect::KeepCache(keep) => settings::edit(paths, |file| file.set("keep_cache", keep)),
        Effect::Route(kind, route) => settings::edit(paths, |file| file.set_route(&kind, route)),
        Effect::Routes(routes) => settings::edit(paths, |file| file.set_routes(&routes)),
    }?;
    // The next key may be here before word of the change.
    watched.context.reload();
    Ok(())
}
