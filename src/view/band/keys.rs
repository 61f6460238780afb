//! What the band shows while the key table is active.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::text::{self, Lang};
use crate::view::help::KEYS;

const GAP: &str = "  ";

/// As many keys as fit. The last to go is `?`, which lists them all.
pub fn keys(lang: Lang, width: usize) -> Line<'static> {
    let line = |ranks: u8| {
        let mut line = Line::default();
        let mut shown = KEYS.iter().filter(|key| key.rank < ranks).peekable();
        while let Some(key) = shown.next() {
            let gap = shown.peek().map_or("", |_| GAP);
            line.extend([key.key.bold(), Span::raw(format!(" {}{gap}", key.brief[lang.pick(0, 1)]))]);
        }
        line
    };
    (1..=KEYS.len() as u8).rev().map(line).find(|line| text::width(&line.to_string()) <= width).unwrap_or_default()
}
