//! Ten replies a second: how far the band falls behind, what another client suffers, and all the processor time.

use std::time::{Duration, Instant};

use crate::rig::calls::Calls;
use crate::rig::host::Host;
use crate::rig::peers::Peer;
use crate::rig::samples::Samples;
use crate::rig::table::{Row, digits, time};
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const REPLIES: u32 = 200;
const EVERY: Duration = Duration::from_millis(100);
const MOST_BEHIND: Duration = Duration::from_secs(1);
/// In the other client's pane, and so sent to it again only when its whole screen is redrawn.
const BYSTANDER: &str = "bystander";

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let (mut calls, mut host) = (Calls::note(&desk), Host::with_large_transcript(&desk));
    let processes = [host.bridge, host.open_pane(), rig::server(&desk)];
    desk.tmux(&["new-session", "-d", "-s", "other", "-n", "other", &format!("echo {BYSTANDER}; exec sleep 600")]);
    let mut other = Terminal::attach_to(&desk, "other");
    other.expect([(Area::Panes, BYSTANDER)]);
    terminal.expect_tokens(host.new_tokens());
    clock::pause(2000);
    other.times_sent(BYSTANDER);
    calls.take();

    let (before, began, mut replies) = (processes.map(meter::cpu), Instant::now(), Vec::new());
    for reply in 1..=REPLIES {
        let at = Instant::now();
        host.transcript.reply();
        replies.push((at, host.new_tokens()));
        clock::pause((began + EVERY * reply).saturating_duration_since(Instant::now()).as_millis() as u64);
    }
    let (redraws, seconds) = (other.times_sent(BYSTANDER), began.elapsed().as_secs_f64());
    let shown = terminal.tokens_until(host.new_tokens());
    host.expect_pushed();
    let [bridge, pane, server] = [0, 1, 2].map(|index| meter::cpu(processes[index]) - before[index]);
    let pushes: Vec<_> = calls.take().into_iter().filter(|call| call.caller == host.bridge).collect();
    let parts = [bridge, pane, pushes.iter().map(|call| call.cpu).sum(), server];
    assert_eq!(desk.log(), "");

    let (mut peer, mut refreshes) = (Peer::ccline(&desk), Samples::default());
    (0..21).for_each(|_| refreshes.add(peer.refresh(&desk, &host.transcript)));
    let wait_of = |(at, tokens): &(Instant, u64)| shown.iter().find(|(_, shown)| shown >= tokens).unwrap().0 - *at;
    let behind = replies.iter().map(wait_of).max().unwrap();
    let redraws_a_second = redraws as f64 / seconds;
    vec![
        Row::new("Ten replies a second: the band's longest delay", time(behind))
            .target("at most 1 s", behind <= MOST_BEHIND),
        Row::new("Redraws of an unrelated client", format!("{} a second", digits(redraws_a_second)))
            .target("at most 1", redraws_a_second <= 1.0),
        Row::versus(
            format!("All CPU for {REPLIES} replies, in {} pushes", pushes.len()),
            parts.iter().sum(),
            peer.name,
            refreshes.median() * REPLIES,
        )
        .at_most(0.2),
        Row::new("Its parts: bridge / pane / tmux calls / tmux server", parts.map(time).join(" / ")),
    ]
}
