//! The processor time that one reply takes in bridge and pane, early in a conversation and very late in one.

use std::time::Duration;

use crate::harness::Desk;
use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::terminal::{Area, Terminal};
use crate::rig::transcript::Transcript;
use crate::rig::{self, clock, meter};

const REQUESTS: [usize; 2] = [1_000, 100_000];
const REQUESTS_IN_TURN: usize = 10;
const ROUNDS: usize = 7;
const REPLIES_IN_ROUND: u32 = 5;
const REST_MILLIS: u64 = 50;
const FLAT: f64 = 1.5;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let mut sides = REQUESTS.map(|requests| {
        let mut transcript = Transcript::new(&desk, requests as u64);
        for request in 1..requests {
            if request % REQUESTS_IN_TURN == 0 {
                transcript.prompt();
            }
            transcript.reply();
        }
        let (host, earlier) = (Host::start(&desk, transcript), desk.pw_pids_of("pane"));
        desk.pw_in(&host.pane, &["agents"]).success();
        let pane = desk.until("the pane", || desk.pw_pids_of("pane").into_iter().find(|pid| !earlier.contains(pid)));
        (host, pane)
    });
    let mut row = |tab: &str| {
        let mut times = <[Samples; 2]>::default();
        for _ in 0..ROUNDS {
            for ((host, pane), times) in sides.iter_mut().zip(&mut times) {
                times.add(cpu_of_a_reply(&desk, &mut terminal, host, *pane, tab));
            }
        }
        let [few, many] = times.map(|times| times.median());
        Row::versus(format!("CPU for a reply at 100,000 requests ({tab} tab)"), many, "1,000 requests", few)
            .at_most(FLAT)
    };
    vec![row("context"), row("turns")]
}

fn cpu_of_a_reply(desk: &Desk, terminal: &mut Terminal, host: &mut Host, pane: u32, tab: &str) -> Duration {
    desk.tmux(&["select-window", "-t", &host.pane]);
    desk.pw_in(&host.pane, &["agents", tab]).success();
    host.transcript.prompt();
    let (used, mut before) = (|| meter::cpu(host.bridge) + meter::cpu(pane), Duration::ZERO);
    // The first reply is not counted: the tab may have had to catch up.
    for reply in 0..=REPLIES_IN_ROUND {
        if reply == 1 {
            before = used();
        }
        host.transcript.reply();
        let sign = match tab {
            "context" => format!("{} tokens", rig::shown(host.transcript.context)),
            _ => format!(" {} req", reply + 1),
        };
        terminal.expect([(Area::Panes, &sign)]);
        clock::pause(REST_MILLIS);
    }
    (used() - before) / REPLIES_IN_ROUND
}
