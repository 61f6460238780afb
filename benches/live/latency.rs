//! From a line in the transcript, or a fact on the wire, to the bytes that an attached client receives.

use std::time::{Duration, Instant};

use crate::dice::Dice;
use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::{Row, time};
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const ROUNDS: usize = 60;
const TARGET: Duration = Duration::from_millis(50);
const SOURCES: [&str; 3] = ["Transcript line", "Wire event", "Second line of a burst"];

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let (mut terminal, mut host) = (Terminal::attach(&desk), Host::with_large_transcript(&desk));
    host.open_pane();
    terminal.expect_tokens(host.new_tokens());

    // Long enough for the bridge to take events as separate, and uneven, so as not to fall in step with a timer.
    let mut dice = Dice::new(1);
    let mut rest = || clock::pause(300 + dice.below(20));
    let (mut floor, mut delays) = (Samples::default(), <[[Samples; 2]; 3]>::default());
    for round in 0..ROUNDS {
        let [line, fact, burst] = &mut delays;
        rest();
        time_to_screen(&mut terminal, &mut host, line, |host| host.transcript.reply());
        time_to_screen(&mut terminal, &mut host, burst, |host| host.transcript.reply());

        host.launch_agent();
        rest();
        let (text, began) = (format!("floor {round}."), Instant::now());
        meter::run(desk.command(desk.bin.join("tmux")).args(["set-option", "-g", "@floor", &text]));
        let [arrived] = terminal.expect([(Area::StatusLine, &text)]);
        floor.add(arrived - began);

        rest();
        time_to_screen(&mut terminal, &mut host, fact, Host::end_agent);
    }
    assert_eq!(desk.log(), "");

    let both = |samples: &Samples| format!("{} / {}", time(samples.median()), time(samples.percentile(95)));
    let mut rows = Vec::new();
    for (source, delays) in SOURCES.into_iter().zip(&delays) {
        for (place, delay) in ["band", "pane"].into_iter().zip(delays) {
            let ratio = delay.percentile(95).div_duration_f64(floor.percentile(95));
            rows.push(
                Row::new(format!("{source} to {place}, p50 / p95"), both(delay))
                    .beside(format!("`tmux set-option`: {}", both(&floor)), Some(ratio))
                    .target(format!("p95 under {TARGET:?}"), delay.percentile(95) < TARGET),
            );
        }
    }
    rows
}

fn time_to_screen<'a>(
    terminal: &mut Terminal,
    host: &mut Host<'a>,
    delays: &mut [Samples; 2],
    event: fn(&mut Host<'a>),
) {
    let began = Instant::now();
    event(host);
    for (delay, arrived) in delays.iter_mut().zip(terminal.expect_tokens(host.new_tokens())) {
        assert!(arrived > began, "the figure was on the screen before its event");
        delay.add(arrived - began);
    }
}
