//! `pw sessions --json`

use serde::Serialize;
use serde_json::Value;

use super::{instant, rounded, seconds, value};
use crate::model::Millis;
use crate::model::live::card::{ListedSession, State};

#[derive(Serialize)]
struct LiveSessionJson<'a> {
    session_id: &'a str,
    pid: u32,
    project: &'a str,
    name: &'a str,
    title: Option<&'a str>,
    tmux_window: Option<&'a str>,
    tmux_pane: Option<&'a str>,
    tmux_socket: Option<&'a str>,
    interactive: bool,
    read_only: bool,
    state: State,
    waiting_for: Option<&'a str>,
    awaited: Option<&'a str>,
    unseen: bool,
    is_stopped: bool,
    state_since: Option<String>,
    state_seconds: Option<Millis>,
    model: Option<&'a str>,
    context: Option<u64>,
    window: Option<u64>,
    compacts_at: Option<u64>,
    spent: NewTokensJson,
    cost_usd: Option<f64>,
    cost_is_estimate: Option<bool>,
    running_agents: usize,
    step: Option<&'a str>,
    cache_seconds_left: Option<Millis>,
}

#[derive(Serialize)]
struct NewTokensJson {
    total: u64,
}

/// In the order given.
pub fn sessions(listed: &[ListedSession], now: Millis) -> Value {
    value(listed.iter().map(|one| live_session(one, now)).collect::<Vec<_>>())
}

fn live_session(ListedSession { card, window, awaited }: &ListedSession, now: Millis) -> LiveSessionJson<'_> {
    let since = Some(card.since).filter(|since| *since > 0);
    LiveSessionJson {
        session_id: &card.session_id,
        pid: card.host,
        project: &card.project,
        name: card.name(),
        title: card.title.as_deref(),
        tmux_window: window.as_deref(),
        tmux_pane: card.place.as_ref().map(|place| place.pane.as_str()),
        tmux_socket: card.place.as_ref().map(|place| place.server.socket.as_str()),
        interactive: card.interactive,
        read_only: card.read_only,
        state: card.state,
        waiting_for: card.waiting_for.as_deref().filter(|_| card.state == State::Waiting),
        awaited: awaited.as_deref(),
        unseen: card.unseen,
        is_stopped: card.is_stopped,
        state_since: since.and_then(instant),
        state_seconds: since.map(|since| seconds(now.saturating_sub(since))),
        model: card.model.as_deref(),
        context: card.context,
        window: card.window,
        compacts_at: card.compacts_at,
        spent: NewTokensJson { total: card.new_tokens },
        cost_usd: card.cost.map(|cost| rounded(cost.usd)),
        cost_is_estimate: card.cost.map(|cost| cost.is_estimate),
        running_agents: card.running_agents,
        step: card.step.as_deref(),
        cache_seconds_left: card.cache_left(now).map(seconds),
    }
}
