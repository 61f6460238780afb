//! Subagents: who they are, and when they ran.

use std::collections::HashMap;

use serde::Serialize;

use crate::model::Millis;
use crate::model::conversation::event::AgentFacts;
use crate::model::sorting::Sorting;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Running,
    Done,
    Failed,
}

#[derive(Debug)]
pub struct Agent {
    pub id: String,
    /// Its place in [`crate::model::books::book::Book`].
    pub thread: usize,
    pub facts: AgentFacts,
    pub status: Status,
    /// `None` until something says that it exists: ends are also told for shell tasks and Claude Code's own forks.
    known_since: Option<Millis>,
    pub ended_at: Option<Millis>,
    /// Every start and end that was told, in order of time. Several sources tell of each, early or late.
    marks: Vec<(Millis, Status)>,
    /// The time of its finished runs.
    worked: Millis,
    running_since: Millis,
}

impl Agent {
    pub fn started_at(&self) -> Millis {
        self.known_since.unwrap_or_default()
    }

    /// The sum of its runs, without the rests between them.
    pub fn duration(&self, now: Millis) -> Millis {
        self.worked + if self.status == Status::Running { (now - self.running_since).max(0) } else { 0 }
    }

    /// The start of its latest run.
    pub fn ran_at(&self) -> Millis {
        self.running_since
    }

    /// Whether its own transcript or the plugin has told of a start.
    pub fn has_begun_a_run(&self) -> bool {
        self.marks.iter().any(|(_, status)| *status == Status::Running)
    }

    /// The start of the run that was under way at `at`, unless that was its first.
    pub fn resumed_at(&self, at: Millis) -> Option<Millis> {
        let before = &self.marks[..self.marks.partition_point(|(then, _)| *then <= at)];
        let is_resume = |pair: &&[(Millis, Status)]| pair[0].1 != Status::Running && pair[1].1 == Status::Running;
        before.windows(2).rfind(is_resume).map(|pair| pair[1].0)
    }

    /// Takes the facts that it lacked, and says whether there were any.
    pub fn learn(&mut self, at: Millis, told: &AgentFacts) -> bool {
        let (since, facts) = (self.known_since, self.facts.clone());
        self.known_since = Some(since.map_or(at, |since| since.min(at)));
        let known = &mut self.facts;
        for (known, told) in [
            (&mut known.kind, &told.kind),
            (&mut known.name, &told.name),
            (&mut known.description, &told.description),
            (&mut known.parent, &told.parent),
            (&mut known.model, &told.model),
            (&mut known.routed_from, &told.routed_from),
        ] {
            *known = known.take().or_else(|| told.clone());
        }
        self.settle();
        (since, &facts) != (self.known_since, &self.facts)
    }

    pub fn mark(&mut self, at: Millis, status: Status) -> bool {
        let Err(place) = self.marks.binary_search(&(at, status)) else { return false };
        self.marks.insert(place, (at, status));
        self.settle();
        true
    }

    fn seniority(&self) -> (Millis, usize) {
        (self.started_at(), self.thread)
    }

    /// A run goes from the first start after an end to the first end after that.
    fn settle(&mut self) {
        let first = self.started_at().min(self.marks.first().map_or(Millis::MAX, |(at, _)| *at));
        (self.status, self.running_since, self.worked, self.ended_at) = (Status::Running, first, 0, None);
        for &(at, status) in &self.marks {
            match (self.status == Status::Running, status == Status::Running) {
                (false, true) => (self.running_since, self.ended_at) = (at, None),
                (true, false) => (self.worked, self.ended_at) = (self.worked + at - self.running_since, Some(at)),
                _ => continue,
            }
            self.status = status;
        }
    }
}

#[derive(Debug, Default)]
pub struct Agents {
    all: Vec<Agent>,
    by_id: HashMap<String, usize>,
}

impl Agents {
    pub fn entry(&mut self, id: &str) -> &mut Agent {
        let index = self.by_id.get(id).copied().unwrap_or_else(|| {
            self.by_id.insert(id.to_owned(), self.all.len());
            self.all.push(Agent {
                id: id.to_owned(),
                thread: self.all.len() + 1,
                facts: AgentFacts::default(),
                status: Status::Running,
                known_since: None,
                ended_at: None,
                marks: Vec::new(),
                worked: 0,
                running_since: 0,
            });
            self.all.len() - 1
        });
        &mut self.all[index]
    }

    pub fn get(&self, id: &str) -> Option<&Agent> {
        Some(&self.all[*self.by_id.get(id)?]).filter(|agent| agent.known_since.is_some())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Agent> {
        self.all.iter().filter(|agent| agent.known_since.is_some())
    }

    pub fn running(&self) -> impl Iterator<Item = &Agent> {
        self.iter().filter(|agent| agent.status == Status::Running)
    }

    /// The agent that the main thread launched, and that led to this one.
    pub fn root_of<'a>(&'a self, agent: &'a Agent) -> &'a Agent {
        std::iter::successors(Some(agent), |agent| self.parent_of(agent)).last().unwrap_or(agent)
    }

    /// The agent at this place in [`crate::model::books::book::Book`].
    pub fn of_thread(&self, thread: usize) -> Option<&Agent> {
        self.all.get(thread.checked_sub(1)?).filter(|agent| agent.known_since.is_some())
    }

    /// A parent that is not older than its child is no parent, which rules out loops.
    fn parent_of(&self, agent: &Agent) -> Option<&Agent> {
        self.get(agent.facts.parent.as_deref()?).filter(|parent| parent.seniority() < agent.seniority())
    }

    /// Every agent by its start, each followed by those that it started, with its depth.
    pub fn tree(&self) -> Vec<(usize, &Agent)> {
        let mut sorted: Vec<&Agent> = self.iter().collect();
        sorted.sort_on(|agent| agent.seniority());
        let (mut waiting, mut children) = (Vec::new(), HashMap::<usize, Vec<&Agent>>::new());
        for &agent in sorted.iter().rev() {
            match self.parent_of(agent) {
                Some(parent) => children.entry(parent.thread).or_default().push(agent),
                None => waiting.push((0, agent)),
            }
        }
        let mut tree = Vec::with_capacity(sorted.len());
        while let Some((depth, agent)) = waiting.pop() {
            tree.push((depth, agent));
            waiting.extend(children.get(&agent.thread).into_iter().flatten().map(|child| (depth + 1, *child)));
        }
        tree
    }
}
