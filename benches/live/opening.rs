//! From the command that opens the pane to its first frame at an attached client.

use std::time::Instant;

use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const ROUNDS: usize = 15;
const MOST_TIMES: u32 = 5;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let hosts = [Host::with_short_history(&desk, 1), Host::with_long_history(&desk, 2)];
    let mut times = <[Samples; 2]>::default();
    for _ in 0..ROUNDS {
        for (host, times) in hosts.iter().zip(&mut times) {
            desk.tmux(&["select-window", "-t", &host.pane]);
            // The total is right only once the whole journal has been read.
            let (mut pw, total) = (desk.command_in(&host.pane, desk.bin.join("pw")), rig::shown(host.new_tokens()));
            clock::pause(50);
            let began = Instant::now();
            meter::run(pw.args(["agents", "session"]));
            let [arrived] = terminal.expect([(Area::Panes, &total)]);
            times.add(arrived - began);

            desk.pw_in(&host.pane, &["agents", "close"]).success();
            terminal.expect_gone(Area::Panes, &total);
        }
    }
    let [short, long] = times.map(|times| times.median());
    let row = Row::versus("The pane's first frame, 50,000 events", long, "short history", short);
    vec![row.target(format!("ratio at most {MOST_TIMES}"), long <= short * MOST_TIMES)]
}
