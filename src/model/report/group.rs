//! From the usage log to the rows of a report.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::RangeInclusive;

use chrono::NaiveDate;

use super::calendar::Period;
use super::tally::{Tally, Tokens};
use crate::model::prices::{Prices, Tariff, short_name};
use crate::model::usage::Usage;
use crate::model::usage_log::{ThreadLog, UsageLog};
use crate::model::{MINUTE, Millis};
use crate::text::fold;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    Period(Period),
    /// Each period once for each of Claude Code's project folders.
    PeriodAndFolder(Period),
    Session,
    Project,
    Model,
    Agent,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub grouping: Grouping,
    pub days: RangeInclusive<NaiveDate>,
    /// A project's path, the last part of that, or Claude Code's folder for it.
    pub project: Option<String>,
    /// Unless told, periods and sessions come oldest first, and the others dearest first.
    pub descending: Option<bool>,
}

/// What a row is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    Period { folder: Option<&'a str>, name: String },
    Session { id: &'a str, project: &'a str, folder: &'a str },
    Project(&'a str),
    Model(String),
    MainThreads,
    Agents(Option<&'a str>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Row<'a> {
    pub subject: Subject<'a>,
    pub tally: Tally,
    /// The times of the first and last requests.
    pub first: Millis,
    pub last: Millis,
    pub sessions: usize,
    /// The agents that made requests.
    pub runs: usize,
    /// Of those agents, each from its prompt to its last reply.
    pub median_duration: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report<'a> {
    pub grouping: Grouping,
    /// The one project that was asked for, as it was named.
    pub project: Option<String>,
    pub rows: Vec<Row<'a>>,
    pub total: Tally,
}

/// What one thread spent on one model and tariff in one day: all that any grouping needs to know of its requests.
struct Cell<'a> {
    day: NaiveDate,
    thread: &'a ThreadLog,
    model: &'a str,
    tariff: Tariff,
    usage: Usage,
    first: Millis,
    last: Millis,
}

#[derive(Clone, Copy)]
struct Run<'a> {
    agent_type: Option<&'a str>,
    first: Millis,
    last: Millis,
}

/// What is known of conversations and agents from all their threads together.
struct Index<'a> {
    /// The thread with which each conversation started.
    openers: HashMap<&'a str, &'a ThreadLog>,
    runs: HashMap<&'a str, Run<'a>>,
}

impl<'a> Report<'a> {
    /// `day_of` gives an instant's date in the reader's zone.
    pub fn new(log: &'a UsageLog, query: &Query, prices: &Prices, day_of: impl Fn(Millis) -> NaiveDate) -> Self {
        let index = Index::new(log);
        let mut cells = cells(log, &query.days, day_of);
        if let Some(project) = &query.project {
            let wanted = fold(project.trim().trim_end_matches('/'));
            cells.retain(|cell| index.project_names(cell).iter().any(|name| fold(name) == wanted));
        }
        let mut groups: BTreeMap<Subject, Vec<&Cell<'a>>> = BTreeMap::new();
        for cell in &cells {
            groups.entry(index.subject(cell, query.grouping)).or_default().push(cell);
        }
        let mut rows: Vec<Row> =
            groups.into_iter().map(|(subject, cells)| index.row(subject, &cells, prices)).collect();
        let is_by_cost = matches!(query.grouping, Grouping::Project | Grouping::Model | Grouping::Agent);
        match query.grouping {
            Grouping::Period(_) | Grouping::PeriodAndFolder(_) => {}
            Grouping::Session => rows.sort_by_key(|row| row.last),
            Grouping::Project | Grouping::Model | Grouping::Agent => {
                let usd = |row: &Row| row.tally.cost.priced().unwrap_or_default();
                rows.sort_by(|a, b| usd(b).total_cmp(&usd(a)));
            }
        }
        if query.descending.is_some_and(|descending| descending != is_by_cost) {
            rows.reverse();
        }
        Self { grouping: query.grouping, project: query.project.clone(), rows, total: index.tally(&cells, prices) }
    }
}

