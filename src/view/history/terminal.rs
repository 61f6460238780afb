//! The document as it is drawn on a terminal.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::block::{Bar, Block, Header, Phrase};
use super::gantt;
use crate::text::{self, cut, duration, one_line, pad_right};
use crate::view::table::{Column, Table};

/// Prose and charts are hard to follow across more columns.
const WIDEST: usize = 110;

pub fn lines(blocks: &[Block], width: usize) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for (index, block) in blocks.iter().enumerate() {
        let follows_its_title = index == 0 || matches!(blocks[index - 1], Block::Heading(2.., _) | Block::Quote(_));
        lines.extend((!follows_its_title).then(Line::default));
        lines.extend(draw(block, width));
    }
    lines
}

fn draw(block: &Block, width: usize) -> Vec<Line<'static>> {
    let wrapped = |text: &str| wrap(text, width.min(WIDEST)).into_iter().map(Line::from);
    match block {
        Block::Heading(..=2, title) => wrapped(&plain(title)).map(|line| line.bold().cyan()).collect(),
        Block::Heading(_, title) => wrapped(&plain(title)).map(Stylize::bold).collect(),
        Block::Paragraph(text) => wrapped(text).map(Stylize::dim).collect(),
        Block::Quote(text) => wrapped(&plain(text)).map(Stylize::italic).collect(),
        Block::Facts(facts) => labelled(facts, width),
        Block::List(items) => items.iter().flat_map(|item| hanging("· ".dim(), item, width)).collect(),
        Block::Table(headers, rows) => {
            let column = |(index, header): (usize, &Header)| {
                let cells = rows.iter().map(|row| plain(&row[index]));
                let column = match rows[0][index] {
                    _ if header.is_figure => Column::figure(header.title, cells),
                    Phrase::Code(_) => Column::path(header.title, cells),
                    Phrase::Foreign(_) => Column::text(header.title, cells),
                    Phrase::Own(_) => Column::text(header.title, cells).within(usize::MAX, usize::MAX),
                };
                column.rank(header.rank)
            };
            Table::new(headers.iter().enumerate().map(column)).lines(width)
        }
        Block::Chart(bars) => chart(bars, width.min(WIDEST)),
    }
}

fn plain(phrase: &Phrase) -> String {
    let (Phrase::Own(text) | Phrase::Foreign(text) | Phrase::Code(text)) = phrase;
    one_line(text)
}

fn wrap(text: &str, width: usize) -> Vec<String> {
    textwrap::wrap(text, width.max(1)).into_iter().map(String::from).collect()
}

fn labelled(facts: &[(&str, Phrase)], width: usize) -> Vec<Line<'static>> {
    let labels = facts.iter().map(|(label, _)| text::width(label)).max().unwrap_or_default() + 2;
    facts.iter().flat_map(|(label, value)| hanging(pad_right(label, labels).dim(), value, width)).collect()
}

/// What people copy is left for the terminal to wrap, which puts no break in it.
fn hanging(lead: Span<'static>, phrase: &Phrase, width: usize) -> Vec<Line<'static>> {
    let indent = lead.width();
    let parts = match phrase {
        Phrase::Code(_) => vec![plain(phrase)],
        _ => wrap(&plain(phrase), width.saturating_sub(indent)),
    };
    let leads = [lead].into_iter().chain(std::iter::repeat(" ".repeat(indent).into()));
    leads.zip(parts).map(|(lead, part)| Line::from(vec![lead, part.into()])).collect()
}

fn chart(bars: &[Bar], width: usize) -> Vec<Line<'static>> {
    const TIME: usize = 8;
    let (start, end) = gantt::span(bars);
    let label = |bar: &Bar| format!("{} {}", bar.sign, one_line(&bar.title));
    let labels = bars.iter().map(|bar| text::width(&label(bar))).max().unwrap_or_default().min(width * 2 / 5);
    let room = width.saturating_sub(labels + TIME + 2).max(1);
    let place = |at: i64| (((at - start) as f64 / (end - start).max(1) as f64) * room as f64) as usize;
    let mut lines = Vec::new();
    for section in bars.chunk_by(|one, next| one.section == next.section) {
        lines.push(Line::from(cut(&section[0].section, width)).bold());
        for bar in section {
            let from = place(bar.start).min(room - 1);
            let to = place(bar.end).clamp(from + 1, room);
            lines.push(Line::from(vec![
                pad_right(&cut(&label(bar), labels), labels + 2).into(),
                "·".repeat(from).dim(),
                "█".repeat(to - from).cyan(),
                "·".repeat(room - to).dim(),
                text::pad_left(&duration(bar.end - bar.start), TIME).into(),
            ]));
        }
    }
    lines
}
