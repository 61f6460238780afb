//! From the key that opens an agent to its prompt and its answer at an attached client, with few calls and with many.

use std::time::Instant;

use serde_json::{Value, json};

use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock};

const CALLS: [usize; 2] = [100, 10_000];
const RESULT_BYTES: usize = 2_000;
const ROUNDS: usize = 15;
const FLAT: f64 = 1.5;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let mut sides = CALLS.map(|calls| {
        let mut host = Host::with_short_history(&desk, calls as u64);
        desk.write(host.transcript.path.with_extension("").join("subagents/agent-a1.jsonl"), transcript(calls));
        host.launch_agent();
        host.end_agent();
        host.expect_pushed();
        (host, calls, Samples::default())
    });
    for _ in 0..ROUNDS {
        for (host, calls, times) in &mut sides {
            // A new pane each time, which has read no more of the agent than its row needs.
            desk.tmux(&["select-window", "-t", &host.pane]);
            desk.pw_in(&host.pane, &["agents", "agents"]).success();
            terminal.expect([(Area::Panes, "find uses")]);
            let side = desk.tmux(&["display-message", "-p", "-t", "{right}", "#{pane_id}"]);
            clock::pause(50);
            let began = Instant::now();
            desk.tmux(&["send-keys", "-t", &side, "Enter"]);
            let latest = format!("echo {calls}");
            let arrived =
                terminal.expect(["count the uses", "and that is all", &latest].map(|text| (Area::Panes, text)));
            times.add(arrived.into_iter().max().unwrap() - began);

            terminal.expect([(Area::Panes, &format!("{} calls", rig::shown(*calls as u64)))]);
            desk.pw_in(&host.pane, &["agents", "close"]).success();
            terminal.expect_gone(Area::Panes, &latest);
        }
    }
    let [few, many] = sides.map(|(_, _, times)| times.median());
    vec![Row::versus("Opening an agent of 10,000 calls", many, "100 calls", few).at_most(FLAT)]
}

fn transcript(calls: usize) -> String {
    let now = chrono::Utc::now().to_rfc3339();
    let line = |kind: &str, content: Value| {
        let message = json!({"role": kind, "content": content});
        format!(
            "{}\n",
            json!({"type": kind, "isSidechain": true, "agentId": "a1", "timestamp": now, "message": message})
        )
    };
    let work = (1..=calls).flat_map(|call| {
        let (id, input) = (format!("toolu_{call}"), json!({"command": format!("echo {call}")}));
        [
            line("assistant", json!([{"type": "tool_use", "id": id, "name": "Bash", "input": input}])),
            line("user", json!([{"type": "tool_result", "tool_use_id": id, "content": "x".repeat(RESULT_BYTES)}])),
        ]
    });
    let answer = line("assistant", json!([{"type": "text", "text": "Twelve,\nand that is all"}]));
    [line("user", json!("count the uses"))].into_iter().chain(work).chain([answer]).collect()
}
