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

/// The 5-hour limit moves far more often, and is needed for fewer days, so its readings have files of their own.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct FiveHourReading(StoredReading);

impl Note for StoredReading {
    const KIND: &'static str = "readings";
}

impl Note for FiveHourReading {
    const KIND: &'static str = "five-hour-readings";
}

impl StoredReading {
    fn into_reading(self) -> Reading {
        let window = match self.limit {
            StoredWindow::FiveHour => Window::FiveHours,
            StoredWindow::Week => Window::Week,
            StoredWindow::Model(model) => Window::ModelWeek(model),
        };
        Reading { window, percent: self.percent, resets_at: self.resets_at }
    }
}

pub fn add(paths: &Paths, at: Millis, reading: &Reading) -> Result<()> {
    let stored = |limit| StoredReading { limit, percent: reading.percent, resets_at: reading.resets_at };
    match &reading.window {
        Window::FiveHours => notes::add(paths, at, &FiveHourReading(stored(StoredWindow::FiveHour))),
        Window::Week => notes::add(paths, at, &stored(StoredWindow::Week)),
        Window::ModelWeek(model) => notes::add(paths, at, &stored(StoredWindow::Model(model.clone()))),
    }
}

/// Of the week and of the models' own weeks, oldest first.
pub fn of_weeks(paths: &Paths, times: Range<Millis>) -> Result<Vec<(Millis, Reading)>> {
    let stored = notes::read::<StoredReading>(paths, times)?;
    Ok(stored.into_iter().map(|(at, stored)| (at, stored.into_reading())).collect())
}

pub fn of_five_hours(paths: &Paths, times: Range<Millis>) -> Result<Vec<(Millis, Reading)>> {
    let stored = notes::read::<FiveHourReading>(paths, times)?;
    Ok(stored.into_iter().map(|(at, stored)| (at, stored.0.into_reading())).collect())
}

/// When a week was last read before an instant.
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
