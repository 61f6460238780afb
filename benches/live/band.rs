//! `pw band`, as a status line of the user's own would run it, against the least that a program can cost.

use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::{self, meter};

const ROUNDS: usize = 500;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let hosts = [Host::with_short_history(&desk, 1), Host::with_long_history(&desk, 2)];
    let [short, long] = hosts.each_ref().map(|host| {
        let mut band = desk.command_in(&host.pane, desk.bin.join("pw"));
        band.arg("band");
        (band, format!("session: {}", rig::shown(host.new_tokens())))
    });
    let least = if cfg!(target_os = "macos") { "/usr/bin/true" } else { "/bin/true" };

    let (mut sides, mut times) = ([(desk.command(least), String::new()), short, long], <[Samples; 3]>::default());
    for _ in 0..ROUNDS {
        for ((command, expected), times) in sides.iter_mut().zip(&mut times) {
            let run = meter::run(command);
            assert!(run.printed.contains(&*expected), "no {expected:?} in {}", run.printed);
            times.add(run.wall);
        }
    }
    let [floor, short, long] = times.map(|times| times.median());
    [("short history", short), ("50,000 events", long)]
        .map(|(history, time)| {
            Row::versus(format!("`pw band`, {history}"), time, &format!("`{least}`"), floor).at_most(4.0)
        })
        .into()
}
