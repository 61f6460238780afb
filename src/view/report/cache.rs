//! `pw report cache`: misses by cause, how to avoid each, and the most expensive ones.

use ratatui::style::Stylize;
use ratatui::text::Line;
use serde_json::Value;

use super::fields;
use super::look::{folder_names, share};
use super::table::{DETAIL, Entries, NEEDED, PLACE, TOKENS};
use super::{Look, ReportView};
use crate::model::books::timeline::{Cause, Reason, with_tools};
use crate::model::report::Tally;
use crate::model::report::cache::{CacheReport, MissGroup, MissSum, PricedMiss};
use crate::text::{Lang, duration, number};
use crate::view::json::report::instant;
use crate::view::json::why::{CacheJson, CauseJson, MissJson, MissSumJson, ReasonJson};
use crate::view::json::{rounded, value};
use crate::view::table::{Column, Table};

/// How many single misses the table lists.
const LISTED: usize = 5;
const COLUMNS: [&str; 12] = [
    "cause",
    "misses",
    "tokens",
    "mainMisses",
    "mainTokens",
    "totalCost",
    "pricedCost",
    "cacheCreationCost",
    "costIfRead",
    "howToAvoid",
    "reasons",
    "toolsLoaded",
];

impl ReportView for CacheReport {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let lang = look.lang;
        let mut lines = look.wrapped(&summary(self, look), "");
        if self.total.count == 0 {
            return lines;
        }
        let section = |title: &str| look.wrapped(&format!("\n{title}"), "").into_iter().map(Stylize::bold);
        lines.push(Line::default());
        lines.extend(causes(self, look));
        lines.extend(section(lang.pick("Cómo evitarlos", "How to avoid them")));
        for group in &self.reasons {
            lines.extend(look.wrapped(&format!("{}: {}", name(group, lang), group.key.remedy(lang)), "  "));
        }
        lines.extend(section(lang.pick("Los más caros", "The most expensive")));
        lines.extend(single_misses(&self.misses[..self.misses.len().min(LISTED)], look));
        lines
    }

    fn json(&self, _: &Look) -> String {
        let report = value(CacheJson {
            causes: self.causes.iter().map(cause_json).collect(),
            reasons: self.reasons.iter().map(reason_json).collect(),
            misses: self.misses.iter().map(miss_json).collect(),
            totals: sum_json(&self.total),
            all_requests: (&self.spent).into(),
        });
        format!("{report:#}")
    }

    fn records(&self, _: &Look) -> Vec<Vec<Value>> {
        fields::records_of(&COLUMNS, self.causes.iter().map(cause_json))
    }

    fn spent(&self) -> &Tally {
        &self.spent
    }
}

pub(super) fn summary(report: &CacheReport, look: &Look) -> String {
    let (lang, total, spent) = (look.lang, report.total, report.spent.amount.cost);
    if spent.priced().is_some() && report.spent.amount.usage.write + report.spent.amount.usage.read == 0 {
        return tr!(lang, "Ninguna petición usó la caché.", "No request used the cache.");
    }
    if total.count == 0 {
        return tr!(lang, "La caché no falló ninguna vez.", "The cache never missed.");
    }
    if total.cost.priced().is_none() || spent.or_zero() == 0.0 {
        let times = lang.count(total.count as usize, ["vez", "veces"], ["time", "times"]);
        return tr!(lang, "La caché falló {times}.", "The cache missed {times}.");
    }
    tr!(
        lang,
        "La caché falló {}, y escribirla de nuevo costó {}: el {} de {}.",
        "The cache missed {}, and writing it again cost {}: {} of {}.",
        lang.count(total.count as usize, ["vez", "veces"], ["time", "times"]),
        look.cost(total.cost),
        share(total.cost, spent),
        look.cost(spent)
    )
}

