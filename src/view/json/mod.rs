//! Sessions as JSON. Scripts rely on these keys: one may be added, but none may change.
//! Instants are RFC 3339 in UTC, durations are whole seconds, and what is not known is `null`.

#[cfg(test)]
mod tests;

use chrono::{DateTime, SecondsFormat};
use serde_json::{Value, json};

use crate::model::agents::Agent;
use crate::model::card::{Card, State};
use crate::model::plan::Step;
use crate::model::session::{Compaction, Group, Session};
use crate::model::settings::Settings;
use crate::model::usage::Usage;
use crate::model::{Millis, SECOND};

/// What `pw show --json` prints.
pub fn session(session: &Session, settings: &Settings, now: Millis) -> Value {
    let (cost, groups) = (session.cost(&settings.prices), session.groups());
    let agents =
        groups.iter().flat_map(|group| group.agents.iter().map(|(_, one)| agent(session, one, group.number, now)));
    json!({
        "session_id": session.id,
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
    })
}

/// What `pw sessions --json` prints, in the order given.
pub fn sessions(cards: &[Card], now: Millis) -> Value {
    cards.iter().map(|one| card(one, now)).collect()
}

fn card(card: &Card, now: Millis) -> Value {
    let since = Some(card.since).filter(|since| *since > 0);
    json!({
        "session_id": card.session_id,
        "pid": card.host,
        "project": card.project,
        "name": card.name(),
        "tmux_pane": card.place.as_ref().map(|place| &place.pane),
        "tmux_socket": card.place.as_ref().map(|place| &place.server.socket),
        "interactive": card.interactive,
        "read_only": card.read_only,
        "state": card.state,
        "waiting_for": card.waiting_for.as_ref().filter(|_| card.state == State::Waiting),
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

fn group(session: &Session, group: &Group) -> Value {
    json!({
        "number": group.number,
        "started_at": instant(group.at()),
        "prompt": group.prompt.map(|prompt| &prompt.text),
        "tokens": session.spend_of_all(group.agents.iter().map(|(_, agent)| *agent)),
    })
}

fn agent(session: &Session, agent: &Agent, group: usize, now: Millis) -> Value {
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

fn instant(at: Millis) -> Option<String> {
    Some(DateTime::from_timestamp_millis(at)?.to_rfc3339_opts(SecondsFormat::Secs, true))
}

fn seconds(millis: Millis) -> Millis {
    millis.max(0) / SECOND
}

/// Rounded far below the price of a token, so that 6.8 is not written 6.800000000000001.
pub fn dollars(usd: Option<f64>) -> Value {
    usd.map(|usd| (usd * 1e10).round() / 1e10).into()
}
