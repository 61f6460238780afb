//! `pw report`

mod args;
mod notes;
mod progress;
mod zone;

use std::path::Path;

use anyhow::Result;

pub use self::args::Args;
use self::progress::Progress;
use super::{print, wants_colour, warn, warn_of_faults, width};
use crate::claude::scan;
use crate::model::Millis;
use crate::model::report::Report;
use crate::model::report::book::UsageLog;
use crate::os::system;
use crate::store::context::Context;
use crate::store::ledger::Ledger;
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

    let projects = context.paths.claude.join("projects");
    let (book, mut warnings) = count(context, &projects, now)?;
    let report = Report::new(&book, &query, &context.settings.prices, |at| zone.day(at));
    let date_of = |at| zone.day(at).to_string();
    let absence = report.rows.is_empty().then(|| match book.entries.first().zip(book.entries.last()) {
        Some((first, last)) => notes::nothing_matches(&date_of(first.at), &date_of(last.at), lang),
        None => notes::empty_account(&projects, lang),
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

/// The ledger's book brought up to date, and what went wrong on the way.
fn count(context: &Context, projects: &Path, now: Millis) -> Result<(UsageLog, Vec<String>)> {
    let lang = context.lang;
    let (ledger, mut book) = Ledger::load(&context.paths)?;

    let progress = Progress::new(lang)?;
    let outcome = scan::update(&mut book, projects, now, |done, total| progress.show(done, total));
    drop(progress);

    let mut warnings = Vec::from_iter(notes::skipped(&outcome, lang));
    let was_unusable = ledger.is_unusable();
    if outcome.changed || was_unusable {
        let saved = ledger.save(&mut book, |kept| warnings.push(notes::damaged_ledger(kept, lang)));
        warnings.extend(saved.err().map(|error| notes::unsaved(&error, was_unusable, lang)));
    }
    Ok((book, warnings))
}
