//! Whether the tmux server grows with a session's replies. `PW_TEST_TMUX` picks the version.

use pw::tmux::Tmux;
use pw::tmux::band::{Values, drawn};
use pw::tmux::push::{PaneBand, Update};

use crate::rig::host::Host;
use crate::rig::table::Row;
use crate::rig::terminal::{Area, Terminal};
use crate::rig::{self, clock, meter};

const REPLIES: u64 = 2_000;
/// Enough to fill the server's log of messages, which then stays at its limit.
const WARM_UP: u64 = 500;
/// A leak of 128 bytes a reply would pass it.
const MOST_KIB: i64 = 250;
/// That version keeps some 130 bytes of every script that it reads, whatever the script does.
const MOST_KIB_FOR_PUSHES_ON_3_2A: i64 = 280;

pub fn run() -> Vec<Row> {
    let desk = rig::desk();
    let (mut terminal, mut host) = (Terminal::attach(&desk), Host::with_short_history(&desk, 1));
    let server = rig::server(&desk);
    let growth = |name: &str, most_kib: i64, work: &mut dyn FnMut()| {
        let before = meter::rss(server);
        work();
        let kib = (meter::rss(server) as i64 - before as i64) / 1024;
        Row::new(format!("Growth of the tmux server over {REPLIES} {name}"), format!("{kib} KiB"))
            .beside(format!("{}, from {} KiB", desk.tmux(&["-V"]), before / 1024), None)
            .target(format!("under {most_kib} KiB"), kib < most_kib)
    };

    // A bridge folds a stream into few pushes, which would hide a leak. So its own code first makes one for each reply.
    let tmux = Tmux::at(&desk.tmux(&["display-message", "-p", "#{socket_path}"]));
    let pane = desk.new_window();
    let mut band = PaneBand::start(&tmux, &pane).unwrap().unwrap();
    let mut push = |reply: u64| {
        let rows = drawn(&["top", "low"], |width| vec![format!("{:.<width$}", format!("reply {reply}")).into(); 2]);
        let figures = ["context", "spend", "cost"].map(|name| (name.to_owned(), reply.to_string()));
        let options = Values::from_iter(figures.into_iter().chain([("host".to_owned(), "1".to_owned())]));
        let update = Update { rows: &rows, options: reply.is_multiple_of(2).then_some(&options), used_at: None };
        assert!(band.push(&update).unwrap());
        terminal.expect([(Area::Band, &format!("reply {reply}."))]);
    };
    (0..WARM_UP).for_each(&mut push);
    let most_kib = if desk.tmux_version().contains("3.2a") { MOST_KIB_FOR_PUSHES_ON_3_2A } else { MOST_KIB };
    let pushed = growth("pushes", most_kib, &mut || (WARM_UP..WARM_UP + REPLIES).for_each(&mut push));
    desk.tmux(&["kill-pane", "-t", &pane]);

    let streamed = growth("replies", MOST_KIB, &mut || {
        for _ in 0..REPLIES {
            host.transcript.reply();
            clock::pause(10);
        }
        terminal.tokens_until(host.new_tokens());
    });
    assert_eq!(desk.log(), "");
    vec![pushed, streamed]
}
