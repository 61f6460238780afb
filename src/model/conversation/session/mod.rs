//! The reducer: events in, one conversation's state out. An event seen twice counts once, and late ones find
//! their place by their time, so recovery is simply reading everything again.

mod cost;
mod figures;
mod plan_log;
mod reasons;
#[cfg(test)]
mod tests;
mod thread_logs;

use std::collections::{BTreeSet, HashSet};
use std::sync::OnceLock;

pub use cost::Cost;
pub use figures::Group;
use plan_log::{PlanEntry, PlanLog};

use crate::model::books::book::{Book, MAIN};
use crate::model::books::side::SideRequests;
use crate::model::books::timeline::{CompactionReason, Request, RequestKind};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::PullRequest;
use crate::model::budget::caps::BudgetLog;
use crate::model::conversation::agents::{Agents, Status};
use crate::model::conversation::event::{Charge, Compacted, Event, Gauges, Record};
use crate::model::conversation::heading::Heading;
use crate::model::{Millis, SECOND, digest};

/// Readings of the context that are kept, for the sparkline and the pace.
const TRAIL: usize = 512;
/// How far apart the wire and the transcript may date one compaction.
const SAME_COMPACTION: Millis = 30 * SECOND;

#[derive(Debug)]
pub struct Prompt {
    pub at: Millis,
    /// See [`Record::order`].
    pub order: Millis,
    pub text: String,
    pub typed: bool,
}

#[derive(Debug)]
pub struct Compaction {
    pub at: Millis,
    pub before: Option<u64>,
    pub after: Option<u64>,
    pub summary_path: Option<String>,
    /// As the bridge knew it. See [`Session::reason_of`].
    reason: Option<CompactionReason>,
    told_by_both: bool,
    from_wire: bool,
}

impl Compaction {
    pub fn is_told_by_plugin(&self) -> bool {
        self.from_wire || self.told_by_both
    }
}

#[derive(Debug, Default)]
pub struct Session {
    pub id: String,
    pub account: Option<String>,
    /// Where it last was.
    pub project: Option<String>,
    pub started_at: Option<Millis>,
    /// The time of its latest work.
    pub active_at: Millis,
    pub first_opened_at: Option<Millis>,
    pub opened_at: Option<Millis>,
    pub closed_at: Option<Millis>,
    /// Whether a person was ever at its prompt.
    pub interactive: bool,
    pub prompts: Vec<Prompt>,
    pub agents: Agents,
    pub agent_types: BTreeSet<String>,
    pub book: Book,
    pub plan: PlanLog,
    pub has_plan_tool: bool,
    pub compactions: Vec<Compaction>,
    /// The latest readings of the context, in order. `None` is a compaction, or a rewind to the start.
    pub trail: Vec<(Millis, Option<u64>)>,
    pub gauges: Gauges,
    pub pings: Vec<(Millis, Charge)>,
    pub pull_requests: Vec<PullRequest>,
    pub files_changed: BTreeSet<String>,
    /// Claude Code's estimate of what every request starts with: names and tokens.
    pub starting_context: Vec<(String, u64)>,
    pub budget: BudgetLog,
    pub history_path: Option<String>,
    pub cleared_at: Option<Millis>,
    /// Rises with every record, so that a figure read off the session can be kept until it does.
    pub revision: u64,
    /// Rises with the records that can change the request groups, or which agents are on screen.
    pub groups_revision: u64,
    /// The latest order of any record. The private times below are orders too.
    pub newest: Millis,
    active_order: Millis,
    heading: Heading,
    /// What rewinds have dropped: all after the first order, up to the second.
    rewound: Vec<(Millis, Millis)>,
    /// Each time that a process opened it (1) or closed it (-1).
    visits: Vec<(Millis, i32)>,
    gauged_at: Option<Millis>,
    reported_cost: Option<(Millis, f64)>,
    /// Claude Code's counts, in order.
    totals: Vec<Totals>,
    /// A bridge has followed the rise of Claude Code's figure, which earlier releases did not.
    pub is_metered: bool,
    /// Worked out when they are asked for.
    side: OnceLock<SideRequests>,
    /// The main thread's latest prompt or reply, which starts the keeper's count again.
    worked_at: Option<Millis>,
    keeper_stopped_at: Option<Millis>,
    seen: HashSet<u64>,
}

