//! Subagents' rows.

use serde_json::json;

use super::{rows, working};
use crate::harness::{Desk, Gate, Step};

#[test]
fn a_stopped_agent_is_failed_and_a_resumed_one_keeps_its_row_and_its_tokens() {
    let (desk, never, again) = (Desk::new().set_up(""), Gate::new(), Gate::new());
    let launch = Step::say("two").agent("general-purpose", "short one", "short").agent("Explore", "long one", "long");
    desk.api.script("main", [launch, Step::say("both are off")]);
    desk.api.script("short", [Step::say("done").usage(0, 500, 0, 0).model("claude-haiku-4-5")]);
    desk.api.script("long", [working("begun").usage(0, 30, 0, 0), Step::say("late").held(&never)]);
    desk.api.script("more", [Step::say("done again").usage(0, 200, 0, 0).model("claude-haiku-4-5").held(&again)]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    desk.type_line("run:main");
    desk.expect(&["both are off", "500 tok", "30 tok", "short one · haiku-4-5"]);
    desk.expect_held(&never);
    let [short, long] = ["short", "long"].map(|script| desk.api.requests_for(script)[0].agent.clone().unwrap());
    let status = |shown: &serde_json::Value, id: &str| {
        shown["agents"].as_array().unwrap().iter().find(|agent| agent["id"] == id).unwrap()["status"].clone()
    };
    desk.shown(&session, |shown| status(shown, &short) == "done");

    let stop = Step::say("stopping").tool("TaskStop", json!({"task_id": long}));
    let resume =
        Step::say("resuming").tool("SendMessage", json!({"to": short, "message": "run:more", "summary": "more"}));
    desk.api.script("second", [stop, resume, Step::say("second is over")]);
    desk.type_line("run:second");
    desk.expect(&["second is over", "✗ ", "en curso"]);
    desk.shown(&session, |shown| status(shown, &short) == "running" && status(shown, &long) == "failed");

    again.open();
    desk.expect(&["700 tok", "✓ ", "✗ ", "sesión: 730"]);
    let shown = desk.shown(&session, |shown| status(shown, &short) == "done");
    let mut rows = rows(&shown);
    rows.sort_unstable();
    assert_eq!((rows, &shown["turns"]), (vec![("done", 700), ("failed", 30)], &json!(2)));
}

#[test]
fn an_agents_own_agent_is_listed_under_it() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("one").agent("general-purpose", "outer work", "outer"), Step::say("off")]);
    desk.api.script("outer", [Step::say("deeper").usage(0, 10, 0, 0).agent("Explore", "inner work", "inner")]);
    desk.api.script("inner", [Step::say("found").usage(0, 7, 0, 0)]);
    let claude = desk.start(160, &[]);
    desk.type_line("run:main");

    let shown = desk.shown(&desk.session_id(claude), |shown| rows(shown) == [("done", 10), ("done", 7)]);
    assert_eq!(shown["agents"][1]["parent_id"], shown["agents"][0]["id"]);
    desk.expect(&["│  general-purpose · outer work", "│    Explore · inner work", "2 agentes · 17 tok"]);
}

#[test]
fn an_agent_that_outlives_clear_shows_in_both_conversations_with_what_it_spent_in_each() {
    let (desk, gate) = (Desk::new().set_up(""), Gate::new());
    desk.api
        .script("main", [Step::say("one").usage(1, 0, 50_000, 0).agent("Explore", "long", "long"), Step::say("off")]);
    desk.api.script("long", [working("begun").usage(0, 300, 0, 0), Step::say("end").usage(0, 40, 0, 0).held(&gate)]);
    let claude = desk.start(160, &[]);
    let first = desk.session_id(claude);
    desk.type_line("run:main");
    desk.expect(&["● off", "300 tok"]);
    desk.expect_held(&gate);

    desk.type_line("/clear");
    let second = desk.until("a new conversation", || Some(desk.session_id(claude)).filter(|id| *id != first));
    desk.shown(&second, |shown| rows(shown) == [("running", 0)]);
    gate.open();

    desk.shown(&second, |shown| rows(shown) == [("done", 40)]);
    desk.shown(&first, |shown| rows(shown) == [("done", 300)]);
    desk.expect(&["40 tok", "✓ "]);
}

#[test]
fn agents_that_run_when_claude_code_exits_are_failed() {
    let (desk, never) = (Desk::new().set_up(""), Gate::new());
    desk.api.script("main", [Step::say("one").agent("Explore", "long", "long"), Step::say("off")]);
    desk.api.script("long", [Step::say("late").held(&never)]);
    let claude = desk.start(160, &[]);
    let session = desk.session_id(claude);
    desk.type_line("run:main");
    desk.expect(&["● off", "en curso"]);

    desk.signal(claude, crate::harness::Signal::TERM);

    desk.expect(&["✗ "]);
    desk.expect_gone(&["Contexto:"]);
    desk.shown(&session, |shown| rows(shown) == [("failed", 0)] && shown["closed_at"].is_string());
}
