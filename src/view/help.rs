//! The lists of what pw can be asked: the words of `/pw`, and its key table in tmux, which `tmux/keys.conf` binds.

use ratatui::style::Stylize;
use ratatui::text::Line;

use crate::model::live::slash::{Request, Tab};
use crate::text::{Lang, pad_right};

/// Texts are in Spanish and in English.
pub struct TableKey {
    pub key: &'static str,
    /// Where the band has no room for all, the lowest stay.
    pub rank: u8,
    pub brief: [&'static str; 2],
    full: [&'static str; 2],
}

const fn key(key: &'static str, rank: u8, brief: [&'static str; 2], full: [&'static str; 2]) -> TableKey {
    TableKey { key, rank, brief, full }
}

#[rustfmt::skip]
pub const KEYS: &[TableKey] = &[
    key(Tab::KEYS, 1, ["pestañas", "tabs"], ["abrir una pestaña del panel:", "open a tab of the pane:"]),
    key("a", 2, ["panel", "pane"], ["abrir o cerrar el panel", "open or close the pane"]),
    key("q", 10, ["cerrar", "close"], ["cerrar el panel", "close the pane"]),
    key("x", 9, ["limpiar", "clear"], ["quitar los agentes terminados y el plan", "clear ended agents and the plan"]),
    key("c", 8, ["caché", "cache"], ["mantener la caché: sí o no", "turn the cache keeper on or off"]),
    key("t", 4, ["umbral", "threshold"], ["escribir el umbral de compactación", "type the compaction threshold"]),
    key("-/+", 6, ["mover", "move it"], ["moverlo 25.000 tokens", "move it by 25,000 tokens"]),
    key("b", 12, ["saltar", "skip"], ["no compactar en este descanso", "do not compact at this break"]),
    key("s", 3, ["sesiones", "sessions"], ["lista de sesiones", "list the sessions"]),
    key("r", 7, ["reanudar", "resume"], ["buscar y reanudar una conversación", "find and resume a conversation"]),
    key("n", 5, ["siguiente", "next"], ["ir a la sesión que más ha esperado", "go to the session that has waited longest"]),
    key("/", 11, ["comando", "command"], ["escribir /pw y una de sus palabras", "type /pw and one of its words"]),
    key("?", 0, ["ayuda", "help"], ["esta ayuda", "this help"]),
];

/// `key` is the one that enters the table.
pub fn keys(key: &str, lang: Lang) -> Vec<Line<'static>> {
    let title = Line::from(tr!(lang, " Tras el prefijo de tmux y {key}:", " After tmux's prefix and {key}:")).bold();
    let row = |key: &str, text: String| Line::from(vec![format!("   {}", pad_right(key, 6)).bold(), text.into()]);
    let mut rows: Vec<Line> = KEYS.iter().map(|key| row(key.key, key.full[lang.pick(0, 1)].to_owned())).collect();
    let tabs = Tab::ALL.map(|tab| format!("{} {}", tab.key(), tab.name(lang)));
    rows.splice(1..1, tabs.chunks(3).map(|tabs| row("", format!("  {}", tabs.join(", ")))));
    let foot = Line::from(lang.pick(" Cualquier tecla cierra esto.", " Any key closes this.")).dim();
    [&[title, Line::default()], &rows[..], &[Line::default(), foot]].concat()
}

/// The answer to `/pw help`.
pub fn words(lang: Lang) -> String {
    let tabs = Tab::ALL.map(|tab| tab.word(lang)).join(", ");
    let mut lines = vec![tr!(lang, "/pw abre el panel. También en una pestaña:", "/pw opens the pane. Also on a tab:")];
    lines.push(format!("/pw {tabs}"));
    lines.extend(Request::described_words(lang).map(|(word, does)| format!("/pw {}{does}", pad_right(&word, 16))));
    lines.join("\n")
}