impl Session {
    pub fn new(id: &str) -> Self {
        Self { id: id.to_owned(), ..Self::default() }
    }

    /// Folds in one record, and says whether it told anything new.
    pub fn apply(&mut self, record: &Record) -> bool {
        let (at, order, event) = (record.at, record.order(), &record.event);
        if !self.is_new(at, event) {
            return false;
        }
        self.revision += 1;
        self.forget_side_requests_for(record);
        self.newest = self.newest.max(order);
        self.groups_revision += u64::from(match event {
            Event::Prompt { .. } | Event::Agent { .. } | Event::Cleared | Event::Rewound { .. } => true,
            Event::AgentRan { .. } | Event::AgentEnded { .. } => self.cleared_at.is_some() || !self.rewound.is_empty(),
            _ => false,
        });
        match event {
            Event::Began { .. } | Event::Moved { .. } | Event::Title { .. } => {
                let is_news = self.heading.apply(record);
                (self.started_at, self.project) = (self.heading.started_at(), self.heading.folder().map(str::to_owned));
                return is_news;
            }
            Event::Opened { interactive } => {
                self.interactive |= interactive;
                self.visits.push((order, 1));
                self.first_opened_at = Some(self.first_opened_at.map_or(order, |first| first.min(order)));
                self.opened_at = self.opened_at.max(Some(order));
                self.closed_at = self.closed_at.filter(|closed| *closed > order);
                self.plan.add(order, at, PlanEntry::Opened);
                // What another process read is not this one's.
                if Some(order) > self.gauged_at {
                    (self.gauged_at, self.gauges) = (None, Gauges::default());
                }
            }
            Event::Closed => {
                self.visits.push((order, -1));
                self.closed_at = self.closed_at.max(Some(order)).filter(|closed| Some(*closed) >= self.opened_at);
                self.plan.add(order, at, PlanEntry::Closed);
            }
            Event::Prompt { text, typed, .. } => {
                self.heading.apply(record);
                let place = self.prompts.partition_point(|prompt| prompt.order <= order);
                let is_late =
                    place < self.prompts.len() || self.main().timeline().last().is_some_and(|last| last.order > order);
                self.book.rewrites += u64::from(is_late);
                self.prompts.insert(place, Prompt { at, order, text: text.clone(), typed: *typed });
                self.work(record, MAIN);
            }
            // A journal of format 1 may hold a count that no request can have.
            Event::Reply(reply) if !reply.usage.is_plausible() => return false,
            Event::Reply(reply) => {
                let thread = self.thread(reply.agent.as_deref());
                let before = self.book.threads().get(thread).and_then(|thread| thread.timeline().last());
                let sighting = Request::of_reply(at, order, reply, before);
                if reply.agent.as_deref().is_some_and(|agent| self.book.is_replayed(agent, &sighting)) {
                    return false;
                }
                let Some((owner, index)) = self.book.count(thread, sighting) else { return false };
                let counted = &self.book.thread(owner).timeline()[index];
                if let (MAIN, tokens @ 1..) = (owner, counted.context) {
                    self.read_context(counted.order, Some(tokens));
                }
                self.work(record, thread);
            }
            Event::TurnTotal(total) => {
                let thread = self.thread(total.agent.as_deref());
                self.book.change(thread, |thread| thread.raise_floor(order, &total.model, total.usage));
                self.work(record, thread);
            }
            Event::Summarised(charge) => {
                let thread = self.thread(charge.agent.as_deref());
                self.book.count(thread, Request::of_charge(at, order, RequestKind::Compaction, charge));
            }
            Event::Pinged(charge) => {
                self.book.count(MAIN, Request::of_charge(at, order, RequestKind::Ping, charge));
                self.pings.push((at, charge.clone()));
            }
            Event::KeeperStopped => self.keeper_stopped_at = self.keeper_stopped_at.max(Some(order)),
            Event::Agent { id, facts } => {
                let agent = self.agents.entry(id);
                let is_news = agent.learn(at, facts);
                let routed_from = agent.facts.routed_from.clone();
                self.book.change(agent.thread, |thread| (thread.is_billed, thread.routed_from) = (true, routed_from));
                return is_news;
            }
            Event::AgentRan { id } => return self.agents.entry(id).mark(at, Status::Running),
            Event::AgentEnded { id, failed } => {
                return self.agents.entry(id).mark(at, if *failed { Status::Failed } else { Status::Done });
            }
            Event::AgentTypes(types) => {
                let known = self.agent_types.len();
                self.agent_types.extend(types.iter().cloned());
                return self.agent_types.len() > known;
            }
            Event::Plan { change, .. } => {
                self.plan.add(order, at, PlanEntry::Change(change.clone()));
                self.work(record, MAIN);
            }
            Event::PlanToolOffered => return !std::mem::replace(&mut self.has_plan_tool, true),
            Event::Compacted(told) => self.compacted(record, told),
            Event::Context(tokens) => {
                let is_news = self.trail.last().is_none_or(|last| last.0 < order && last.1 != Some(*tokens));
                if is_news {
                    self.read_context(order, Some(*tokens));
                }
                return is_news;
            }
            Event::Gauges(gauges) => {
                let is_news = Some(order) >= self.gauged_at && *gauges != self.gauges;
                if is_news {
                    (self.gauged_at, self.gauges) = (Some(order), gauges.clone());
                }
                return is_news;
            }
            Event::Cost(usd) => return self.take_reported_cost(order, *usd),
            Event::Totals(totals) => return self.take_totals(order, totals),
            Event::HistoryAt(path) => return self.history_path.replace(path.clone()).as_ref() != Some(path),
            Event::Cleared => self.cleared_at = self.cleared_at.max(Some(at)),
            Event::Account(account) => return self.account.replace(account.clone()).as_ref() != Some(account),
            Event::Rewound { context, to } => self.rewind(order, *context, *to),
            Event::FileChanged(path) => return self.files_changed.insert(path.clone()),
            Event::MissExplained { request, cause } => return self.book.explain_miss(*request, *cause),
            Event::Budget(action) => self.budget.0.push((at, action.clone())),
            Event::PullRequestLinked(pull_request) => {
                let known = self.pull_requests.clone();
                pull_request.clone().add_to(&mut self.pull_requests);
                return self.pull_requests != known;
            }
            Event::StartingContext(parts) => {
                return std::mem::replace(&mut self.starting_context, parts.clone()) != *parts;
            }
        }
        true
    }

