//! What bridge and pane use while nothing happens, with every feature on and a break counting down.

use std::time::{Duration, Instant};

use crate::rig::calls::Calls;
use crate::rig::host::Host;
use crate::rig::table::{Row, digits};
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const SECONDS: u64 = 60;
/// For the chores that follow a session's start.
const SETTLE_MILLIS: u64 = 3000;
const MOST_PERCENT: f64 = 0.1;
const MOST_MIB: f64 = 20.0;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    #[cfg(target_os = "linux")]
    forget_cached_pages(&desk.bin.join("pw"));
    rig::switch_everything_on(&desk);
    let mut terminal = Terminal::attach(&desk);
    let (mut calls, mut host) = (Calls::note(&desk), Host::with_large_transcript(&desk));
    while host.transcript.context < 160_000 {
        host.transcript.reply();
    }
    let processes = [host.bridge, host.open_pane()];
    let server = rig::server(&desk);
    // The countdown takes the place of the tokens in the band.
    terminal.expect([(Area::Panes, &rig::shown(host.new_tokens()))]);
    clock::pause(SETTLE_MILLIS);

    let used = || (processes.map(meter::cpu).iter().sum::<Duration>(), meter::cpu(server));
    calls.take();
    let (before, began) = (used(), Instant::now());
    clock::pause(SECONDS * 1000);
    let (after, passed, calls) = (used(), began.elapsed(), calls.take());
    let percent = |cpu: Duration| 100.0 * cpu.div_duration_f64(passed);
    let in_server = percent(after.1 - before.1);
    let all = in_server + percent(after.0 - before.0 + calls.iter().map(|call| call.cpu).sum());
    let memory = [("PSS", processes.map(meter::pss)), ("RSS", processes.map(|pid| Some(meter::rss(pid))))];

    let band = desk.pw_in(&host.pane, &["band"]).success();
    assert!(band.contains("compacts in"), "no break was counting down:\n{band}");
    // Both were only idle, not stuck.
    host.transcript.reply();
    terminal.expect([(Area::Panes, &rig::shown(host.new_tokens()))]);
    assert_eq!(desk.log(), "");

    let name = format!("Idle CPU over {SECONDS} s: bridge, pane, {} tmux calls and the tmux server", calls.len());
    let cpu = Row::new(name, format!("{}% of a core", digits(all)))
        .beside(format!("the server alone: {}%", digits(in_server)), None)
        .target(format!("under {MOST_PERCENT}%"), all < MOST_PERCENT);
    let memory = memory.into_iter().filter_map(|(kind, [bridge, pane])| {
        let [bridge, pane] = [bridge?, pane?].map(|bytes| bytes as f64 / f64::from(1 << 20));
        let figure = format!("{} MiB ({} + {})", digits(bridge + pane), digits(bridge), digits(pane));
        let row = Row::new(format!("Idle {kind}: bridge + pane"), figure);
        Some(row.target(format!("under {MOST_MIB} MiB"), bridge + pane < MOST_MIB))
    });
    [cpu].into_iter().chain(memory).collect()
}

/// Linux caches a file that was just written in large pieces, and maps a piece whole where one page of it is used. On any
/// later day a program is read from the disk, and that is what is measured.
#[cfg(target_os = "linux")]
fn forget_cached_pages(program: &std::path::Path) {
    let file = std::fs::File::open(program).unwrap();
    file.sync_all().unwrap();
    rustix::fs::fadvise(&file, 0, None, rustix::fs::Advice::DontNeed).unwrap();
}
