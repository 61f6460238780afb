//! `pw report`

pub(super) mod args;
mod blocks;
pub(super) mod branch;
mod kind;
mod ledger;
mod notes;
mod page;
mod progress;
pub(super) mod when;

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;

pub use self::args::Args;
use self::branch::Remark;
use self::kind::ReportKind;
use self::progress::Progress;
use super::{print, wants_colour, warn, warn_of_faults, width};
use crate::claude::decoder::Wants;
use crate::model::Millis;
use crate::model::books::archive::Archive;
use crate::model::report::blocks::BlockReport;
use crate::model::report::branches::BranchReport;
use crate::model::report::cache::CacheReport;
use crate::model::report::missing_agents::missing_agents;
use crate::model::report::points::Points;
use crate::model::report::tools::{ToolOptions, ToolReport};
use crate::model::report::{DailySums, Grouping};
use crate::os::system;
use crate::records::advice::Background;
use crate::records::usage::{self, Counted};
use crate::records::{self, catalog};
use crate::store::context::Context;
use crate::store::ledger::{ALWAYS, export};
use crate::text::one_line;
use crate::view::ansi;
use crate::view::report::{self as view, Look, ReportView};

pub fn run(context: &Context, args: Args) -> Result<()> {
    let (lang, prices, now) = (context.lang, &context.settings.prices, system::now());
    let (zone, aliases, kind, ranking) = (args.zone()?, args.aliases()?, args.kind()?, args.ranking()?);
    let (mut scope, block_options) = (args.scope(&context.paths, now)?, args.blocks.options()?);
    let branch = args.branch.wanted()?;
    if args.single_thread {
        rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    }
    if let Some(path) = &args.adopt {
        return ledger::adopt(context, path, now);
    }
    let imported = args.with.iter().map(|file| export::read(file)).collect::<Result<Vec<_>>>()?;
    warn_of_faults(context);

    let is_page = args.html.is_some();
    // A rewind, which can explain a miss, shows only when every line is read.
    let needs_sizes = matches!(kind, ReportKind::Tools | ReportKind::Cache) || is_page || args.export.is_some();
    let wants = if needs_sizes { Wants::Everything } else { Wants::Requests };
    // Where a block starts depends on all that came before it, and a pull request may have been linked at any time.
    let needs_all_times = matches!(kind, ReportKind::Blocks | ReportKind::Branches) || branch.is_some() || is_page;
    let times = if needs_all_times { &ALWAYS } else { &scope.times };
    let (mut counted, mut warnings) = update(context, times, wants, now)?;
    let background = is_page.then(|| Background::of(context, &counted.log, !imported.is_empty(), now));
    for other in imported {
        counted.log.join(other);
    }
    let (log, folders) = (&counted.log, Vec::from_iter(counted.accounts.iter().map(|one| one.claude.join("projects"))));
    let mut no_record = None;
    match branch.as_ref().and_then(|branch| branch.narrow(&mut scope, log)) {
        Some(Remark::NoRecord(sentence)) => no_record = Some(sentence),
        Some(Remark::SeveralRepos(warning)) => warnings.push(warning),
        None => {}
    }
    let selection = scope.select(log);

    let is_for_programs = args.json || args.csv;
    let has_titles =
        is_page || kind == ReportKind::Groups(Grouping::Session) || (kind == ReportKind::Cache && !is_for_programs);
    let look = Look {
        lang,
        // A pipe or a file takes lines of any length.
        width: width().unwrap_or(usize::MAX),
        by_model: args.breakdown,
        in_dollars: args.dollars,
        compact: args.compact,
        is_markdown: args.markdown,
        aliases: &aliases,
        titles: &if has_titles { catalog::titles(&context.paths) } else { HashMap::new() },
        project: args.project.as_deref(),
        local: &|at| zone.local(at),
        now,
    };
    let tool_options = ToolOptions { splits_servers: args.breakdown, splits_cost: args.dollars || is_for_programs };
    // Freeing them would take a twentieth of a warm report, and the process is about to end.
    let sums = || &*Box::leak(Box::new(DailySums::new(&selection, |at| zone.day(at))));
    let report: Box<dyn ReportView> = match kind {
        ReportKind::Groups(Grouping::Agent) => {
            let missing = missing_agents(&selection);
            warnings.extend(view::not_counted(missing, lang).filter(|_| args.csv));
            Box::new(view::AgentReport { rows: sums().report(Grouping::Agent, ranking, prices), missing })
        }
        ReportKind::Groups(Grouping::Session) if !is_page && args.export.is_none() => {
            let mut report = sums().report(Grouping::Session, ranking, prices);
            if let Some(points) = points(context, &scope.times, now, &mut warnings) {
                report.add_points(&points, &selection, prices);
            }
            Box::new(report)
        }
        ReportKind::Groups(by) => Box::new(sums().report(by, ranking, prices)),
        ReportKind::Branches => {
            let points = points(context, &scope.times, now, &mut warnings);
            Box::new(BranchReport::new(&selection, ranking, prices, points.as_ref()))
        }
        ReportKind::Blocks => Box::new(BlockReport::new(&selection, block_options, ranking, prices, now)),
        ReportKind::Cache => Box::new(CacheReport::new(&selection, ranking, prices)),
        ReportKind::Tools => Box::new(ToolReport::new(&selection, tool_options, ranking, prices)),
    };
    let absence = report.spent().shares.is_empty().then(|| match log.span() {
        Some(_) if args.blocks.active => notes::no_active_block(lang),
        Some((first, last)) => {
            no_record.unwrap_or_else(|| notes::nothing_matches(zone.day(first), zone.day(last), lang))
        }
        None => notes::empty_account(&folders, lang),
    });

    let output = if let Some(file) = &args.export {
        warnings.extend(absence);
        notes::exported(export::write(file, &selection)?, file, lang)
    } else if let Some((file, background)) = args.html.as_ref().zip(background) {
        warnings.extend(absence);
        let question = page::Question { args: &args, scope: &scope, branch: branch.as_ref(), background };
        page::write(file, context, &question, &counted, &look)?
    } else if is_for_programs {
        warnings.extend(absence);
        if args.json { report.json(&look) } else { view::csv(report.records(&look))? }
    } else {
        absence.map_or_else(|| table(&*report, &look, &args), |absence| one_line(&absence))
    };
    // Warnings come last, where a long table does not scroll them away.
    let printed = print(&output);
    warnings.extend(notes::unpriced(report.spent(), &context.paths.settings, lang));
    warnings.iter().for_each(|warning| warn(warning));
    ledger::tell_faults(&counted, is_for_programs, lang);
    printed
}

