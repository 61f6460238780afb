//! What the user chooses for a session: compaction, the plan, the history, routes and the cache keeper.

mod budget;
mod compaction;
#[cfg(target_os = "linux")]
mod economy;
mod history;
mod keeper;
#[cfg(target_os = "linux")]
mod pauses;
mod plan;
mod points;
mod routes_table;
mod routing;
mod stops;
mod team;
mod threshold;
mod tools;
mod weekly_limit;

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::harness::{Desk, Step};

/// Words of the instruction that pw adds to a compaction.
const KEEP: &str = "every request that the user made";
const PLAN_TOOL: &str = "mcp__pw__plan";

/// A reply that leaves the context at this size, and the turn unfinished.
fn working_at(context: u64) -> Step {
    Step::default().usage(5, 20, 1_000, context - 1_005).tool("Bash", json!({"command": "true"}))
}

/// A reply that ends the turn with the context at this size.
fn ending_at(context: u64, text: &str) -> Step {
    Step::say(text).usage(5, 20, 1_000, context - 1_005)
}

fn planning(steps: &[(&str, &str)]) -> Step {
    let steps: Vec<_> = steps.iter().map(|(title, status)| json!({"title": title, "status": status})).collect();
    Step::default().tool(PLAN_TOOL, json!({"steps": steps}))
}

fn summaries(desk: &Desk) -> Vec<PathBuf> {
    desk.files(desk.project.join(".claude/resumenes"), "md")
}

fn histories(desk: &Desk) -> Vec<PathBuf> {
    desk.files(desk.project.join(".claude/historial"), "md")
}

/// Waits for pw's spend to be all that the API has served, and returns the record.
#[track_caller]
fn expect_exact_tokens(desk: &Desk, session: &str) -> Value {
    desk.shown(session, |shown| shown["spent"]["total"] == desk.api.served().new_tokens())
}

/// Ends Claude Code, and waits until it and its bridge are gone.
#[track_caller]
fn quit(desk: &Desk, claude: u32) {
    desk.type_line("/exit");
    desk.until_true("Claude Code to end", || {
        !desk.claude_pids().contains(&claude) && desk.pw_pids_of("bridge").is_empty()
    });
    desk.type_line("clear");
}

/// Opens a tab of the side pane, and returns that pane's id.
#[track_caller]
fn open_tab(desk: &Desk, tab: &str) -> String {
    desk.pw_in(&desk.active_pane(), &["agentes", tab]).success();
    desk.until("the side pane", || desk.side_panes().pop())
}

/// Waits for the texts in a pane, however they wrap, and returns all that it shows.
#[track_caller]
fn expect_in_pane(desk: &Desk, pane: &str, texts: &[&str]) -> String {
    let squeeze = |text: &str| text.split_whitespace().collect::<String>();
    desk.until(&format!("{texts:?} in pane {pane}"), || {
        Some(desk.pane_text(pane)).filter(|shown| texts.iter().all(|text| squeeze(shown).contains(&squeeze(text))))
    })
}