    /// Whether this record would be taken, for events whose side effects must not happen twice.
    pub fn has_seen(&self, record: &Record) -> bool {
        identity(record.at, &record.event).is_some_and(|key| self.seen.contains(&key))
    }

    /// What is left to say of a conversation whose process is gone, if nobody could say it then.
    pub fn ending(&self, at: Millis) -> Vec<Record> {
        let failures = self
            .agents
            .running()
            .map(|agent| Event::AgentEnded { id: agent.id.clone(), failed: true }.at(at.max(agent.ran_at())));
        failures
            .chain(self.closed_at.is_none().then(|| Event::Closed.at(at.max(self.opened_at.unwrap_or(at)))))
            .collect()
    }

    fn is_new(&mut self, at: Millis, event: &Event) -> bool {
        identity(at, event).is_none_or(|key| self.seen.insert(key))
    }

    fn thread(&mut self, agent: Option<&str>) -> usize {
        agent.map_or(MAIN, |id| self.agents.entry(id).thread)
    }

    fn work(&mut self, record: &Record, thread: usize) {
        if record.order() >= self.active_order {
            (self.active_order, self.active_at) = (record.order(), record.at);
        }
        if thread == MAIN {
            self.worked_at = self.worked_at.max(Some(record.order()));
        }
    }

