//! Tokens by thread and by model, with each request counted once however often it is seen.

use std::collections::HashMap;

use super::bill::{Bill, PriceBucket};
use super::event::{Charge, Reply};
use super::prices;
use super::usage::Usage;
use super::{Millis, digest};

/// The main thread or one agent.
#[derive(Debug, Default)]
pub struct Thread {
    lots: Vec<PriceBucket>,
    /// The sum of the replies that turn totals cover too.
    replies: Usage,
    /// The sum of its turns' totals: a floor for `replies`, which lag behind or never come without a transcript.
    floor: Usage,
    floor_model: String,
    /// Not until it is known to be an agent's: totals are also told for Claude Code's own forks.
    pub is_billed: bool,
    /// Its parent's model, if the routing table chose its own.
    pub routed_from: Option<String>,
    /// Of its latest reply.
    pub model: Option<String>,
    pub effort: Option<String>,
    pub replied_at: Option<Millis>,
}

impl Thread {
    pub fn usage(&self) -> Usage {
        self.lots.iter().map(|lot| lot.usage).sum::<Usage>() + (self.floor - self.replies)
    }

    fn billed_lots(&self) -> impl Iterator<Item = PriceBucket<&str>> {
        let unseen = PriceBucket { model: self.floor_model.as_str(), long: false, usage: self.floor - self.replies };
        let seen =
            self.lots.iter().map(|lot| PriceBucket { model: lot.model.as_str(), long: lot.long, usage: lot.usage });
        seen.chain([unseen]).filter(|lot| self.is_billed && !lot.usage.is_empty())
    }

    pub fn raise_floor(&mut self, total: &Charge) {
        self.floor += total.usage;
        self.floor_model.clone_from(&total.model);
    }

    /// Adds one request, and returns the index of its lot.
    pub fn add(&mut self, model: &str, usage: Usage) -> usize {
        let long = prices::is_long(usage);
        let index = self.lots.iter().position(|lot| lot.model == model && lot.long == long).unwrap_or_else(|| {
            self.lots.push(PriceBucket { model: model.to_owned(), long, usage: Usage::default() });
            self.lots.len() - 1
        });
        self.lots[index].usage += usage;
        index
    }
}

/// Where a reply is counted now.
#[derive(Clone, Copy, Debug)]
struct Counted {
    thread: u32,
    lot: u32,
    usage: Usage,
}

#[derive(Debug)]
pub struct Spend {
    threads: Vec<Thread>,
    counted: HashMap<u64, Counted>,
    pub bill: Bill,
}

pub const MAIN: usize = 0;

impl Default for Spend {
    fn default() -> Self {
        let main = Thread { is_billed: true, ..Thread::default() };
        Self { threads: vec![main], counted: HashMap::new(), bill: Bill::default() }
    }
}

impl Spend {
    pub fn thread(&self, index: usize) -> &Thread {
        &self.threads[index]
    }

    /// Changes a thread, which it makes if need be, and keeps the bill in step.
    pub fn change<R>(&mut self, index: usize, change: impl FnOnce(&mut Thread) -> R) -> R {
        if index >= self.threads.len() {
            self.threads.resize_with(index + 1, Thread::default);
        }
        let thread = &mut self.threads[index];
        for lot in thread.billed_lots() {
            let sum = self.bill.sum_for(thread.routed_from.as_deref(), lot);
            *sum = *sum - lot.usage;
        }
        let result = change(thread);
        thread.billed_lots().for_each(|lot| *self.bill.sum_for(thread.routed_from.as_deref(), lot) += lot.usage);
        result
    }

    /// Counts a sighting of a reply, and says whether it told anything new.
    pub fn count(&mut self, at: Millis, thread: usize, reply: &Reply) -> bool {
        let (key, mut owner, mut usage) = (digest(&reply.id), thread, reply.usage);
        let in_turn_totals = |usage| if reply.context.is_some() { usage } else { Usage::default() };
        if let Some(old) = self.counted.get(&key).copied() {
            usage = usage.merge(old.usage);
            // A fork's file repeats its parent's reply, unfinished: the reply is the thread's that has it whole.
            if thread != MAIN && reply.usage.output <= old.usage.output {
                owner = old.thread as usize;
            }
            if (owner, usage) == (old.thread as usize, old.usage) {
                return false;
            }
            self.change(old.thread as usize, |before| {
                before.lots[old.lot as usize].usage = before.lots[old.lot as usize].usage - old.usage;
                before.replies = before.replies - in_turn_totals(old.usage);
            });
        }
        let lot = self.change(owner, |thread| {
            thread.replies += in_turn_totals(usage);
            if reply.context.is_some() && Some(at) >= thread.replied_at {
                thread.replied_at = Some(at);
                thread.model.get_or_insert_default().clone_from(&reply.model);
                thread.effort.clone_from(&reply.effort);
            }
            thread.add(&reply.model, usage)
        });
        self.counted.insert(key, Counted { thread: owner as u32, lot: lot as u32, usage });
        true
    }
}
