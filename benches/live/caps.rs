//! How many requests of real Claude Code start after the one that passed a cap, where each reply takes 0.3 s.

use std::time::Duration;

use serde_json::json;

use crate::harness::{Desk, Step};
use crate::rig::table::Row;
use crate::rig::terminal::COLUMNS;
use crate::rig::{self, clock};

const ROUNDS: usize = 3;
const REPLY_TAKES: Duration = Duration::from_millis(300);
/// Of twenty cents each, in a cap of a dollar.
const REPLIES_IN_THE_CAP: usize = 5;
const MOST_AFTER: usize = 2;
const STOPPED: &str = "Stopped at";

pub fn run() -> Vec<Row> {
    let in_a_session = |prompt: &'static str| {
        move |desk: &Desk| {
            let claude = desk.start(COLUMNS, &[]);
            desk.type_line(prompt);
            desk.expect(&[STOPPED]);
            desk.expect_status(claude, "idle");
            // Long enough for any work that went on to show.
            clock::pause(1000);
        }
    };
    let in_a_script = |flags: &'static [&str]| {
        move |desk: &Desk| assert!(desk.run(&[&["claude", "-p", "run:loop"], flags].concat()).stdout.contains(STOPPED))
    };
    vec![
        row("a turn", "session_usd", in_a_session("run:loop")),
        row("an agent", "agent_usd", in_a_session("run:launch")),
        row("claude -p", "day_usd", in_a_script(&[])),
        row("claude -p with no transcript", "session_usd", in_a_script(&["--no-session-persistence"])),
    ]
}

fn row(name: &str, cap: &str, work: impl Fn(&Desk)) -> Row {
    let after_the_cap = |_| {
        let desk = rig::desk().set_up(&format!("[budget]\n{cap} = 1\nat_cap = 'stop'"));
        let step = Step::default().usage(0, 10_000, 0, 0).tool("Bash", json!({"command": "true"}));
        desk.api.script("loop", vec![step.delay(REPLY_TAKES); 40]);
        desk.api.script("launch", [Step::default().agent("general-purpose", "a loop", "loop"), Step::say("launched")]);
        work(&desk);
        desk.api.requests_for("loop").len().checked_sub(REPLIES_IN_THE_CAP).expect("it stopped before the cap")
    };
    let most = (0..ROUNDS).map(after_the_cap).max().unwrap_or_default();
    Row::new(format!("Requests after the one that passed a cap: {name}"), most)
        .target(format!("at most {MOST_AFTER}"), most <= MOST_AFTER)
}
