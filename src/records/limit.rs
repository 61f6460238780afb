//! An account's points, from its readings and its requests.

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::Result;

use super::usage;
use crate::model::limits::counted::CountedPoints;
use crate::model::limits::fit::Exchange;
use crate::model::limits::history::History;
use crate::model::limits::share::looks_back;
use crate::model::limits::{Reading, Window};
use crate::model::report::limit::{LimitReport, recent};
use crate::model::report::points::{Points, Wanted};
use crate::model::report::{Scope, Selection};
use crate::model::{DAY, Millis};
use crate::os::system;
use crate::store::context::Context;
use crate::store::ledger::{ALWAYS, Ledger};
use crate::store::paths::Paths;
use crate::store::{readings, shared};

const WEEK: Millis = 7 * DAY;

/// Which period of which limits.
pub struct Question<'a> {
    pub is_meant: &'a dyn Fn(&Window) -> bool,
    /// 0 is the latest period that has a reading.
    pub periods_ago: usize,
}

/// A report for each limit that has such a period: the week, the 5 hours, and then the models'. A count of the present
/// week is also left for bridges and the pane.
pub fn reports(context: &Context, question: &Question, now: Millis) -> Result<Vec<LimitReport>> {
    reports_with(context, question, now, |_, _| {})
}

/// The same, where `complete` may add to each report from the account's requests.
pub fn reports_with(
    context: &Context,
    question: &Question,
    now: Millis,
    complete: impl Fn(&mut LimitReport, &Selection),
) -> Result<Vec<LimitReport>> {
    let (paths, prices, ago) = (&context.paths, &context.settings.prices, question.periods_ago);
    let limits = shared::limits(paths, &paths.account()).value;
    let last_read_at = match limits.latest(&Window::Week) {
        Some((at, _)) => at.min(now),
        None => readings::last_before(paths, now)?.unwrap_or(now),
    };
    // The period before the one that is asked for is needed too, to compare with.
    let since = |window: &Window| if ago == 0 { last_read_at - 2 * window.length() - DAY } else { Millis::MIN };
    let mut readings = readings::of_weeks(paths, reaching_back(&Window::Week, since(&Window::Week)..Millis::MAX))?;
    if (question.is_meant)(&Window::FiveHours) {
        let times = reaching_back(&Window::FiveHours, since(&Window::FiveHours)..Millis::MAX);
        readings.extend(readings::of_five_hours(paths, times)?);
    }
    readings.extend(limits.readings());
    let mut wanted = Vec::new();
    for window in windows_of(&readings).iter().filter(|window| (question.is_meant)(window)) {
        let history = History::new(window, &readings);
        let periods: Vec<usize> = history.latest_first().into_iter().skip(ago).take(2).collect();
        wanted.extend((!periods.is_empty()).then_some(Wanted { history, periods }));
    }
    let Some(times) = wanted.iter().filter_map(Wanted::times).reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
    else {
        return Ok(Vec::new());
    };
    let asked: Vec<usize> = wanted.iter().map(|one| one.periods[0]).collect();

    let ledger = own_ledger(paths, &times, now)?;
    let account = Scope { times, ..Scope::default() }.select(&ledger);
    let mut reports = Vec::new();
    for (points, index) in Points::count(wanted, &account, prices).iter().zip(asked) {
        let (window, period) = (&points.history.window, &points.history.periods[index]);
        let mut report = LimitReport::new(points, index, &account.during(period.times()), prices);
        report.is_present = ago == 0 && now < period.ends_at(window);
        if report.is_present {
            report.runs_out_at = limits.standing(window.clone(), now).and_then(|limit| limit.runs_out_at);
        }
        if report.is_present && *window == Window::Week {
            share(paths, report.counted(points, &account.during(recent(now)..period.times().end), prices, now));
        }
        complete(&mut report, &account);
        reports.push(report);
    }
    Ok(reports)
}

/// The limits of which there is any reading.
pub fn windows(paths: &Paths) -> Result<Vec<Window>> {
    let (weeks, five_hours) = (readings::of_weeks(paths, ALWAYS)?, readings::of_five_hours(paths, ALWAYS)?);
    Ok(windows_of(&[weeks, five_hours, shared::limits(paths, &paths.account()).value.readings()].concat()))
}

/// The latest week on record.
pub fn latest_week(context: &Context, now: Millis) -> Result<Option<LimitReport>> {
    Ok(reports(context, &Question { is_meant: &|window| *window == Window::Week, periods_ago: 0 }, now)?.pop())
}

/// What turns dollars into points in the latest week on record. `None` if that is not known, for whatever reason.
pub fn exchange(context: &Context, now: Millis) -> Option<Exchange> {
    latest_week(context, now).ok()??.fit.exchange(now)
}

/// The points of the week for the account's requests at these times. `None` if no reading covers any of them.
pub fn points(context: &Context, times: &Range<Millis>, now: Millis) -> Result<Option<Points>> {
    let paths = &context.paths;
    let whole_weeks = times.start.saturating_sub(WEEK)..times.end.saturating_add(WEEK);
    let mut readings = readings::of_weeks(paths, reaching_back(&Window::Week, whole_weeks))?;
    readings.extend(shared::limits(paths, &paths.account()).value.readings());
    let history = History::new(&Window::Week, &readings);
    let overlaps = |index: &usize| {
        let period = history.periods[*index].times();
        period.start < times.end && times.start < period.end
    };
    let periods = (0..history.periods.len()).filter(overlaps).collect();
    let wanted = Wanted { history, periods };
    let Some(needed) = wanted.times() else { return Ok(None) };
    let ledger = own_ledger(paths, &needed, now)?;
    let account = Scope { times: needed, ..Scope::default() }.select(&ledger);
    Ok(Points::count(vec![wanted], &account, &context.settings.prices).pop())
}

/// The times of the readings that periods within these times need.
fn reaching_back(window: &Window, times: Range<Millis>) -> Range<Millis> {
    // One period more makes the first that a fit looks back on a whole one.
    times.start.saturating_sub(looks_back(window) + window.length())..times.end
}

fn windows_of(readings: &[(Millis, Reading)]) -> Vec<Window> {
    let windows: BTreeSet<&Window> = readings.iter().map(|(_, reading)| &reading.window).collect();
    windows.into_iter().cloned().collect()
}

/// This account's ledger alone, up to date: a report may cover several accounts, but each has limits of its own.
fn own_ledger(paths: &Paths, times: &Range<Millis>, now: Millis) -> Result<Ledger> {
    let mut ledger = Ledger::open(paths, times)?;
    usage::update(&mut ledger, paths, now);
    // The points are right all the same, and reports say why a ledger cannot be saved.
    ledger.save(paths).ok();
    Ok(ledger)
}

/// Counts can overlap, and the one that began last stands.
fn share(paths: &Paths, counted: CountedPoints) {
    readings::counted_points(paths, &paths.account()).update(|known| {
        let is_ahead_of_the_clock = known.counted_at > system::now();
        if known.counted_at <= counted.counted_at || is_ahead_of_the_clock {
            known.clone_from(&counted);
        }
    });
}
