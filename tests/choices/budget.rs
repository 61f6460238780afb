//! The budget's caps, with the real host. On Opus 5.5, 10,000 tokens of output cost twenty cents.

use std::fs;

use chrono::{Timelike, Utc};
use serde_json::json;

use super::{ending_at, expect_in_pane, histories, open_tab};
use crate::harness::{Desk, Gate, Request, Signal, Step};

pub const NOTIFY: &str = r#"notify_command = ["sh", "-c", "printf '%s\n' \"$0\" >>\"$HOME/notices\""]"#;

pub fn with_budget(table: &str) -> Desk {
    // A day's cap starts again at midnight, which must not come during the test.
    let zone = if Utc::now().hour() < 23 { "UTC" } else { "EST5" };
    Desk::builder().env("TZ", zone).build().set_up(&format!("auto_open = false\n{NOTIFY}\n[budget]\n{table}"))
}

/// What `notify_command` was handed that has this text in it.
pub fn notices(desk: &Desk, text: &str) -> usize {
    fs::read_to_string(desk.home.join("notices")).unwrap_or_default().matches(text).count()
}

/// A reply of twenty cents, after which the turn goes on.
pub fn working() -> Step {
    Step::default().usage(0, 10_000, 0, 0).tool("Bash", json!({"command": "true"}))
}

/// So many of those, and then an end.
pub fn looping(replies: usize, end: &str) -> Vec<Step> {
    [vec![working().paced(); replies], vec![Step::say(end)]].concat()
}

/// So many of those, and then a request that is never answered: only a stop ends it. So no test depends on how quickly
/// a stop comes, which the benchmark `caps` measures.
pub fn until_stopped(replies: usize) -> Vec<Step> {
    [vec![working().paced(); replies], vec![never_answered()]].concat()
}

pub fn never_answered() -> Step {
    Step::say("never").held(&Gate::new())
}

/// The script had all these replies, and at most the request after them had started.
#[track_caller]
pub fn assert_stopped_after(desk: &Desk, script: &str, replies: usize) {
    let made = requests(desk, script);
    assert!((replies..=replies + 1).contains(&made), "{made} requests for {replies} replies");
}

pub fn requests(desk: &Desk, script: &str) -> usize {
    desk.api.requests_for(script).len()
}

fn launch_looper_and_sibling(desk: &Desk, looper: Vec<Step>, sibling: &Gate) -> u32 {
    let launch =
        Step::default().agent("general-purpose", "the looper", "loop").agent("Explore", "the sibling", "sibling");
    desk.api.script("main", [launch, Step::say("launched")]);
    desk.api.script("loop", looper);
    desk.api.script("sibling", [ending_at(9_000, "the sibling's answer").held(sibling)]);
    let claude = desk.start(200, &[]);
    desk.type_line("run:main");
    claude
}

#[track_caller]
fn expect_parent_to_read(desk: &Desk, text: &str) {
    let is_told = |request: &Request| request.agent.is_none() && request.body.contains(text);
    desk.until_true(&format!("the parent to read {text}"), || desk.api.requests().iter().any(is_told));
}

#[test]
fn an_agent_past_its_cap_is_stopped_its_parent_is_told_why_and_its_sibling_finishes() {
    let (desk, sibling) = (with_budget("agent_usd = 1\nat_cap = 'stop'"), Gate::new());
    let claude = launch_looper_and_sibling(&desk, until_stopped(5), &sibling);

    desk.expect(&["Parado en el tope: el agente «the looper»"]);
    expect_parent_to_read(&desk, "agent budget cap");
    sibling.open();
    expect_parent_to_read(&desk, "the sibling's answer");
    desk.expect_status(claude, "idle");

    assert_stopped_after(&desk, "loop", 5);
    desk.until_true("the notice", || notices(&desk, "Parado en el tope") == 1);
    desk.until_true("the stop in the history", || {
        histories(&desk).pop().is_some_and(|path| fs::read_to_string(path).unwrap().contains("Parado en el tope"))
    });
}

