//! The imitated plan's weekly limit, which rises with what the work costs.

use anyhow::Result;

use crate::model::limits::{Reading, Window};
use crate::model::sorting::Sorting;
use crate::model::{DAY, HOUR, Millis};
use crate::store::ledger::ALWAYS;
use crate::store::paths::Paths;
use crate::store::readings;

pub const USD_PER_POINT: f64 = 2.0;
const RENEWS_IN: Millis = 2 * DAY;
/// Used on the web, between two conversations.
const ELSEWHERE: f64 = 6.0;

/// Puts on record the readings that these requests, each a time and a cost, would have come with.
pub fn write(paths: &Paths, mut requests: Vec<(Millis, f64)>, now: Millis) -> Result<()> {
    let resets_at = now / HOUR * HOUR + RENEWS_IN;
    requests.retain(|(at, _)| *at > resets_at - 7 * DAY);
    requests.sort_on(|(at, _)| *at);
    let (mut used, mut told) = (0.0, None);
    let (mut last_at, mut elsewhere) = (Millis::MAX, Some(ELSEWHERE));
    for (at, usd) in requests {
        if at.saturating_sub(last_at) > DAY / 2 {
            used += elsewhere.take().unwrap_or_default();
        }
        (used, last_at) = (used + usd / USD_PER_POINT, at);
        let percent = used.floor();
        if told.replace(percent) != Some(percent) {
            readings::add(paths, at, &Reading { window: Window::Week, percent, resets_at: Some(resets_at) })?;
        }
    }
    Ok(())
}

/// Where [`write`] left it.
pub fn last_reading(paths: &Paths) -> Result<Option<Reading>> {
    Ok(readings::of_weeks(paths, ALWAYS)?.pop().map(|(_, reading)| reading))
}
