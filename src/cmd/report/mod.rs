//! `pw report`

mod args;
mod notes;
mod progress;
mod zone;

use anyhow::Result;

pub use self::args::Args;
use self::progress::Progress;
use super::{print, wants_colour, warn, warn_of_faults, width};
use crate::claude::decoder::Wants;
use crate::model::Millis;
use crate::model::report::Report;
use crate::os::system;
use crate::records::usage::{self, Counted};
use crate::store::context::Context;
use crate::text::one_line;
use crate::view::report::{self as view, Look};

pub fn run(context: &Context, args: Args) -> Result<()> {
    let (lang, now) = (context.lang, system::now());
    let (zone, aliases) = (args.zone()?, args.aliases()?);
    let query = args.query(zone.day(now))?;
    if args.single_thread {
        rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    }
    warn_of_faults(context);

    let (Counted { log, folders, .. }, mut warnings) = count(context, Wants::Requests, now)?;
    let report = Report::new(&log, &query, &context.settings.prices, |at| zone.day(at));
    let date_of = |at| zone.day(at).to_string();
    let absence = report.rows.is_empty().then(|| match log.span() {
        Some((first, last)) => notes::nothing_matches(&date_of(first), &date_of(last), lang),
        None => notes::empty_account(&folders, lang),
    });

    let output = if args.json || args.csv {
        warnings.extend(absence);
        if args.json { view::json(&report) } else { view::csv(&report, args.breakdown)? }
    } else if let Some(absence) = absence {
        one_line(&absence)
    } else {
        // A pipe or a file takes lines of any length.
        let (width, colour) = (width().unwrap_or(usize::MAX), args.color || (!args.no_color && wants_colour()));
        let (by_model, compact) = (args.breakdown, args.compact);
        view::table(&report, &Look { lang, width, colour, by_model, compact, aliases: &aliases, date_of: &date_of })
    };
    // Warnings come last, where a long table does not scroll them away.
    let printed = print(&output);
    warnings.extend(notes::unpriced(&report.total, &context.paths.settings, lang));
    warnings.iter().for_each(|warning| warn(warning));
    printed
}

/// The account's usage brought up to date, and what went wrong on the way.
pub(super) fn count(context: &Context, wants: Wants, now: Millis) -> Result<(Counted, Vec<String>)> {
    let (lang, progress) = (context.lang, Progress::new(context.lang)?);
    let counted = usage::count(&context.paths, wants, now, |done, total| progress.show(done, total))?;
    let mut warnings = Vec::from_iter(notes::skipped(&counted.scan, lang));
    warnings.extend(counted.set_aside.iter().map(|kept| notes::damaged_ledger(kept, lang)));
    warnings.extend(counted.unsaved.iter().map(|(error, was_unusable)| notes::unsaved(error, *was_unusable, lang)));
    Ok((counted, warnings))
}
