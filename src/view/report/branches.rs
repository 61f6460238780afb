//! `pw report branch`

use ratatui::text::Line;
use serde_json::Value;

use super::fields;
use super::look::folder_names;
use super::table::{DETAIL, EXTRA, Entries, NEEDED, PLACE};
use super::{Look, ReportView};
use crate::model::report::Tally;
use crate::model::report::branches::{BranchReport, BranchRow, points_of};
use crate::text::{Lang, one_line};
use crate::view::json;
use crate::view::table::Column;

impl ReportView for BranchReport {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let (lang, rows) = (look.lang, self.rows.iter().map(|row| (row, &row.tally)));
        let entries = Entries::of_tallies(rows, self.omitted.iter().map(|row| &row.tally), &self.total, look);
        let short_name = folder_names(self.rows.iter().map(|row| row.repo.as_str()));
        let repos = entries.details(|row| look.alias(&[&row.repo]).unwrap_or_else(|| short_name(&row.repo)));
        let mut columns = vec![
            Column::text(lang.pick("Rama", "Branch"), entries.names(|row| name(row, lang))).within(24, usize::MAX),
            Column::path(lang.pick("Repositorio", "Repository"), repos).within(12, 32).rank(NEEDED),
        ];
        if self.rows.iter().any(|row| !row.pull_requests.is_empty()) {
            columns.push(Column::text("PR", entries.details(pull_requests)).within(6, 20).rank(PLACE));
        }
        columns.extend([
            Column::text(lang.pick("Último día", "Last day"), entries.details(|row| look.date(row.last))).rank(EXTRA),
            Column::figure(lang.pick("Sesiones", "Sessions"), entries.details(|row| look.count(row.sessions)))
                .rank(DETAIL),
        ]);
        let points = entries.points_column(|row| row.points, points_of(self.rows.iter().chain(&self.omitted)));
        entries.table_with(columns, points, self.total.amount)
    }

    fn json(&self, _: &Look) -> String {
        fields::document("branches", fields::OneByOne::new(self.rows.iter().map(json::report::branch)), &self.total)
    }

    fn records(&self, look: &Look) -> Vec<Vec<Value>> {
        let rows = self.rows.iter().map(|row| (json::report::branch(row), &row.tally));
        let names = ["repo", "branch", "pullRequests", "sessions", "firstActivity", "lastActivity"];
        fields::tally_records([&names, &["points"]], rows, look)
    }

    fn spent(&self) -> &Tally {
        &self.total
    }
}

pub(super) fn name(row: &BranchRow, lang: Lang) -> String {
    match &row.branch {
        Some(branch) => one_line(branch),
        None if row.has_unrecorded => tr!(lang, "(desconocida)", "(unknown)"),
        None => tr!(lang, "(sin rama)", "(no branch)"),
    }
}

pub(super) fn pull_requests(row: &BranchRow) -> String {
    row.pull_requests.iter().map(|number| format!("#{number}")).collect::<Vec<_>>().join(" ")
}
