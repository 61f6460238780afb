//! The live list of sessions, from which Enter jumps to one.

use anyhow::Result;
use crossterm::event::{Event, KeyCode, KeyModifiers, MouseButton, MouseEventKind};
use ratatui::buffer::Buffer;
use ratatui::text::Line;

use super::terminal::{Input, Screen, has_colour};
use crate::control::jump;
use crate::model::SECOND;
use crate::model::card::Card;
use crate::os::system::now;
use crate::store::context::Context;
use crate::store::live;
use crate::text::Lang;
use crate::view::sessions::{hints, none_live, table};

pub fn run(context: &Context) -> Result<()> {
    let mut screen = Screen::take()?;
    // The selection is a session, not a row: the order changes as sessions start and stop waiting.
    let (mut selected, mut failure) = (None::<u32>, None::<String>);
    loop {
        let cards = live::cards(&context.paths);
        let mut row = cards.iter().position(|card| Some(card.host) == selected).unwrap_or_default();
        let mut first = 0;
        screen.draw(|buffer| first = draw(buffer, &cards, row, failure.as_deref(), context.lang))?;
        for input in screen.wait(vec![(context.paths.state.join("live"), true)], SECOND) {
            let Input::Terminal(event) = input else { continue };
            let mut is_chosen = false;
            match event {
                Event::Key(key) => match key.code {
                    KeyCode::Char('c') if key.modifiers == KeyModifiers::CONTROL => return Ok(()),
                    KeyCode::Char('q') | KeyCode::Esc => return Ok(()),
                    KeyCode::Up | KeyCode::Char('k') => row = row.saturating_sub(1),
                    KeyCode::Down | KeyCode::Char('j') => row += 1,
                    code => is_chosen = code == KeyCode::Enter,
                },
                Event::Mouse(mouse) => match mouse.kind {
                    MouseEventKind::ScrollUp => row = row.saturating_sub(1),
                    MouseEventKind::ScrollDown => row += 1,
                    MouseEventKind::Down(MouseButton::Left) if mouse.row > 0 => {
                        row = first + usize::from(mouse.row) - 1
                    }
                    _ => {}
                },
                _ => {}
            }
            row = row.min(cards.len().saturating_sub(1));
            match cards.get(row).filter(|_| is_chosen).map(|card| jump::to(card, None)) {
                Some(Ok(())) => return Ok(()),
                outcome => failure = outcome.and_then(Result::err).map(|error| format!("{error:#}")),
            }
        }
        selected = cards.get(row).map(|card| card.host);
    }
}

/// Returns the index of the first card in sight.
fn draw(buffer: &mut Buffer, cards: &[Card], row: usize, failure: Option<&str>, lang: Lang) -> usize {
    let (width, height) = (buffer.area.width, buffer.area.height);
    let first = (row + 1).saturating_sub(usize::from(height).saturating_sub(2).max(1));
    let mut lines = if cards.is_empty() {
        vec![Line::from(none_live(lang))]
    } else {
        table(cards, Some(row), width.into(), lang, now())
    };
    lines.drain(1..=first.min(lines.len() - 1));
    let foot = failure.map_or_else(|| hints(lang), |failure| Line::from(failure.to_owned()));
    for (y, line) in (0..height.saturating_sub(1)).zip(&lines).chain(height.checked_sub(1).map(|y| (y, &foot))) {
        buffer.set_line(0, y, line, width);
    }
    if !has_colour() {
        buffer.content.iter_mut().for_each(|cell| cell.fg = ratatui::style::Color::Reset);
    }
    first
}
