//! The figure that leads each row, in as many words as there is room for.

use ratatui::style::Style;
use ratatui::text::Span;

use super::{Facts, context_colour, row, share_colour};
use crate::model::conversation::session::Cost;
use crate::model::limits::Window;
use crate::text::{self, Lang, UNKNOWN, cut, estimated, money, number_or_unknown, one_line, pad_right, percent};

/// The most cells for the name of a model that has its own week.
const MODEL_CELLS: usize = 10;

pub struct Headline {
    label: String,
    short_label: String,
    figure: String,
    unit: &'static str,
    pub style: Style,
}

impl Headline {
    pub fn context(facts: &Facts) -> Self {
        let colour = facts.context().zip(facts.window()).map(|(tokens, window)| context_colour(tokens, window));
        Self {
            label: tr!(facts.lang, "Contexto: ", "Context: "),
            short_label: "Ctx: ".to_owned(),
            figure: number_or_unknown(facts.context(), facts.lang),
            unit: facts.context().map_or("", |_| " tokens"),
            style: Style { fg: colour, ..Style::new() },
        }
    }

    /// The week, or the cost for an account without limits.
    pub fn allowance(facts: &Facts) -> Self {
        let lang = facts.lang;
        if facts.pays_by_use() {
            return Self {
                label: tr!(lang, "Coste API: ", "API cost: "),
                short_label: "API: ".to_owned(),
                figure: cost(facts.card.and_then(|card| card.cost), lang),
                unit: "",
                style: Style::new(),
            };
        }
        let week = facts.week();
        let (label, short_label) = match week.as_ref().map(|week| &week.window) {
            Some(Window::ModelWeek(name)) => {
                let name = cut(&one_line(name), MODEL_CELLS);
                (tr!(lang, "Semana {name}: ", "Week {name}: "), format!("{name}: "))
            }
            _ => (tr!(lang, "Semana: ", "Week: "), "7 d: ".to_owned()),
        };
        let used = week.map(|week| week.percent);
        Self {
            label,
            short_label,
            figure: used.map_or_else(|| UNKNOWN.to_owned(), percent),
            unit: used.map_or("", |_| lang.pick(" usado", " used")),
            style: Style { fg: used.map(share_colour), ..Style::new() },
        }
    }

    /// With its figure in the same column as the other's.
    pub fn under(self, above: &Self) -> Self {
        Self { label: pad_right(&self.label, text::width(&above.label)), ..self }
    }

    /// The longest first.
    pub fn wordings(&self) -> [Vec<Span<'static>>; 4] {
        [(self.label.as_str(), self.unit), (&self.label, ""), (&self.short_label, ""), ("", "")].map(|(label, unit)| {
            vec![Span::raw(label.to_owned()), Span::styled(format!("{}{unit}", self.figure), self.style)]
        })
    }

    pub fn within(&self, cells: usize) -> Vec<Span<'static>> {
        let fitting = self.wordings().into_iter().find(|spans| row::width(spans) <= cells);
        fitting.unwrap_or_else(|| vec![Span::styled(cut(&self.figure, cells), self.style)])
    }
}

pub fn cost(cost: Option<Cost>, lang: Lang) -> String {
    let known = |cost: Cost| if cost.is_estimate { estimated(money(cost.usd, lang)) } else { money(cost.usd, lang) };
    cost.map_or_else(|| UNKNOWN.to_owned(), known)
}