/// Readings that cannot be read leave the points unknown, with a warning.
fn points(context: &Context, times: &Range<Millis>, now: Millis, warnings: &mut Vec<String>) -> Option<Points> {
    records::limit::points(context, times, now).unwrap_or_else(|error| {
        warnings.push(format!("{error:#}"));
        None
    })
}

fn table(report: &dyn ReportView, look: &Look, args: &Args) -> String {
    if look.is_markdown {
        return view::as_markdown(&report.lines(look));
    }
    let has_colour = args.color || (!args.no_color && wants_colour());
    // `--color` outranks `NO_COLOR`, which crossterm heeds by itself.
    crossterm::style::force_color_output(has_colour);
    let lines = report.lines(look);
    lines.iter().map(|line| if has_colour { ansi::coloured(line) } else { ansi::plain(line) } + "\n").collect()
}

/// The account's usage brought up to date, for selections within these times. It warns of what went wrong on the way.
pub(super) fn count(context: &Context, times: &Range<Millis>, wants: Wants, now: Millis) -> Result<Counted> {
    let (counted, warnings) = update(context, times, wants, now)?;
    warnings.iter().for_each(|warning| warn(warning));
    ledger::tell_faults(&counted, true, context.lang);
    Ok(counted)
}

/// With the warning of what the scan left out.
fn update(context: &Context, times: &Range<Millis>, wants: Wants, now: Millis) -> Result<(Counted, Vec<String>)> {
    let progress = Progress::new(context.lang)?;
    let counted =
        usage::count_with_progress(&context.paths, times, wants, now, &|done, total| progress.show(done, total))?;
    let warnings = Vec::from_iter(notes::skipped(&counted.scan, context.lang));
    Ok((counted, warnings))
}
