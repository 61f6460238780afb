//! GitHub's Markdown, written so that it also reads as plain text.

use super::block::{Block, Header, Phrase};
use super::gantt;
use crate::view::table::markdown::{code, grid, literal};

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

fn table(headers: &[Header], rows: &[Vec<Phrase>]) -> String {
    let titles = headers.iter().map(|header| header.title.to_owned()).collect();
    let rows = std::iter::once(titles).chain(rows.iter().map(|row| row.iter().map(phrase).collect())).collect();
    grid(rows, &Vec::from_iter(headers.iter().map(|header| header.is_figure))).join("\n")
}
