//! Going on, compacting or starting fresh: tab 5, and the words of `/pw` that do the same.

use std::time::Duration;

use super::breaks::{desk_with_large_work, work};
use crate::choices::{KEEP, expect_in_pane, open_tab, summaries};
use crate::harness::{COMPACTION, Desk, Gate, Step};

const NOTE: &str = "A note from pw";

fn fresh_makes_no_model_call_and_only_the_next_prompt_carries_the_note(account: &str) {
    let desk = desk_with_large_work(account, "");
    desk.api.script("first", [Step::say("first is done")]);
    desk.api.script("second", [Step::say("second is done")]);
    let claude = work(&desk);
    let (old, sent) = (desk.session_id(claude), desk.api.requests().len());

    desk.type_line("/pw fresh");
    desk.expect(&["A fresh conversation", &old]);
    desk.until_true("a new conversation", || desk.session_id(claude) != old);
    desk.type_line("/pw fresh");
    desk.expect(&["already fresh"]);
    assert_eq!(desk.api.requests().len(), sent);

    desk.turn(claude, "run:first", "first is done");
    desk.turn(claude, "run:second", "second is done");
    let [first, second] = ["first", "second"].map(|script| desk.api.requests_for(script).remove(0));
    for told in [NOTE, "Shall I port the tests too?", "filler-", &format!("{old}.jsonl")] {
        assert_eq!([&first, &second].map(|request| request.body.matches(told).count()), [1, 1], "{told}");
    }
    assert!(first.usage.context() < 40_000 && !second.prompt().contains(NOTE), "{:?}", first.usage);
    assert!(!first.body.contains("already fresh"));

    desk.type_line(&format!("/resume {old}"));
    desk.until_true("the old conversation", || desk.session_id(claude) == old);
    assert_eq!(desk.log(), "");
}

#[test]
fn on_max_fresh_makes_no_model_call_and_only_the_next_prompt_carries_the_note() {
    fresh_makes_no_model_call_and_only_the_next_prompt_carries_the_note("max");
}

#[test]
fn on_team_fresh_makes_no_model_call_and_only_the_next_prompt_carries_the_note() {
    fresh_makes_no_model_call_and_only_the_next_prompt_carries_the_note("team");
}

#[test]
fn neither_is_done_under_a_turn_or_an_agent_and_compact_then_acts_at_once() {
    let (desk, turn, agent) = (desk_with_large_work("team", "auto_open = false"), Gate::new(), Gate::new());
    desk.api.script("launch", [Step::default().agent("Explore", "a look", "look").held(&turn), Step::say("launched")]);
    desk.api.script("look", [Step::say("seen").held(&agent)]);
    let claude = work(&desk);
    let session = desk.session_id(claude);

    desk.type_line("run:launch");
    desk.expect_held(&turn);
    desk.type_line("/pw fresh");
    desk.expect(&["a turn is running"]);
    turn.open();
    desk.expect(&["launched"]);
    desk.tmux_prompt("/pw compact");
    desk.expect(&["an agent is running"]);
    desk.finish_agent_after(claude, "launched", &agent);
    assert_eq!((desk.session_id(claude), desk.api.requests_for(COMPACTION).len()), (session.clone(), 0));

    desk.type_line("/pw compact");
    desk.until("the summary", || summaries(&desk).pop());
    assert!(desk.expect_requests(COMPACTION, 1)[0].prompt().contains(KEEP));
    desk.shown(&session, |shown| shown["compactions"][0]["reason"] == "by_hand");
    desk.type_line("/pw compact");
    desk.expect(&["nothing to compact"]);
}

fn click_on(desk: &Desk, text: &str) {
    let (x, y) = desk.locate(text);
    desk.click(x, y);
}

#[test]
fn tab_5_prices_the_ways_on_and_its_key_shows_the_note_before_it_asks() {
    let desk = desk_with_large_work("max", "");
    desk.api.script("first", [Step::say("first is done")]);
    let claude = work(&desk);
    let (old, pane) = (desk.session_id(claude), open_tab(&desk, "context"));
    expect_in_pane(&desk, &pane, &["With the cache warm", "Go on ≈$0.04 a request", "pays in", "with a note"]);
    desk.skip_time(Duration::from_mins(70));
    expect_in_pane(&desk, &pane, &["With the cache cold", "Go on ≈$1.", "then $0.04 a request"]);

    desk.tmux(&["set", "-g", "mouse", "on", ";", "select-pane", "-t", &pane]);
    desk.keys(&["p"]);
    expect_in_pane(&desk, &pane, &["Compact the conversation now?"]);
    desk.keys(&["n"]);
    expect_in_pane(&desk, &pane, &["p compact"]);
    click_on(&desk, "[ Start fresh ]");
    expect_in_pane(&desk, &pane, &[NOTE, "Shall I port the tests too?", "with this note?"]);
    assert_eq!(desk.session_id(claude), old);
    click_on(&desk, "[ Yes ]");

    desk.expect(&["A fresh conversation"]);
    desk.tmux(&["select-pane", "-t", "%0"]);
    desk.turn(claude, "run:first", "first is done");
    assert!(desk.api.requests_for("first")[0].body.contains(NOTE));
    assert_eq!(desk.api.requests_for(COMPACTION).len(), 0);
}
