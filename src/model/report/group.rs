//! Tokens and cost by period, conversation, project, repository, model or type of agent.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

use chrono::NaiveDate;

use super::calendar::Period;
use super::points::Points;
use super::ranking::{Measures, Ranking, SortKey};
use super::scope::{PlacedThread, Selection};
use super::tally::Tally;
use crate::model::books::archive::Depth;
use crate::model::books::timeline::Setup;
use crate::model::books::usage_log::ThreadLog;
use crate::model::pricing::prices::{PriceCache, Prices, Tariff, short_name};
use crate::model::pricing::usage::Usage;
use crate::model::sorting::Sorting;
use crate::model::{MINUTE, Millis, parallel};

/// They share the search for each model's price.
const ROWS_IN_A_TASK: usize = 16;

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
    /// Of the weekly limit, after [`Report::add_points`].
    pub points: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Report<'a> {
    pub grouping: Grouping,
    pub rows: Vec<Row<'a>>,
    /// The rows that the ranking left out. The total includes them.
    pub omitted: Vec<Row<'a>>,
    pub total: Tally,
}

/// What one thread spent on one model and tariff in one day and one repository.
struct DailySum {
    day: NaiveDate,
    /// An index in [`ConversationSums::repos`].
    stay: usize,
    /// For its model.
    setup: Arc<Setup>,
    tariff: Tariff,
    usage: Usage,
    first: Millis,
    last: Millis,
}

/// One agent's work.
#[derive(Clone)]
struct Run {
    agent_type: Option<String>,
    first: Millis,
    last: Millis,
}

struct ThreadSums {
    agent: Option<String>,
    sums: Vec<DailySum>,
}

struct ConversationSums {
    session: String,
    project: String,
    folder: String,
    /// Of each of its stays.
    repos: Vec<String>,
    threads: Vec<ThreadSums>,
}

/// A sum, and whose it is.
#[derive(Clone, Copy)]
struct PlacedSum<'a> {
    conversation: &'a ConversationSums,
    agent: Option<&'a str>,
    sum: &'a DailySum,
}

/// All that any grouping needs to know of the requests.
pub struct DailySums {
    conversations: Vec<ConversationSums>,
    /// By the agent's id. An agent that outlives `/clear` has a thread in each conversation, and is one run.
    runs: HashMap<String, Run>,
}

impl DailySums {
    /// `day_of` gives an instant's date in the reader's zone.
    pub fn new(selection: &Selection, day_of: impl Fn(Millis) -> NaiveDate + Sync) -> Self {
        let of_conversation = |threads: &[PlacedThread]| {
            let sums = |placed: &PlacedThread| ThreadSums {
                agent: placed.log.agent.clone(),
                sums: sums_of(placed, selection, &day_of),
            };
            let run = |placed: &PlacedThread| {
                let ThreadLog { agent, agent_type, first, last, .. } = placed.log;
                Some((agent.clone()?, Run { agent_type: agent_type.clone(), first: *first, last: *last }))
            };
            let PlacedThread { log, project, folder, whereabouts, .. } = threads[0];
            let conversation = ConversationSums {
                session: log.session.clone(),
                project: project.to_owned(),
                folder: folder.to_owned(),
                repos: whereabouts.stays.iter().map(|stay| stay.repo.clone()).collect(),
                threads: threads.iter().map(sums).collect(),
            };
            (conversation, threads.iter().filter_map(run).collect::<Vec<_>>())
        };
        let mut all = Self { conversations: Vec::new(), runs: HashMap::new() };
        selection.gather(Depth::Counts, of_conversation, |(conversation, runs)| {
            all.conversations.push(conversation);
            for (agent, part) in runs {
                all.runs.entry(agent).and_modify(|run| run.join(&part)).or_insert(part);
            }
        });
        all.conversations.sort_with(|one, other| one.session.cmp(&other.session));
        all
    }

