//! GitHub's Markdown, written so that it also reads as plain text.

use super::block::{Block, Header, Phrase};
use super::gantt;
use crate::text::{self, one_line, pad_left, pad_right};

/// A longer cell sticks out, rather than widen every row of its table.
const WIDEST_PADDING: usize = 48;

pub fn block(block: &Block) -> String {
    let lines = |lines: Vec<String>| lines.join("\n");
    match block {
        Block::Heading(level, title) => format!("{} {}", "#".repeat(*level), phrase(title)),
        Block::Paragraph(text) => text.clone(),
        Block::Quote(text) => format!("> {}", phrase(text)),
        Block::Facts(facts) => {
            lines(facts.iter().map(|(label, value)| format!("- **{label}:** {}", phrase(value))).collect())
        }
        Block::List(items) => lines(items.iter().map(list_item).collect()),
        Block::Table(headers, rows) => table(headers, rows),
        Block::Chart(bars) => gantt::mermaid(bars),
    }
}

fn phrase(phrase: &Phrase) -> String {
    match phrase {
        Phrase::Own(text) => text.clone(),
        Phrase::Foreign(text) => literal(text),
        Phrase::Code(text) => code(text),
    }
}

/// The quotation mark keeps foreign text from starting another list or a rule.
fn list_item(item: &Phrase) -> String {
    let text = phrase(item);
    if matches!(item, Phrase::Own(_)) || text.starts_with('`') {
        format!("- {text}")
    } else {
        format!("- “{text}”")
    }
}

/// Foreign text as one line in which nothing is markup. It must not start a line, where more things are.
fn literal(text: &str) -> String {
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
fn code(text: &str) -> String {
    let line = one_line(text);
    if line.is_empty() || line.contains(['`', '|', '\\', '<']) { literal(&line) } else { format!("`{line}`") }
}

fn table(headers: &[Header], rows: &[Vec<Phrase>]) -> String {
    let titles = headers.iter().map(|header| header.title.to_owned()).collect();
    let mut rows: Vec<Vec<String>> =
        std::iter::once(titles).chain(rows.iter().map(|row| row.iter().map(phrase).collect())).collect();
    let width_of = |column: usize| {
        let widths = rows.iter().map(|row| text::width(&row[column]));
        widths.filter(|width| *width <= WIDEST_PADDING).fold(3, usize::max)
    };
    let columns: Vec<(bool, usize)> =
        headers.iter().enumerate().map(|(column, header)| (header.is_figure, width_of(column))).collect();
    let rule = |&(is_figure, width): &(bool, usize)| "-".repeat(width - 1) + if is_figure { ":" } else { "-" };
    rows.insert(1, columns.iter().map(rule).collect());
    let padded = |(cell, &(is_figure, width)): (&String, &(bool, usize))| {
        if is_figure { pad_left(cell, width) } else { pad_right(cell, width) }
    };
    let line = |row: &Vec<String>| format!("| {} |", Vec::from_iter(row.iter().zip(&columns).map(padded)).join(" | "));
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}
