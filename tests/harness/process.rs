//! Finds a desk's processes, so that tests signal no others.

use std::ffi::OsString;
use std::iter::successors;
use std::{fs, thread};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};
use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System, UpdateKind};

use super::desk::Desk;
use super::wait::poll;

struct Running {
    pid: u32,
    name: OsString,
    argv: Vec<OsString>,
}

impl Desk {
    pub fn claude_pids(&self) -> Vec<u32> {
        self.pids(|process| process.name == "claude")
    }

    pub fn pw_pids(&self) -> Vec<u32> {
        self.pids(|process| process.name == "pw")
    }

    /// The processes of one subcommand, such as `bridge`.
    pub fn pw_pids_of(&self, subcommand: &str) -> Vec<u32> {
        self.pids(|process| process.name == "pw" && process.argv.get(1).is_some_and(|word| word == subcommand))
    }

    pub fn all_pids(&self) -> Vec<u32> {
        self.pids(|_| true)
    }

    #[track_caller]
    pub fn signal(&self, pid: u32, signal: Signal) {
        assert!(self.all_pids().contains(&pid), "{pid} is not a running process of this desk");
        send(pid, signal).unwrap();
    }

    /// Ends every process at one instant: none sees another go.
    pub fn cut_power(&self) {
        self.all_pids().into_iter().for_each(|pid| _ = send(pid, Signal::STOP));
        self.kill_processes();
    }

    /// Kills both tmux servers and all the rest. Asking them to stop would hang on one that a test has frozen.
    pub(super) fn kill_processes(&self) {
        let gone = poll(|| {
            let pids = self.all_pids();
            for &pid in &pids {
                // It may have ended with its parent.
                send(pid, Signal::KILL).ok();
            }
            pids.is_empty().then_some(())
        });
        assert!(gone.is_some() || thread::panicking(), "processes outlive the desk: {:?}", self.all_pids());
    }

    fn pids(&self, wanted: impl Fn(&Running) -> bool) -> Vec<u32> {
        let list = || -> Vec<_> { self.processes().into_iter().filter(&wanted).map(|process| process.pid).collect() };
        // One listing can miss both a process that ends and the one that it has just started.
        let mut pids = Some(list()).filter(|pids| !pids.is_empty()).unwrap_or_else(list);
        pids.sort_unstable();
        pids
    }

    /// The live processes that have the desk's environment, and their descendants.
    fn processes(&self) -> Vec<Running> {
        let mut system = System::new().expect("cannot list processes");
        let details =
            ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always).with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);

        // Two marks, since a test may change either variable.
        let marks = [format!("HOME={}", self.home.display()), format!("TMUX_TMPDIR={}", self.root.display())];
        let marks = marks.map(OsString::from);
        let marked = |process: &Process| process.environ().iter().any(|entry| marks.contains(entry));
        let is_below_marked =
            |process| successors(Some(process), |child: &&Process| system.process(child.parent()?)).any(marked);
        // A process that is ending has lost its environment, and for a while still has its id and its locks.
        let mut known = self.known_processes.lock().unwrap();
        let identity = |process: &Process| (process.pid().as_u32(), process.start_time());
        known.extend(system.processes().values().filter(|process| is_below_marked(*process)).map(identity));
        let owned = system.processes().values().filter(|process| known.contains(&identity(process)));
        owned
            .filter(|process| !has_ended(process))
            .map(|process| Running {
                pid: process.pid().as_u32(),
                name: process.name().to_owned(),
                argv: process.cmd().to_vec(),
            })
            .collect()
    }
}

fn send(pid: u32, signal: Signal) -> rustix::io::Result<()> {
    kill_process(Pid::from_raw(pid.cast_signed()).expect("no process has id 0"), signal)
}

/// On Linux a process shows as a zombie once its first thread has ended, while the others still hold its files.
fn has_ended(process: &Process) -> bool {
    let threads = || fs::read_dir(format!("/proc/{}/task", process.pid())).map_or(0, Iterator::count);
    process.status() == ProcessStatus::Zombie && threads() <= 1
}
