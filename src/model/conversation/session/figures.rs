//! The figures that are read off a session.

use super::{Prompt, Session};
use crate::model::Millis;
use crate::model::books::book::{BookedThread, MAIN};
use crate::model::books::cache::{self, CachePrices};
use crate::model::books::timeline::{Miss, Request, RequestKind, miss_at};
use crate::model::conversation::agents::{Agent, Status};
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::plan::Step;
use crate::model::pricing::prices::{self, Prices};

/// A prompt with the agents that it launched.
pub struct Group<'s> {
    /// Its place among the groups, from 1.
    pub number: usize,
    /// Its prompt's place among all prompts, from 1: the number that screens show.
    pub turn: usize,
    /// `None` for agents that were at work before the conversation's first prompt.
    pub prompt: Option<&'s Prompt>,
    /// Each with its depth.
    pub agents: Vec<(usize, &'s Agent)>,
}

impl Group<'_> {
    pub fn at(&self) -> Millis {
        self.prompt.map_or_else(|| self.agents[0].1.started_at(), |prompt| prompt.at)
    }
}

impl Session {
    pub fn main(&self) -> &BookedThread {
        self.book.thread(MAIN)
    }

    pub fn context(&self) -> Option<u64> {
        self.trail.last()?.1
    }

    /// Claude Code's word, unless the conversation went on without the plugin on another model.
    pub fn model(&self) -> Option<&str> {
        self.current_gauge(self.gauges.model.as_deref()).or(self.main().model.as_deref())
    }

    pub fn window(&self) -> Option<u64> {
        // A model that usually holds less may have been given a million.
        let usual = || {
            prices::window_of(self.model()?).map(|usual| if self.context() > Some(usual) { 1_000_000 } else { usual })
        };
        self.current_gauge(self.gauges.window).or_else(usual)
    }

    pub fn compacts_at(&self) -> Option<u64> {
        self.current_gauge(self.gauges.compacts_at)
    }

    pub fn turns(&self) -> usize {
        self.prompts.iter().filter(|prompt| prompt.typed && !self.is_rewound(prompt.order)).count()
    }

    /// Whether what had this order is no part of the conversation as it now stands.
    pub fn is_rewound(&self, order: Millis) -> bool {
        self.rewound.iter().any(|(kept, until)| *kept < order && order <= *until)
    }

    pub fn title(&self) -> Option<&str> {
        self.heading.title()
    }

    pub fn main_new_tokens(&self) -> u64 {
        (self.main().usage() + self.side_requests().iter().map(|request| request.usage).sum()).new_tokens()
    }

    pub fn new_tokens_of(&self, agent: &Agent) -> u64 {
        self.book.thread(agent.thread).usage().new_tokens()
    }

    /// `None` for an agent that is known only from its parent's transcript.
    pub fn known_new_tokens_of(&self, agent: &Agent) -> Option<u64> {
        let usage = self.book.thread(agent.thread).usage();
        let was_followed = agent.has_begun_a_run()
            || agent.ended_at.is_none_or(|end| self.first_opened_at.is_some_and(|at| at <= end));
        (was_followed || !usage.is_empty()).then(|| usage.new_tokens())
    }

