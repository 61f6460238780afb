//! `pw report`

mod args;
mod notes;
mod progress;
mod zone;

use std::env;
use std::io::{self, IsTerminal};
use std::path::Path;

use anyhow::Result;
use chrono::Utc;

pub use self::args::Args;
use self::progress::Progress;
use super::{print, warn};
use crate::claude::scan;
use crate::model::Millis;
use crate::model::report::Report;
use crate::model::report::book::Book;
use crate::store::context::Context;
use crate::store::ledger::Ledger;
use crate::text::one_line;
use crate::view::report::{self as view, Look};

pub fn run(context: &Context, args: Args) -> Result<()> {
    let (lang, now) = (context.lang, Utc::now().timestamp_millis());
    let (zone, aliases) = (args.zone()?, args.aliases()?);
    let query = args.query(zone.day(now))?;
    if args.single_thread {
        rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    }
    context.faults.iter().for_each(|fault| warn(fault));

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
        let (width, colour, by_model, compact) = (width(), colour(&args), args.breakdown, args.compact);
        view::table(&report, &Look { lang, width, colour, by_model, compact, aliases: &aliases, date_of: &date_of })
    };
    // Warnings come last, where a long table does not scroll them away.
    let printed = print(&output);
    warnings.extend(notes::unpriced(&report.total, &context.paths.settings, lang));
    warnings.iter().for_each(|warning| warn(warning));
    printed
}

/// The ledger's book brought up to date, and what went wrong on the way.
fn count(context: &Context, projects: &Path, now: Millis) -> Result<(Book, Vec<String>)> {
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

/// The terminal's width, else `COLUMNS`. A pipe or a file takes lines of any length.
fn width() -> usize {
    let terminal = rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
    let asked = env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
    [terminal, asked].into_iter().flatten().find(|&columns| columns > 0).unwrap_or(usize::MAX)
}

fn colour(args: &Args) -> bool {
    let value = |name| env::var_os(name).filter(|value| !value.is_empty());
    let is_able = io::stdout().is_terminal() && value("TERM").is_none_or(|term| term != "dumb");
    let is_forced = value("FORCE_COLOR").is_some_and(|level| level != "0");
    args.color || (!args.no_color && value("NO_COLOR").is_none() && (is_able || is_forced))
}