#[test]
fn with_warn_the_agent_goes_on_and_the_user_is_told_twice() {
    let (desk, sibling) = (with_budget("agent_usd = '$1'"), Gate::new());
    sibling.open();
    let (mut looper, fifth) = (looping(11, "the loop is over"), Gate::new());
    looper[4] = working().held(&fifth);
    let claude = launch_looper_and_sibling(&desk, looper, &sibling);

    desk.until_true("the first warning", || notices(&desk, "Cerca del tope") > 0);
    fifth.open();
    desk.until_true("the second", || notices(&desk, "Tope alcanzado") > 0);
    expect_parent_to_read(&desk, "the loop is over");
    desk.expect_status(claude, "idle");

    assert_eq!(["Cerca del tope", "Tope alcanzado", "Parado"].map(|text| notices(&desk, text)), [1, 1, 0]);
    assert_eq!(requests(&desk, "loop"), 12);
}

#[test]
fn sessions_share_the_days_cap_and_a_typed_prompt_goes_through() {
    let desk = with_budget("day_usd = 5\nat_cap = 'stop'");
    let costing = |usd: u64, text| Step::say(text).usage(0, usd * 50_000, 0, 0);
    desk.api.script("morning", [costing(2, "morning done")]);
    desk.api.script("first", [costing(2, "first done")]);
    desk.api.script("loop", until_stopped(5));
    desk.api.script("more", looping(2, "more done"));
    // No plugin sees it, so only its transcript tells of it.
    desk.run(&["claude", "-p", "run:morning", "--safe-mode"]).success();
    let first = desk.start(200, &[]);
    desk.turn(first, "run:first", "first done");
    desk.new_window();
    let second = desk.claude_with_band(&[]);

    desk.type_line("run:loop");
    desk.expect(&["Parado en el tope: hoy la cuenta lleva", "Escribe un mensaje para seguir hasta 10,00 $"]);
    desk.expect_status(second, "idle");
    assert_stopped_after(&desk, "loop", 5);

    desk.turn(second, "run:more", "more done");
    assert!(desk.api.requests_for("more")[0].body.contains("day budget cap"));
    desk.until_true("one notice", || notices(&desk, "Parado en el tope") == 1);
}

#[test]
fn a_session_cap_stops_the_turn_and_its_agents_once_whatever_happens_to_the_bridge() {
    let (desk, held) = (with_budget("session_usd = 1\nat_cap = 'stop'"), Gate::new());
    let mut main = until_stopped(5);
    main[0] = main[0].clone().agent("Explore", "the waiter", "waiter");
    main[3] = main[3].clone().held(&held);
    desk.api.script("main", main);
    desk.api.script("waiter", [never_answered()]);
    desk.api.script("more", looping(2, "more done"));
    let claude = desk.start(200, &[]);
    let kill_the_bridge = || {
        let old = desk.pw_pids_of("bridge");
        old.iter().for_each(|pid| desk.signal(*pid, Signal::KILL));
        desk.until_true("another bridge", || desk.pw_pids_of("bridge").iter().any(|pid| !old.contains(pid)));
        desk.until_true("its card", || desk.sessions().len() == 1);
    };
    desk.type_line("run:main");
    desk.expect_held(&held);

    kill_the_bridge();
    held.open();
    desk.expect(&["Parado en el tope: esta sesión lleva"]);
    desk.expect_status(claude, "idle");
    desk.until_true("the notice", || notices(&desk, "Parado en el tope") == 1);
    kill_the_bridge();
    desk.turn(claude, "run:more", "more done");

    assert_stopped_after(&desk, "main", 5);
    assert_eq!((requests(&desk, "waiter"), notices(&desk, "Parado en el tope")), (1, 1));
    let pane = open_tab(&desk, "sesion");
    expect_in_pane(&desk, &pane, &["Presupuesto", "de 1,00 $", "Seguiste con un mensaje."]);
}

