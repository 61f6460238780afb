use serde_json::json;

use super::*;
use crate::model::conversation::event::{Cache, Event};
use crate::model::conversation::insight::Insight;
use crate::model::conversation::session::{Cost, Session};
use crate::model::live::card::{Card, ListedSession, PaneRef, Server, State};
use crate::model::pricing::prices::Prices;
use crate::model::settings::Settings;
use crate::model::{HOUR, MINUTE};
use crate::view::history::sample;

/// 2026-10-07 09:14 UTC.
const START: Millis = 1_791_364_440_000;
const NOW: Millis = START + 15 * MINUTE;

fn shown(of: &Session) -> Value {
    session(of, &Insight::of(of, &Prices::default()), &Settings::default(), NOW)
}

#[test]
fn a_busy_session_has_every_key() {
    insta::assert_snapshot!("busy", format!("{:#}", shown(&sample::busy(START))));
}

#[test]
fn what_is_unknown_is_null() {
    insta::assert_snapshot!("empty", format!("{:#}", shown(&Session::new("s1"))));
}

#[test]
fn clearing_the_screen_takes_nothing_away() {
    let mut cleared = sample::busy(START);
    cleared.apply(&Event::Cleared.at(NOW));
    assert_eq!(shown(&cleared), shown(&sample::busy(START)));
}

#[test]
fn live_sessions_say_where_they_are_and_what_they_wait_for() {
    let server = Server { socket: "/tmp/tmux-1000/default".into(), ..Server::default() };
    let waiting = Card {
        host: 4242,
        session_id: "s1".into(),
        project: "/home/ana/tienda".into(),
        interactive: true,
        place: Some(PaneRef { server, pane: "%3".into() }),
        state: State::Waiting,
        waiting_for: Some("permission prompt".into()),
        since: START,
        context: Some(222_807),
        new_tokens: 2_431_870,
        cost: Some(Cost { usd: 12.5, is_estimate: false }),
        cache: Some(Cache { lifetime: HOUR, expires_at: START + HOUR }),
        ..Card::default()
    };
    let idle = Card { waiting_for: waiting.waiting_for.clone(), unseen: true, ..Card::default() };
    let waiting = ListedSession { card: waiting, window: Some("main:2".into()), awaited: Some("Bash make".into()) };
    let idle = ListedSession { card: idle, ..ListedSession::default() };
    insta::assert_snapshot!("live", format!("{:#}", sessions(&[waiting, idle], NOW)));
    assert_eq!(sessions(&[], NOW), json!([]));
}
