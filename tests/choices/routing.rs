//! The model and the effort with which each subagent reaches the API.

use serde_json::{Value, json};

use super::{ending_at, quit};
use crate::harness::{Desk, Request, Step};

const TABLE: &str = r#"[routes]
Explore = "haiku/low"
general-purpose = "sonnet/medium"
Plan = "fable/max"
"#;

/// A model's family and the effort, as the table writes them.
fn route_of(request: &Request) -> String {
    let family = request.model.split('-').nth(1).unwrap();
    format!("{family}/{}", request.effort.as_deref().unwrap_or("none"))
}

#[track_caller]
fn route_for(desk: &Desk, script: &str) -> String {
    route_of(desk.expect_requests(script, 1).last().unwrap())
}

/// Has `claude -p` make these calls to `Agent` at once, and returns the route of the main thread, then each agent's.
fn launch(desk: &Desk, calls: &[Value]) -> Vec<String> {
    let mut step = Step::default();
    let scripts: Vec<_> = (0..calls.len()).map(|n| format!("agent-{}-{n}", desk.api.requests().len())).collect();
    for (call, script) in calls.iter().zip(&scripts) {
        let mut call = call.clone();
        (call["description"], call["prompt"]) = (json!("a job"), json!(format!("run:{script}")));
        step = step.tool("Agent", call);
        desk.api.script(script, [ending_at(9_000, "done")]);
    }
    desk.api.script("main", [step, Step::say("launched")]);
    desk.run(&["claude", "-p", "run:main", "--effort", "high"]).success();
    std::iter::once("main").chain(scripts.iter().map(String::as_str)).map(|script| route_for(desk, script)).collect()
}

fn of_type(kind: &str) -> Value {
    json!({"subagent_type": kind})
}

fn own_type(desk: &Desk, name: &str, fields: &str) {
    desk.write(
        format!(".claude/agents/{name}.md"),
        format!("---\nname: {name}\ndescription: Mine\n{fields}\n---\nWork."),
    );
}

#[test]
fn types_launched_at_once_each_get_their_row_whatever_the_call_asks_for() {
    let desk = Desk::new().set_up(TABLE);
    let asking = json!({"subagent_type": "Explore", "model": "opus", "effort": "xhigh"});

    let routes = launch(&desk, &[asking, of_type("general-purpose"), of_type("Plan"), json!({}), of_type("explore")]);

    assert_eq!(routes, ["opus/high", "haiku/low", "sonnet/medium", "fable/max", "sonnet/medium", "haiku/low"]);
}

#[test]
fn a_type_never_set_follows_the_rest_and_one_set_to_inherit_does_not() {
    let table = "[routes]\n'*' = 'haiku/low'\nPlan = 'inherit'\ngeneral-purpose = 'inherit/max'\nExplore = 'sonnet'";
    let desk = Desk::new().set_up(table);
    own_type(&desk, "revisor", "model: fable\neffort: xhigh");

    let routes = launch(&desk, &["revisor", "Plan", "general-purpose", "Explore"].map(of_type));

    assert_eq!(routes[4], launch(&Desk::new(), &[json!({"subagent_type": "Explore", "model": "sonnet"})])[1]);
    assert_eq!(routes, ["opus/high", "haiku/low", "opus/high", "opus/max", "sonnet/medium"]);
}

#[test]
fn a_row_holds_for_every_spelling_of_its_type_that_claude_code_takes() {
    let desk = Desk::new().set_up("[routes]\n'*' = 'fable/max'\ngeneral-purpose = 'sonnet/low'");

    let routes = launch(&desk, &["General Purpose", "general_purpose"].map(of_type));

    assert_eq!(routes, ["opus/high", "sonnet/low", "sonnet/low"]);
}

#[test]
fn with_an_empty_table_models_and_efforts_are_as_without_pw() {
    let desk = Desk::new();
    own_type(&desk, "revisor", "model: sonnet\neffort: low");
    let asking = json!({"subagent_type": "Plan", "model": "haiku", "effort": "medium"});
    let calls = [of_type("Explore"), of_type("general-purpose"), of_type("revisor"), asking];
    let without = launch(&desk, &calls);
    let desk = desk.set_up("");

    assert_eq!(launch(&desk, &calls), without);
    assert_eq!(without[3..], ["sonnet/low", "haiku/medium"]);
}

