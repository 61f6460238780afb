//! A report as a table with bars and totals, at any width.

use std::collections::BTreeMap;

use super::fields::{all_tokens, kinds};
use super::grid::{Column, GAP, Grid, Kind, Saving};
use crate::model::Millis;
use crate::model::prices::short_name;
use crate::model::report::calendar::Period;
use crate::model::report::{Cost, Grouping, Report, Row, Subject};
use crate::model::usage::Usage;
use crate::text::{Lang, UNKNOWN, cut, duration, money, number, one_line};

const SHORTEST_BAR: usize = 6;
const LONGEST_BAR: usize = 24;

// The ranks of the columns that a narrow table does without.
const EXTRA: u8 = 0;
const TOKEN_KINDS: u8 = 1;
const DETAIL: u8 = 2;
const TOKENS: u8 = 3;

const BOLD: &str = "1";
const FAINT: &str = "2";
const CYAN: &str = "36";

pub struct Look<'a> {
    pub lang: Lang,
    pub width: usize,
    pub colour: bool,
    /// A line for each model under each row.
    pub by_model: bool,
    /// Short figures, whatever the width.
    pub compact: bool,
    /// Names to show for projects, by path or by Claude Code's folder.
    pub aliases: &'a BTreeMap<String, String>,
    /// An instant's date in the reader's zone.
    pub date_of: &'a dyn Fn(Millis) -> String,
}

/// A line with figures: a row, one of its models, or the total.
struct Line<'a> {
    row: Option<&'a Row<'a>>,
    /// For a line that is no row.
    label: String,
    usage: Usage,
    cost: Cost,
}

pub fn table(report: &Report, look: &Look) -> String {
    let lines = lines(report, look);
    let mut grid = Grid(subject_columns(report.grouping, &lines, look));
    grid.0.extend(figure_columns(&lines, look.lang));
    let bar = fit(&mut grid, look);

    // Bars of cost would draw a model with no price as free.
    let by_cost = report.total.cost.exact().is_some_and(|usd| usd > 0.0);
    let size = |usage, cost: Cost| cost.exact().filter(|_| by_cost).unwrap_or(all_tokens(usage) as f64);
    let largest = report.rows.iter().map(|row| size(row.tally.usage, row.tally.cost)).fold(0.0, f64::max);
    let measure = if by_cost { look.lang.pick("coste", "cost") } else { "tokens" };

    let paint = |style: &str, text: &str| match look.colour && !style.is_empty() {
        true => format!("\x1b[{style}m{text}\x1b[0m"),
        false => text.to_owned(),
    };
    let draw = |index: usize, style: &str, (bar_style, drawn): (&str, &str)| {
        let cells = grid.cells(index);
        if grid.width() > look.width {
            // Too narrow for a name beside a cost: each takes a line.
            let stacked = [&grid.0[0].cells[index], cells[cells.len() - 1].trim()];
            return stacked.map(|text| paint(style, &cut(text, look.width))).join("\n");
        }
        let text = paint(style, &cells.join(GAP));
        if bar == 0 || drawn.is_empty() { text } else { format!("{text}{GAP}{}", paint(bar_style, drawn)) }
    };
    let reach = grid.width() + if bar == 0 { 0 } else { GAP.len() + bar };
    let rule = paint(FAINT, &"─".repeat(reach.min(look.width)));

    let mut out = vec![draw(0, BOLD, (FAINT, measure)), rule.clone()];
    for (line, index) in lines[..lines.len() - 1].iter().zip(1..) {
        out.push(match line.row {
            Some(_) => draw(index, "", (CYAN, &blocks(size(line.usage, line.cost) / largest, bar))),
            None => draw(index, FAINT, ("", "")),
        });
    }
    out.extend([rule, draw(lines.len(), BOLD, ("", ""))]);
    out.join("\n")
}

/// Makes the grid fit, and returns the width left for bars.
fn fit(grid: &mut Grid, look: &Look) -> usize {
    if look.compact {
        grid.give_up(Saving::Spelling);
    }
    let beside_bar = look.width.saturating_sub(GAP.len() + SHORTEST_BAR);
    for saving in [Saving::Rank(EXTRA), Saving::Spelling, Saving::Rank(TOKEN_KINDS), Saving::Rank(DETAIL)] {
        if !grid.can_fit(beside_bar) {
            grid.give_up(saving);
        }
    }
    if grid.can_fit(beside_bar) {
        grid.squeeze(beside_bar);
        return (look.width - grid.width() - GAP.len()).min(LONGEST_BAR);
    }
    if !grid.can_fit(look.width) {
        grid.give_up(Saving::Rank(TOKENS));
    }
    grid.squeeze(look.width);
    0
}

/// To an eighth of a cell, and never nothing for a share that is something.
fn blocks(share: f64, cells: usize) -> String {
    let eighths = (share * (cells * 8) as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}

fn lines<'a>(report: &'a Report, look: &Look) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    for row in &report.rows {
        lines.push(Line { row: Some(row), label: String::new(), usage: row.tally.usage, cost: row.tally.cost });
        for share in row.tally.shares.iter().filter(|_| look.by_model) {
            let label = format!("└ {}", one_line(&short_name(&share.model)));
            lines.push(Line { row: None, label, usage: share.usage, cost: share.cost });
        }
    }
    lines.push(Line { row: None, label: "Total".to_owned(), usage: report.total.usage, cost: report.total.cost });
    lines
}

fn cells(heading: &str, lines: &[Line], cell: impl Fn(&Line) -> String) -> Vec<String> {
    std::iter::once(heading.to_owned()).chain(lines.iter().map(cell)).collect()
}

