//! The routing table, for the shell.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use crate::model::saving::policy::Policy;
use crate::model::settings::routes::{Choice, INHERIT, REST, Route, Routes};
use crate::text::{Lang, one_line, pad_right, width};

const MODEL_CELLS: usize = 9;

/// What is in force, and where economy has lowered a row, what the user set.
pub fn table(routes: &Routes, policy: &Policy, types: &[String], lang: Lang) -> Vec<Line<'static>> {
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
        let (own, route) = (routes.effective(kind), policy.usual_route(kind, [None; 2]));
        let follows = routes.own(kind).is_none() && routes.own(REST).is_some();
        let note = if route == own {
            follows.then(|| lang.pick("  (como *)", "  (as *)").dim())
        } else {
            Some(format!("  ({})", lowered_from(own, lang)).yellow())
        };
        [Span::raw(row(&name(kind), word(route.model), word(route.effort)))].into_iter().chain(note).collect()
    });
    [header].into_iter().chain(rows).collect()
}

/// Says that economy has lowered a row, and from what.
pub fn lowered_from(own: Route, lang: Lang) -> String {
    if own == Route::default() {
        return tr!(lang, "por el ahorro", "by economy");
    }
    let [model, effort] = [own.model, own.effort].map(|choice| choice.unwrap_or(lang.pick("heredar", INHERIT)));
    tr!(lang, "por el ahorro; lo tuyo es {model}, {effort}", "by economy; yours is {model}, {effort}")
}
