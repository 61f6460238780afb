//! The processor time of one update of band and pane, against one refresh of other status lines.

use std::time::Duration;

use crate::rig::calls::Calls;
use crate::rig::host::Host;
use crate::rig::peers::Peer;
use crate::rig::samples::Samples;
use crate::rig::table::{Row, time};
use crate::rig::terminal::Terminal;
use crate::rig::{self, clock, meter};

const ROUNDS: usize = 11;
const UPDATES_IN_ROUND: u32 = 10;
const REFRESHES_IN_ROUND: usize = 2;
/// Longer than the bridge takes to fold events into one push.
const REST_MILLIS: u64 = 50;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let (mut calls, mut host) = (Calls::note(&desk), Host::with_large_transcript(&desk));
    let server = desk.tmux(&["display-message", "-p", "#{pid}"]).parse().unwrap();
    let processes = [host.bridge, host.open_pane(), server];
    let mut peers =
        [Peer::ccline, Peer::ccline_from_npm, Peer::ccstatusline].map(|peer| (peer(&desk), Samples::default()));
    // ccstatusline finds the last reply by its time, and many of those so far share a millisecond.
    host.transcript.reply();
    terminal.expect_spend(host.spend());
    // A first run writes its themes and fills the page cache.
    peers.iter_mut().for_each(|(peer, _)| _ = peer.refresh(&desk, &host.transcript));

    let (mut samples, mut floor) = (<[Samples; 6]>::default(), Samples::default());
    for _ in 0..ROUNDS {
        calls.take();
        let before = processes.map(meter::cpu);
        for _ in 0..UPDATES_IN_ROUND {
            host.transcript.tool_result(4_000);
            clock::pause(REST_MILLIS);
            host.transcript.reply();
            terminal.expect_spend(host.spend());
            clock::pause(REST_MILLIS);
        }
        let [bridge, pane, server] = [0, 1, 2].map(|index| meter::cpu(processes[index]) - before[index]);
        let tmux: Duration = calls.take().iter().map(|call| call.cpu).sum();
        let own = bridge + pane + tmux;
        for (samples, used) in samples.iter_mut().zip([own, own + server, bridge, pane, tmux, server]) {
            samples.add(used / UPDATES_IN_ROUND);
        }
        for _ in 0..REFRESHES_IN_ROUND {
            clock::pause(REST_MILLIS);
            desk.run(&["tmux", "set-option", "-g", "@floor", "1"]).success();
            floor.add(calls.take().pop().expect("the call was noted").cpu);
        }
        for (peer, samples) in &mut peers {
            (0..REFRESHES_IN_ROUND).for_each(|_| samples.add(peer.refresh(&desk, &host.transcript)));
        }
    }
    assert_eq!(desk.log(), "");

    let [own, with_server, parts @ ..] = samples.map(|samples| samples.median());
    let mut peers = peers.map(|(peer, samples)| (samples.median(), peer.name));
    peers.sort();
    let [(least, faster), (more, second), (most, slower)] = peers;
    vec![
        Row::versus("CPU per update: bridge, pane and tmux calls", own, faster, least).at_most(0.2),
        Row::versus("The same", own, second, more),
        Row::versus("The same", own, slower, most),
        Row::versus("A bare `tmux set-option`, the least for a push", floor.median(), faster, least),
        Row::versus("The same with the tmux server", with_server, faster, least),
        Row::new("Its parts: bridge / pane / tmux calls / tmux server", parts.map(time).join(" / ")),
    ]
}
