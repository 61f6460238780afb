//! Sessions as JSON. Scripts rely on these keys: one may be added, but none may change.
//! Instants are RFC 3339 in UTC, durations are whole seconds, and what is not known is `null`.

#[cfg(test)]
mod tests;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use super::history::resume_command;
use crate::model::conversation::agents::Agent;
use crate::model::conversation::insight::{ContextSum, Insight, SessionMiss, Turn};
use crate::model::conversation::plan::Step;
use crate::model::conversation::session::{Compaction, Group, Session};
use crate::model::live::card::{ListedSession, State};
use crate::model::pricing::prices::Prices;
use crate::model::pricing::usage::Usage;
use crate::model::settings::Settings;
use crate::model::{Millis, SECOND};

/// What `pw show --json` prints.
pub fn session(session: &Session, insight: &Insight, settings: &Settings, now: Millis) -> Value {
    let (cost, groups) = (session.cost(&settings.prices), session.groups());
    let agents = groups
        .iter()
        .flat_map(|group| group.agents.iter().map(|(_, one)| agent(session, one, group.number, &settings.prices, now)));
    let turns = || insight.turns.iter().enumerate();
    let misses = turns().flat_map(|(number, turn)| turn.misses.iter().map(move |one| miss(session, one, number)));
    json!({
        "session_id": session.id,
        "title": session.title(),
        "project": session.project,
        "started_at": session.started_at.and_then(instant),
        "closed_at": session.closed_at.and_then(instant),
        "model": session.model(),
        "context": session.context(),
        "window": session.window(),
        "threshold": settings.threshold,
        "compacts_at": session.compacts_at(),
        "turns": session.turns(),
        "cost_usd": cost.map(|cost| cost.usd),
        "cost_is_estimate": cost.map(|cost| cost.is_estimate),
        "spent": {"total": session.total_spend(), "main": session.main_spend(), "agents": session.agents_spend()},
        "models": Value::from_iter(session.spend.bill.by_model(&settings.prices).into_iter().map(model)),
        "groups": Value::from_iter(groups.iter().map(|one| group(session, one))),
        "agents": Value::from_iter(agents),
        "steps": Value::from_iter(session.plan.steps().iter().map(|one| step(one, now))),
        "earlier_steps": Value::from_iter(session.plan.earlier().map(|one| step(one, now))),
        "compactions": Value::from_iter(session.compactions.iter().map(compaction)),
        "history_path": session.history_path,
        "context_parts": Value::from_iter(insight.context_parts().iter().map(context_part)),
        "context_items": Value::from_iter(insight.context_items().iter().map(context_item)),
        "prompts": Value::from_iter(turns().filter_map(|(number, turn)| prompt(session, number, turn))),
        "cache_misses": Value::from_iter(misses),
        "files_changed": session.files_changed,
        "resume_command": resume_command(session),
    })
}

/// What `pw sessions --json` prints, in the order given.
pub fn sessions(listed: &[ListedSession], now: Millis) -> Value {
    listed.iter().map(|one| live_session(one, now)).collect()
}

fn live_session(ListedSession { card, window, awaited }: &ListedSession, now: Millis) -> Value {
    let since = Some(card.since).filter(|since| *since > 0);
    json!({
        "session_id": card.session_id,
        "pid": card.host,
        "project": card.project,
        "name": card.name(),
        "title": card.title,
        "tmux_window": window,
        "tmux_pane": card.place.as_ref().map(|place| &place.pane),
        "tmux_socket": card.place.as_ref().map(|place| &place.server.socket),
        "interactive": card.interactive,
        "read_only": card.read_only,
        "state": card.state,
        "waiting_for": card.waiting_for.as_ref().filter(|_| card.state == State::Waiting),
        "awaited": awaited,
        "unseen": card.unseen,
        "state_since": since.and_then(instant),
        "state_seconds": since.map(|since| seconds(now.saturating_sub(since))),
        "model": card.model,
        "context": card.context,
        "window": card.window,
        "compacts_at": card.compacts_at,
        "spent": {"total": card.spend},
        "cost_usd": card.cost.map(|cost| cost.usd),
        "cost_is_estimate": card.cost.map(|cost| cost.is_estimate),
        "running_agents": card.running_agents,
        "step": card.step,
        "cache_seconds_left": card.cache_left(now).map(seconds),
    })
}

