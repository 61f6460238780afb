//! GitHub's Markdown, written so that it also reads as plain text.

use crate::text::{self, one_line, pad_left, pad_right};

/// A longer cell sticks out, rather than widen every row of its table.
const WIDEST_PADDING: usize = 48;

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

#[derive(Clone, Copy)]
pub enum Heading {
    Left(&'static str),
    Right(&'static str),
}

/// Cells are Markdown already.
pub fn table<const N: usize>(headings: [Heading; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let titles = headings.map(|(Heading::Left(title) | Heading::Right(title))| title.to_owned());
    let mut rows: Vec<_> = std::iter::once(titles).chain(rows).collect();
    let widths: [usize; N] = std::array::from_fn(|column| {
        let widths = rows.iter().map(|row| text::width(&row[column]));
        widths.filter(|width| *width <= WIDEST_PADDING).fold(3, usize::max)
    });
    let rule = std::array::from_fn(|column| match headings[column] {
        Heading::Left(_) => "-".repeat(widths[column]),
        Heading::Right(_) => "-".repeat(widths[column] - 1) + ":",
    });
    rows.insert(1, rule);
    let line = |row: &[String; N]| {
        let cells: [String; N] = std::array::from_fn(|column| match headings[column] {
            Heading::Left(_) => pad_right(&row[column], widths[column]),
            Heading::Right(_) => pad_left(&row[column], widths[column]),
        });
        format!("| {} |", cells.join(" | "))
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
