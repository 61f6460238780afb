//! What a bridge leaves to a process of its own when a limit moves: counting the points, and the warning.

use std::collections::BTreeSet;

use anyhow::Result;

use crate::control::screen::notice;
use crate::model::budget::economy::Economy;
use crate::model::limits::{Reading, Window};
use crate::os::system::now;
use crate::records::catalog;
use crate::records::limit::{self, Question};
use crate::store::context::Context;
use crate::store::{live, readings, shared};
use crate::view::limit::words;
use crate::view::notice::limit_passed;

/// Counts the week for bridges and the pane.
pub fn count_points(context: &Context) -> Result<()> {
    let limits = shared::limits(&context.paths, &context.paths.account()).value;
    if limits.standing(Window::Week, now()).is_some() {
        limit::latest_week(context, now())?;
    }
    Ok(())
}

/// The same, unless the week has not moved since the last count.
pub fn count_points_if_behind(context: &Context) -> Result<()> {
    let (paths, account) = (&context.paths, context.paths.account());
    let (week, counted) =
        (shared::limits(paths, &account).value.latest(&Window::Week), readings::counted_points(paths, &account));
    if week.is_some_and(|(_, week)| week.percent != counted.value.percent) { count_points(context) } else { Ok(()) }
}

/// Tells all the account's sessions that the limit with this key has passed the alarm at this percentage.
pub fn warn(context: &Context, key: &str, percent: f64) {
    let (paths, lang, window) = (&context.paths, context.lang, Window::of_key(key));
    let (account, now) = (paths.account(), now());
    let limits = shared::limits(paths, &account).value;
    let resets_at = limits.latest(&window).and_then(|(_, reading)| reading.resets_at);
    // The warning matters more than who used the limit, so it goes out even if the ledger cannot be read.
    let reports = limit::reports(context, &Question { is_meant: &|other| *other == window, periods_ago: 0 }, now);
    let report = reports.ok().and_then(|mut reports| reports.pop());

    let mut sentences = vec![limit_passed(&Reading { window, percent, resets_at }, lang, now)];
    sentences.extend(report.and_then(|report| words::largest_user(&report, &catalog::titles(paths), lang)));
    sentences.push(words::next_step(Economy::at(&context.settings.budget, &limits, now).is_some(), lang));
    let cards = live::cards(paths);
    let showing = cards.iter().filter(|card| card.account == account && card.attached);
    let servers: BTreeSet<_> = showing.filter_map(|card| Some(&card.place.as_ref()?.server)).collect();
    notice::send_sentences(context, &servers, &sentences);
}
