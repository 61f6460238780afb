//! The cache keeper. A lead of 3,599 seconds makes each ping due a second after the request before it.

use std::fs;

use super::{KEEP, ending_at, expect_exact_tokens, expect_in_pane, open_tab, quit, summaries};
use crate::harness::{AFTER_COMPACTION, COMPACTION, Desk, Gate, PING, SUMMARY, Step};

const SOON: &str = "cache_lead_seconds = 3599\n";
const STOPPED: &str = "No hará más hasta que haya trabajo nuevo.";

/// Starts a session with tab 4 open, and ends a turn with this reply. Returns Claude Code's pid and the side pane.
fn pause_after(desk: &Desk, reply: Step) -> (u32, String) {
    desk.api.script("main", [reply]);
    let claude = desk.start(160, &[]);
    let pane = open_tab(desk, "sesion");
    desk.turn(claude, "run:main", "paused");
    (claude, pane)
}

fn pings(desk: &Desk) -> usize {
    desk.api.requests_for(PING).len()
}

#[test]
fn it_pings_unseen_and_then_compacts_with_the_keep_instruction() {
    let (desk, gate) = (Desk::new().set_up(&format!("{SOON}keep_cache = true")), Gate::new());
    desk.api.on_ping(Step::say("ok").usage(2, 1, 0, 500_000).held(&gate));
    let (claude, pane) = pause_after(&desk, ending_at(500_000, "paused"));
    let session = desk.session_id(claude);
    desk.expect_held(&gate);
    expect_in_pane(&desk, &pane, &["Hará 11 pings más", "después compactará."]);
    let before = desk.sessions().remove(0);
    desk.tmux(&["new-window"]);

    gate.open();
    desk.expect_requests(PING, 11);
    let during = desk.sessions().remove(0);
    let summary = desk.until("the summary", || summaries(&desk).pop());
    assert_eq!((&during["state"], &during["state_since"]), (&"idle".into(), &before["state_since"]));
    assert_eq!(fs::read_to_string(summary).unwrap(), format!("{SUMMARY}\n"));
    let compaction = desk.api.requests_for(COMPACTION).remove(0);
    assert_eq!(compaction.prompt().matches(KEEP).count(), 1);
    assert!(!compaction.body.contains("pw cache ping"));
    let shown = expect_exact_tokens(&desk, &session);
    assert_eq!((pings(&desk), &shown["turns"], shown["agents"].as_array().unwrap().len()), (11, &1.into(), 0));
    expect_in_pane(&desk, &pane, &["Pings 11 · 1,10 $", "Compactaciones"]);
    assert_eq!(desk.sessions()[0]["unseen"], false);

    let (main, ping) = (desk.api.requests_for("main")[0].json(), desk.api.requests_for(PING)[0].json());
    for cached in ["model", "tools", "thinking", "output_config"] {
        assert_eq!(ping[cached], main[cached], "{cached}");
    }
    assert_eq!(ping["system"][2]["text"].as_str().unwrap(), main["system"][2]["text"]);
    desk.tmux(&["last-window"]);
    desk.expect(&["Resumen guardado en"]);
    desk.turn(claude, "go on", "after compaction");
    assert!(!desk.api.requests_for(AFTER_COMPACTION)[0].body.contains("pw cache ping"));
    assert!(!fs::read_to_string(&desk.transcripts()[0]).unwrap().contains("pw cache ping"));
    assert_eq!((desk.api.requests_for(COMPACTION).len(), desk.log()), (1, String::new()));
}

#[test]
fn a_miss_or_a_failure_ends_the_pauses_pings_and_a_prompt_starts_the_count_again() {
    let (desk, gate) = (Desk::new().set_up(&format!("{SOON}keep_cache = true")), Gate::new());
    desk.api.on_ping(Step::say("ok").usage(2, 1, 100_000, 0));
    let (claude, pane) = pause_after(&desk, ending_at(100_000, "paused"));
    expect_in_pane(&desk, &pane, &[STOPPED, "Pings 1 · 0,80 $"]);
    assert_eq!(pings(&desk), 1);

    desk.api.on_ping(Step::error(400, "refused").held(&gate));
    desk.api.script("more", [ending_at(101_000, "more done")]);
    desk.turn(claude, "run:more", "more done");
    desk.expect_held(&gate);
    expect_in_pane(&desk, &pane, &["Hará 12 pings más", "la dejará caducar"]);
    gate.open();
    expect_in_pane(&desk, &pane, &[STOPPED]);

    // Claude Code itself tries a refused request again in other forms.
    let (session, sent) = (desk.session_id(claude), pings(&desk));
    quit(&desk, claude);
    assert_eq!(pings(&desk), sent);
    expect_exact_tokens(&desk, &session);
}

#[test]
fn a_prompt_typed_during_a_ping_is_answered_and_has_the_whole_count() {
    let (desk, gate) = (Desk::new().set_up(&format!("{SOON}keep_cache = true")), Gate::new());
    desk.api.on_ping(Step::say("ok").usage(2, 1, 100_000, 0).held(&gate));
    let (claude, pane) = pause_after(&desk, ending_at(100_000, "paused"));
    desk.expect_held(&gate);

    desk.api.on_ping(Step::say("ok").usage(2, 1, 0, 101_000).held(&Gate::new()));
    desk.api.script("more", [ending_at(101_000, "more done")]);
    desk.turn(claude, "run:more", "more done");
    gate.open();

    expect_in_pane(&desk, &pane, &["Pings 1 ·", "Hará 12 pings más"]);
    desk.expect_requests(PING, 2);
}

#[test]
fn as_shipped_it_sends_nothing_until_it_is_turned_on() {
    let desk = Desk::builder().tmux_conf("set -g mouse on").build().set_up(SOON);
    desk.api.on_ping(Step::say("ok").usage(2, 1, 100_000, 0));
    let (_, pane) = pause_after(&desk, ending_at(100_000, "paused"));
    desk.until_true("a ping to be overdue", || {
        desk.sessions()[0]["cache_seconds_left"].as_u64().is_some_and(|left| left < 3_598)
    });
    expect_in_pane(&desk, &pane, &["Duración 1 h", "Reescribirla 0,80 $", "Mantenerla no"]);
    desk.expect(&["caché "]);
    assert_eq!(pings(&desk), 0);

    desk.type_line("/agentes cache sí");
    desk.expect_requests(PING, 1);
    expect_in_pane(&desk, &pane, &[STOPPED]);
    let (x, y) = desk.locate("[ Desactivar ]");
    desk.click(x + 2, y);
    expect_in_pane(&desk, &pane, &["Mantenerla no"]);
    assert!(fs::read_to_string(desk.settings_path()).unwrap().contains("keep_cache = false"));
}

#[test]
fn a_five_minute_cache_is_not_renewed() {
    let builder = Desk::builder().env("FORCE_PROMPT_CACHING_5M", "1");
    let desk = builder.build().set_up(&format!("{SOON}keep_cache = true"));

    let (claude, pane) = pause_after(&desk, ending_at(500_000, "paused").five_minute_cache());

    expect_in_pane(&desk, &pane, &["Duración 5 min", "No renueva una caché de cinco minutos."]);
    quit(&desk, claude);
    assert_eq!(pings(&desk), 0);
}
