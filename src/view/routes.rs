//! The routing table, for the shell.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::model::settings::routes::{Choice, INHERIT, REST, Routes};
use crate::text::{Lang, one_line, pad_right, width};

const MODEL_CELLS: usize = 9;

pub fn table(routes: &Routes, types: &[String], lang: Lang) -> Vec<Line<'static>> {
    let name = |kind: &String| if kind == REST { tr!(lang, "* (los demás)", "* (the rest)") } else { one_line(kind) };
    let cells = types.iter().map(|kind| width(&name(kind))).max().unwrap_or_default().max(4) + 2;
    let row = |kind: &str, model: &str, effort: &str| {
        format!("{}{}{effort}", pad_right(kind, cells), pad_right(model, MODEL_CELLS))
    };
    let word = |choice: Choice| choice.unwrap_or(lang.pick("heredar", INHERIT));
    let header =
        Line::from(row(lang.pick("Tipo", "Type"), lang.pick("Modelo", "Model"), lang.pick("Esfuerzo", "Effort")))
            .bold();
    let rows = types.iter().map(|kind| {
        let route = routes.effective(kind);
        let follows = routes.own(kind).is_none() && routes.own(REST).is_some();
        let note = follows.then(|| lang.pick("  (como *)", "  (as *)").dim());
        [Span::raw(row(&name(kind), word(route.model), word(route.effort)))].into_iter().chain(note).collect()
    });
    [header].into_iter().chain(rows).collect()
}