fn model((name, (usage, cost)): (String, (Usage, Option<f64>))) -> Value {
    json!({
        "name": name,
        "tokens": usage.spend(),
        "input": usage.input,
        "output": usage.output,
        "cache_write": usage.write,
        "cache_read": usage.read,
        "estimated_cost_usd": dollars(cost),
    })
}

fn context_part(part: &ContextSum) -> Value {
    json!({
        "name": part.source.key(),
        "tokens": part.tokens,
        "cost_usd": dollars(part.usd),
        "is_estimate": part.is_estimate,
    })
}

fn context_item(item: &ContextSum) -> Value {
    json!({
        "tool": item.source.key(),
        "target": item.target,
        "calls": item.count,
        "tokens": item.tokens,
        "cost_usd": dollars(item.usd),
        "is_estimate": item.is_estimate,
    })
}

/// Requests from before the first prompt are number 0, so that the costs add up to the session's.
fn prompt(session: &Session, number: usize, turn: &Turn) -> Option<Value> {
    let prompt = number.checked_sub(1).map(|index| &session.prompts[index]);
    (prompt.is_some() || turn.requests > 0).then(|| {
        json!({
            "number": number,
            "text": prompt.map(|prompt| &prompt.text),
            "started_at": prompt.and_then(|prompt| instant(prompt.at)),
            "seconds": prompt.zip(turn.replied_at).map(|(prompt, replied_at)| seconds(replied_at - prompt.at)),
            "requests": turn.requests,
            "cost_usd": dollars(turn.usd()),
            "is_rewound": prompt.is_some_and(|prompt| session.is_rewound(prompt.order)),
        })
    })
}

fn miss(session: &Session, SessionMiss { miss, thread, usd }: &SessionMiss, prompt_number: usize) -> Value {
    json!({
        "at": instant(miss.at),
        "agent_id": session.agents.of_thread(*thread).map(|agent| &agent.id),
        "prompt_number": prompt_number,
        "cause": miss.cause.key(),
        "tokens": miss.tokens,
        "cost_usd": dollars(*usd),
    })
}

fn group(session: &Session, group: &Group) -> Value {
    json!({
        "number": group.number,
        "prompt_number": group.turn,
        "started_at": instant(group.at()),
        "prompt": group.prompt.map(|prompt| &prompt.text),
        "tokens": session.spend_of_all(group.agents.iter().map(|(_, agent)| *agent)),
    })
}

fn agent(session: &Session, agent: &Agent, group: usize, prices: &Prices, now: Millis) -> Value {
    let (model, effort) = session.ran_on(agent);
    json!({
        "id": agent.id,
        "type": agent.facts.kind,
        "name": agent.facts.name,
        "description": agent.facts.description,
        "parent_id": agent.facts.parent,
        "group": group,
        "status": agent.status,
        "tokens": session.known_spend_of(agent),
        "cost_usd": dollars(session.cost_of(agent, prices)),
        "model": model,
        "effort": effort,
        "started_at": instant(agent.started_at()),
        "ended_at": agent.ended_at.and_then(instant),
        "seconds": seconds(agent.duration(now)),
    })
}

fn step(step: &Step, now: Millis) -> Value {
    json!({
        "title": step.title,
        "status": step.status,
        "started_at": step.started_at.and_then(instant),
        "ended_at": step.ended_at.and_then(instant),
        "seconds": seconds(step.duration(now)),
    })
}

fn compaction(compaction: &Compaction) -> Value {
    json!({
        "at": instant(compaction.at),
        "before": compaction.before,
        "after": compaction.after,
        "summary_path": compaction.summary_path,
    })
}

pub fn instant(at: Millis) -> Option<String> {
    Some(DateTime::from_timestamp_millis(at)?.to_rfc3339_opts(SecondsFormat::Secs, true))
}

fn seconds(millis: Millis) -> Millis {
    millis.max(0) / SECOND
}

/// Rounded far below the price of a token, so that 6.8 is not written 6.800000000000001.
pub fn dollars(usd: Option<f64>) -> Value {
    usd.map(|usd| (usd * 1e10).round() / 1e10).into()
}
