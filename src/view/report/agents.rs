//! `pw report agent`: the rows by type of agent, and how many agents have none.

use ratatui::text::Line;
use serde_json::Value;

use super::{Look, ReportView};
use crate::model::report::{Report, Tally};
use crate::text::Lang;

pub struct AgentReport<'a> {
    pub rows: Report<'a>,
    /// How many agents have no transcript.
    pub missing: usize,
}

impl ReportView for AgentReport<'_> {
    fn lines(&self, look: &Look) -> Vec<Line<'static>> {
        let mut lines = self.rows.lines(look);
        if let Some(note) = not_counted(self.missing, look.lang) {
            lines.extend(look.wrapped(&note, ""));
        }
        lines
    }

    fn json(&self, look: &Look) -> String {
        let mut report: Value = serde_json::from_str(&self.rows.json(look)).expect("a report's JSON can be read");
        report["agentsNotCounted"] = self.missing.into();
        format!("{report:#}")
    }

    fn records(&self, look: &Look) -> Vec<Vec<Value>> {
        self.rows.records(look)
    }

    fn spent(&self) -> &Tally {
        self.rows.spent()
    }
}

pub fn not_counted(missing: usize, lang: Lang) -> Option<String> {
    let agents = lang.count(missing, ["agente", "agentes"], ["agent", "agents"]);
    (missing > 0)
        .then(|| tr!(lang, "Sin contar: {agents} sin transcripción.", "Not counted: {agents} with no transcript."))
}
