//! A row being filled: a fixed head, then the parts that fit.

use std::collections::BTreeMap;

use ratatui::text::{Line, Span};

use super::part::{Part, Slot};
use crate::text;

const SEPARATOR: &str = " · ";

pub struct Row {
    head: Vec<Span<'static>>,
    parts: BTreeMap<Slot, Vec<Span<'static>>>,
}

impl Row {
    pub fn new(head: Vec<Span<'static>>) -> Self {
        Self { head, parts: BTreeMap::new() }
    }

    fn width_with(&self, part: &Part) -> usize {
        let others = self.parts.iter().filter(|(slot, _)| **slot != part.slot).map(|(_, spans)| spans);
        let cells = |spans: &Vec<Span>| text::width(SEPARATOR) + width(spans);
        width(&self.head) + others.chain([&part.spans]).map(cells).sum::<usize>()
    }

    /// Neighbours of one style become one span, since each span costs tmux a style.
    pub fn into_line(self) -> Line<'static> {
        let tail = self.parts.into_values().flat_map(|spans| std::iter::once(Span::raw(SEPARATOR)).chain(spans));
        let mut line = Line::default();
        for span in self.head.into_iter().chain(tail).filter(|span| !span.content.is_empty()) {
            match line.spans.last_mut() {
                Some(last) if last.style == span.style => last.content.to_mut().push_str(&span.content),
                _ => line.push_span(span),
            }
        }
        line
    }
}

/// Puts a part in the first of its rows that has room, in place of any earlier wording of it.
pub fn offer(rows: &mut [Row], part: Part, cells: usize) {
    // The machine's load is short, and must not take a gap that the tokens were too long for.
    let has_tokens = rows.iter().any(|row| row.parts.contains_key(&Slot::NewTokens));
    if matches!(part.slot, Slot::Cpu | Slot::Ram) && !has_tokens {
        return;
    }
    let mut wanted = part.rows.iter().map(|index| (*index).min(rows.len() - 1));
    if let Some(index) = wanted.find(|index| rows[*index].width_with(&part) <= cells) {
        for row in rows.iter_mut() {
            row.parts.remove(&part.slot);
        }
        rows[index].parts.insert(part.slot, part.spans);
    }
}

pub fn width(spans: &[Span]) -> usize {
    spans.iter().map(|span| text::width(&span.content)).sum()
}