fn subject_columns(grouping: Grouping, lines: &[Line], look: &Look) -> Vec<Column> {
    let lang = look.lang;
    let names = |heading, name: &dyn Fn(&Row) -> String| {
        cells(heading, lines, |line| line.row.map_or_else(|| line.label.clone(), name))
    };
    let first = |kind, heading| Column::new(kind, None, names(heading, &|row| name(row, look)));
    let detail = |kind, rank, heading, cell: &dyn Fn(&Row) -> String| {
        Column::new(kind, Some(rank), cells(heading, lines, |line| line.row.map(cell).unwrap_or_default()))
    };
    let dated = |period| match period {
        Period::Day => first(Kind::Text, lang.pick("Día", "Day")),
        Period::Week(_) => first(Kind::Text, lang.pick("Semana", "Week")),
        Period::Month => first(Kind::Text, lang.pick("Mes", "Month")),
    };
    let project_heading = lang.pick("Proyecto", "Project");
    let projects = || detail(Kind::Path, DETAIL, project_heading, &|row| project(row, look));
    let sessions =
        || detail(Kind::Figure, EXTRA, lang.pick("Sesiones", "Sessions"), &|row| number(row.sessions as u64, lang));
    match grouping {
        Grouping::Period(period) => vec![dated(period), sessions()],
        Grouping::PeriodAndFolder(period) => vec![dated(period), projects().kept()],
        Grouping::Session => {
            let heading = lang.pick("Sesión", "Session");
            let short_ids = names(heading, &|row| name(row, look).chars().take(8).collect());
            let last =
                detail(Kind::Figure, EXTRA, lang.pick("Último día", "Last day"), &|row| (look.date_of)(row.last));
            vec![first(Kind::Id, heading).or_briefly(short_ids), projects(), last]
        }
        Grouping::Project => vec![first(Kind::Path, project_heading), sessions()],
        Grouping::Model => vec![first(Kind::Text, lang.pick("Modelo", "Model")), sessions()],
        Grouping::Agent => {
            let runs = |row: &Row| if row.runs == 0 { String::new() } else { number(row.runs as u64, lang) };
            let median = |row: &Row| row.median_duration.map(duration).unwrap_or_default();
            vec![
                first(Kind::Text, lang.pick("Agente", "Agent")),
                detail(Kind::Figure, DETAIL, lang.pick("Veces", "Runs"), &runs),
                detail(Kind::Figure, DETAIL, lang.pick("Mediana", "Median"), &median),
            ]
        }
    }
}

fn name(row: &Row, look: &Look) -> String {
    match &row.subject {
        Subject::Period { name, .. } | Subject::Model(name) => one_line(name),
        Subject::Session { id: name, .. } | Subject::Agents(Some(name)) => one_line(name),
        Subject::Project(_) => project(row, look),
        Subject::MainThreads => look.lang.pick("(principal)", "(main)").to_owned(),
        Subject::Agents(None) => look.lang.pick("(desconocido)", "(unknown)").to_owned(),
    }
}

fn project(row: &Row, look: &Look) -> String {
    let names = match row.subject {
        Subject::Period { folder: Some(name), .. } | Subject::Project(name) => [name, name],
        Subject::Session { project, folder, .. } => [project, folder],
        _ => return String::new(),
    };
    one_line(names.iter().find_map(|name| look.aliases.get(*name)).map_or(names[0], String::as_str))
}

fn figure_columns(lines: &[Line], lang: Lang) -> Vec<Column> {
    let tokens = |rank, heading, brief_heading, count: &dyn Fn(Usage) -> u64| {
        Column::new(Kind::Figure, Some(rank), cells(heading, lines, |line| number(count(line.usage), lang)))
            .or_briefly(cells(brief_heading, lines, |line| rounded(count(line.usage), lang)))
    };
    let headings = lang.pick(
        [("Entrada", "Entr."), ("Salida", "Salida"), ("Caché escrita", "C.escr"), ("Caché leída", "C.leída")],
        [("Input", "Input"), ("Output", "Output"), ("Cache write", "C.write"), ("Cache read", "C.read")],
    );
    let cost = |line: &Line| match line.cost {
        Cost::Exact(usd) => money(usd, lang),
        Cost::AtLeast(usd) => format!("≥{}", money((usd * 100.0).floor() / 100.0, lang)),
        Cost::Unknown => UNKNOWN.to_owned(),
    };
    let by_kind = headings.into_iter().enumerate();
    by_kind
        .map(|(kind, (heading, brief))| tokens(TOKEN_KINDS, heading, brief, &|usage| kinds(usage)[kind]))
        .chain([
            tokens(TOKENS, "Tokens", "Tokens", &all_tokens),
            Column::new(Kind::Figure, None, cells(lang.pick("Coste", "Cost"), lines, cost)),
        ])
        .collect()
}

/// In at most five cells: `999`, `12.3k`, `123M`. The prefixes are the metric ones, as a billion differs by language.
fn rounded(count: u64, lang: Lang) -> String {
    let mut value = count as f64;
    for prefix in ['k', 'M', 'G', 'T', 'P', 'E'].into_iter().filter(|_| count >= 1000) {
        value /= 1000.0;
        if value < 999.5 {
            let decimals = usize::from(value < 99.95);
            return format!("{value:.decimals$}{prefix}").replace('.', lang.pick(",", "."));
        }
    }
    count.to_string()
}

#[cfg(test)]
mod tests;
