//! Reports as tables for people, and as JSON or CSV for programs. Each kind of report has a file with all three.

mod agents;
mod blocks;
mod branches;
mod cache;
mod csv;
mod fields;
mod groups;
mod look;
mod page;
mod table;
#[cfg(test)]
mod tests;
mod tools;

use ratatui::text::Line;
use serde_json::Value;

pub use self::agents::{AgentReport, not_counted};
pub use self::csv::csv;
pub use self::look::{Look, as_markdown};
pub use self::page::{Advised, Page, Skipped};
use crate::model::report::Tally;

/// The three forms of a report.
pub trait ReportView {
    fn lines(&self, look: &Look) -> Vec<Line<'static>>;

    /// The same in every language, as the records are.
    fn json(&self, look: &Look) -> String;

    /// A heading, then the rows, with no total, so that a column can be summed.
    fn records(&self, look: &Look) -> Vec<Vec<Value>>;

    /// Of all the requests that it covers.
    fn spent(&self) -> &Tally;
}
