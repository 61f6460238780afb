//! `pw report --html`

use std::ops::RangeInclusive;
use std::path::{self, Path};
use std::{env, fs};

use anyhow::{Context as _, Result};
use chrono::{Days, NaiveDate};

use super::branch::WantedBranch;
use super::{Args, notes};
use crate::model::Millis;
use crate::model::advice::USUAL_DAYS;
use crate::model::books::archive::Depth;
use crate::model::report::limit::LimitReport;
use crate::model::report::{PlacedThread, Scope, Selection, last_part};
use crate::model::time::zone::Zone;
use crate::records;
use crate::records::advice::Background;
use crate::records::usage::Counted;
use crate::store::context::Context;
use crate::store::files::cannot_write;
use crate::store::ledger::damage::Loss;
use crate::view::report::{Advised, Look, Page, Skipped};

/// What was asked of the page.
pub struct Question<'a> {
    pub args: &'a Args,
    pub scope: &'a Scope,
    pub branch: Option<&'a WantedBranch>,
    pub background: Background,
}

/// Returns what to print: the page itself if the file is `-`, and else where it was saved.
pub fn write(file: &Path, context: &Context, question: &Question, counted: &Counted, look: &Look) -> Result<String> {
    let Question { args, scope, .. } = *question;
    let (zone, selection) = (args.zone()?, scope.select(&counted.log));
    let days = advised_days(&selection, &zone, look.now);
    let times = zone.span(*days.start()).start..zone.span(*days.end()).end;
    let page = Page {
        selection: &selection,
        prices: &context.settings.prices,
        advised: Advised {
            advice: &records::advice::of(context, &selection.during(times), question.background.clone(), look.now),
            command: question.advice_command(&days)?,
            days,
            is_of_named_account: env::var_os("CLAUDE_CONFIG_DIR").is_some_and(|folder| !folder.is_empty()),
        },
        week: question.week(context, look.now),
        first_weekday: args.first_weekday()?,
        filters: question.filters(),
        skipped: Skipped {
            lines: counted.scan.damaged.iter().map(|(_, lines)| *lines as usize).sum(),
            files: counted.scan.unreadable.len(),
            has_damaged_ledger: counted.log.damage().iter().any(|damage| damage.loss != Loss::Nothing),
        },
    };
    let html = page.html(look);
    if file == Path::new("-") {
        return Ok(html);
    }
    fs::write(file, html).with_context(|| cannot_write(file))?;
    Ok(notes::page_saved(file, context.lang))
}

/// The days that were asked for. With no dates, the last 30, or if those had no usage, the last 30 that had.
fn advised_days(selection: &Selection, zone: &Zone, now: Millis) -> RangeInclusive<NaiveDate> {
    let usual_days_to = |last: NaiveDate| last - Days::new(USUAL_DAYS as u64 - 1)..=last;
    let times = &selection.times;
    if *times == Scope::default().times {
        let recent = usual_days_to(zone.day(now));
        let latest = selection.latest().map(|at| zone.day(at));
        return latest.filter(|day| day < recent.start()).map_or(recent, usual_days_to);
    }
    let end = (times.end - 1).min(now);
    let mut start = times.start.max(0);
    if times.start == Millis::MIN {
        start = end;
        let first_of = |threads: &[PlacedThread]| selection.requests(threads).map(|request| request.at).min();
        selection.gather(Depth::Counts, first_of, |first| start = start.min(first.unwrap_or(end)));
    }
    zone.day(start)..=zone.day(end.max(start))
}

impl Question<'_> {
    /// The latest week's limit. It names conversations of the whole account, so a page about a part of that lacks it.
    fn week(&self, context: &Context, now: Millis) -> Option<LimitReport> {
        if self.scope.project.is_some() || self.scope.repo.is_some() || self.branch.is_some() {
            return None;
        }
        let week = records::limit::latest_week(context, now).ok()??;
        let (asked, read) = (&self.scope.times, week.period.times());
        (asked.start < read.end && read.start < asked.end).then_some(week)
    }

    /// It gives the page's advice from any folder, and on any later day.
    fn advice_command(&self, days: &RangeInclusive<NaiveDate>) -> Result<String> {
        let mut flags = vec![("--since", days.start().to_string()), ("--until", days.end().to_string())];
        flags.extend(self.args.timezone.clone().map(|zone| ("--timezone", zone)));
        flags.extend(self.scope.project.clone().map(|project| ("--project", project)));
        flags.extend(self.scope.repo.clone().map(|repo| ("--repo", repo)));
        flags.extend(self.branch.into_iter().flat_map(|branch| branch.flags(self.scope.repo.is_some())));
        for file in &self.args.with {
            flags.push(("--with", path::absolute(file)?.display().to_string()));
        }
        let words = flags.iter().flat_map(|(flag, value)| [*flag, value.as_str()]);
        Ok(shlex::try_join(["pw", "advise"].into_iter().chain(words))?)
    }

    /// All but the dates, in words.
    fn filters(&self) -> Vec<String> {
        let mut filters = Vec::new();
        if let Some(project) = self.scope.project.as_deref().map(last_part) {
            filters.push(say!("proyecto {project}", "project {project}"));
        }
        if let Some(repo) = self.scope.repo.as_deref().map(last_part) {
            filters.push(say!("repositorio {repo}", "repository {repo}"));
        }
        filters.extend(self.branch.map(WantedBranch::describe));
        for file in &self.args.with {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            filters.push(say!("con {name}", "with {name}"));
        }
        if let Some(zone) = &self.args.timezone {
            filters.push(say!("zona horaria {zone}", "time zone {zone}"));
        }
        filters
    }
}