    pub fn new_tokens_of_all<'a>(&self, agents: impl IntoIterator<Item = &'a Agent>) -> u64 {
        agents.into_iter().map(|agent| self.new_tokens_of(agent)).fold(0, u64::saturating_add)
    }

    pub fn agents_new_tokens(&self) -> u64 {
        self.new_tokens().saturating_sub(self.main_new_tokens())
    }

    pub fn new_tokens(&self) -> u64 {
        self.bill().new_tokens()
    }

    /// The model and effort that ran, or the model that it started on until it has replied.
    pub fn ran_on<'a>(&'a self, agent: &'a Agent) -> (Option<&'a str>, Option<&'a str>) {
        let thread = self.book.thread(agent.thread);
        (thread.model.as_deref().or(agent.facts.model.as_deref()), thread.effort.as_deref())
    }

    /// An agent's cost at pw's prices. `None` if its tokens or a price are unknown.
    pub fn cost_of(&self, agent: &Agent, prices: &Prices) -> Option<f64> {
        self.known_new_tokens_of(agent).and(self.book.thread(agent.thread).cost(prices))
    }

    /// What the main thread's next request will pay. `None` if its model has no price.
    pub fn cache_prices(&self, prices: &Prices) -> Option<CachePrices> {
        let on_record = CachePrices::after(self.main().timeline(), prices.of(self.model()?)?);
        let told = self.current_gauge(self.gauges.cache);
        Some(CachePrices { lifetime: told.map_or(on_record.lifetime, |cache| cache.lifetime), ..on_record })
    }

    /// Dollars to write the whole context again, as the next request does if the cache is cold.
    pub fn rewrite_usd(&self, prices: &Prices) -> Option<f64> {
        let latest = self.main().timeline().iter().rfind(|request| request.is_reply());
        Some(self.cache_prices(prices)?.write(cache::to_write_again(self.context()?, latest)))
    }

    /// The main thread's latest reply, if it missed the cache.
    pub fn latest_miss(&self) -> Option<(Miss, &Request)> {
        let timeline = self.main().timeline();
        let index = timeline.iter().rposition(Request::is_reply)?;
        Some((miss_at(timeline, index)?, &timeline[index]))
    }

    /// Request groups, oldest first.
    pub fn groups(&self) -> Vec<Group<'_>> {
        let (mut groups, mut last) = (Vec::<Group>::new(), None);
        for (depth, agent) in self.agents.tree() {
            if depth == 0 {
                let prompts_before = self.prompts.partition_point(|prompt| prompt.at <= agent.started_at());
                if last.replace(prompts_before) != Some(prompts_before) {
                    let prompt = prompts_before.checked_sub(1).map(|index| &self.prompts[index]);
                    groups.push(Group { number: groups.len() + 1, turn: prompts_before, prompt, agents: Vec::new() });
                }
            }
            groups.last_mut().expect("a tree starts at a root").agents.push((depth, agent));
        }
        groups
    }

    pub fn is_on_screen(&self, agent: &Agent) -> bool {
        agent.status == Status::Running || (agent.ended_at > self.cleared_at && !self.is_rewound(agent.started_at()))
    }

    pub fn steps_on_screen(&self) -> &[Step] {
        if Some(self.plan.changed_at) > self.cleared_at { self.plan.steps() } else { &[] }
    }

    pub fn current_step(&self) -> Option<&Step> {
        self.plan.steps().iter().find(|step| step.status == StepStatus::Running)
    }

    /// The keeper's pings since the main thread last worked.
    pub fn pings_this_pause(&self) -> usize {
        let since_work = self.main().timeline().iter().rev().take_while(|request| Some(request.order) > self.worked_at);
        since_work.filter(|request| request.kind == RequestKind::Ping).count()
    }

    pub fn keeper_has_stopped(&self) -> bool {
        self.keeper_stopped_at > self.worked_at
    }

    pub fn cost_of_pings(&self, prices: &Prices) -> Option<f64> {
        self.pings.iter().map(|(_, ping)| Some(prices.of(&ping.model)?.cost(ping.usage))).sum()
    }

    pub fn has_worked(&self) -> bool {
        self.worked_at.is_some()
    }

    /// Whether there is anything to tell in a history file.
    pub fn has_history(&self) -> bool {
        let has_steps = !self.plan.steps().is_empty() || self.plan.earlier().next().is_some();
        let has_budget = self.has_worked() && !self.budget.0.is_empty();
        has_steps || has_budget || self.agents.iter().next().is_some() || !self.compactions.is_empty()
    }

    /// A reading from the wire holds until the conversation is taken up without the plugin.
    fn current_gauge<T>(&self, reading: Option<T>) -> Option<T> {
        let went_on_unseen = self.closed_at.is_some_and(|closed| self.main().replied_at > Some(closed));
        reading.filter(|_| self.gauged_at.is_some() && !went_on_unseen)
    }
}
