//! `pw limit` in the terminal.

mod chart;
pub mod words;

use std::collections::HashMap;

use ratatui::style::Stylize;
use ratatui::text::Line;

use super::table::{Column, Table};
use crate::model::Millis;
use crate::model::limits::Window;
use crate::model::report::limit::LimitReport;
use crate::text::{Lang, one_line};

/// Prose and the table end here even where there is more room.
const WIDEST: usize = 100;

pub struct Look<'a> {
    pub lang: Lang,
    pub width: usize,
    /// By the conversation's id.
    pub titles: &'a HashMap<String, String>,
    /// How many conversations get a row of their own.
    pub most_rows: usize,
    pub now: Millis,
}

/// The first report in full, and a line for each of the others.
pub fn lines(first: &LimitReport, others: &[LimitReport], look: &Look) -> Vec<Line<'static>> {
    let (lang, width) = (look.lang, look.width.min(WIDEST));
    let wrapped = |text: &str| -> Vec<Line<'static>> {
        textwrap::wrap(text, width).into_iter().map(|line| Line::from(line.into_owned())).collect()
    };
    let mut heading: Vec<_> = wrapped(&words::headline(first, lang, look.now)).into_iter().map(Line::bold).collect();
    heading.extend(wrapped(&words::findings(first, lang, look.now).join(" ")));
    let remarks = words::parts(first, lang).into_iter().chain(words::avoidable(first, lang));
    let pointer = |other: &LimitReport| {
        let word = match &other.window {
            Window::FiveHours => "5h".to_owned(),
            Window::Week => lang.pick("semana", "week").to_owned(),
            Window::ModelWeek(model) => one_line(model).to_lowercase(),
        };
        wrapped(&format!("{} · `pw limit {word}`", words::headline(other, lang, look.now)))
    };
    let sections = [
        heading,
        chart::chart(first, width, lang, look.now),
        table(first, width, look),
        remarks.flat_map(|remark| wrapped(&remark)).collect(),
        others.iter().flat_map(pointer).map(Line::dim).collect(),
    ];
    sections.into_iter().filter(|section| !section.is_empty()).collect::<Vec<_>>().join(&Line::default())
}

fn table(report: &LimitReport, width: usize, look: &Look) -> Vec<Line<'static>> {
    let rows = words::rows(report, look.titles, look.most_rows, look.lang);
    if rows.is_empty() {
        return Vec::new();
    }
    let columns = [
        Column::text("", rows.iter().map(|(name, ..)| name.clone())).within(24, 44),
        Column::text("", rows.iter().map(|(_, project, _)| project.clone().dim())).within(8, 20).rank(1),
        Column::figure(look.lang.pick("puntos", "points"), rows.iter().map(|row| words::points(row.2, look.lang))),
        Column::bars("", rows.iter().map(|row| row.2)).rank(2),
    ];
    Table::new(columns).lines(width)
}
