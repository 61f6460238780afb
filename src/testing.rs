//! What unit tests share: seeded property runs, and events in few words.

use proptest::test_runner::{Config, RngSeed};

use crate::model::Millis;
use crate::model::event::{AgentFacts, Event, PlanChange, Record, Reply, StepStatus};
use crate::model::session::Session;
use crate::model::usage::Usage;

pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

/// Input, output, cache write and cache read.
pub fn usage([input, output, write, read]: [u64; 4]) -> Usage {
    Usage { input, output, write, write_1h: write, read }
}

pub fn reply(id: &str, agent: Option<&str>, model: &str, tokens: [u64; 4]) -> Event {
    let usage = usage(tokens);
    let (agent, context) = (agent.map(str::to_owned), Some(usage.context()));
    Event::Reply(Reply { id: id.into(), agent, model: format!("claude-{model}"), effort: None, usage, context })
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
        session.apply(&Record { at: start + second * 1000, event });
    }
    session
}
