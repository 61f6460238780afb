//! The side pane's loop.

use anyhow::Result;
use crossterm::event::Event;

use super::terminal::{Input, Screen};
use super::ui::{Effect, Ui};
use super::watched::Watched;
use crate::control::subject::Origin;
use crate::control::{agentes, sweep};
use crate::model::machine::SAMPLE_EVERY;
use crate::os::system::{self, now};
use crate::store::context::Context;
use crate::store::pane_state::PaneStateDir;
use crate::store::settings;

/// Runs until the user closes the pane, or `owner` is gone.
pub fn run(context: Context, owner: Origin) -> Result<()> {
    let (place, mut owner_pid) = (owner.panes.place(&owner.pane), owner.pane.pid);
    let pane_dir = PaneStateDir::of(&context.paths, &place);
    let (mut ui, mut screen) = (Ui::default(), Screen::take()?);
    ui.tab = pane_dir.tab();
    let mut watched = Watched::new(context, pane_dir);
    let (mut draw_at, mut check_at) = (Some(0), now() + SAMPLE_EVERY);
    loop {
        if draw_at.is_some_and(|at| at <= now()) {
            let (scene, mut changes_in) = (watched.scene(now()), None);
            screen.draw(|buffer| changes_in = ui.draw(buffer, &scene))?;
            draw_at = changes_in.map(|delay| scene.now + delay);
        }
        let (mut is_stale, mut was_resized) = (false, false);
        let wait = (draw_at.unwrap_or(check_at).min(check_at) - now()).min(SAMPLE_EVERY);
        for input in screen.wait(watched.watch_targets(), wait) {
            match input {
                Input::Changed(path) => {
                    is_stale |= watched.changed(path.as_deref());
                    if path.is_none_or(|path| path.starts_with(&watched.pane_dir.folder))
                        && watched.pane_dir.folder.exists()
                    {
                        ui.tab = watched.pane_dir.tab();
                    }
                }
                Input::Terminal(event) => {
                    (is_stale, was_resized) = (true, was_resized || matches!(event, Event::Resize(..)));
                    let tab = ui.tab;
                    match ui.input(&event, &watched.scene(now())) {
                        Some(Effect::Close) => return Ok(()),
                        Some(effect) => {
                            watched.failure = apply(&mut watched, effect).err().map(|error| format!("{error:#}"))
                        }
                        // A tab that cannot be remembered is still shown.
                        None if ui.tab != tab => _ = watched.pane_dir.set_tab(ui.tab),
                        None => {}
                    }
                }
            }
        }
        let is_check_due = !(1..=SAMPLE_EVERY).contains(&(check_at - now()));
        if is_check_due {
            check_at = now() + SAMPLE_EVERY;
            if watched.is_abandoned() {
                sweep::sweep(&watched.context);
            }
        }
        // When its owner goes, a pane is most often given the room. tmux is only asked when there is such a sign.
        if was_resized || ((is_check_due || is_stale) && !system::is_alive(owner_pid)) {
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

fn apply(watched: &mut Watched, effect: Effect) -> Result<()> {
    let paths = &watched.context.paths;
    match effect {
        Effect::Close => Ok(()),
        Effect::Clear => watched.session_id().map_or(Ok(()), |id| agentes::clear(paths, id)),
        Effect::KeepCache(keep) => settings::edit(paths, |file| file.set("keep_cache", keep)),
        Effect::Route(kind, route) => settings::edit(paths, |file| file.set_route(&kind, route)),
        Effect::Routes(routes) => settings::edit(paths, |file| file.set_routes(&routes)),
    }?;
    // The next key may be here before word of the change.
    watched.context.reload();
    Ok(())
}
