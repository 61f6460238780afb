//! The named values of a row, which JSON and CSV share. Names that ccusage also has mean the same here.

use chrono::{DateTime, SecondsFormat};
use serde_json::Value;

use crate::model::Millis;
use crate::model::report::calendar::Period;
use crate::model::report::{Cost, Grouping, Row, Subject};
use crate::model::usage::Usage;
pub use crate::view::json::dollars;

pub const KINDS: [&str; 4] = ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"];
pub const SUMS: [&str; 3] = ["totalTokens", "totalCost", "pricedCost"];

pub fn kinds(usage: Usage) -> [u64; 4] {
    [usage.input, usage.output, usage.write, usage.read]
}

pub fn all_tokens(usage: Usage) -> u64 {
    usage.spend().saturating_add(usage.read)
}

/// The values of [`KINDS`], then those of [`SUMS`].
pub fn figures(usage: Usage, cost: Cost) -> impl Iterator<Item = Value> {
    let sums = [all_tokens(usage).into(), dollars(cost.exact()), dollars(cost.priced())];
    kinds(usage).map(Value::from).into_iter().chain(sums)
}

/// The names of the values that [`identity`] gives.
pub fn identity_names(grouping: Grouping) -> Vec<&'static str> {
    let dated = |period| match period {
        Period::Day => "date",
        Period::Week(_) => "week",
        Period::Month => "month",
    };
    match grouping {
        Grouping::Period(period) => vec![dated(period)],
        Grouping::PeriodAndFolder(period) => vec!["project", dated(period)],
        Grouping::Session => vec!["sessionId", "project", "projectPath", "firstActivity", "lastActivity"],
        Grouping::Project => vec!["project", "sessions", "firstActivity", "lastActivity"],
        Grouping::Model => vec!["model"],
        Grouping::Agent => vec!["agentType", "runs", "medianDurationSeconds"],
    }
}

pub fn identity(row: &Row) -> Vec<Value> {
    match row.subject {
        Subject::Period { folder, ref name } => folder.into_iter().chain([name.as_str()]).map(Value::from).collect(),
        Subject::Session { id, project, folder } => {
            vec![id.into(), project.into(), folder.into(), instant(row.first), instant(row.last)]
        }
        Subject::Project(path) => vec![path.into(), row.sessions.into(), instant(row.first), instant(row.last)],
        Subject::Model(ref name) => vec![name.as_str().into()],
        Subject::MainThreads => vec!["(main)".into(), Value::Null, Value::Null],
        Subject::Agents(kind) => {
            vec![kind.into(), row.runs.into(), row.median_duration.map(|millis| millis as f64 / 1000.0).into()]
        }
    }
}

fn instant(at: Millis) -> Value {
    DateTime::from_timestamp_millis(at).map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true)).into()
}
