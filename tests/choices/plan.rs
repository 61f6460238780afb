//! The plan: its three sources, and when the model is offered the plugin's tool.

use serde_json::{Value, json};

use super::{PLAN_TOOL, ending_at, expect_in_pane, histories, open_tab, planning, quit};
use crate::harness::{Desk, Request, Step};

const STEPS: [(&str, &str); 3] = [("Medir", "completed"), ("Cambiar", "in_progress"), ("Probar", "pending")];
const PROMPT_LINES: &str = "For work of three steps or more";

fn with_own_list() -> Desk {
    Desk::builder().env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1").build().set_up("")
}

fn todo_write(steps: &[(&str, &str)]) -> Step {
    let todo = |(title, status): &(&str, &str)| json!({"content": title, "status": status, "activeForm": title});
    Step::default().tool("TodoWrite", json!({"todos": steps.iter().map(todo).collect::<Vec<_>>()}))
}

fn task_create(title: &str) -> Step {
    Step::default().tool("TaskCreate", json!({"subject": title, "description": title}))
}

fn task_update(task: &str, status: &str) -> Step {
    Step::default().tool("TaskUpdate", json!({"taskId": task, "status": status}))
}

/// Whether a request has the tool. It has the lines that ask for it exactly then.
#[track_caller]
fn has_tool(request: &Request) -> bool {
    let has_it = request.tools.iter().any(|tool| tool == PLAN_TOOL);
    assert_eq!(request.body.contains(PROMPT_LINES), has_it);
    has_it
}

/// What a change would cost the whole cache. The first block of the system prompt is a header, and is not cached.
fn cached_prefix(request: &Request) -> (Value, Vec<Value>) {
    let body = request.json();
    (body["tools"].clone(), body["system"].as_array().unwrap()[1..].to_vec())
}

/// Runs a script that makes `STEPS`, then an agent that makes a list of its own, and checks the tab.
#[track_caller]
fn expect_the_same_tab(desk: &Desk, mut script: Vec<Step>, agents_list: Step) {
    script.extend([Step::default().agent("general-purpose", "otra cosa", "other"), Step::say("planned")]);
    desk.api.script("main", script);
    desk.api.script("other", [agents_list, ending_at(9_000, "listed")]);
    let claude = desk.start(140, &[]);

    desk.turn(claude, "run:main", "planned");

    let shown = desk.shown(&desk.session_id(claude), |shown| {
        shown["agents"][0]["status"] == "done"
            && shown["agents"][0]["model"].is_string()
            && shown["steps"][1]["status"] == "running"
    });
    let steps: Vec<_> = shown["steps"].as_array().unwrap().iter().map(|s| json!([s["title"], s["status"]])).collect();
    assert_eq!(json!(steps), json!([["Medir", "done"], ["Cambiar", "running"], ["Probar", "pending"]]));
    let texts = ["1/3", "✓ 1 hecha · ● 1 en curso · ○ 1 pendiente", "✓ Medir", "● Cambiar", "→ en curso ○ Probar"];
    let tab = expect_in_pane(desk, &open_tab(desk, "tareas"), &texts);
    assert!(!tab.contains("Ajeno"), "{tab}");
}

#[test]
fn the_plugins_tool_fills_the_tab_and_is_the_same_in_every_request() {
    let desk = Desk::new().set_up("");
    let script = vec![planning(&[("Medir", "in_progress")]), planning(&STEPS)];
    expect_the_same_tab(&desk, script, planning(&[("Ajeno", "in_progress")]));

    let requests = desk.api.requests_for("main");
    assert!(has_tool(&requests[0]) && !has_tool(&desk.api.requests_for("other")[0]));
    assert!(requests.iter().all(|request| cached_prefix(request) == cached_prefix(&requests[0])));
}

#[test]
fn task_create_and_task_update_fill_the_tab() {
    let desk = with_own_list();
    let mut script: Vec<_> = ["Medir", "Cambiar", "Sobra", "Probar"].map(task_create).into();
    let updates = [("1", "in_progress"), ("1", "completed"), ("3", "deleted"), ("2", "in_progress")];
    script.extend(updates.map(|(task, status)| task_update(task, status)));
    expect_the_same_tab(&desk, script, task_create("Ajeno"));

    assert!(!has_tool(&desk.api.requests_for("main")[0]));
}

#[test]
fn todo_write_fills_the_tab() {
    let builder = Desk::builder().env("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1").env("CLAUDE_CODE_ENABLE_TASKS", "0");
    let desk = builder.build().set_up("");
    let script = vec![todo_write(&[("Medir", "in_progress")]), todo_write(&STEPS)];
    expect_the_same_tab(&desk, script, todo_write(&[("Ajeno", "in_progress")]));

    assert!(!has_tool(&desk.api.requests_for("main")[0]));
}

