//! The readings of an account's limits, kept for good as notes in its ledger.

use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files;
use super::ledger::notes::{self, Note};
use super::paths::Paths;
use super::shared::Shared;
use crate::model::Millis;
use crate::model::limits::counted::CountedPoints;
use crate::model::limits::{Reading, Window};

#[derive(Serialize, Deserialize)]
struct StoredReading {
    limit: StoredWindow,
    percent: f64,
    resets_at: Option<Millis>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredWindow {
    FiveHour,
    Week,
    Model(String),
}

impl Note for StoredReading {
    const KIND: &'static str = "readings";
}

pub fn add(paths: &Paths, at: Millis, reading: &Reading) -> Result<()> {
    let limit = match &reading.window {
        Window::FiveHours => StoredWindow::FiveHour,
        Window::Week => StoredWindow::Week,
        Window::ModelWeek(model) => StoredWindow::Model(model.clone()),
    };
    notes::add(paths, at, &StoredReading { limit, percent: reading.percent, resets_at: reading.resets_at })
}

/// Oldest first.
pub fn read(paths: &Paths, times: Range<Millis>) -> Result<Vec<(Millis, Reading)>> {
    let reading = |(at, stored): (Millis, StoredReading)| {
        let window = match stored.limit {
            StoredWindow::FiveHour => Window::FiveHours,
            StoredWindow::Week => Window::Week,
            StoredWindow::Model(model) => Window::ModelWeek(model),
        };
        (at, Reading { window, percent: stored.percent, resets_at: stored.resets_at })
    };
    Ok(notes::read(paths, times)?.into_iter().map(reading).collect())
}

/// When the last reading before an instant was taken.
pub fn last_before(paths: &Paths, instant: Millis) -> Result<Option<Millis>> {
    Ok(notes::latest::<StoredReading>(paths, instant)?.map(|(at, _)| at))
}

/// The week's points as they were last counted, which all the account's sessions share.
pub fn counted_points(paths: &Paths, account: &str) -> Shared<CountedPoints> {
    let path = paths.shared().join(format!("points-{account}.json"));
    Shared { value: files::read_json(&path).unwrap_or_default(), path }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_stored_spelling_stays_readable() {
        let stored = r#"[{"limit":"five_hour","percent":3.5,"resets_at":9},{"limit":{"model":"Fable"},"percent":0.0,"resets_at":null},{"limit":"week","percent":104.0,"resets_at":9}]"#;
        let read: Vec<StoredReading> = serde_json::from_str(stored).unwrap();
        assert_eq!(serde_json::to_string(&read).unwrap(), stored);
    }
}
