//! Tools that fit the user, with requests billed by their real size.

use serde_json::json;

use super::quit;
use crate::harness::{Desk, Request, Signal, Step};

const ON: &str = "[saving]\nfit_tools = true";
const RARE: &str = "ScheduleWakeup";
const SKILL: &str = "Tidies files. Use it whenever the user asks for order.";

fn account(kind: &str, search: &str) -> Desk {
    let desk = Desk::builder().env("CLAUDE_CODE_SUBSCRIPTION_TYPE", kind).env("ENABLE_TOOL_SEARCH", search).build();
    desk.write(".claude/skills/tidy/SKILL.md", format!("---\nname: tidy\ndescription: {SKILL}\n---\nTidy up."));
    desk.api.bill_by_size();
    desk.open(160);
    desk.set_up("")
}

/// Takes a turn of its own script, and returns its first request.
#[track_caller]
fn turn(desk: &Desk, claude: u32, steps: Vec<Step>) -> Request {
    let name = format!("turn{}", desk.api.requests().len());
    desk.api.script(&name, steps.into_iter().chain([Step::say(&format!("{name} done"))]));
    desk.turn(claude, &format!("run:{name}"), &format!("{name} done"));
    desk.api.requests_for(&name).remove(0)
}

/// Lives one conversation, and copies it to every third day before. Returns its id and its first request.
fn live_a_month(desk: &Desk, steps: Vec<Step>, copies: u64) -> (String, Request) {
    let claude = desk.claude_with_band(&[]);
    let (session, first) = (desk.session_id(claude), turn(desk, claude, steps));
    quit(desk, claude);
    desk.copy_to_earlier_days(&session, copies);
    (session, first)
}

/// Makes the week's choice too, for which a new conversation would wait only a few seconds.
fn switch_on(desk: &Desk) {
    desk.configure(ON);
    desk.pw(&["bridge", "--tools"]).success();
}

fn in_front(request: &Request) -> Vec<String> {
    let body = request.json();
    let front = body["tools"].as_array().unwrap().iter().filter(|tool| tool["defer_loading"] != true);
    front.map(|tool| tool["name"].as_str().unwrap().to_owned()).collect()
}

fn has(request: &Request, tool: &str) -> bool {
    in_front(request).iter().any(|name| name == tool)
}

fn load(tool: &str) -> Step {
    Step::default().tool("ToolSearch", json!({"query": format!("select:{tool}")}))
}

#[track_caller]
fn assert_keeps_cache(before: &Request, after: &Request) {
    assert_eq!(in_front(before), in_front(after));
    assert!(after.usage.cache_read >= before.usage.context() * 19 / 20, "{:?} then {:?}", before.usage, after.usage);
}

fn starts_smaller_and_still_reaches_every_tool(kind: &str) -> (Desk, u32, Request) {
    let desk = account(kind, "true");
    let (_, whole) = live_a_month(&desk, Vec::new(), 12);
    switch_on(&desk);
    let claude = desk.claude_with_band(&[]);

    let fitted = turn(&desk, claude, vec![load("ListAgents"), Step::default().tool("ListAgents", json!({}))]);

    assert!(fitted.usage.context() * 5 <= whole.usage.context() * 4, "{:?} of {:?}", fitted.usage, whole.usage);
    assert!(has(&whole, RARE) && !has(&fitted, RARE) && !has(&fitted, "ListAgents"));
    assert!(["Read", "Write", "Edit", "Bash", "Agent", "Skill", "ToolSearch"].iter().all(|tool| has(&fitted, tool)));
    let last = desk.api.requests_for(&fitted.script).pop().unwrap();
    assert!(last.tools.iter().any(|tool| tool == "ListAgents") && !last.body.contains("\"is_error\":true"));
    (desk, claude, fitted)
}

#[test]
fn on_max_a_first_request_is_a_fifth_smaller_and_an_unused_skill_is_short_for_agents_too() {
    let (desk, claude, fitted) = starts_smaller_and_still_reaches_every_tool("max");
    desk.api.script("helper", [Step::say("helped")]);
    turn(&desk, claude, vec![Step::default().agent("general-purpose", "help", "helper")]);
    for request in [fitted, desk.expect_requests("helper", 1).remove(0)] {
        assert!(request.body.contains("tidy: Tidies files.") && !request.body.contains(SKILL));
    }
}

#[test]
fn on_team_the_tools_move_and_the_skills_stay_whole() {
    let (_, _, fitted) = starts_smaller_and_still_reaches_every_tool("team");
    assert!(fitted.body.contains(SKILL));
}

#[test]
fn a_tool_that_is_often_loaded_comes_to_the_front_and_a_used_skill_stays_whole() {
    let desk = account("max", "true");
    live_a_month(&desk, vec![load("WebFetch"), Step::default().tool("Skill", json!({"skill": "tidy"}))], 12);
    switch_on(&desk);
    let fitted = turn(&desk, desk.claude_with_band(&[]), Vec::new());
    assert!(has(&fitted, "WebFetch") && !has(&fitted, RARE) && fitted.body.contains(SKILL));
}

#[test]
fn neither_the_setting_nor_a_resume_nor_a_fork_costs_a_conversation_its_cache() {
    let desk = account("max", "true");
    let (old, whole) = live_a_month(&desk, Vec::new(), 12);
    let claude = desk.claude_with_band(&["--resume", &old]);
    desk.configure(ON);
    assert_keeps_cache(&whole, &turn(&desk, claude, Vec::new()));
    quit(&desk, claude);
    let fork = desk.claude_with_band(&["--resume", &old, "--fork-session"]);
    assert_keeps_cache(&whole, &turn(&desk, fork, Vec::new()));
    quit(&desk, fork);
    let mut stored = walkdir::WalkDir::new(desk.state()).into_iter().flatten();
    assert!(!stored.any(|entry| entry.file_name() == "fitted"), "a saving would be claimed for it");
    let claude = desk.claude_with_band(&["--resume", &old]);
    assert_keeps_cache(&whole, &turn(&desk, claude, Vec::new()));

    desk.type_line("/clear");
    desk.until_true("a new conversation", || desk.session_id(claude) != old);
    let (new, fitted) = (desk.session_id(claude), turn(&desk, claude, Vec::new()));
    assert!(!has(&fitted, RARE));
    quit(&desk, claude);
    for (settings, flags) in [(ON, &[][..]), (ON, &["--fork-session"]), ("", &[])] {
        desk.configure(settings);
        let claude = desk.claude_with_band(&[&["--resume", &new], flags].concat());
        assert_keeps_cache(&fitted, &turn(&desk, claude, Vec::new()));
        quit(&desk, claude);
    }
    assert!(has(&turn(&desk, desk.claude_with_band(&[]), Vec::new()), RARE));
}

#[test]
fn with_pw_gone_the_tools_stay_as_they_were() {
    let (desk, claude, fitted) = starts_smaller_and_still_reaches_every_tool("max");
    desk.stub("pw", "exit 1");
    desk.pw_pids_of("bridge").into_iter().for_each(|bridge| desk.signal(bridge, Signal::KILL));
    assert_keeps_cache(&fitted, &turn(&desk, claude, Vec::new()));
}

#[test]
fn with_under_ten_conversations_or_no_search_nothing_moves() {
    for (search, copies) in [("true", 8), ("false", 12)] {
        let desk = account("max", search);
        let (_, whole) = live_a_month(&desk, Vec::new(), copies);
        switch_on(&desk);
        let same = turn(&desk, desk.claude_with_band(&[]), Vec::new());
        assert!(in_front(&same) == in_front(&whole) && same.body.contains(SKILL), "search {search}");
    }
}
