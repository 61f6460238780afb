//! The sections that rank things by cost.

use maud::{Markup, html};

use super::parts::{GREY, Item, bars, card, table};
use crate::model::report::branches::{BranchReport, BranchRow};
use crate::model::report::cache::CacheReport;
use crate::model::report::tools::{Filler, ToolReport};
use crate::model::report::{Amount, Cost, Report, Row, Subject};
use crate::model::sorting::Sorting;
use crate::text::{UNKNOWN, duration, excerpt, number};
use crate::view::report::agents::not_counted;
use crate::view::report::fields::{dollars_by_kind, tokens_by_kind};
use crate::view::report::look::{folder_names, share};
use crate::view::report::{Look, branches, cache, groups, tools};

const MOST_ROWS: usize = 100;
/// Git takes a name of 250 characters for a branch.
const LONGEST_NAME: usize = 256;

fn chart(headings: &[&str], mut items: Vec<Item>, whole: Cost, look: &Look) -> Markup {
    items.iter_mut().for_each(|item| item.name = excerpt(&item.name, LONGEST_NAME));
    html! { @if !items.is_empty() { (bars(&items, whole, look)) (table(headings, &items, MOST_ROWS, look)) } }
}

/// Whether a cost can be told as a share of the whole.
fn has_share(part: Cost, whole: Cost) -> bool {
    part.priced().is_some() && whole.or_zero() > 0.0
}

fn cost_unknown(look: &Look) -> String {
    tr!(look.lang, "Sin precio, no se sabe lo que costó.", "With no price, the cost is not known.")
}

pub fn kinds(total: Amount, look: &Look) -> Markup {
    let lang = look.lang;
    let names = lang.pick(
        [
            ("Entrada", "Lo que se envía sin pasar por la caché"),
            ("Salida", "Lo que el modelo piensa y escribe"),
            ("Caché escrita", "Lo que entra en el contexto, y lo que se reescribe tras un fallo"),
            ("Caché leída", "Cada petición relee todo el contexto"),
            ("Búsquedas web", "Se pagan una a una"),
        ],
        [
            ("Input", "What is sent outside the cache"),
            ("Output", "What the model thinks and writes"),
            ("Cache writes", "What enters the context, and what is rewritten after a miss"),
            ("Cache reads", "Each request re-reads the whole context"),
            ("Web searches", "Paid for one by one"),
        ],
    );
    let searches = (total.usage.searches > 0).then(|| UNKNOWN.to_owned());
    let counts = tokens_by_kind(total.usage).map(|tokens| number(tokens, lang)).into_iter().chain(searches);
    let item = |(kind, tokens): (usize, String)| {
        let ((name, hint), cost) = (names[kind], dollars_by_kind(total)[kind]);
        Item {
            name: name.into(),
            hint: Some(hint.to_owned()),
            colour: 1,
            figures: vec![tokens],
            cost,
            ..Item::default()
        }
    };
    let mut items: Vec<Item> = counts.enumerate().map(item).collect();
    items.sort_largest_first(|one| one.cost.or_zero());
    let reads = share(total.cost.part(total.dollars.read), total.cost);
    let lead = match total.cost {
        Cost::Unknown => cost_unknown(look),
        _ if total.cost.or_zero() == 0.0 => String::new(),
        Cost::Exact(_) => {
            tr!(lang, "Releer el contexto fue el {reads} del coste.", "Re-reading the context was {reads} of the cost.")
        }
        Cost::AtLeast(_) => tr!(
            lang,
            "Releer el contexto fue el {reads} del coste que se conoce.",
            "Re-reading the context was {reads} of the cost that is known."
        ),
    };
    let chart = chart(&[lang.pick("Tipo", "Kind"), "Tokens"], items, total.cost, look);
    card("kinds", lang.pick("Dólares por tipo de token", "Dollars by kind of token"), &lead, chart)
}

pub fn misses(report: &CacheReport, look: &Look) -> Markup {
    let lang = look.lang;
    let items = report.reasons.iter().map(|group| Item {
        name: cache::name(group, lang),
        detail: format!("×{}", number(group.sum.count, lang)),
        // Typed bare, that command would be about other requests than the page's.
        hint: Some(
            group.key.remedy(lang).replace("pw advise", lang.pick("la sección de consejos", "the advice below")),
        ),
        colour: 5,
        figures: vec![number(group.sum.tokens, lang)],
        cost: group.sum.cost,
    });
    let chart = chart(&[lang.pick("Causa", "Cause"), "Tokens"], items.collect(), report.spent.amount.cost, look);
    card("misses", lang.pick("Fallos de caché", "Cache misses"), &cache::summary(report, look), chart)
}

