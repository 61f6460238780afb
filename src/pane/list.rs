//! The live list of sessions, with a preview of the selected one's pane. Enter jumps to it.

use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEventKind};

use super::terminal::{Input, Screen, paint_lines};
use crate::control::sessions::jump;
use crate::control::sessions::listing::Lister;
use crate::model::live::card::{ListedSession, PaneRef};
use crate::model::{Millis, SECOND};
use crate::os::system::now;
use crate::store::context::Context;
use crate::tmux::Tmux;
use crate::view::list::{Move, SelectList};
use crate::view::sessions::{LiveList, room_for_rows};

/// tmux tells nobody that a window has moved or a pane has changed, so it is asked this often.
const ASK_TMUX_EVERY: Millis = SECOND;

pub fn run(context: &Context) -> Result<()> {
    let (mut screen, mut lister) = (Screen::take(&context.paths)?, Lister::default());
    // The selection is a session, not a row: the order changes as sessions start and stop waiting.
    let (mut list, mut failure) = (SelectList::<u32>::default(), None::<String>);
    let (mut preview, mut asked_at) = (Preview::default(), now());
    loop {
        if !(0..ASK_TMUX_EVERY).contains(&(now() - asked_at)) {
            (preview, asked_at) = (Preview::default(), now());
            lister.forget_windows();
        }
        let sessions = lister.sessions(&context.paths);
        list.set_items(sessions.iter().map(|one| one.card.host));
        preview.show(list.index().map(|index| &sessions[index]));
        screen.draw(|buffer| {
            let (columns, height) = (buffer.area.width.into(), buffer.area.height.into());
            let in_sight = list.window(room_for_rows(sessions.len(), height));
            let (selected, preview, failure) = (list.index(), preview.text.as_deref(), failure.as_deref());
            let view = LiveList { sessions: &sessions, in_sight, selected, preview, failure };
            paint_lines(buffer, &view.lines(columns, height, context.lang, now()));
        })?;
        for input in screen.wait(vec![(context.paths.state.join("live"), true)], asked_at + ASK_TMUX_EVERY - now()) {
            let Input::Terminal(event) = input else { continue };
            match event {
                Event::Key(key) => match (key.code, failure.take()) {
                    (KeyCode::Char('c'), _) if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
                    (KeyCode::Char('q') | KeyCode::Esc, _) => return Ok(()),
                    (KeyCode::Enter, _) => match list.index().map(|index| jump::to(&sessions[index].card, None)) {
                        Some(Ok(())) => return Ok(()),
                        outcome => failure = outcome.and_then(Result::err).map(|error| format!("{error:#}")),
                    },
                    (code, _) => _ = Move::of_key(code).map(|step| list.go(step)),
                },
                Event::Mouse(mouse) if mouse.kind == MouseEventKind::Down(MouseButton::Left) && mouse.row > 0 => {
                    list.click(usize::from(mouse.row) - 1);
                }
                other => _ = Move::of_event(&other).map(|step| list.go(step)),
            }
        }
    }
}

#[derive(Default)]
struct Preview {
    place: Option<PaneRef>,
    text: Option<String>,
}

impl Preview {
    fn show(&mut self, session: Option<&ListedSession>) {
        let place = session.and_then(|session| session.card.place.as_ref());
        if self.place.as_ref() != place {
            self.text = place.and_then(|place| Tmux::of(&place.server).pane_text(&place.pane).ok());
            self.place = place.cloned();
        }
    }
}