#[test]
fn a_model_that_takes_no_effort_is_sent_none() {
    let desk = Desk::builder().env("ANTHROPIC_DEFAULT_HAIKU_MODEL", "claude-haiku-4-5").build().set_up(TABLE);

    assert_eq!(launch(&desk, &[of_type("Explore")]), ["opus/high", "haiku/none"]);
}

#[test]
fn a_bad_row_is_named_and_inherits_while_the_others_work() {
    let desk = Desk::new().set_up("[routes]\n'*' = 'fable/max'\nPlan = 'gpt/low'\nExplore = 'haiku/low'");

    assert_eq!(launch(&desk, &["Plan", "Explore"].map(of_type)), ["opus/high", "opus/high", "haiku/low"]);
    let warning = desk.pw(&["route"]).stderr;
    assert!(warning.contains("línea 4: Plan: modelo desconocido «gpt»; valen: inherit, haiku"), "{warning}");
}

#[test]
fn a_change_applies_at_once_and_a_fork_is_left_alone() {
    let desk = Desk::builder().env("CLAUDE_CODE_FORK_SUBAGENT", "1").build().set_up("[routes]\n'*' = 'haiku/low'");
    desk.api.script("job", [ending_at(9_000, "done")]);
    desk.api.script("copy", [ending_at(9_000, "done")]);
    desk.api
        .script("first", [Step::default().agent("Plan", "one", "job").agent("fork", "two", "copy"), Step::say("off")]);
    desk.api.script("second", [Step::default().agent("Plan", "three", "job"), Step::say("off again")]);
    let claude = desk.start(160, &["--effort", "high"]);

    desk.turn(claude, "run:first", "off");
    assert_eq!([route_for(&desk, "job"), route_for(&desk, "copy")], ["haiku/low", "opus/high"]);

    // The threshold travels with the table, and shows when both have arrived.
    desk.configure("threshold = 300000\n[routes]\nPlan = 'sonnet/max'");
    desk.shown(&desk.session_id(claude), |shown| shown["compacts_at"] == 300_000);
    desk.turn(claude, "run:second", "off again");
    assert_eq!(route_of(&desk.expect_requests("job", 2)[1]), "sonnet/max");
    assert!(desk.api.requests_for("second").iter().all(|request| route_of(request) == "opus/high"));
}

#[test]
fn a_resumed_agent_keeps_its_route_also_in_a_resumed_session() {
    let desk = Desk::new().set_up(TABLE);
    desk.api.script("job", [ending_at(9_000, "done")]);
    desk.api.script("main", [Step::default().agent("general-purpose", "a job", "job"), ending_at(30_000, "launched")]);
    let claude = desk.start(160, &["--effort", "high"]);
    let session = desk.session_id(claude);
    let expect_done = |runs: u64| {
        desk.shown(&session, |shown| shown["agents"][0]["status"] == "done" && shown["spent"]["agents"] == runs * 1_025)
    };
    desk.turn(claude, "run:main", "launched");
    let agent = expect_done(1)["agents"][0]["id"].clone();
    let resume = |claude: u32, name: &str| {
        let message = json!({"to": agent, "summary": "more", "message": format!("run:{name}-job")});
        desk.api
            .script(name, [Step::default().tool("SendMessage", message), ending_at(31_000, &format!("sent {name}"))]);
        desk.api.script(&format!("{name}-job"), [ending_at(9_500, "done again")]);
        desk.expect_status(claude, "idle");
        desk.turn(claude, &format!("run:{name}"), &format!("sent {name}"));
        route_for(&desk, &format!("{name}-job"))
    };

    assert_eq!([route_for(&desk, "job"), resume(claude, "again")], ["sonnet/medium"; 2]);
    expect_done(2);
    quit(&desk, claude);

    let claude = desk.claude_with_band(&["--resume", &session, "--effort", "high"]);
    assert_eq!(resume(claude, "later"), "sonnet/medium");
    assert_eq!(expect_done(3)["agents"][0]["effort"], "medium");
}
