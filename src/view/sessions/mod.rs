//! The list of live sessions.

mod columns;
#[cfg(test)]
mod tests;

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::model::Millis;
use crate::model::card::Card;
use crate::text::{Lang, cut, fold, one_line, pad_left, pad_right};
use columns::Column;

const GAP: &str = "  ";

/// A header, then a line for each card. With a selection, every line starts with room for the pointer.
pub fn table(cards: &[Card], selected: Option<usize>, width: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
    let gutter = selected.map_or(0, |_| width.min(2));
    let columns = fit(columns::all(cards, lang, now), width - gutter);
    let line = |row: usize| {
        let is_selected = row > 0 && selected == Some(row - 1);
        let pointer = if is_selected && gutter > 0 { "›" } else { "" };
        let mut line = Line::from(pad_right(pointer, gutter));
        for (index, (column, cells)) in columns.iter().enumerate() {
            let (cell, gap) = (&column.cells[row], if index == 0 { "" } else { GAP });
            let pad = if column.is_figure { pad_left } else { pad_right };
            let shown = format!("{gap}{}", pad(&cut(&cell.content, *cells), *cells));
            // Reversed colours would make a patchwork of the selected line.
            line.push_span(if is_selected { Span::raw(shown) } else { Span::styled(shown, cell.style) });
        }
        if is_selected { line.reversed() } else { trimmed(line) }
    };
    (0..=cards.len()).map(line).collect()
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

/// The columns that have room, from left to right, each with its width.
fn fit(columns: Vec<Column>, width: usize) -> Vec<(Column, usize)> {
    let mut ranked: Vec<_> = columns.into_iter().enumerate().filter(|(_, column)| column.widest() > 0).collect();
    ranked.sort_by_key(|(_, column)| column.rank);
    let (mut kept, mut room) = (Vec::new(), width);
    for (place, column) in ranked {
        let least = column.widest().min(column.least);
        let (gap, cells) = if kept.is_empty() { (0, least.min(room)) } else { (GAP.len(), least) };
        let Some(left) = room.checked_sub(gap + cells) else { break };
        room = left;
        kept.push((place, column, cells));
    }
    for (_, column, cells) in &mut kept {
        let more = (column.widest().min(column.most) - *cells).min(room);
        (*cells, room) = (*cells + more, room - more);
    }
    kept.sort_by_key(|(place, ..)| *place);
    kept.into_iter().map(|(_, column, cells)| (column, cells)).collect()
}

fn trimmed(mut line: Line<'static>) -> Line<'static> {
    while let Some(last) = line.spans.pop() {
        let kept = last.content.trim_end();
        if !kept.is_empty() {
            line.push_span(Span::styled(kept.to_owned(), last.style));
            break;
        }
    }
    line
}
