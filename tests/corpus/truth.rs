//! What a corpus holds, added up as it is written, and the same figures as read from a report's JSON.

use std::collections::BTreeMap;

use serde_json::Value;

/// Input, output, cache write and cache read.
pub type Tokens = [u64; 4];
pub type Rows = BTreeMap<String, Tokens>;

#[derive(Debug, Default, PartialEq)]
pub struct Truth {
    pub bytes: u64,
    pub files: u64,
    pub requests: u64,
    pub total: Tokens,
    /// In UTC.
    pub days: Rows,
    pub sessions: Rows,
    pub projects: Rows,
    pub agent_types: Rows,
}

impl Truth {
    pub(super) fn add(&mut self, [day, session, project, agent_type]: [&str; 4], tokens: Tokens) {
        self.requests += 1;
        let sums = [
            &mut self.total,
            self.days.entry(day.to_owned()).or_default(),
            self.sessions.entry(session.to_owned()).or_default(),
            self.projects.entry(project.to_owned()).or_default(),
            self.agent_types.entry(agent_type.to_owned()).or_default(),
        ];
        for sum in sums {
            sum.iter_mut().zip(tokens).for_each(|(sum, count)| *sum += count);
        }
    }
}

/// Of a row, or of `totals`.
pub fn tokens(row: &Value) -> Tokens {
    ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"]
        .map(|key| row[key].as_u64().unwrap_or_else(|| panic!("no {key} in {row}")))
}

/// A list of rows, by the value that each has under `key`.
pub fn rows(list: &Value, key: &str) -> Rows {
    list.as_array().unwrap().iter().map(|row| (row[key].as_str().unwrap().to_owned(), tokens(row))).collect()
}
