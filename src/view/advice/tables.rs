//! The tables of `pw advise`: the two ways to compact, and what conversations start with.

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

use super::words::estimate;
use crate::model::advice::{Advice, Change, Row};
use crate::model::books::timeline::Source;
use crate::model::report::last_part;
use crate::model::sorting::Sorting;
use crate::text::{Lang, money, number, one_line};
use crate::view::table::{Column, Table};

/// The rows of the thresholds' table, besides the one in force and the one suggested.
const LANDMARKS: [u64; 7] = [200_000, 250_000, 300_000, 400_000, 500_000, 650_000, 950_000];
const PROJECTS: usize = 3;
const PARTS: usize = 4;

/// A row of either way to compact.
struct Way<'w> {
    name: &'static str,
    row: &'w Row,
    is_current: bool,
    is_suggested: bool,
}

/// Both ways in one table, so that their bars compare. A way that makes no difference is left out.
pub fn compacting(advice: &Advice, width: usize, lang: Lang) -> Vec<Line<'static>> {
    let mut ways = Vec::new();
    let suggested = || advice.suggestions.iter().map(|one| &one.change);
    if advice.breaks_matter() {
        ways.extend(advice.breaks.iter().map(|row| Way {
            name: lang.pick("en descansos desde", "at breaks, from"),
            row,
            is_current: advice.current_break_at == Some(row.tokens),
            is_suggested: suggested().any(|it| matches!(it, Change::Breaks(Some(rule)) if rule.from == row.tokens)),
        }));
    }
    if advice.thresholds_matter() {
        let is_current = |row: &Row| advice.current_threshold.is_some_and(|set| set.tokens == row.tokens);
        let is_suggested = |row: &Row| suggested().any(|change| *change == Change::Threshold(row.tokens));
        let is_shown = |row: &&Row| !is_current(row) && (is_suggested(row) || LANDMARKS.contains(&row.tokens));
        let mut rows: Vec<&Row> = advice.thresholds.iter().filter(is_shown).chain(&advice.current_threshold).collect();
        rows.sort_on(|row| row.tokens);
        let name = lang.pick("en el umbral de", "at a threshold of");
        ways.extend(rows.into_iter().map(|row| Way {
            name,
            row,
            is_current: is_current(row),
            is_suggested: is_suggested(row),
        }));
    }
    if ways.is_empty() {
        return Vec::new();
    }
    let name = |(index, way): (usize, &Way)| if index > 0 && ways[index - 1].name == way.name { "" } else { way.name };
    let count = |figure: fn(&Row) -> usize| ways.iter().map(move |way| number(figure(way.row) as u64, lang));
    let mark = |way: &Way| match (way.is_suggested, way.is_current) {
        (true, _) => lang.pick("← sugerido", "← suggested").green(),
        (_, true) => lang.pick("← ahora", "← now").bold(),
        _ => Span::default(),
    };
    Table::new([
        Column::text(lang.pick("Compactar", "Compact"), ways.iter().enumerate().map(name)),
        Column::figure("tokens", ways.iter().map(|way| number(way.row.tokens, lang))),
        Column::figure(lang.pick("≈ coste", "≈ cost"), ways.iter().map(|way| estimate(way.row.outcome.usd, lang))),
        Column::bars("", ways.iter().map(|way| way.row.outcome.usd)).rank(3),
        Column::figure(lang.pick("compactaciones", "compactions"), count(|row| row.outcome.compactions)).rank(2),
        Column::figure(lang.pick("interrupciones", "interruptions"), count(|row| row.outcome.interruptions)),
        Column::text("", ways.iter().map(mark)).rank(1),
    ])
    .lines(width)
}

pub fn starts(advice: &Advice, width: usize, lang: Lang) -> Vec<Line<'static>> {
    let starts = &advice.starts[..advice.starts.len().min(PROJECTS)];
    if starts.is_empty() {
        return Vec::new();
    }
    let parts = starts.iter().map(|start| {
        let part = |(name, tokens): &(String, u64)| Source::piece_of_start(name, *tokens, lang);
        Vec::from_iter(start.parts.iter().take(PARTS).map(part)).join(" · ")
    });
    Table::new([
        Column::text(
            lang.pick("Contexto inicial", "Starting context"),
            starts.iter().map(|start| one_line(last_part(&start.project))),
        ),
        Column::figure("tokens", starts.iter().map(|start| number(start.tokens, lang))),
        Column::figure(
            lang.pick("coste de llevarlo", "cost to carry"),
            starts.iter().map(|start| money(start.usd, lang)),
        ),
        Column::text("", parts).rank(1),
    ])
    .lines(width)
}