fn cells<'a>(
    log: &'a UsageLog,
    days: &RangeInclusive<NaiveDate>,
    day_of: impl Fn(Millis) -> NaiveDate,
) -> Vec<Cell<'a>> {
    let mut cells: Vec<Cell> = Vec::new();
    for thread in &log.threads {
        // A zone is slow to ask, and its days begin on quarters of an hour.
        for together in thread.requests.chunk_by(|a, b| a.at.div_euclid(15 * MINUTE) == b.at.div_euclid(15 * MINUTE)) {
            let day = day_of(together[0].at);
            for request in together.iter().take_while(|_| days.contains(&day)) {
                let (at, model, tariff, usage) =
                    (request.at, request.setup.model.as_str(), request.tariff(), request.usage);
                let mut of_day =
                    cells.iter_mut().rev().take_while(|cell| std::ptr::eq(cell.thread, thread) && cell.day == day);
                match of_day.find(|cell| (cell.tariff, cell.model) == (tariff, model)) {
                    Some(cell) => {
                        (cell.usage, cell.first, cell.last) =
                            (cell.usage + usage, cell.first.min(at), cell.last.max(at))
                    }
                    None => cells.push(Cell { day, thread, model, tariff, usage, first: at, last: at }),
                }
            }
        }
    }
    cells
}

fn project_of(opener: &ThreadLog) -> &str {
    opener.cwd.as_deref().unwrap_or(&opener.folder)
}

fn median(mut values: Vec<Millis>) -> Option<Millis> {
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some(values[(values.len() - 1) / 2].midpoint(upper))
}

impl<'a> Index<'a> {
    fn new(log: &'a UsageLog) -> Self {
        let (mut openers, mut runs) = (HashMap::new(), HashMap::new());
        let rank = |thread: &'a ThreadLog| (thread.agent.is_some(), thread.first, &thread.agent);
        for thread in &log.threads {
            let opener = openers.entry(thread.session.as_str()).or_insert(thread);
            if rank(thread) < rank(opener) {
                *opener = thread;
            }
            // An agent that outlives `/clear` has a thread in each conversation, and is one run.
            if let Some(agent) = thread.agent.as_deref() {
                let part = Run { agent_type: thread.agent_type.as_deref(), first: thread.first, last: thread.last };
                let run = runs.entry(agent).or_insert(part);
                run.agent_type = run.agent_type.max(part.agent_type);
                (run.first, run.last) = (run.first.min(part.first), run.last.max(part.last));
            }
        }
        Self { openers, runs }
    }

    fn opener(&self, cell: &Cell<'a>) -> &'a ThreadLog {
        self.openers[cell.thread.session.as_str()]
    }

    fn project_names(&self, cell: &Cell<'a>) -> [&'a str; 3] {
        let opener = self.opener(cell);
        let path = project_of(opener);
        [path, path.rsplit('/').next().unwrap_or(path), &opener.folder]
    }

    fn subject(&self, cell: &Cell<'a>, grouping: Grouping) -> Subject<'a> {
        let dated = |period: Period, folder| Subject::Period { folder, name: period.name(period.start(cell.day)) };
        let opener = self.opener(cell);
        match grouping {
            Grouping::Period(period) => dated(period, None),
            Grouping::PeriodAndFolder(period) => dated(period, Some(&opener.folder)),
            Grouping::Session => {
                Subject::Session { id: &opener.session, project: project_of(opener), folder: &opener.folder }
            }
            Grouping::Project => Subject::Project(project_of(opener)),
            Grouping::Model => Subject::Model(short_name(cell.model)),
            Grouping::Agent => match cell.thread.agent.as_deref() {
                Some(agent) => Subject::Agents(self.runs[agent].agent_type),
                None => Subject::MainThreads,
            },
        }
    }

    fn tally<'c>(&self, cells: impl IntoIterator<Item = &'c Cell<'a>>, prices: &Prices) -> Tally
    where
        'a: 'c,
    {
        let mut tokens = Tokens::new();
        for cell in cells {
            *tokens.entry(cell.model).or_default().entry(cell.tariff).or_default() += cell.usage;
        }
        Tally::new(&tokens, prices)
    }

    fn row(&self, subject: Subject<'a>, cells: &[&Cell<'a>], prices: &Prices) -> Row<'a> {
        let threads = || cells.iter().map(|cell| cell.thread);
        let sessions: BTreeSet<&str> = threads().map(|thread| thread.session.as_str()).collect();
        let agents: BTreeSet<&str> = threads().filter_map(|thread| thread.agent.as_deref()).collect();
        Row {
            subject,
            tally: self.tally(cells.iter().copied(), prices),
            first: cells.iter().map(|cell| cell.first).min().unwrap_or_default(),
            last: cells.iter().map(|cell| cell.last).max().unwrap_or_default(),
            sessions: sessions.len(),
            runs: agents.len(),
            median_duration: median(
                agents.iter().map(|agent| self.runs[agent]).map(|run| run.last - run.first).collect(),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_median_of_an_even_count_lies_between_the_middle_two() {
        let medians = [vec![], vec![7], vec![90, 1, 5], vec![90, 10, 1, 20]].map(median);
        assert_eq!(medians, [None, Some(7), Some(5), Some(15)]);
    }
}
