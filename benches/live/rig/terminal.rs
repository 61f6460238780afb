//! A real tmux client on a pseudo-terminal, with the time at which each of its bytes arrived.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::process::Child;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::{Duration, Instant};

use rustix::fs::{Mode, OFlags};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::pty::{self, OpenptFlags};
use rustix::termios::{Winsize, tcsetwinsize};

use super::clock;
use crate::harness::Desk;

pub const COLUMNS: u16 = 160;
const ROWS: u16 = 50;
const BAND_ROWS: usize = 2;
const DEADLINE: Duration = Duration::from_secs(60);

#[derive(Clone, Copy, Debug)]
pub enum Area {
    Screen,
    /// All above the status line, where a host prints nothing.
    Panes,
    StatusLine,
    Band,
}

pub struct Terminal {
    client: Child,
    output: Receiver<(Instant, Vec<u8>)>,
    emulator: vt100::Parser,
    drawn_at: Instant,
}

impl Terminal {
    pub fn attach(desk: &Desk) -> Self {
        Self::attach_to(desk, "main")
    }

    pub fn attach_to(desk: &Desk, session: &str) -> Self {
        desk.start_tmux(COLUMNS);
        let master = pty::openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        fcntl_setfd(&master, FdFlags::CLOEXEC).unwrap();
        let name = pty::grantpt(&master).and_then(|()| pty::unlockpt(&master)).and_then(|()| pty::ptsname(&master, []));
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(OsStr::from_bytes(name.unwrap().as_bytes()), flags, Mode::empty()).unwrap();
        tcsetwinsize(&slave, Winsize { ws_row: ROWS, ws_col: COLUMNS, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();

        let mut tmux = desk.command("tmux");
        tmux.args(["-u", "-T", "RGB", "attach", "-t", session]).stdin(slave.try_clone().unwrap()).stdout(slave);
        let (client, (sender, output)) = (tmux.spawn().unwrap(), mpsc::channel());
        thread::spawn(move || {
            let (mut master, mut piece) = (File::from(master), [0; 1 << 14]);
            while let Ok(length @ 1..) = master.read(&mut piece) {
                sender.send((Instant::now(), piece[..length].to_vec())).ok();
            }
        });
        Self { client, output, emulator: vt100::Parser::new(ROWS, COLUMNS, 0), drawn_at: Instant::now() }
    }

    /// Waits for each text to be in its area, and returns when it got there.
    #[track_caller]
    pub fn expect<const N: usize>(&mut self, texts: [(Area, &str); N]) -> [Instant; N] {
        let mut times = [None; N];
        self.until(&format!("{texts:?}"), |terminal| {
            for ((area, text), time) in texts.iter().zip(&mut times) {
                *time = time.or_else(|| terminal.shows(*area, text).then_some(terminal.drawn_at));
            }
            times.iter().all(Option::is_some)
        });
        times.map(Option::unwrap)
    }

    /// Waits for a session's new tokens to be in the band and in the pane's fourth tab, and returns when it got to each.
    #[track_caller]
    pub fn expect_tokens(&mut self, tokens: u64) -> [Instant; 2] {
        let figure = super::shown(tokens);
        self.expect([(Area::Band, &format!("session: {figure}")), (Area::Panes, &figure)])
    }

    /// Each count of new tokens that the band has shown, with when, up to this one.
    #[track_caller]
    pub fn tokens_until(&mut self, last: u64) -> Vec<(Instant, u64)> {
        let mut shown = Vec::new();
        self.until(&format!("{last} new tokens"), |terminal| {
            let figure = |row: String| row.split_once("session: ")?.1.split(' ').next()?.replace(',', "").parse().ok();
            let tokens = terminal.rows(Area::Band).find_map(figure);
            shown.extend(tokens.map(|tokens| (terminal.drawn_at, tokens)));
            tokens == Some(last)
        });
        shown
    }

    /// How many times tmux has sent this text since it was last asked.
    pub fn times_sent(&mut self, text: &str) -> usize {
        let bytes: Vec<u8> = self.output.try_iter().flat_map(|(_, bytes)| bytes).collect();
        self.emulator.process(&bytes);
        String::from_utf8_lossy(&bytes).matches(text).count()
    }

    #[track_caller]
    pub fn expect_gone(&mut self, area: Area, text: &str) {
        self.until(&format!("{text:?} to go"), |terminal| !terminal.shows(area, text));
    }

    fn shows(&self, area: Area, text: &str) -> bool {
        self.rows(area).any(|row| row.contains(text))
    }

    fn rows(&self, area: Area) -> impl Iterator<Item = String> {
        let status = usize::from(ROWS) - BAND_ROWS - 1;
        let (first, count) = match area {
            Area::Screen => (0, ROWS.into()),
            Area::Panes => (0, status),
            Area::StatusLine => (status, 1),
            Area::Band => (status + 1, BAND_ROWS),
        };
        self.emulator.screen().rows(0, COLUMNS).skip(first).take(count)
    }

    #[track_caller]
    fn until(&mut self, what: &str, mut is_there: impl FnMut(&Self) -> bool) {
        let began = Instant::now();
        while !is_there(self) {
            clock::stop_if_interrupted();
            assert!(began.elapsed() < DEADLINE, "gave up waiting for {what}\n{}", self.emulator.screen().contents());
            if let Ok((at, bytes)) = self.output.recv_timeout(clock::SLICE) {
                self.emulator.process(&bytes);
                self.drawn_at = at;
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        self.client.kill().and_then(|()| self.client.wait()).ok();
    }
}
