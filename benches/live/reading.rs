//! The bridge's processor time for a reading that moves the week a whole point, against that for a reply.

use pw::model::MINUTE;
use pw::os::system::now;
use pw::store::paths::Paths;
use pw::store::readings;

use crate::rig::host::Host;
use crate::rig::samples::Samples;
use crate::rig::table::Row;
use crate::rig::terminal::Terminal;
use crate::rig::{self, clock, meter, wire};

const ROUNDS: u32 = 9;
/// Long enough for all that follows either: the band's push, the bridge's question, and the start of a count.
/// Rounds must not keep step with the samples of the load, or those would all fall on one side.
const REST_MILLIS: u64 = 2250;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let mut terminal = Terminal::attach(&desk);
    let mut host = Host::with_short_history(&desk, 1);
    let (mut replies, mut moves) = (Samples::default(), Samples::default());
    let began = now();
    for round in 1..=ROUNDS {
        clock::pause(REST_MILLIS);
        let before = meter::cpu(host.bridge);
        host.transcript.reply();
        terminal.tokens_until(host.new_tokens());
        clock::pause(REST_MILLIS);
        let between = meter::cpu(host.bridge);
        wire::set_week(80 + round);
        host.measure();
        clock::pause(REST_MILLIS);
        replies.add(between - before);
        moves.add(meter::cpu(host.bridge) - between);
    }
    let paths = Paths { state: desk.state(), ..Paths::under(&desk.home) };
    let kept = readings::of_weeks(&paths, began - MINUTE..now()).unwrap();
    assert_eq!(kept.last().map(|(_, reading)| reading.percent), Some(f64::from(80 + ROUNDS)));
    wire::set_week(80);
    vec![
        Row::versus("The bridge's CPU for a reading that moves the week", moves.median(), "a reply", replies.median())
            .at_most(1.0),
    ]
}