    fn rewind(&mut self, order: Millis, context: u64, to: Option<Millis>) {
        let is_kept = |request: &&Request| {
            request.is_reply()
                && request.order <= order
                && request.context <= context
                && !self.is_rewound(request.order)
        };
        let kept = to.or_else(|| Some(self.main().timeline().iter().rfind(is_kept)?.order)).unwrap_or(Millis::MIN);
        // Two processes on one conversation write branches too, and both still stand. The plugin tells of real rewinds.
        let processes: i32 = self.visits.iter().filter(|(then, _)| *then <= order).map(|(_, change)| change).sum();
        if to.is_none() || processes < 2 {
            self.rewound.push((kept, order));
            self.plan.drop_changes(kept, order);
        }
        self.read_context(order, Some(context).filter(|tokens| *tokens > 0));
    }

    fn read_context(&mut self, order: Millis, tokens: Option<u64>) {
        let place = self.trail.iter().rposition(|(then, _)| *then <= order).map_or(0, |before| before + 1);
        // Each line of a reply tells of the same context, which a compaction or a rewind may have overtaken since.
        let mut same_time = self.trail[..place].iter().rev().take_while(|(then, _)| *then == order);
        if tokens.is_some() && same_time.any(|(_, known)| *known == tokens) {
            return;
        }
        self.trail.insert(place, (order, tokens));
        if self.trail.len() >= 2 * TRAIL {
            self.trail.drain(..TRAIL);
        }
    }

    fn compacted(&mut self, record: &Record, told: &Compacted) {
        let at = record.at;
        let is_same = |known: &&mut Compaction| {
            !known.told_by_both && known.from_wire != told.from_wire && (known.at - at).abs() <= SAME_COMPACTION
        };
        if let Some(known) = self.compactions.iter_mut().filter(is_same).min_by_key(|known| (known.at - at).abs()) {
            known.told_by_both = true;
            known.before = known.before.or(told.before);
            known.reason = known.reason.max(told.reason);
            known.after = known.after.or(told.after);
            known.summary_path = known.summary_path.take().or_else(|| told.summary_path.clone());
            return;
        }
        let Compacted { from_wire, before, after, summary_path, reason } = told.clone();
        let place = self.compactions.partition_point(|known| known.at <= at);
        self.compactions
            .insert(place, Compaction { at, before, after, summary_path, reason, told_by_both: false, from_wire });
        self.read_context(record.order(), None);
    }
}

/// What tells an event from its repetitions. The others are safe to apply again.
fn identity(at: Millis, event: &Event) -> Option<u64> {
    let key = match event {
        Event::Prompt { id, .. } => format!("prompt {id}"),
        Event::TurnTotal(charge) => format!("turn {}", charge.id),
        Event::Summarised(charge) => format!("summary {}", charge.id),
        Event::Pinged(charge) => format!("ping {}", charge.id),
        Event::Plan { id, .. } => format!("plan {id}"),
        Event::Compacted(told) => format!("compaction {at} {}", told.from_wire),
        Event::Opened { .. } => format!("opened {at}"),
        Event::Closed => format!("closed {at}"),
        Event::KeeperStopped => format!("stopped {at}"),
        Event::Rewound { context, .. } => format!("rewound {at} {context}"),
        Event::Budget(action) => format!("budget {at} {action:?}"),
        Event::Cleared => format!("cleared {at}"),
        _ => return None,
    };
    Some(digest(&key))
}
