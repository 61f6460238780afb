//! Reports by period, conversation, project, repository, model or type of agent. Their JSON has the shape of ccusage's.

use std::collections::BTreeMap;

use ratatui::text::Line;
use serde_json::Value;

use super::fields;
use super::look::folder_names;
use super::table::{DETAIL, EXTRA, Entries, KINDS, NEEDED, PLACE, SPELLING, TITLE, TOKENS};
use super::{Look, ReportView};
use crate::model::report::calendar::Period;
use crate::model::report::{Grouping, Report, Row, Subject, Tally};
use crate::text::{duration, one_line};
use crate::view::json::groups::{self as json, period_of};
use crate::view::table::Column;

impl ReportView for Report<'_> {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let (lang, rows) = (look.lang, self.rows.iter().map(|row| (row, &row.tally)));
        let entries = Entries::of_tallies(rows, self.omitted.iter().map(|row| &row.tally), &self.total, look);
        let names = || entries.names(|row| name(row, self.grouping, look));
        let count =
            |heading, count: fn(&Row) -> usize| Column::figure(heading, entries.details(|row| look.count(count(row))));
        let sessions = || count(lang.pick("Sesiones", "Sessions"), |row| row.sessions).rank(EXTRA);
        let short_name = folder_names(self.rows.iter().map(|row| row.project));
        let project_name =
            |row: &Row| look.alias(&[row.project, row.folder]).unwrap_or_else(|| short_name(row.project));
        let projects = || Column::path(lang.pick("Proyecto", "Project"), entries.details(project_name));
        let dates = |period| match period {
            Period::Day => Column::text(lang.pick("Día", "Day"), names()),
            Period::Week(_) => Column::text(lang.pick("Semana", "Week"), names()),
            Period::Month => Column::text(lang.pick("Mes", "Month"), names()),
        };
        let columns = match self.grouping {
            Grouping::Period(period) => vec![dates(period), sessions()],
            Grouping::PeriodAndFolder(period) => vec![dates(period), projects()],
            Grouping::Session => {
                let id = |row: &Row| name(row, self.grouping, look);
                let ids = |length| {
                    let cells = entries.details(|row| id(row).chars().take(length).collect());
                    Column::text(lang.pick("Sesión", "Session"), cells).within(length, length)
                };
                let title = |row: &Row| look.title(session_of(row));
                let titles =
                    |least| Column::text(lang.pick("Título", "Title"), entries.details(title)).within(least, 60);
                vec![
                    Column::text(lang.pick("Último día", "Last day"), entries.names(|row| look.date(row.last))),
                    titles(44).or_briefly(KINDS, titles(24).or_briefly(TOKENS, titles(12))).rank(TITLE),
                    projects().within(12, 32).rank(PLACE),
                    ids(36).or_briefly(SPELLING, ids(8)).rank(if look.in_dollars { TOKENS } else { NEEDED }),
                ]
            }
            Grouping::Project => vec![Column::path(lang.pick("Proyecto", "Project"), names()), sessions()],
            Grouping::Repo => vec![
                Column::path(lang.pick("Repositorio", "Repository"), names()),
                count(lang.pick("Carpetas", "Folders"), |row| row.projects).rank(DETAIL),
                sessions(),
            ],
            Grouping::Model => vec![Column::text(lang.pick("Modelo", "Model"), names()), sessions()],
            Grouping::Agent => {
                let runs = entries.details(|row| if row.runs == 0 { String::new() } else { look.count(row.runs) });
                let medians = entries.details(|row| row.median_duration.map(duration).unwrap_or_default());
                vec![
                    Column::text(lang.pick("Agente", "Agent"), names()),
                    Column::figure(lang.pick("Veces", "Runs"), runs).rank(DETAIL),
                    Column::figure(lang.pick("Mediana", "Median"), medians).rank(DETAIL),
                ]
            }
        };
        let total = self.rows.iter().chain(&self.omitted).filter_map(|row| row.points).reduce(|sum, more| sum + more);
        entries.table_with(columns, entries.points_column(|row| row.points, total), self.total.amount)
    }

    fn json(&self, look: &Look) -> String {
        let (list, _) = keys(self.grouping);
        let object = |row| json::row(row, self.grouping, look.project, look.titles);
        if matches!(self.grouping, Grouping::PeriodAndFolder(_)) {
            let mut folders: BTreeMap<&str, Vec<_>> = BTreeMap::new();
            self.rows.iter().for_each(|row| folders.entry(row.folder).or_default().push(object(row)));
            return fields::document(list, folders, &self.total);
        }
        fields::document(list, fields::OneByOne::new(self.rows.iter().map(object)), &self.total)
    }

    fn records(&self, look: &Look) -> Vec<Vec<Value>> {
        let rows = self.rows.iter().map(|row| (json::row(row, self.grouping, None, look.titles), &row.tally));
        fields::tally_records(keys(self.grouping).1, rows, look)
    }

    fn spent(&self) -> &Tally {
        &self.total
    }
}

pub(super) fn session_of<'a>(row: &Row<'a>) -> &'a str {
    if let Subject::Session(id) = row.subject { id } else { "" }
}

pub(super) fn name(row: &Row, grouping: Grouping, look: &Look) -> String {
    match &row.subject {
        Subject::Period { start, .. } => period_of(grouping).name(*start),
        Subject::Model(name) => one_line(name),
        Subject::Session(name) | Subject::Agents(Some(name)) => one_line(name),
        Subject::Project(path) | Subject::Repo(path) => look.alias(&[path]).unwrap_or_else(|| one_line(path)),
        Subject::MainThreads => look.lang.pick("(principal)", "(main)").to_owned(),
        Subject::Agents(None) => look.lang.pick("(desconocido)", "(unknown)").to_owned(),
    }
}

/// The name of the list in JSON, and the columns of CSV that come before the figures and after.
fn keys(grouping: Grouping) -> (&'static str, [&'static [&'static str]; 2]) {
    let (periods, with_folder): (_, &[_]) = match period_of(grouping) {
        Period::Day => ("daily", &["project", "date"]),
        Period::Week(_) => ("weekly", &["project", "week"]),
        Period::Month => ("monthly", &["project", "month"]),
    };
    match grouping {
        Grouping::Period(_) => (periods, [&with_folder[1..], &[]]),
        Grouping::PeriodAndFolder(_) => ("projects", [with_folder, &[]]),
        Grouping::Session => {
            ("sessions", [&["sessionId", "project", "projectPath", "firstActivity", "lastActivity"], &["title"]])
        }
        Grouping::Project => ("projects", [&["project", "sessions", "firstActivity", "lastActivity"], &[]]),
        Grouping::Repo => ("repos", [&["repo", "folders", "sessions", "firstActivity", "lastActivity"], &[]]),
        Grouping::Model => ("models", [&["model"], &[]]),
        Grouping::Agent => ("agents", [&["agentType", "runs", "medianDurationSeconds"], &[]]),
    }
}
