//! The pane's last rows: a question, a word about stray text, or the keys that work from where the focus is.

use ratatui::style::Stylize;

use super::sheet::{Sheet, SheetRow};
use super::tab::Hint;
use super::{Focus, Question, Scene, Target};
use crate::model::live::slash::Tab;
use crate::text::Lang;

const CLEAR: Hint = ("x", "limpiar", "clear");
const CACHE: Hint = ("c", "caché", "cache");
const CLOSE: Hint = ("q", "cerrar", "close");

pub fn question(question: &Question, width: usize, lang: Lang) -> Vec<SheetRow> {
    let mut sheet = Sheet::new(width);
    sheet.text(question.text.clone().bold());
    let (yes, key) = lang.pick(("[ Sí ]", 's'), ("[ Yes ]", 'y'));
    sheet.buttons([(yes.into(), Some(key), Target::Answer(true)), ("[ No ]".into(), Some('n'), Target::Answer(false))]);
    sheet.rows
}

pub fn ignored_text(width: usize, lang: Lang) -> Vec<SheetRow> {
    let mut sheet = Sheet::new(width);
    let words = lang.pick("Texto ignorado: este panel es de pw.", "Text ignored: this is pw's pane.");
    sheet.text(words.yellow().bold());
    sheet.rows
}

/// As many keys as fit after `signs`, the most useful first, and always the last. `own` are the tab's.
pub fn hints(own: Vec<Hint>, signs: &str, cells: usize, scene: &Scene) -> SheetRow {
    let tabs = (Tab::KEYS, "pestaña", "tab");
    let (lead, keys, last) = match scene.focus {
        Focus::Here if own.is_empty() => ("", vec![tabs, ("↑↓", "mover", "scroll"), CLEAR, CACHE], CLOSE),
        Focus::Here => ("", [own, vec![tabs, CLEAR, CACHE]].concat(), CLOSE),
        Focus::Elsewhere(Some(keys)) => (keys.as_str(), vec![tabs, CLOSE, CLEAR, CACHE], ("?", "teclas", "keys")),
        Focus::Elsewhere(None) => ("/pw", vec![tabs], (scene.lang.pick("cerrar", "close"), "", "")),
    };
    let written = |count: usize| {
        let mut row = SheetRow::default();
        row.spans.extend((!signs.is_empty()).then(|| format!("{signs} ").into()));
        row.spans.extend((!lead.is_empty()).then(|| format!("{lead} ").bold()));
        for (index, &(key, es, en)) in keys[..count].iter().chain([&last]).enumerate() {
            row.push(if index > 0 { "  " } else { "" });
            row.spans.extend([key.into(), format!(" {}", scene.lang.pick(es, en)).dim()]);
        }
        row
    };
    (1..=keys.len()).rev().map(written).find(|row| row.width() <= cells).unwrap_or_else(|| written(0))
}
