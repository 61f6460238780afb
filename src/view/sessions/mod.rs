//! The list of live sessions.

mod columns;
mod live;
#[cfg(test)]
mod tests;

use ratatui::style::Stylize;
use ratatui::text::Line;

pub use self::live::{LiveList, room_for_rows};
use crate::model::Millis;
use crate::model::live::card::ListedSession;
use crate::text::{Lang, excerpt, fold, one_line};
use crate::view::table::Table;

/// A header, then a line for each session. With a selection, every line starts with room for the pointer.
pub fn table(
    sessions: &[ListedSession],
    selected: Option<usize>,
    width: usize,
    lang: Lang,
    now: Millis,
) -> Vec<Line<'static>> {
    Table::new(columns::all(sessions, lang, now)).selected(selected).lines(width)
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

/// A session in a line: its window, its title, what it is doing and for how long.
pub fn in_brief(session: &ListedSession, lang: Lang, now: Millis) -> String {
    let state = format!("{} ({})", columns::state(session, lang).content, columns::time_in_state(&session.card, now));
    let window = session.window.as_ref().map(|window| format!("tmux {window}"));
    let title = session.card.title.as_deref().map(|title| excerpt(title, 60));
    [window, title, Some(state)].into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

pub fn none_live(lang: Lang) -> &'static str {
    lang.pick("No hay ninguna sesión de Claude Code en marcha.", "No Claude Code session is running.")
}

/// The keys of the popup.
fn hints(lang: Lang) -> Line<'static> {
    Line::from(vec![
        "↑↓".bold(),
        lang.pick(" elegir  ", " select  ").into(),
        lang.pick("Intro", "Enter").bold(),
        lang.pick(" ir  ", " jump  ").into(),
        "q".bold(),
        lang.pick(" cerrar", " close").into(),
    ])
}
