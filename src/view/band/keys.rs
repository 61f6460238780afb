//! What the band shows while the key table is active.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::text::{self, Lang};

const GAP: &str = "  ";

/// In the order shown, each with its turn to be given room.
const KEYS: [(u8, &str, &str, &str); 11] = [
    (1, "1-4", "pestañas", "tabs"),
    (2, "a", "panel", "pane"),
    (9, "q", "cerrar", "close"),
    (8, "x", "limpiar", "clear"),
    (7, "c", "caché", "cache"),
    (4, "t", "umbral", "threshold"),
    (6, "-/+", "mover", "move it"),
    (3, "s", "sesiones", "sessions"),
    (5, "n", "siguiente", "next"),
    (10, "/", "comando", "command"),
    (0, "?", "ayuda", "help"),
];

/// As many keys as fit. The last to go is `?`, which lists them all.
pub fn keys(lang: Lang, width: usize) -> Line<'static> {
    let line = |turns: u8| {
        let mut line = Line::default();
        let mut shown = KEYS.iter().filter(|(turn, ..)| *turn < turns).peekable();
        while let Some(&(_, key, es, en)) = shown.next() {
            let gap = shown.peek().map_or("", |_| GAP);
            line.extend([key.bold(), Span::raw(format!(" {}{gap}", lang.pick(es, en)))]);
        }
        line
    };
    (1..=KEYS.len() as u8).rev().map(line).find(|line| text::width(&line.to_string()) <= width).unwrap_or_default()
}