#[test]
fn a_malformed_call_gets_an_error_and_the_plan_stays() {
    let desk = Desk::new().set_up("");
    let no_list = Step::default().tool(PLAN_TOOL, json!({"steps": "a, b"}));
    let script = [planning(&STEPS), planning(&[("Otro", "soon")]), no_list, ending_at(9_000, "planned")];
    desk.api.script("main", script);
    let claude = desk.start(140, &[]);

    desk.turn(claude, "run:main", "planned");

    let last = desk.api.requests_for("main").pop().unwrap().json();
    let blocks = last["messages"].as_array().unwrap().iter().filter_map(|message| message["content"].as_array());
    let results: Vec<_> = blocks.flatten().filter(|block| block["type"] == "tool_result").collect();
    assert_eq!(results.iter().map(|result| result["is_error"] == true).collect::<Vec<_>>(), [false, true, true]);
    assert!(results[1].to_string().contains("step 1 has no valid `status`"), "{}", results[1]);
    assert!(results[2].to_string().contains("`steps` must be an array"), "{}", results[2]);
    let shown = desk.shown(&desk.session_id(claude), |shown| shown["context"] == 9_000);
    assert_eq!(shown["steps"].as_array().unwrap().len(), 3);
}

#[test]
fn print_mode_is_not_offered_the_tool() {
    let desk = Desk::new().set_up("");
    desk.api.script("main", [Step::say("printed")]);

    desk.run(&["claude", "-p", "run:main"]).success();

    assert!(!has_tool(&desk.api.requests_for("main")[0]));
}

/// Changes the setting under a warm conversation, and returns its requests from before and after a reload and a
/// resume, and the first of the conversation that follows.
fn requests_around_a_change(from: bool) -> (Vec<Request>, Request) {
    let desk = Desk::new().set_up(&format!("plan_tool = {from}"));
    let ask = |claude: u32, name: &str| {
        desk.api.script(name, [ending_at(30_000, &format!("answer {name}"))]);
        desk.turn(claude, &format!("run:{name}"), &format!("answer {name}"));
        desk.api.requests_for(name).remove(0)
    };
    let claude = desk.start(140, &[]);
    let mut warm = vec![ask(claude, "first")];
    desk.configure(&format!("plan_tool = {}", !from));
    desk.type_line("/reload-plugins");
    desk.expect(&["Reloaded"]);
    warm.push(ask(claude, "reloaded"));
    quit(&desk, claude);
    let claude = desk.claude_with_band(&["--continue"]);
    warm.push(ask(claude, "resumed"));
    desk.type_line("/clear");
    desk.expect_gone(&["answer resumed"]);
    let fresh = ask(claude, "cleared");
    desk.type_line(&format!("/resume {}", warm[0].session));
    desk.expect(&["answer resumed"]);
    warm.push(ask(claude, "back"));
    (warm, fresh)
}

#[test]
fn a_warm_conversation_begun_without_the_tool_never_gets_it() {
    let (warm, fresh) = requests_around_a_change(false);
    assert_eq!(warm.iter().map(has_tool).collect::<Vec<_>>(), [false; 4]);
    assert!(has_tool(&fresh));
}

#[test]
fn a_warm_conversation_begun_with_the_tool_never_loses_it() {
    let (warm, fresh) = requests_around_a_change(true);
    assert_eq!(warm.iter().map(has_tool).collect::<Vec<_>>(), [true; 4]);
    assert!(warm.iter().all(|request| cached_prefix(request) == cached_prefix(&warm[0])));
    assert!(!has_tool(&fresh));
}

#[test]
fn titles_and_prompts_stay_text_everywhere() {
    let desk = Desk::new().set_up("");
    let title = "a|b <img src=x> #(touch ran) #[fg=red]\x1b[2J\x1b]0;x\x07\nend";
    let steps = [planning(&[(title, "in_progress")]).agent("Explore", title, "look"), Step::say("planned")];
    desk.api.script("main", steps);
    desk.api.script("look", [Step::say("looked")]);
    let claude = desk.start(160, &[]);

    desk.turn(claude, "run:main <b>x</b> | #(touch ran)", "planned");

    let as_text = "a|b <img src=x> #(touch ran) #[fg=red]";
    expect_in_pane(&desk, &open_tab(&desk, "tareas"), &[as_text, "end"]);
    expect_in_pane(&desk, &open_tab(&desk, "agentes"), &[as_text, "<b>x</b> | #(touch ran)"]);
    let listed = desk.pw(&["sessions"]).success();
    quit(&desk, claude);
    let history = std::fs::read_to_string(&histories(&desk)[0]).unwrap();
    assert!(!listed.contains(['\x1b', '\x07']) && !history.contains(['\x1b', '\x07']));
    assert!(history.contains(r"a\|b \<img src=x\>") && history.contains(r"\<b\>x"), "{history}");
    assert!(!desk.project.join("ran").exists() && !desk.home.join("ran").exists());
}
