//! GitHub's Markdown for tables and foreign text, written so that it also reads as plain text.

use super::Table;
use super::column::{Column, Kind};
use crate::text::{self, one_line, pad_left, pad_right};

/// A longer cell sticks out, rather than widen every row of its table.
const WIDEST_PADDING: usize = 48;

impl Table {
    /// Every column but the bars, with nothing cut.
    pub fn markdown(&self) -> Vec<String> {
        let columns: Vec<&Column> =
            self.columns.iter().filter(|column| !matches!(column.kind, Kind::Bars(_))).collect();
        let count = columns.first().map_or(0, |column| column.lines());
        let cell = |column: &Column, line: usize| {
            let text = column.content(line);
            let safe = match column.kind {
                Kind::Figure => text.to_owned(),
                // In a pull request, GitHub would notify whoever has that name.
                _ if text.contains('@') => code(text),
                _ => literal(text),
            };
            let is_total = self.has_total && line == count - 1;
            if is_total && !safe.is_empty() { format!("**{safe}**") } else { safe }
        };
        let rows = (0..count).map(|line| columns.iter().map(|column| cell(column, line)).collect()).collect();
        let are_figures: Vec<bool> = columns.iter().map(|column| matches!(column.kind, Kind::Figure)).collect();
        grid(rows, &are_figures)
    }
}

/// The lines of a table whose first row is its heading. The cells must be safe already.
pub fn grid(mut rows: Vec<Vec<String>>, are_figures: &[bool]) -> Vec<String> {
    let width_of = |column: usize| {
        let widths = rows.iter().map(|row| text::width(&row[column]));
        widths.filter(|width| *width <= WIDEST_PADDING).fold(3, usize::max)
    };
    let columns: Vec<(bool, usize)> =
        are_figures.iter().enumerate().map(|(column, is_figure)| (*is_figure, width_of(column))).collect();
    let rule = |&(is_figure, width): &(bool, usize)| "-".repeat(width - 1) + if is_figure { ":" } else { "-" };
    rows.insert(rows.len().min(1), columns.iter().map(rule).collect());
    let padded = |(cell, &(is_figure, width)): (&String, &(bool, usize))| {
        if is_figure { pad_left(cell, width) } else { pad_right(cell, width) }
    };
    let line = |row: &Vec<String>| format!("| {} |", Vec::from_iter(row.iter().zip(&columns).map(padded)).join(" | "));
    rows.iter().map(line).collect()
}

/// Foreign text as one line in which nothing is markup. It must not start a line, where more things are.
pub fn literal(text: &str) -> String {
    let line = one_line(text);
    let mut safe = String::with_capacity(line.len());
    for (index, c) in line.char_indices() {
        let (before, after) = (&line[..index], &line[index + c.len_utf8()..]);
        let is_markup = match c {
            '\\' | '`' | '*' | '[' | ']' | '<' | '>' | '|' | '&' | '~' | '#' | '$' => true,
            '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
            // An address that became a link would swallow the backslashes that follow it.
            ':' => after.starts_with("//"),
            '.' => before.ends_with("www"),
            _ => false,
        };
        safe.extend(is_markup.then_some('\\'));
        safe.push(c);
    }
    safe
}

/// A path or an id: as code where that needs no escapes, so that it can be copied from the text.
pub fn code(text: &str) -> String {
    let line = one_line(text);
    if line.is_empty() || line.contains(['`', '|', '\\', '<']) { literal(&line) } else { format!("`{line}`") }
}
