//! The list on a screen of its own: the table, the selected session's pane under it, and the keys.

use std::ops::Range;

use ratatui::style::Stylize;
use ratatui::text::Line;

use super::{columns, hints, none_live, table};
use crate::model::Millis;
use crate::model::live::card::ListedSession;
use crate::text::{Lang, cut, one_line, width};

/// The headings and the keys.
const FIXED_LINES: usize = 2;
/// A screen that leaves a preview less has none.
const SHORTEST_PREVIEW: usize = 6;

pub struct LiveList<'l> {
    pub sessions: &'l [ListedSession],
    pub in_sight: Range<usize>,
    pub selected: Option<usize>,
    /// What the selected session's pane shows.
    pub preview: Option<&'l str>,
    pub failure: Option<&'l str>,
}

/// The table takes at most half of a screen that has room for a preview.
pub fn room_for_rows(sessions: usize, height: usize) -> usize {
    let room = height.saturating_sub(FIXED_LINES).max(1);
    if room / 2 >= SHORTEST_PREVIEW { sessions.clamp(1, room / 2) } else { room }
}

impl LiveList<'_> {
    pub fn lines(&self, columns: usize, height: usize, lang: Lang, now: Millis) -> Vec<Line<'static>> {
        let mut lines = vec![Line::from(none_live(lang))];
        if let Some(selected) = self.selected {
            let mut rows = table(self.sessions, Some(selected), columns, lang, now).into_iter();
            lines = rows.next().into_iter().collect();
            lines.extend(rows.take(self.in_sight.end).skip(self.in_sight.start));
            let room = height.saturating_sub(lines.len() + 1);
            if room >= SHORTEST_PREVIEW {
                lines.push(rule(&self.sessions[selected], columns, lang));
                let nothing = lang.pick(
                    "Esta sesión no está en un panel de tmux que pw vea.",
                    "This session is in no tmux pane that pw can see.",
                );
                lines.extend(last_rows(self.preview.unwrap_or(nothing), room - 1, columns).into_iter().map(Line::from));
            }
        }
        lines.resize(height.saturating_sub(1), Line::default());
        lines.push(self.failure.map_or_else(|| hints(lang), |failure| Line::from(one_line(failure)).red()));
        lines
    }
}

/// It has room for what a narrow table cuts.
fn rule(session: &ListedSession, columns: usize, lang: Lang) -> Line<'static> {
    let state = columns::state(session, lang);
    let title = session.card.title.as_deref().map(|title| format!(" · {}", one_line(title))).unwrap_or_default();
    let words = cut(&format!(" {}{title} ", state.content), columns.saturating_sub(2));
    let rest = "─".repeat(columns.saturating_sub(2 + width(&words)));
    Line::from(vec!["──".dim(), words.bold(), rest.dim()])
}

/// The end of a pane's text, where Claude Code asks its questions, without the blank rows that fill its screen.
fn last_rows(text: &str, room: usize, columns: usize) -> Vec<String> {
    let indented = |row: &str| format!("{}{}", &row[..row.len() - row.trim_start_matches(' ').len()], one_line(row));
    let rows: Vec<&str> = text.lines().filter(|row| !row.trim().is_empty()).collect();
    rows[rows.len().saturating_sub(room)..].iter().map(|row| cut(&indented(row), columns)).collect()
}
