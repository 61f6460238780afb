//! Tokens and cost by period, conversation, project, repository, model or type of agent.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use chrono::NaiveDate;

use super::calendar::Period;
use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::Tally;
use crate::model::books::usage_log::UsageLog;
use crate::model::pricing::prices::{PriceCache, Prices, Tariff, short_name};
use crate::model::pricing::usage::Usage;
use crate::model::{MINUTE, Millis};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Grouping {
    Period(Period),
    /// Each period once for each of Claude Code's project folders.
    PeriodAndFolder(Period),
    Session,
    Project,
    Repo,
    Model,
    Agent,
}

/// What a row is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject<'a> {
    Period { folder: Option<&'a str>, start: NaiveDate },
    Session(&'a str),
    Project(&'a str),
    Repo(&'a str),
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
    /// The path of its first conversation's project, and Claude Code's folder for that.
    pub project: &'a str,
    pub folder: &'a str,
    pub projects: usize,
    pub sessions: usize,
    /// The agents that made requests.
    pub runs: usize,
    /// Of those agents, each from its prompt to its last reply.
    pub median_duration: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report<'a> {
    pub grouping: Grouping,
    pub rows: Vec<Row<'a>>,
    /// The rows that the ranking left out. The total includes them.
    pub omitted: Vec<Row<'a>>,
    pub total: Tally,
}

/// What one thread spent on one model and tariff in one day.
struct DailySum<'a> {
    day: NaiveDate,
    thread: PlacedThread<'a>,
    model: &'a str,
    tariff: Tariff,
    usage: Usage,
    first: Millis,
    last: Millis,
}

/// One agent's work.
#[derive(Clone, Copy)]
struct Run<'a> {
    agent_type: Option<&'a str>,
    first: Millis,
    last: Millis,
}

/// All that any grouping needs to know of the requests.
pub struct DailySums<'a> {
    sums: Vec<DailySum<'a>>,
    /// By the agent's id.
    runs: HashMap<&'a str, Run<'a>>,
}

impl<'a> DailySums<'a> {
    /// `day_of` gives an instant's date in the reader's zone.
    pub fn new(selection: &Selection<'a>, day_of: impl Fn(Millis) -> NaiveDate) -> Self {
        let mut sums: Vec<DailySum> = Vec::new();
        for &thread in &selection.threads {
            let own = sums.len();
            // A zone is slow to ask, and its days begin on quarters of an hour.
            let quarter = |at: Millis| at.div_euclid(15 * MINUTE);
            for together in thread.log.requests.chunk_by(|a, b| quarter(a.at) == quarter(b.at)) {
                let day = day_of(together[0].at);
                for request in together.iter().filter(|request| selection.counts(request)) {
                    let (at, model, tariff, usage) =
                        (request.at, request.setup.model.as_str(), request.tariff(), request.usage);
                    let mut of_day = sums[own..].iter_mut().rev().take_while(|sum| sum.day == day);
                    match of_day.find(|sum| (sum.tariff, sum.model) == (tariff, model)) {
                        Some(sum) => {
                            (sum.usage, sum.first, sum.last) = (sum.usage + usage, sum.first.min(at), sum.last.max(at))
                        }
                        None => sums.push(DailySum { day, thread, model, tariff, usage, first: at, last: at }),
                    }
                }
            }
        }
        Self { sums, runs: runs(selection.log) }
    }

    pub fn report(&self, grouping: Grouping, ranking: Ranking, prices: &Prices) -> Report<'a> {
        let mut prices = PriceCache::new(prices);
        let mut groups: BTreeMap<Subject, Vec<&DailySum<'a>>> = BTreeMap::new();
        for sum in &self.sums {
            groups.entry(self.subject(sum, grouping)).or_default().push(sum);
        }
        let mut rows: Vec<Row> =
            groups.into_iter().map(|(subject, sums)| self.row(subject, &sums, &mut prices)).collect();
        let usual = match grouping {
            Grouping::Period(_) | Grouping::PeriodAndFolder(_) => None,
            Grouping::Session => Some(SortKey::Date),
            Grouping::Project | Grouping::Repo | Grouping::Model | Grouping::Agent => Some(SortKey::Cost),
        };
        let omitted = ranking.apply(&mut rows, usual, |row| Measures {
            usd: row.tally.amount.cost.or_zero(),
            tokens: row.tally.amount.tokens(),
            at: row.last,
        });
        Report { grouping, rows, omitted, total: tally(self.sums.iter(), &mut prices) }
    }

    fn subject(&self, sum: &DailySum<'a>, grouping: Grouping) -> Subject<'a> {
        let (thread, dated) =
            (sum.thread, |period: Period, folder| Subject::Period { folder, start: period.start(sum.day) });
        match grouping {
            Grouping::Period(period) => dated(period, None),
            Grouping::PeriodAndFolder(period) => dated(period, Some(thread.folder)),
            Grouping::Session => Subject::Session(&thread.log.session),
            Grouping::Project => Subject::Project(thread.project),
            Grouping::Repo => Subject::Repo(thread.repo),
            Grouping::Model => Subject::Model(short_name(sum.model)),
            Grouping::Agent => match thread.log.agent.as_deref() {
                Some(agent) => Subject::Agents(self.runs[agent].agent_type),
                None => Subject::MainThreads,
            },
        }
    }

    fn row(&self, subject: Subject<'a>, sums: &[&DailySum<'a>], prices: &mut PriceCache) -> Row<'a> {
        let distinct = |name: fn(PlacedThread<'a>) -> Option<&'a str>| {
            sums.iter().filter_map(|sum| name(sum.thread)).collect::<BTreeSet<_>>()
        };
        let agents = distinct(|thread| thread.log.agent.as_deref());
        let earliest = sums.iter().min_by_key(|sum| sum.first).expect("a group has a sum");
        Row {
            subject,
            tally: tally(sums.iter().copied(), prices),
            first: earliest.first,
            last: sums.iter().map(|sum| sum.last).max().unwrap_or_default(),
            project: earliest.thread.project,
            folder: earliest.thread.folder,
            projects: distinct(|thread| Some(thread.project)).len(),
            sessions: distinct(|thread| Some(&thread.log.session)).len(),
            runs: agents.len(),
            median_duration: median(
                agents.iter().map(|agent| self.runs[agent]).map(|run| run.last - run.first).collect(),
            ),
        }
    }
}

fn tally<'a>(sums: impl Iterator<Item = &'a DailySum<'a>>, prices: &mut PriceCache) -> Tally {
    Tally::new(sums.map(|sum| (sum.model, sum.tariff, sum.usage)), prices)
}

/// An agent that outlives `/clear` has a thread in each conversation, and is one run.
fn runs(log: &UsageLog) -> HashMap<&str, Run<'_>> {
    let mut runs = HashMap::new();
    for (agent, thread) in log.threads.iter().filter_map(|thread| Some((thread.agent.as_deref()?, thread))) {
        let part = Run { agent_type: thread.agent_type.as_deref(), first: thread.first, last: thread.last };
        let run = runs.entry(agent).or_insert(part);
        run.agent_type = run.agent_type.max(part.agent_type);
        (run.first, run.last) = (run.first.min(part.first), run.last.max(part.last));
    }
    runs
}

fn median(mut values: Vec<Millis>) -> Option<Millis> {
    values.sort_unstable();
    let upper = *values.get(values.len() / 2)?;
    Some(values[(values.len() - 1) / 2].midpoint(upper))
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
