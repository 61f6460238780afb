//! What unit tests share: seeded property runs, and events in few words.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::model::Millis;
use crate::model::conversation::event::{AgentFacts, Event, PlanChange, Reply, StepStatus};
use crate::model::conversation::session::Session;
use crate::model::pricing::usage::Usage;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Input, output, cache write and cache read.
pub fn usage([input, output, write, read]: [u64; 4]) -> Usage {
    Usage { input, output, write, write_1h: write, read, ..Usage::default() }
}

pub fn reply(id: &str, agent: Option<&str>, model: &str, tokens: [u64; 4]) -> Event {
    let usage = usage(tokens);
    let (agent, context) = (agent.map(str::to_owned), Some(usage.context()));
    Event::Reply(Reply { id: id.into(), agent, model: format!("claude-{model}"), usage, context, ..Reply::default() })
}

pub fn prompt(text: &str) -> Event {
    Event::Prompt { id: text.into(), text: text.into(), typed: true }
}

pub fn agent(id: &str, kind: &str, description: &str, parent: Option<&str>) -> Event {
    let (kind, description) = (Some(kind.to_owned()), Some(description.to_owned()));
    let facts = AgentFacts { kind, description, parent: parent.map(str::to_owned), ..AgentFacts::default() };
    Event::Agent { id: id.into(), facts }
}

pub fn ended(id: &str, failed: bool) -> Event {
    Event::AgentEnded { id: id.into(), failed }
}

pub fn plan(id: &str, steps: &[(&str, StepStatus)]) -> Event {
    let steps = steps.iter().map(|(title, status)| (title.to_string(), *status)).collect();
    Event::Plan { id: id.into(), change: PlanChange::List(steps) }
}

/// A session from events that are timed in seconds after `start`.
pub fn session(start: Millis, events: impl IntoIterator<Item = (Millis, Event)>) -> Session {
    let mut session = Session::new("s1");
    for (second, event) in events {
        session.apply(&event.at(start + second * 1000));
    }
    session
}

/// A text with a few of its bytes changed, and a piece cut out.
pub fn damaged(text: &[u8]) -> impl Strategy<Value = Vec<u8>> + use<> {
    let (text, place) = (text.to_vec(), 0..text.len());
    let byte = prop_oneof![any::<u8>(), prop::sample::select(b"0199-e\"{}[],:".to_vec())];
    (prop::collection::vec((place.clone(), byte), 0..4), place, 0..12usize).prop_map(move |(changes, cut, length)| {
        let mut bytes = text.clone();
        changes.into_iter().for_each(|(at, byte)| bytes[at] = byte);
        bytes.drain(cut..(cut + length).min(text.len()));
        bytes
    })
}
