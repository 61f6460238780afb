//! `pw show --json`

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::Value;

use super::{instant, rounded, seconds, value};
use crate::model::Millis;
use crate::model::books::timeline::CompactionReason;
use crate::model::books::timeline::{Cause, OutputPart, Reason, Source};
use crate::model::conversation::agents::{Agent, Status};
use crate::model::conversation::compaction_size::SizeAfter;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::insight::{ContextSum, Insight, SessionMiss, Turn};
use crate::model::conversation::plan::Step;
use crate::model::conversation::session::{Compaction, Group, Session};
use crate::model::pricing::prices::Prices;
use crate::model::pricing::usage::Usage;
use crate::model::settings::Settings;
use crate::model::sorting::Sorting;
use crate::view::history::resume_command;

#[derive(Serialize)]
struct SessionJson<'a> {
    session_id: &'a str,
    title: Option<&'a str>,
    project: Option<&'a str>,
    started_at: Option<String>,
    closed_at: Option<String>,
    model: Option<&'a str>,
    context: Option<u64>,
    window: Option<u64>,
    threshold: u64,
    compacts_at: Option<u64>,
    turns: usize,
    cost_usd: Option<f64>,
    cost_is_estimate: Option<bool>,
    spent: NewTokensJson,
    models: Vec<ModelJson>,
    groups: Vec<GroupJson<'a>>,
    agents: Vec<AgentJson<'a>>,
    steps: Vec<StepJson<'a>>,
    earlier_steps: Vec<StepJson<'a>>,
    compactions: Vec<CompactionJson<'a>>,
    history_path: Option<&'a str>,
    context_parts: Vec<ContextPartJson>,
    context_items: Vec<ContextItemJson>,
    prompts: Vec<PromptJson<'a>>,
    cache_misses: Vec<MissJson<'a>>,
    files_changed: &'a BTreeSet<String>,
    resume_command: Option<String>,
}

#[derive(Serialize)]
struct NewTokensJson {
    total: u64,
    main: u64,
    agents: u64,
}

#[derive(Serialize)]
struct ModelJson {
    name: String,
    tokens: u64,
    input: u64,
    output: u64,
    cache_write: u64,
    cache_read: u64,
    estimated_cost_usd: Option<f64>,
}

#[derive(Serialize)]
struct GroupJson<'a> {
    number: usize,
    prompt_number: usize,
    started_at: Option<String>,
    prompt: Option<&'a str>,
    tokens: u64,
}

#[derive(Serialize)]
struct AgentJson<'a> {
    id: &'a str,
    #[serde(rename = "type")]
    kind: Option<&'a str>,
    name: Option<&'a str>,
    description: Option<&'a str>,
    parent_id: Option<&'a str>,
    group: usize,
    status: Status,
    tokens: Option<u64>,
    cost_usd: Option<f64>,
    model: Option<&'a str>,
    effort: Option<&'a str>,
    started_at: Option<String>,
    ended_at: Option<String>,
    seconds: Millis,
}

#[derive(Serialize)]
struct StepJson<'a> {
    title: &'a str,
    status: StepStatus,
    started_at: Option<String>,
    ended_at: Option<String>,
    seconds: Millis,
}

#[derive(Serialize)]
struct CompactionJson<'a> {
    at: Option<String>,
    before: Option<u64>,
    after: Option<u64>,
    after_is_estimate: bool,
    reason: Option<CompactionReason>,
    summary_path: Option<&'a str>,
}

#[derive(Serialize)]
struct ContextPartJson {
    name: String,
    tokens: u64,
    cost_usd: Option<f64>,
    is_estimate: bool,
    /// Only `replies` has these.
    #[serde(flatten)]
    parts: Option<ReplyPartsJson>,
}

#[derive(Serialize)]
struct ReplyPartsJson {
    thinking_tokens: Option<u64>,
    tool_input_tokens: Option<u64>,
    text_tokens: Option<u64>,
    thinking_cost_usd: Option<f64>,
    tool_input_cost_usd: Option<f64>,
    text_cost_usd: Option<f64>,
}

#[derive(Serialize)]
struct ContextItemJson {
    tool: String,
    target: Option<String>,
    calls: usize,
    tokens: u64,
    cost_usd: Option<f64>,
    is_estimate: bool,
}