    fn sums(&self) -> impl Iterator<Item = PlacedSum<'_>> {
        self.conversations.iter().flat_map(|conversation| {
            conversation.threads.iter().flat_map(move |thread| {
                thread.sums.iter().map(move |sum| PlacedSum { conversation, agent: thread.agent.as_deref(), sum })
            })
        })
    }

    pub fn report<'s>(&'s self, grouping: Grouping, ranking: Ranking, prices: &Prices) -> Report<'s> {
        let mut groups: BTreeMap<Subject, Vec<PlacedSum>> = BTreeMap::new();
        for sum in self.sums() {
            groups.entry(self.subject(sum, grouping)).or_default().push(sum);
        }
        let groups = Vec::from_iter(groups);
        let rows_of = |groups: &[(Subject<'s>, Vec<PlacedSum<'s>>)]| {
            let mut prices = PriceCache::new(prices);
            Vec::from_iter(groups.iter().map(|(subject, sums)| self.row(subject.clone(), sums, &mut prices)))
        };
        let (rows, total) = rayon::join(
            || parallel::map(groups.chunks(ROWS_IN_A_TASK), rows_of),
            || tally(self.sums(), &mut PriceCache::new(prices)),
        );
        let mut rows = Vec::from_iter(rows.into_iter().flatten());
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
        Report { grouping, rows, omitted, total }
    }

    fn subject<'a>(&'a self, placed: PlacedSum<'a>, grouping: Grouping) -> Subject<'a> {
        let PlacedSum { conversation, agent, sum } = placed;
        let dated = |period: Period, folder| Subject::Period { folder, start: period.start(sum.day) };
        match grouping {
            Grouping::Period(period) => dated(period, None),
            Grouping::PeriodAndFolder(period) => dated(period, Some(&conversation.folder)),
            Grouping::Session => Subject::Session(&conversation.session),
            Grouping::Project => Subject::Project(&conversation.project),
            Grouping::Repo => Subject::Repo(&conversation.repos[sum.stay]),
            Grouping::Model => Subject::Model(short_name(&sum.setup.model)),
            Grouping::Agent => match agent {
                Some(agent) => Subject::Agents(self.runs[agent].agent_type.as_deref()),
                None => Subject::MainThreads,
            },
        }
    }

    fn row<'a>(&self, subject: Subject<'a>, sums: &[PlacedSum<'a>], prices: &mut PriceCache) -> Row<'a> {
        let distinct = |name: fn(&PlacedSum<'a>) -> Option<&'a str>| {
            let mut names: Vec<_> = sums.iter().filter_map(name).collect();
            // A conversation's sums lie together, so this leaves little to sort.
            names.dedup();
            BTreeSet::from_iter(names)
        };
        let agents = distinct(|placed| placed.agent);
        let earliest = sums.iter().min_by_key(|placed| placed.sum.first).expect("a group has a sum");
        Row {
            subject,
            tally: tally(sums.iter().copied(), prices),
            first: earliest.sum.first,
            last: sums.iter().map(|placed| placed.sum.last).max().unwrap_or_default(),
            project: &earliest.conversation.project,
            folder: &earliest.conversation.folder,
            projects: distinct(|placed| Some(&placed.conversation.project)).len(),
            sessions: distinct(|placed| Some(&placed.conversation.session)).len(),
            runs: agents.len(),
            points: None,
            median_duration: median(
                agents.iter().map(|agent| &self.runs[*agent]).map(|run| run.last - run.first).collect(),
            ),
        }
    }
}

impl Report<'_> {
    /// Gives each row that is a conversation the points of its selected requests.
    pub fn add_points(&mut self, points: &Points, selection: &Selection, prices: &Prices) {
        let of_conversation = |threads: &[PlacedThread]| {
            let session = &threads[0].log.session;
            Some((session.clone(), points.of_requests(session, selection.requests(threads), prices)?))
        };
        let mut by_session = HashMap::new();
        selection.gather(Depth::Counts, of_conversation, |known| by_session.extend(known));
        for row in self.rows.iter_mut().chain(&mut self.omitted) {
            if let Subject::Session(id) = row.subject {
                row.points = by_session.get(id).copied();
            }
        }
    }
}

impl Run {
    fn join(&mut self, part: &Self) {
        self.agent_type = self.agent_type.take().max(part.agent_type.clone());
        (self.first, self.last) = (self.first.min(part.first), self.last.max(part.last));
    }
}

fn sums_of(thread: &PlacedThread, selection: &Selection, day_of: impl Fn(Millis) -> NaiveDate) -> Vec<DailySum> {
    let mut sums: Vec<DailySum> = Vec::new();
    // A zone is slow to ask, and its days begin on quarters of an hour.
    let (mut quarter, mut day) = (None, NaiveDate::default());
    'requests: for request in &thread.log.requests {
        if !selection.counts(request) {
            continue;
        }
        let (at, setup, tariff, usage) = (request.at, &request.setup, request.tariff(), request.usage);
        if quarter.replace(at.div_euclid(15 * MINUTE)) != quarter {
            day = day_of(at);
        }
        let stay = thread.stay_of(request);
        for sum in sums.iter_mut().rev() {
            if sum.day != day {
                break;
            }
            let has_same_model = Arc::ptr_eq(&sum.setup, setup) || sum.setup.model == setup.model;
            if sum.stay == stay && sum.tariff == tariff && has_same_model {
                (sum.usage, sum.first, sum.last) = (sum.usage + usage, sum.first.min(at), sum.last.max(at));
                continue 'requests;
            }
        }
        sums.push(DailySum { day, stay, setup: setup.clone(), tariff, usage, first: at, last: at });
    }
    sums.shrink_to_fit();
    sums
}

fn tally<'a>(sums: impl Iterator<Item = PlacedSum<'a>>, prices: &mut PriceCache) -> Tally {
    Tally::new(sums.map(|PlacedSum { sum, .. }| (sum.setup.model.as_str(), sum.tariff, sum.usage)), prices)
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
