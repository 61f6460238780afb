//! `pw report tool`: what filled the context, tools first, in rows that add up to the whole cost.

use ratatui::text::Line;
use serde_json::{Value, json};

use super::fields::{self, exact, heading, named, priced};
use super::look::share;
use super::table::{DETAIL, Entries, NEEDED, PLACE, TOKENS};
use super::{Look, ReportView};
use crate::model::report::tools::{Filler, Load, ToolReport};
use crate::model::report::{Cost, Tally};
use crate::text::{Lang, number, one_line};
use crate::view::table::{Column, Table};

const NAMES: [&str; 9] =
    ["name", "kind", "calls", "tokens", "isEstimate", "totalCost", "pricedCost", "writeCost", "cacheReadCost"];

/// A line's cost, and what it added to the context. Output adds nothing.
#[derive(Clone, Copy)]
struct Figures {
    cost: Cost,
    load: Option<Load>,
}

impl From<Load> for Figures {
    fn from(load: Load) -> Self {
        Self { cost: load.cost, load: Some(load) }
    }
}

impl ReportView for ToolReport {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let (lang, spent, mut entries) = (look.lang, self.spent.amount.cost, Entries::new(look));
        self.tools.iter().for_each(|row| entries.row(row, Figures::from(row.1)));
        entries.omitted((self.omitted.0, self.omitted.1.into()));
        self.others.iter().for_each(|(filler, load)| entries.aside(name(filler, lang), (*load).into()));
        entries.aside(output_name(self, lang), Figures { cost: self.output(), load: None });
        // However the tokens were shared out, their sum is exact.
        entries.total(Figures { cost: spent, load: Some(Load { is_estimate: false, ..self.context() }) });

        let of_load = |heading, text: &dyn Fn(Load) -> String| {
            entries.figure(heading, |figures| figures.load.map(text).unwrap_or_default())
        };
        let added =
            |heading, spelled: &dyn Fn(u64) -> String| of_load(heading, &|load| marked(load, spelled(load.tokens)));
        let full = added(lang.pick("Tokens añadidos", "Tokens added"), &|tokens| number(tokens, lang));
        let calls = entries.details(|(_, load)| number(load.count, lang));
        let each = entries.details(|(_, load)| {
            load.tokens.checked_div(load.count).map(|n| marked(*load, look.rounded(n))).unwrap_or_default()
        });
        let mut columns = vec![
            Column::text(lang.pick("Herramienta", "Tool"), entries.names(|(filler, _)| name(filler, lang)))
                .within(22, 40),
            Column::figure(lang.pick("Llamadas", "Calls"), calls).rank(PLACE),
            entries.either(full, added("Tokens", &|tokens| look.rounded(tokens))).rank(TOKENS),
            Column::figure(lang.pick("Por llamada", "Per call"), each).rank(DETAIL),
        ];
        if look.in_dollars {
            let part = |heading, usd: fn(&Load) -> f64| of_load(heading, &|load| look.cost(load.cost.part(usd(&load))));
            columns.push(part(lang.pick("Escribir", "Writing"), Load::write_usd).rank(NEEDED));
            columns.push(part(lang.pick("Releer", "Re-reading"), |load| load.read_usd).rank(NEEDED));
        }
        columns.extend([
            entries.cost(lang.pick("Coste", "Cost"), |figures| figures.cost),
            entries.figure("", |figures| share(figures.cost, spent)).rank(PLACE),
            entries.bars(spent, |figures| (figures.cost, figures.load.map_or(0, |load| load.tokens))),
        ]);
        let mut lines = look.wrapped(&summary(self, look), "");
        lines.push(Line::default());
        lines.extend(Table::new(columns).with_total().lines(look.width));
        lines.extend(look.note(explanation(lang)));
        lines
    }

    fn json(&self, _: &Look) -> String {
        let list = |rows: &[(Filler, Load)]| Value::from_iter(rows.iter().map(|row| named(&NAMES, record(row))));
        let report = json!({
            "tools": list(&self.tools),
            "otherSources": list(&self.others),
            "totals": named(&NAMES[2..], figures(&self.all_tools)),
            "allRequests": fields::tally(&self.spent),
        });
        format!("{report:#}")
    }

    fn records(&self, _: &Look) -> Vec<Vec<Value>> {
        [heading(&NAMES)].into_iter().chain(self.tools.iter().chain(&self.others).map(record)).collect()
    }

    fn spent(&self) -> &Tally {
        &self.spent
    }
}

pub(super) fn summary(report: &ToolReport, look: &Look) -> String {
    let (tools, spent) = (report.all_tools, report.spent.amount.cost);
    if tools.count == 0 && tools.cost.or_zero() == 0.0 {
        return tr!(look.lang, "No consta el resultado de ninguna herramienta.", "No tool's result is on record.");
    }
    tr!(
        look.lang,
        "Llevar los resultados de las herramientas en el contexto costó {}: el {} de {}.",
        "Carrying tools' results in the context cost {}: {} of {}.",
        look.cost(tools.cost),
        share(tools.cost, spent),
        look.cost(spent)
    )
}

pub(super) fn explanation(lang: Lang) -> &'static str {
    lang.pick(
        "Lo que entra en el contexto se paga al escribirlo y otra vez en cada petición que lo relee. \
         ≈: lo que llegó junto se reparte los tokens según su tamaño.",
        "What enters the context is paid for when it is written, and again by each request that re-reads it. \
         ≈: things that came together share their tokens by size.",
    )
}

pub(super) fn name(filler: &Filler, lang: Lang) -> String {
    match filler {
        Filler::Tool(name) => one_line(name),
        Filler::Server(name) => format!("{} (MCP)", one_line(name)),
        Filler::Other(source) => source.name(lang),
    }
}

pub(super) fn output_name(report: &ToolReport, lang: Lang) -> String {
    match report.spent.amount.usage.searches {
        0 => tr!(lang, "Generar la salida", "Generating output"),
        _ => tr!(lang, "Salida y búsquedas", "Output and searches"),
    }
}

pub(super) fn marked(load: Load, tokens: String) -> String {
    if load.is_estimate { format!("≈{tokens}") } else { tokens }
}

fn record((filler, load): &(Filler, Load)) -> Vec<Value> {
    let identity = match filler {
        Filler::Tool(name) => [name.as_str(), "tool"],
        Filler::Server(name) => [name, "mcp"],
        Filler::Other(source) => [source.key(), "other"],
    };
    identity.map(Value::from).into_iter().chain(figures(load)).collect()
}

fn figures(load: &Load) -> [Value; 7] {
    let [write, read] = [load.write_usd(), load.read_usd].map(|usd| priced(load.cost.part(usd)));
    [load.count.into(), load.tokens.into(), load.is_estimate.into(), exact(load.cost), priced(load.cost), write, read]
}