pub fn agents(report: &Report, missing: usize, look: &Look) -> Markup {
    let (lang, total) = (look.lang, report.total.amount.cost);
    let item = |row: &Row| {
        let runs = if row.runs == 0 { String::new() } else { look.count(row.runs) };
        let median = row.median_duration.map(|median| tr!(lang, "mediana {}", "median {}", duration(median)));
        Item {
            detail: median.unwrap_or_default(),
            colour: if row.subject == Subject::MainThreads { GREY } else { 4 },
            ..Item::counted(groups::name(row, report.grouping, look), runs, row.tally.amount, look)
        }
    };
    let of_agents = || report.rows.iter().filter(|row| row.subject != Subject::MainThreads);
    let runs = lang.count(of_agents().map(|row| row.runs).sum(), ["agente", "agentes"], ["agent", "agents"]);
    let cost = of_agents().map(|row| row.tally.amount.cost).sum();
    let lead = if of_agents().next().is_some() && has_share(cost, total) {
        tr!(lang, "{runs}, con el {} del coste.", "{runs}, with {} of the cost.", share(cost, total))
    } else {
        format!("{runs}.")
    };
    let lead = Vec::from_iter([lead].into_iter().chain(not_counted(missing, lang))).join(" ");
    let headings = [lang.pick("Agente", "Agent"), lang.pick("Veces", "Runs"), "Tokens"];
    card(
        "agents",
        lang.pick("Agentes", "Agents"),
        &lead,
        chart(&headings, report.rows.iter().map(item).collect(), total, look),
    )
}

pub fn repos(report: &Report, look: &Look) -> Markup {
    fn path<'a>(row: &Row<'a>) -> &'a str {
        if let Subject::Repo(path) = row.subject { path } else { row.project }
    }
    let (lang, short_name) = (look.lang, folder_names(report.rows.iter().map(path)));
    let item = |row: &Row| {
        let name = look.alias(&[path(row)]).unwrap_or_else(|| short_name(path(row)));
        Item { colour: 2, ..Item::counted(name, look.count(row.sessions), row.tally.amount, look) }
    };
    let headings = [lang.pick("Repositorio", "Repository"), lang.pick("Sesiones", "Sessions"), "Tokens"];
    let lead = lang.pick("Cada uno con sus worktrees y subcarpetas.", "Each with its worktrees and subfolders.");
    let chart = chart(&headings, report.rows.iter().map(item).collect(), report.total.amount.cost, look);
    card("repos", lang.pick("Repositorios", "Repositories"), lead, chart)
}

pub fn branches(report: &BranchReport, look: &Look) -> Markup {
    let (lang, short_name) = (look.lang, folder_names(report.rows.iter().map(|row| row.repo.as_str())));
    let item = |row: &BranchRow| {
        let repo = look.alias(&[&row.repo]).unwrap_or_else(|| short_name(&row.repo));
        let detail = format!("{repo} {}", branches::pull_requests(row));
        Item {
            detail: excerpt(&detail, LONGEST_NAME),
            colour: if row.branch.is_some() { 2 } else { GREY },
            ..Item::counted(branches::name(row, lang), look.count(row.sessions), row.tally.amount, look)
        }
    };
    let headings = [lang.pick("Rama", "Branch"), lang.pick("Sesiones", "Sessions"), "Tokens"];
    let lead = lang.pick("Cada petición, en la rama en que se hizo.", "Each request, on the branch where it was made.");
    let chart = chart(&headings, report.rows.iter().map(item).collect(), report.total.amount.cost, look);
    card("branches", lang.pick("Ramas", "Branches"), lead, chart)
}

pub fn tools(report: &ToolReport, look: &Look) -> Markup {
    let lang = look.lang;
    let mut rows: Vec<_> = report.tools.iter().chain(&report.others).collect();
    rows.sort_largest_first(|(_, one)| one.cost.or_zero());
    let items = rows.into_iter().map(|(filler, load)| {
        let is_tool = !matches!(filler, Filler::Other(_));
        Item {
            name: tools::name(filler, lang),
            detail: if is_tool { format!("×{}", number(load.count, lang)) } else { String::new() },
            hint: None,
            colour: if is_tool { 3 } else { GREY },
            figures: vec![tools::marked(*load, number(load.tokens, lang))],
            cost: load.cost,
        }
    });
    let headings = [lang.pick("Origen", "Source"), lang.pick("Tokens añadidos", "Tokens added")];
    let chart = chart(&headings, items.collect(), report.spent.amount.cost, look);
    card("tools", lang.pick("Herramientas y contexto", "Tools and context"), &tools::summary(report, look), chart)
}

pub fn sessions(report: &Report, look: &Look) -> Markup {
    let (lang, total) = (look.lang, report.total.amount.cost);
    let short_name = folder_names(report.rows.iter().map(|row| row.project));
    let item = |row: &Row| {
        let (id, amount) = (groups::session_of(row), row.tally.amount);
        let project = look.alias(&[row.project, row.folder]).unwrap_or_else(|| short_name(row.project));
        Item {
            name: look.titles.get(id).cloned().unwrap_or_else(|| id.chars().take(8).collect()),
            detail: format!("{} · {}", look.date(row.last), excerpt(&project, LONGEST_NAME)),
            figures: vec![number(amount.tokens(), lang)],
            cost: amount.cost,
            ..Item::default()
        }
    };
    let known: Vec<f64> = report.rows.iter().filter_map(|row| row.tally.amount.cost.exact()).collect();
    let lead = match known.get(known.len() / 2) {
        Some(usd) => tr!(
            lang,
            "Una conversación típica costó {}.",
            "A typical conversation cost {}.",
            look.cost(Cost::Exact(*usd))
        ),
        None => cost_unknown(look),
    };
    let headings = [lang.pick("Conversación", "Conversation"), "Tokens"];
    let chart = chart(&headings, report.rows.iter().map(item).collect(), total, look);
    card("sessions", lang.pick("Las conversaciones más caras", "The most expensive conversations"), &lead, chart)
}