#[derive(Serialize)]
struct PromptJson<'a> {
    number: usize,
    text: Option<&'a str>,
    started_at: Option<String>,
    seconds: Option<Millis>,
    requests: usize,
    cost_usd: Option<f64>,
    is_rewound: bool,
}

#[derive(Serialize)]
struct MissJson<'a> {
    at: Option<String>,
    agent_id: Option<&'a str>,
    prompt_number: usize,
    cause: Cause,
    reason: Reason,
    tools_loaded: Vec<String>,
    tokens: u64,
    cost_usd: Option<f64>,
}

pub fn session(session: &Session, insight: &Insight, settings: &Settings, now: Millis) -> Value {
    let (prices, groups) = (&settings.prices, session.groups());
    let (mut agents, mut prompts, mut cache_misses) = (Vec::new(), Vec::new(), Vec::new());
    for group in &groups {
        agents.extend(group.agents.iter().map(|(_, one)| agent(session, one, group.number, prices, now)));
    }
    for (number, turn) in insight.turns.iter().enumerate() {
        prompts.extend(prompt(session, number, turn));
        cache_misses.extend(turn.misses.iter().map(|one| miss(session, one, number)));
    }
    let cost = session.cost(prices);
    value(SessionJson {
        session_id: &session.id,
        title: session.title(),
        project: session.project.as_deref(),
        started_at: session.started_at.and_then(instant),
        closed_at: session.closed_at.and_then(instant),
        model: session.model(),
        context: session.context(),
        window: session.window(),
        threshold: settings.threshold,
        compacts_at: session.compacts_at(),
        turns: session.turns(),
        cost_usd: cost.map(|cost| rounded(cost.usd)),
        cost_is_estimate: cost.map(|cost| cost.is_estimate),
        spent: NewTokensJson {
            total: session.new_tokens(),
            main: session.main_new_tokens(),
            agents: session.agents_new_tokens(),
        },
        models: session.bill().by_model(prices).into_iter().map(model).collect(),
        groups: groups.iter().map(|one| group(session, one)).collect(),
        agents,
        steps: session.plan.steps().iter().map(|one| step(one, now)).collect(),
        earlier_steps: session.plan.earlier().map(|one| step(one, now)).collect(),
        compactions: session.compactions.iter().map(|one| compaction(session, one)).collect(),
        history_path: session.history_path.as_deref(),
        context_parts: context_parts(insight),
        context_items: insight.context_items().into_iter().map(context_item).collect(),
        prompts,
        cache_misses,
        files_changed: &session.files_changed,
        resume_command: resume_command(session),
    })
}

fn model((name, (usage, cost)): (String, (Usage, Option<f64>))) -> ModelJson {
    ModelJson {
        name,
        tokens: usage.new_tokens(),
        input: usage.input,
        output: usage.output,
        cache_write: usage.write,
        cache_read: usage.read,
        estimated_cost_usd: cost.map(rounded),
    }
}

fn group<'a>(session: &Session, group: &Group<'a>) -> GroupJson<'a> {
    GroupJson {
        number: group.number,
        prompt_number: group.turn,
        started_at: instant(group.at()),
        prompt: group.prompt.map(|prompt| prompt.text.as_str()),
        tokens: session.new_tokens_of_all(group.agents.iter().map(|(_, agent)| *agent)),
    }
}

fn agent<'a>(session: &'a Session, agent: &'a Agent, group: usize, prices: &Prices, now: Millis) -> AgentJson<'a> {
    let (model, effort) = session.ran_on(agent);
    AgentJson {
        id: &agent.id,
        kind: agent.facts.kind.as_deref(),
        name: agent.facts.name.as_deref(),
        description: agent.facts.description.as_deref(),
        parent_id: agent.facts.parent.as_deref(),
        group,
        status: agent.status,
        tokens: session.known_new_tokens_of(agent),
        cost_usd: session.cost_of(agent, prices).map(rounded),
        model,
        effort,
        started_at: instant(agent.started_at()),
        ended_at: agent.ended_at.and_then(instant),
        seconds: seconds(agent.duration(now)),
    }
}

fn step(step: &Step, now: Millis) -> StepJson<'_> {
    StepJson {
        title: &step.title,
        status: step.status,
        started_at: step.started_at.and_then(instant),
        ended_at: step.ended_at.and_then(instant),
        seconds: seconds(step.duration(now)),
    }
}