fn causes(report: &CacheReport, look: &Look) -> Vec<Line<'static>> {
    let (lang, mut entries) = (look.lang, Entries::new(look));
    report.reasons.iter().for_each(|group| entries.row(group.key, group.sum));
    entries.omitted(report.omitted);
    entries.total(report.total);
    let mut columns = vec![
        Column::text(lang.pick("Causa", "Cause"), entries.names(|reason| reason.name(lang).to_owned())),
        entries.figure(lang.pick("Fallos", "Misses"), |sum| number(sum.count, lang)).rank(NEEDED),
    ];
    if report.total.main_count < report.total.count {
        let of_agents = |sum: &MissSum| number(sum.count - sum.main_count, lang);
        columns.push(entries.figure(lang.pick("De agentes", "In agents"), of_agents).rank(DETAIL));
    }
    columns
        .push(entries.tokens([lang.pick("Tokens perdidos", "Tokens lost"), "Tokens"], |sum| sum.tokens).rank(TOKENS));
    if look.in_dollars {
        columns.extend([
            entries.cost(lang.pick("Escribir", "To write"), |sum| sum.cost.part(sum.written_usd)).rank(NEEDED),
            entries.cost(lang.pick("Leer", "To read"), |sum| sum.cost.part(sum.usd_if_read())).rank(NEEDED),
        ]);
    }
    columns.push(entries.cost(lang.pick("Coste", "Cost"), |sum| sum.cost));
    columns.push(entries.bars(report.total.cost, |sum| (sum.cost, sum.tokens)));
    look.table(Table::new(columns).with_total())
}

fn single_misses(misses: &[PricedMiss], look: &Look) -> Vec<Line<'static>> {
    let (lang, project_name) = (look.lang, folder_names(misses.iter().map(|one| one.project.as_str())));
    let cells = |cell: &dyn Fn(&PricedMiss) -> String| misses.iter().map(cell).collect::<Vec<_>>();
    let project = |one: &PricedMiss| look.alias(&[&one.project]).unwrap_or_else(|| project_name(&one.project));
    let columns = [
        Column::text(lang.pick("Cuándo", "When"), cells(&|one| look.date_and_time(one.miss.at))),
        Column::text(lang.pick("Título", "Title"), cells(&|one| look.title(&one.session))).within(16, 40).rank(TOKENS),
        Column::path(lang.pick("Proyecto", "Project"), cells(&project)).rank(DETAIL),
        Column::text(lang.pick("Causa", "Cause"), cells(&|one| one.miss.name(lang))).within(16, 48).rank(NEEDED),
        Column::figure(lang.pick("Pausa", "Pause"), cells(&|one| duration(one.miss.pause))).rank(PLACE),
        Column::figure("Tokens", cells(&|one| look.rounded(one.miss.tokens))).rank(PLACE),
        Column::figure(lang.pick("Coste", "Cost"), cells(&|one| look.cost(one.cost))),
    ];
    look.table(Table::new(columns))
}

pub(super) fn name(group: &MissGroup<Reason>, lang: Lang) -> String {
    with_tools(group.key.name(lang), &group.tools)
}

fn cause_json(group: &MissGroup<Cause>) -> CauseJson<'_> {
    CauseJson {
        cause: group.key,
        sum: sum_json(&group.sum),
        how_to_avoid: group.reasons.first().unwrap_or(&Reason::Unknown).remedy(Lang::En),
        reasons: &group.reasons,
        tools_loaded: &group.tools,
    }
}

fn reason_json(group: &MissGroup<Reason>) -> ReasonJson<'_> {
    let how_to_avoid = group.key.remedy(Lang::En);
    ReasonJson { reason: group.key, sum: sum_json(&group.sum), how_to_avoid, tools_loaded: &group.tools }
}

fn miss_json(one: &PricedMiss) -> MissJson<'_> {
    MissJson {
        at: instant(one.miss.at),
        session_id: &one.session,
        agent_id: one.agent.as_deref(),
        cause: one.miss.cause,
        reason: one.miss.reason,
        tools_loaded: &one.miss.tools,
        pause_seconds: one.miss.pause / 1000,
        tokens: one.miss.tokens,
        cost: one.cost.exact().map(rounded),
    }
}

fn sum_json(sum: &MissSum) -> MissSumJson {
    let part = |usd| sum.cost.part(usd).priced().map(rounded);
    MissSumJson {
        misses: sum.count,
        tokens: sum.tokens,
        main_misses: sum.main_count,
        main_tokens: sum.main_tokens,
        total_cost: sum.cost.exact().map(rounded),
        priced_cost: sum.cost.priced().map(rounded),
        cache_creation_cost: part(sum.written_usd),
        cost_if_read: part(sum.usd_if_read()),
    }
}
