//! The key table in full, for its popup.

use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::text::{Lang, pad_right};

const KEYS: [(&str, &str, &str); 11] = [
    ("1-4", "Agentes, Tareas, Enrutadores, Sesión", "Agents, Tasks, Routes, Session"),
    ("a", "abrir o cerrar el panel", "open or close the pane"),
    ("q", "cerrar el panel", "close the pane"),
    ("x", "quitar los agentes terminados y el plan", "clear ended agents and the plan"),
    ("c", "mantener la caché: sí o no", "turn the cache keeper on or off"),
    ("t", "escribir el umbral de compactación", "type the compaction threshold"),
    ("- +", "moverlo 25.000 tokens", "move it by 25,000 tokens"),
    ("s", "lista de sesiones", "list the sessions"),
    ("n", "ir a la sesión que más ha esperado", "go to the session that has waited longest"),
    ("/", "escribir /agentes o /tokens-compact", "type /agentes or /tokens-compact"),
    ("?", "esta ayuda", "this help"),
];

/// `key` is the one that enters the table.
pub fn keys(key: &str, lang: Lang) -> Vec<Line<'static>> {
    let title = Line::from(tr!(lang, " Tras el prefijo de tmux y {key}:", " After tmux's prefix and {key}:")).bold();
    let rows = KEYS
        .map(|(key, es, en)| Line::from(vec![format!("   {}", pad_right(key, 6)).bold(), lang.pick(es, en).into()]));
    let foot = Line::from(lang.pick(" Cualquier tecla cierra esto.", " Any key closes this.")).dim();
    [&[title, Line::default()], &rows[..], &[Line::default(), foot]].concat()
}
