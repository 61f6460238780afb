//! `pw resume --json`

use serde::Serialize;
use serde_json::Value;

use super::{instant, rounded, value};
use crate::view::resume::Listed;

#[derive(Serialize)]
struct PastConversationJson<'a> {
    session_id: &'a str,
    title: Option<&'a str>,
    project: Option<&'a str>,
    last_activity: Option<String>,
    cost_usd: Option<f64>,
    resume_cost_usd: Option<f64>,
    is_open: bool,
    branches: Vec<&'a String>,
    pull_requests: Vec<u64>,
}

/// In the order given.
pub fn past_conversations(listed: &[Listed]) -> Value {
    value(listed.iter().map(past_conversation).collect::<Vec<_>>())
}

fn past_conversation<'a>(listed: &Listed<'a>) -> PastConversationJson<'a> {
    let (outline, cost) = (&listed.conversation.outline, listed.cost.unwrap_or_default());
    PastConversationJson {
        session_id: &listed.conversation.id,
        title: outline.title.as_deref(),
        project: outline.project.as_deref(),
        last_activity: outline.last_activity.and_then(instant),
        cost_usd: cost.usd.map(rounded),
        resume_cost_usd: cost.resume_usd.map(rounded),
        is_open: listed.is_open,
        branches: listed.work.into_iter().flat_map(|work| &work.branches).collect(),
        pull_requests: listed.work.into_iter().flat_map(|work| &work.pull_requests).copied().collect(),
    }
}
