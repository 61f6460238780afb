//! The side pane's loop: draw when it is time, wait, and take in what came.

mod effects;
mod frames;
mod owner;

use std::io;
use std::path::PathBuf;

use anyhow::Result;
use crossterm::event::{Event, MouseEventKind};
use crossterm::execute;
use crossterm::terminal::SetTitle;

use self::frames::Frames;
use self::owner::Owner;
use super::terminal::{Input, Screen};
use super::ui::Ui;
use super::watched::Watched;
use crate::control::screen::subject::Origin;
use crate::control::sessions::sweep;
use crate::model::Millis;
use crate::model::live::machine::SAMPLE_EVERY;
use crate::model::live::slash::Tab;
use crate::os::system::now;
use crate::store::context::Context;
use crate::store::pane_state::PaneStateDir;
use crate::view::tabs::Effect;

struct SidePane {
    ui: Ui,
    watched: Watched,
    owner: Owner,
    frames: Frames,
    /// When to look for a bridge or an owner that went with no sign.
    check_at: Millis,
    is_closing: bool,
}

/// What one wait brought.
#[derive(Default)]
struct Wake {
    /// The user did something, which is shown at once.
    is_by_user: bool,
    /// The session did, which is shown at the band's cadence.
    has_news: bool,
    was_resized: bool,
}

/// Runs until the user closes the pane, or the pane that it stands beside is gone.
pub fn run(context: Context, origin: Origin) -> Result<()> {
    let pane_dir = PaneStateDir::of(&context.paths, &origin.panes.place(&origin.pane));
    let (mut ui, mut screen, owner) = (Ui::default(), Screen::take(&context.paths)?, Owner::new(origin));
    execute!(io::stdout(), SetTitle("pw"))?;
    ui.tab = pane_dir.tab();
    let watched = Watched::new(context, pane_dir, owner.focus());
    let mut pane =
        SidePane { ui, watched, owner, frames: Frames::new(), check_at: now() + SAMPLE_EVERY, is_closing: false };
    while !pane.is_closing {
        if pane.frames.is_due() {
            pane.draw(&mut screen)?;
        }
        let wake_at = pane.frames.next_at().map_or(pane.check_at, |at| at.min(pane.check_at));
        let mut wake = Wake::default();
        for input in screen.wait(pane.watched.watch_targets(), (wake_at - now()).min(SAMPLE_EVERY)) {
            match input {
                Input::Changed(path) => pane.take_change(path, &mut wake),
                Input::Terminal(event) => pane.take_event(&event, &mut wake),
            }
            if pane.is_closing {
                return Ok(());
            }
        }
        pane.catch_up(wake);
    }
    Ok(())
}

impl SidePane {
    fn draw(&mut self, screen: &mut Screen) -> Result<()> {
        let (at, mut changes_in, mut has_read) = (now(), None, false);
        // Only drawing tells which agents are in sight. If their transcripts have news, it is done again.
        screen.draw(|buffer| {
            changes_in = self.ui.draw(buffer, &self.watched.scene(at));
            has_read = self.watched.read_agents(self.ui.interests(), at);
            if has_read {
                self.ui.draw(buffer, &self.watched.scene(at));
            }
        })?;
        self.watched.keep_saving_current(self.ui.tab == Tab::Session, at);
        self.frames.drawn(changes_in.map(|delay| at + delay));
        if has_read {
            self.frames.draw_at_once();
        }
        Ok(())
    }

    /// With no path, anything may have changed.
    fn take_change(&mut self, path: Option<PathBuf>, wake: &mut Wake) {
        wake.has_news |= self.watched.changed(path.as_deref());
        let pane_dir = &self.watched.pane_dir;
        // A key of tmux's, or a command, may have chosen another tab.
        if path.is_none_or(|path| path.starts_with(&pane_dir.folder)) && pane_dir.folder.exists() {
            (self.ui.tab, wake.is_by_user) = (pane_dir.tab(), true);
        }
    }

    fn take_event(&mut self, event: &Event, wake: &mut Wake) {
        if matches!(event, Event::Mouse(mouse) if mouse.kind == MouseEventKind::Moved) {
            return;
        }
        wake.is_by_user = true;
        wake.was_resized |= matches!(event, Event::Resize(..));
        let tab = self.ui.tab;
        let effects = self.ui.input(event, &self.watched.scene(now()));
        self.ui.show_note(|| self.watched.note());
        self.carry_out(effects);
        if self.ui.tab != tab && !self.is_closing {
            // A tab that cannot be remembered is still shown.
            self.watched.pane_dir.set_tab(self.ui.tab).ok();
        }
    }

    fn catch_up(&mut self, wake: Wake) {
        if wake.has_news {
            self.frames.note_news(self.watched.new_tokens());
        }
        let due = self.ui.due(now());
        let is_by_user = wake.is_by_user || !due.is_empty();
        self.carry_out(due);
        if self.is_closing {
            return;
        }
        if is_by_user {
            self.frames.draw_at_once();
        }
        let is_check_due = !(1..=SAMPLE_EVERY).contains(&(self.check_at - now()));
        if is_check_due {
            self.check_at = now() + SAMPLE_EVERY;
            if self.watched.is_abandoned() {
                sweep::sweep(&self.watched.context);
            }
        }
        // A hook of tmux's tells of a change of focus with the signal of a resize.
        if wake.was_resized {
            self.watched.focus = self.owner.focus();
        }
        // When its owner goes, a pane is most often given the room. tmux is only asked when there is such a sign.
        let has_woken = is_check_due || is_by_user || wake.has_news;
        if (wake.was_resized || (has_woken && self.owner.has_lost_its_process())) && self.owner.is_gone() {
            sweep::sweep(&self.watched.context);
            self.is_closing = true;
        }
    }

    fn carry_out(&mut self, effects: Vec<Effect>) {
        self.is_closing |= effects.contains(&Effect::Close);
        for effect in effects {
            self.watched.failure = effects::apply(&mut self.watched, effect).err().map(|error| format!("{error:#}"));
        }
    }
}
