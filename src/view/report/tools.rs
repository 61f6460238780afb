//! `pw report tool`: what filled the context, tools first, in rows that add up to the whole cost.

use ratatui::text::Line;
use serde_json::Value;

use super::fields;
use super::look::share;
use super::table::{DETAIL, Entries, NEEDED, PLACE, TOKENS};
use super::{Look, ReportView};
use crate::model::books::timeline::{OutputPart, Source};
use crate::model::report::tools::{Filler, Load, ToolReport};
use crate::model::report::{Cost, Tally};
use crate::text::{Lang, number, one_line};
use crate::view::json::why::{FillerJson, LoadJson, ReplyPartsJson, ToolsJson};
use crate::view::json::{rounded, value};
use crate::view::table::{Column, Table};

const COLUMNS: [&str; 15] = [
    "name",
    "kind",
    "calls",
    "tokens",
    "isEstimate",
    "totalCost",
    "pricedCost",
    "writeCost",
    "cacheReadCost",
    "thinkingTokens",
    "toolInputTokens",
    "textTokens",
    "thinkingCost",
    "toolInputCost",
    "textCost",
];
/// The tools below this share of the cost are one row of the table.
const LEAST_SHARE: f64 = 0.01;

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
        let (shown, folded) = self.tools.split_at(rows_worth_a_line(self, look));
        shown.iter().for_each(|row| entries.row(row, Figures::from(row.1)));
        entries.omitted((self.omitted.0 + folded.len(), self.omitted.1.plus(Load::sum(folded)).into()));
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
        lines.extend(look.table(Table::new(columns).with_total()));
        lines.extend(look.note(explanation(lang)));
        lines
    }

    fn json(&self, _: &Look) -> String {
        let report = value(ToolsJson {
            tools: self.tools.iter().map(filler_json).collect(),
            other_sources: other_sources(self),
            totals: load_json(&self.all_tools),
            all_requests: (&self.spent).into(),
        });
        format!("{report:#}")
    }

    fn records(&self, _: &Look) -> Vec<Vec<Value>> {
        fields::records_of(&COLUMNS, self.tools.iter().map(filler_json).chain(other_sources(self)))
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
    if tools.cost.priced().is_none() || spent.or_zero() == 0.0 {
        let tokens = number(tools.tokens, look.lang);
        return tr!(
            look.lang,
            "Los resultados de las herramientas añadieron {tokens} tokens al contexto.",
            "Tools' results added {tokens} tokens to the context."
        );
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

/// How many of the tools the table lists. A reader who asked for some rows, or for more detail, gets them all.
fn rows_worth_a_line(report: &ToolReport, look: &Look) -> usize {
    let all = report.tools.len();
    let Some(spent) = report.spent.amount.cost.exact().filter(|_| !report.is_ranked && !look.by_model) else {
        return all;
    };
    let large = report.tools.partition_point(|(_, load)| load.cost.or_zero() >= spent * LEAST_SHARE);
    // Folding a single row would save no line.
    if all - large > 1 { large } else { all }
}

/// With the parts of replies as one row, the most expensive first.
fn other_sources(report: &ToolReport) -> Vec<FillerJson<'_>> {
    let is_of_replies =
        |(filler, _): &&(Filler, Load)| matches!(filler, Filler::Other(source) if source.is_of_replies());
    let (replies, others): (Vec<_>, Vec<_>) = report.others.iter().partition(is_of_replies);
    let mut rows: Vec<_> = others.into_iter().map(filler_json).collect();
    if replies.is_empty() {
        return rows;
    }
    let has_parts = replies.iter().any(|(filler, _)| *filler != Filler::Other(Source::Replies));
    let absent = if has_parts { (Some(0), Some(0.0)) } else { (None, None) };
    let [thinking, text, tool_inputs] = OutputPart::ALL.map(|part| {
        let found = replies.iter().find(|(filler, _)| *filler == Filler::Other(Source::Output(part)));
        found.map_or(absent, |(_, load)| (Some(load.tokens), load.cost.exact().map(rounded)))
    });
    let parts = ReplyPartsJson {
        thinking_tokens: thinking.0,
        tool_input_tokens: tool_inputs.0,
        text_tokens: text.0,
        thinking_cost: thinking.1,
        tool_input_cost: tool_inputs.1,
        text_cost: text.1,
    };
    let sum = replies.iter().fold(Load::default(), |sum, (_, load)| sum.plus(*load));
    // However a reply's tokens were shared among its parts, their sum is exact.
    let load = load_json(&Load { is_estimate: false, ..sum });
    let place = rows.partition_point(|row| row.load.priced_cost >= load.priced_cost);
    rows.insert(place, FillerJson { name: "replies", kind: "other", load, parts: Some(parts) });
    rows
}

fn filler_json((filler, load): &(Filler, Load)) -> FillerJson<'_> {
    let (name, kind) = match filler {
        Filler::Tool(name) => (name.as_str(), "tool"),
        Filler::Server(name) => (name.as_str(), "mcp"),
        Filler::Other(source) => (source.key(), "other"),
    };
    FillerJson { name, kind, load: load_json(load), parts: None }
}

fn load_json(load: &Load) -> LoadJson {
    let part = |usd| load.cost.part(usd).priced().map(rounded);
    LoadJson {
        calls: load.count,
        tokens: load.tokens,
        is_estimate: load.is_estimate,
        total_cost: load.cost.exact().map(rounded),
        priced_cost: load.cost.priced().map(rounded),
        write_cost: part(load.write_usd()),
        cache_read_cost: part(load.read_usd),
    }
}
