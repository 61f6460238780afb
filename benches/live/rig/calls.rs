//! Every call that pw makes to tmux, with its processor time.
//!
//! No system gives a live process's time in its children finely enough. So this program takes tmux's place on the
//! desk's `PATH`, runs the real one and notes what that used. It delays each call, so no wall time is taken with it.

use std::env;
use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::os::unix::process::parent_id;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use wait4::Wait4;

use crate::harness::Desk;

const REAL: &str = "real/tmux";
const LOG: &str = "tmux-calls";

pub struct Call {
    pub caller: u32,
    pub cpu: Duration,
}

pub struct Calls {
    log: PathBuf,
    taken: usize,
}

impl Calls {
    pub fn note(desk: &Desk) -> Self {
        let (link, real) = (desk.bin.join("tmux"), desk.root.join(REAL));
        fs::create_dir_all(real.parent().unwrap()).unwrap();
        fs::rename(&link, real).unwrap();
        symlink(env::current_exe().unwrap(), link).unwrap();
        Self { log: desk.write(desk.root.join(LOG), ""), taken: 0 }
    }

    /// Those that have ended since it was last asked.
    pub fn take(&mut self) -> Vec<Call> {
        let log = fs::read_to_string(&self.log).unwrap();
        let lines = log.split_inclusive('\n').skip(self.taken).filter_map(|line| line.strip_suffix('\n'));
        let call = |line: &str| {
            let (caller, micros) = line.split_once(' ').unwrap();
            Call { caller: caller.parse().unwrap(), cpu: Duration::from_micros(micros.parse().unwrap()) }
        };
        let calls: Vec<Call> = lines.map(call).collect();
        self.taken += calls.len();
        calls
    }
}

/// Does tmux's job, if this program was started under that name.
pub fn stand_in_for_tmux() -> Option<ExitCode> {
    let mut args = env::args_os();
    args.next().filter(|name| Path::new(name).ends_with("tmux"))?;
    let root = PathBuf::from(env::var_os("TMUX_TMPDIR").expect("only a desk has this link"));
    let ended = Command::new(root.join(REAL)).args(args).spawn().and_then(Wait4::wait4).unwrap();
    let line = format!("{} {}\n", parent_id(), (ended.rusage.utime + ended.rusage.stime).as_micros());
    File::options().append(true).open(root.join(LOG)).and_then(|mut log| log.write_all(line.as_bytes())).unwrap();
    Some(if ended.status.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
