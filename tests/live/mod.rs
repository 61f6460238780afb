//! A live session's record: its figures, its conversations, its neighbours, and what faults do to it.

mod agents;
mod conversations;
mod counting;
mod kills;
mod many;
mod recall;
mod storage;
mod why;

use serde_json::Value;

use crate::harness::Step;

/// Each agent's status and tokens, from `pw show --json`.
fn rows(shown: &Value) -> Vec<(&str, u64)> {
    let agents = shown["agents"].as_array().into_iter().flatten();
    agents.map(|agent| (agent["status"].as_str().unwrap(), agent["tokens"].as_u64().unwrap())).collect()
}

/// A reply after which the turn goes on.
fn working(text: &str) -> Step {
    Step::say(text).tool("Bash", serde_json::json!({"command": "true"}))
}
