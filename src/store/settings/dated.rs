//! The settings that change a bill, with the time of each change. They are notes in the account's ledger.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::model::advice::{History, Levers};
use crate::model::saving::pause::BreakRule;
use crate::model::settings::Settings;
use crate::model::settings::routes::{INHERIT, Route, Routes};
use crate::model::sorting::Sorting;
use crate::model::{Millis, SECOND};
use crate::store::ledger::notes::{self, ALWAYS, Note};
use crate::store::paths::Paths;

/// All of them, as they stood after a change.
#[derive(Serialize, Deserialize)]
struct StoredLevers {
    /// Counts the changes, since a clock that steps back dates them out of order.
    number: u64,
    threshold: u64,
    /// The context and the seconds.
    breaks: Option<(u64, i64)>,
    fit_tools: bool,
    keep_cache: bool,
    /// The model and the effort.
    routes: BTreeMap<String, [String; 2]>,
}

impl Note for StoredLevers {
    const KIND: &'static str = "settings";
}

impl StoredLevers {
    fn of(levers: &Levers, number: u64) -> Self {
        let cells = |route: &Route| [route.model, route.effort].map(|cell| cell.unwrap_or(INHERIT).to_owned());
        Self {
            number,
            threshold: levers.threshold,
            breaks: levers.breaks.map(|rule| (rule.from, rule.after / SECOND)),
            fit_tools: levers.fit_tools,
            keep_cache: levers.keep_cache,
            routes: levers.routes.0.iter().map(|(kind, route)| (kind.clone(), cells(route))).collect(),
        }
    }

    fn levers(&self) -> Levers {
        let row = |(kind, [model, effort]): (&String, &[String; 2])| {
            (kind.clone(), Route::parse(Some(model), Some(effort)).unwrap_or_default())
        };
        Levers {
            threshold: self.threshold,
            breaks: self.breaks.map(|(from, seconds)| BreakRule { from, after: seconds.saturating_mul(SECOND) }),
            fit_tools: self.fit_tools,
            keep_cache: self.keep_cache,
            routes: Routes(self.routes.iter().map(row).collect()),
        }
    }
}

pub fn history(paths: &Paths, now: Millis) -> Result<History> {
    Ok(History::new(in_order(paths)?.iter().map(|(at, stored)| (*at, stored.levers())).collect(), now))
}

/// Puts the settings on record, unless they are those last put there. `saved_at` is when their file was last written,
/// which dates a change that no pw saw. One that cannot be true, as that of a restored backup, gives way to `now`.
pub fn note(paths: &Paths, settings: &Settings, saved_at: Option<Millis>, now: Millis) -> Result<()> {
    let (levers, last) = (Levers::of(settings), in_order(paths)?.pop());
    let (last_at, number) = last.as_ref().map_or((Millis::MIN, 0), |(at, stored)| (*at, stored.number));
    if levers.agree_with(&last.map(|(_, stored)| stored.levers()).unwrap_or_default()) {
        return Ok(());
    }
    let at = saved_at.filter(|at| (last_at..=now).contains(at)).unwrap_or(now);
    notes::add(paths, at, &StoredLevers::of(&levers, number.saturating_add(1)))
}

fn in_order(paths: &Paths) -> Result<Vec<(Millis, StoredLevers)>> {
    let mut all = notes::read::<StoredLevers>(paths, ALWAYS)?;
    all.sort_on(|(_, stored)| stored.number);
    Ok(all)
}
