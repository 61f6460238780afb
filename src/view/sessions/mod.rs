//! The list of live sessions.

mod columns;
#[cfg(test)]
mod tests;

use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::model::Millis;
use crate::model::card::Card;
use crate::text::{Lang, fold, one_line};
use crate::view::table::Table;

/// A header, then a line for each card. With a selection, every line starts with room for the pointer.
pub fn table(cards: &[Card], selected: Option<usize>, width: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
    Table::new(columns::all(cards, lang, now)).selected(selected).lines(width)
}

/// What Claude Code says that a session waits for. Words that are not known are shown as they came.
pub fn waiting_reason(reason: &str, lang: Lang) -> String {
    let (es, en) = match fold(reason).as_str() {
        "permission prompt" => ("permiso", "permission"),
        "input needed" | "" => ("respuesta", "answer"),
        "dialog open" => ("diálogo abierto", "open dialog"),
        "sandbox request" => ("permiso del sandbox", "sandbox permission"),
        "worker request" => ("permiso de un agente", "agent's permission"),
        _ => return one_line(reason),
    };
    lang.pick(es, en).to_owned()
}

/// What a session is doing, and for how long.
pub fn in_brief(card: &Card, lang: Lang, now: Millis) -> String {
    format!("{} ({})", columns::state(card, lang).content, columns::time_in_state(card, now))
}

pub fn none_live(lang: Lang) -> &'static str {
    lang.pick("No hay ninguna sesión de Claude Code en marcha.", "No Claude Code session is running.")
}

/// The keys of the popup.
pub fn hints(lang: Lang) -> Line<'static> {
    Line::from(vec![
        "↑↓".bold(),
        lang.pick(" elegir  ", " select  ").into(),
        lang.pick("Intro", "Enter").bold(),
        lang.pick(" ir  ", " jump  ").into(),
        "q".bold(),
        lang.pick(" cerrar", " close").into(),
    ])
}
