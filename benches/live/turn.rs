//! A long turn of real Claude Code, with every feature of pw on, and without pw.

use std::time::{Duration, Instant};

use serde_json::json;

use crate::harness::{Desk, Gate, Step};
use crate::rig::samples::Samples;
use crate::rig::table::{Row, digits, time};
use crate::rig::terminal::COLUMNS;
use crate::rig::{self, clock, meter};

const REQUESTS: u64 = 200;
const ROUNDS: usize = 5;
const DEADLINE: Duration = Duration::from_secs(300);
const LAST_REPLY: &str = "all files read";

pub fn run() -> Vec<Row> {
    let (mut walls, mut cpus) = (<[Samples; 2]>::default(), <[Samples; 2]>::default());
    for round in 0..ROUNDS {
        // Each side goes first in turn.
        for side in [round % 2, 1 - round % 2] {
            let (wall, cpu) = turn(side == 1);
            walls[side].add(wall);
            cpus[side].add(cpu);
        }
    }
    let ([without, with], [cpu_without, cpu_with]) = (walls, cpus);
    let spread = |times: &Samples| {
        let [least, most] = [0, 100].map(|percent| digits(times.percentile(percent).as_secs_f64()));
        format!("{} ({least} to {most})", time(times.median()))
    };
    vec![
        Row::new(format!("Turn of {REQUESTS} requests"), spread(&with))
            .beside(format!("without pw: {}", spread(&without)), Some(with.median().div_duration_f64(without.median())))
            .at_most(1.1),
        Row::versus("Claude Code's own CPU time in it", cpu_with.median(), "without pw", cpu_without.median()),
    ]
}

/// In a new home and a new Claude Code: the time from Enter to the last request, and Claude Code's processor time.
fn turn(with_pw: bool) -> (Duration, Duration) {
    let (desk, last) = (rig::desk(), Gate::new());
    last.open();
    desk.api.script("long", script(&desk, &last));
    let claude = if with_pw {
        rig::switch_everything_on(&desk);
        desk.pw(&["setup"]).success();
        let claude = desk.start(COLUMNS, &[]);
        desk.pw_in(&desk.active_pane(), &["agents", "session"]).success();
        desk.expect(&["API cost"]);
        claude
    } else {
        desk.open(COLUMNS);
        desk.claude(&[])
    };
    desk.client().type_text("run:long");
    desk.expect(&["run:long"]);
    // Claude Code goes on loading for a moment after it takes input.
    clock::pause(1000);

    let (cpu_before, began) = (meter::cpu(claude), Instant::now());
    desk.keys(&["Enter"]);
    while !last.is_reached() {
        assert!(began.elapsed() < DEADLINE, "the turn did not end\n{}", desk.screen());
        clock::pause(5);
    }
    let cost = (began.elapsed(), meter::cpu(claude) - cpu_before);

    desk.expect(&[LAST_REPLY]);
    assert_eq!(desk.api.requests_for("long").len() as u64, REQUESTS);
    if with_pw {
        let tokens = rig::shown(desk.api.served().new_tokens());
        desk.expect(&[&format!("session: {tokens}")]);
        desk.until_true("the new tokens in the pane", || desk.pane_text(&desk.side_panes()[0]).contains(&tokens));
        assert_eq!(desk.log(), "");
    }
    cost
}

/// Each reply but the last reads a file, the quickest of tools.
fn script(desk: &Desk, last: &Gate) -> Vec<Step> {
    let step = |request| {
        let step = if request == REQUESTS {
            Step::say(LAST_REPLY).held(last)
        } else {
            let file = desk.write(desk.project.join(format!("{request}.txt")), format!("file {request}\n"));
            Step::say("reading").tool("Read", json!({"file_path": file}))
        };
        step.usage(3, 50, 200, 20_000 + 200 * request)
    };
    (1..=REQUESTS).map(step).collect()
}