#[test]
fn with_pw_gone_nothing_stops() {
    let desk = with_budget("session_usd = 0.2\nat_cap = 'stop'");
    desk.api.script("main", looping(3, "all done"));
    fs::remove_file(desk.bin.join("pw")).unwrap();

    assert!(desk.run(&["claude", "-p", "run:main"]).success().contains("all done"));
}

#[test]
fn the_command_edits_the_budget_and_refuses_what_it_cannot_read() {
    let desk = Desk::new();
    desk.write_settings("# mine\n");
    assert!(desk.pw(&["budget"]).success().contains("Por agente   no"));

    for words in [&["agent", "$5"][..], &["dia", "5,50"], &["session_usd=40"], &["at_cap", "STOP"], &["agent", "off"]] {
        desk.pw(&[&["budget"], words].concat()).success();
    }
    let saved = fs::read_to_string(desk.settings_path()).unwrap();
    assert!(
        saved.contains("# mine") && saved.contains("[budget]\nday_usd = 5.5\nsession_usd = 40\nat_cap = \"stop\"\n"),
        "{saved}"
    );
    for (words, said) in [(["day", "-5"], "positiva"), (["day", ""], "falta el valor"), (["week", "5"], "valen: agent")]
    {
        assert!(desk.pw(&["budget", words[0], words[1]]).failure().contains(said), "{words:?}");
    }
    assert_eq!(desk.pw(&["agentes", "ahorro", "sí"]).success(), "Ahorro: sí.\n");
    assert_eq!(fs::read_to_string(desk.settings_path()).unwrap(), saved);

    desk.write_settings("[budget]\nday_usd = -1\n");
    let shown = desk.pw(&["budget", "--json"]);
    assert!(shown.stderr.contains("línea 2: day_usd"), "{shown:?}");
    assert_eq!(shown.json()["day_usd"], 5.5);
}

#[test]
fn a_conversation_can_have_a_cap_of_its_own() {
    let desk = with_budget("session_usd = 50\nat_cap = 'stop'");
    desk.api.script("loop", until_stopped(5));
    let claude = desk.start(200, &[]);
    desk.type_line("/pw cap five");
    desk.expect(&["«five» no vale"]);
    desk.type_line("/pw cap 1");
    desk.expect(&["Esta conversación tiene un tope de 1,00 $"]);

    desk.type_line("run:loop");
    desk.expect(&["Parado en el tope: esta sesión lleva", "/pw tope N"]);
    desk.expect_status(claude, "idle");
    assert_stopped_after(&desk, "loop", 5);
    desk.type_line("/pw budget");
    desk.expect(&["de 1,00 $ · solo en esta conversación", "está parada en un tope"]);
    assert_eq!(desk.pw_json(&["budget", "--json"])["session_usd"], 50.0);

    desk.type_line("/clear");
    desk.until_true("the usual cap", || desk.pw_json(&["budget", "--json"])["sessions"][0]["caps"][0]["cap"] == 50.0);
}

#[test]
fn a_session_whose_bridge_is_older_is_named() {
    let desk = with_budget("");
    desk.start(200, &[]);
    let bridge = desk.pw_pids_of("bridge")[0];
    assert!(!desk.pw(&["budget", "day", "5"]).success().contains("pw anterior"));

    desk.signal(bridge, Signal::STOP);
    let path = desk.files(desk.state(), "json").into_iter().find(|path| path.ends_with("card.json")).unwrap();
    let mut card: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    card.as_object_mut().unwrap().remove("can_stop").unwrap();
    fs::write(path, card.to_string()).unwrap();

    let shown = desk.pw(&["budget"]).success();
    assert!(shown.contains("La sesión de app") && shown.contains("pw anterior"), "{shown}");
}

#[test]
fn economy_shows_in_the_routing_table() {
    let desk = with_budget("");
    desk.start(200, &[]);
    desk.pw(&["budget", "economy", "on"]).success();

    let row = desk.pw(&["route", "Explore"]).success();
    assert!(row.contains("haiku") && row.contains("por el ahorro"), "{row}");
    expect_in_pane(&desk, &open_tab(&desk, "rutas"), &["haiku", "por el ahorro"]);
}