fn compaction<'a>(session: &Session, compaction: &'a Compaction) -> CompactionJson<'a> {
    let after = SizeAfter::of(compaction, session);
    CompactionJson {
        at: instant(compaction.at),
        before: compaction.before,
        after: after.tokens(),
        after_is_estimate: matches!(after, SizeAfter::AtLeast(_)),
        reason: session.reason_of(compaction),
        summary_path: compaction.summary_path.as_deref(),
    }
}

fn context_parts(insight: &Insight) -> Vec<ContextPartJson> {
    let (replies, others): (Vec<_>, Vec<_>) =
        insight.context_parts().into_iter().partition(|part| part.source.is_of_replies());
    let mut parts: Vec<_> = others.iter().map(context_part).collect();
    if !replies.is_empty() {
        parts.push(replies_as_one(&replies));
        parts.sort_on(|part| std::cmp::Reverse(part.tokens));
    }
    parts
}

fn context_part(part: &ContextSum) -> ContextPartJson {
    ContextPartJson {
        name: part.source.key().to_owned(),
        tokens: part.tokens,
        cost_usd: part.usd.map(rounded),
        is_estimate: part.is_estimate,
        parts: None,
    }
}

fn replies_as_one(parts: &[ContextSum]) -> ContextPartJson {
    let has_parts = parts.iter().any(|part| part.source != Source::Replies);
    let absent = if has_parts { (Some(0), Some(0.0)) } else { (None, None) };
    let [thinking, text, tool_inputs] = OutputPart::ALL.map(|wanted| {
        let found = parts.iter().find(|part| part.source == Source::Output(wanted));
        found.map_or(absent, |part| (Some(part.tokens), part.usd.map(rounded)))
    });
    ContextPartJson {
        name: Source::Replies.key().to_owned(),
        tokens: parts.iter().map(|part| part.tokens).sum(),
        cost_usd: parts.iter().map(|part| part.usd).sum::<Option<f64>>().map(rounded),
        // However a reply's tokens were shared among its parts, their sum is exact.
        is_estimate: parts.iter().any(|part| part.source == Source::Replies && part.is_estimate),
        parts: Some(ReplyPartsJson {
            thinking_tokens: thinking.0,
            tool_input_tokens: tool_inputs.0,
            text_tokens: text.0,
            thinking_cost_usd: thinking.1,
            tool_input_cost_usd: tool_inputs.1,
            text_cost_usd: text.1,
        }),
    }
}

fn context_item(item: ContextSum) -> ContextItemJson {
    ContextItemJson {
        tool: item.source.key().to_owned(),
        target: item.target,
        calls: item.count,
        tokens: item.tokens,
        cost_usd: item.usd.map(rounded),
        is_estimate: item.is_estimate,
    }
}

/// Requests from before the first prompt are number 0, so that the costs add up to the session's.
fn prompt<'a>(session: &'a Session, number: usize, turn: &Turn) -> Option<PromptJson<'a>> {
    let prompt = number.checked_sub(1).map(|index| &session.prompts[index]);
    if prompt.is_none() && turn.requests == 0 {
        return None;
    }
    Some(PromptJson {
        number,
        text: prompt.map(|prompt| prompt.text.as_str()),
        started_at: prompt.and_then(|prompt| instant(prompt.at)),
        seconds: prompt.zip(turn.replied_at).map(|(prompt, replied_at)| seconds(replied_at - prompt.at)),
        requests: turn.requests,
        cost_usd: turn.usd().map(rounded),
        is_rewound: prompt.is_some_and(|prompt| session.is_rewound(prompt.order)),
    })
}

fn miss<'a>(
    session: &'a Session,
    SessionMiss { miss, thread, usd }: &SessionMiss,
    prompt_number: usize,
) -> MissJson<'a> {
    MissJson {
        at: instant(miss.at),
        agent_id: session.agents.of_thread(*thread).map(|agent| agent.id.as_str()),
        prompt_number,
        cause: miss.cause,
        reason: miss.reason,
        tools_loaded: miss.tools.clone(),
        tokens: miss.tokens,
        cost_usd: usd.map(rounded),
    }
}
