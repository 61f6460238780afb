//! The processor time of a lone update of band and pane, against one refresh of other status lines.

use std::time::Duration;

use crate::rig::calls::Calls;
use crate::rig::host::Host;
use crate::rig::peers::Peer;
use crate::rig::samples::Samples;
use crate::rig::table::{Row, time};
use crate::rig::terminal::Terminal;
use crate::rig::{self, clock, meter};

const ROUNDS: usize = 11;
const UPDATES_IN_ROUND: u32 = 4;
const REFRESHES_IN_ROUND: usize = 2;
/// Two of these keep updates over a second apart, so that each is pushed whole, with the options for themes.
const REST_MILLIS: u64 = 550;
/// What a push may cost beyond the floor, as a share of the fastest peer's refresh. Each push has to start a tmux
/// client, so this holds pw where it stands: 0.33, and a fifth for the difference between runs.
const MOST_OVER_FLOOR: f64 = 0.4;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let (mut calls, mut host) = (Calls::note(&desk), Host::with_large_transcript(&desk));
    let server = rig::server(&desk);
    let processes = [host.bridge, host.open_pane(), server];
    let mut peers =
        [Peer::ccline, Peer::ccline_from_npm, Peer::ccstatusline].map(|peer| (peer(&desk), Samples::default()));
    // ccstatusline finds the last reply by its time, and many of those so far share a millisecond.
    host.transcript.reply();
    terminal.expect_tokens(host.new_tokens());
    // A first run writes its themes and fills the page cache.
    peers.iter_mut().for_each(|(peer, _)| _ = peer.refresh(&desk, &host.transcript));

    let (mut samples, mut floor) = (<[Samples; 6]>::default(), <[Samples; 2]>::default());
    for _ in 0..ROUNDS {
        calls.take();
        let before = processes.map(meter::cpu);
        for _ in 0..UPDATES_IN_ROUND {
            host.transcript.tool_result(4_000);
            clock::pause(REST_MILLIS);
            host.transcript.reply();
            terminal.expect_tokens(host.new_tokens());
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
            let before = meter::cpu(processes[2]);
            desk.run(&["tmux", "set-option", "-g", "@floor", "1"]).success();
            let client = calls.take().pop().expect("the call was noted").cpu;
            clock::pause(50);
            floor[0].add(client);
            floor[1].add(client + meter::cpu(processes[2]) - before);
        }
        for (peer, samples) in &mut peers {
            for _ in 0..REFRESHES_IN_ROUND {
                // As for pw: work takes longer on a processor that has been at rest.
                clock::pause(REST_MILLIS);
                samples.add(peer.refresh(&desk, &host.transcript));
            }
        }
    }
    assert_eq!(desk.log(), "");

    let [own, with_server, parts @ ..] = samples.map(|samples| samples.median());
    let mut peers = peers.map(|(peer, samples)| (samples.median(), peer.name));
    peers.sort();
    let [(least, faster), (more, second), (most, slower)] = peers;
    let [floor, floor_with_server] = floor.map(|samples| samples.median());
    vec![
        Row::versus("CPU for a lone update: bridge, pane and tmux calls", own, faster, least),
        Row::versus("The same", own, second, more),
        Row::versus("The same", own, slower, most),
        Row::versus("The floor: a bare `tmux set-option`", floor, faster, least),
        Row::versus("A lone update, less the floor", own.saturating_sub(floor), faster, least).at_most(MOST_OVER_FLOOR),
        Row::versus("A lone update with the tmux server", with_server, faster, least),
        Row::versus("The floor with the tmux server", floor_with_server, faster, least),
        Row::new("Its parts: bridge / pane / tmux calls / tmux server", parts.map(time).join(" / ")),
    ]
}
