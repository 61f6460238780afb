//! The machine: its clock, its load and its processes.

use std::path::{self, Path, PathBuf};
use std::time::{Duration, Instant};
use std::{env, thread};

use chrono::Utc;
use sysinfo::{MemoryRefreshKind, Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use crate::model::live::machine::{Load, SAMPLE_EVERY};
use crate::model::{Millis, SECOND};

/// A process's start is worked out from the machine's, which moves a little as the clock is adjusted.
const START_KNOWN_WITHIN: Millis = 5 * SECOND;

pub fn now() -> Millis {
    Utc::now().timestamp_millis()
}

pub fn is_alive(pid: u32) -> bool {
    let pid = i32::try_from(pid).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}

/// One that nobody has reaped yet has ended.
pub fn has_ended(pid: u32) -> bool {
    look_at(pid, Process::status).is_none_or(|status| status == ProcessStatus::Zombie)
}

/// Says whether the process ended within the time.
pub fn wait_for_end(pid: u32, patience: Duration) -> bool {
    wait_until(patience, || has_ended(pid))
}

/// For short waits on other processes. Says whether the condition came true in time.
pub fn wait_until(patience: Duration, mut is_true: impl FnMut() -> bool) -> bool {
    let began = Instant::now();
    while !is_true() {
        if began.elapsed() >= patience {
            return false;
        }
        thread::sleep(Duration::from_millis(5));
    }
    true
}

/// A process, its parent, and so on.
pub fn lineage(pid: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(pid), |pid| look_at(*pid, Process::parent).flatten().map(Pid::as_u32)).take(64)
}

/// To the second.
pub fn started_at(pid: u32) -> Option<Millis> {
    look_at(pid, |process| process.start_time() as Millis * SECOND)
}

/// Whether the process that had this id at that time still runs. Ids come round again, above all after a restart.
pub fn has_run_since(pid: u32, at: Millis) -> bool {
    !has_ended(pid) && started_at(pid).is_some_and(|start| start <= at + START_KNOWN_WITHIN)
}

fn look_at<T>(pid: u32, read: impl FnOnce(&Process) -> T) -> Option<T> {
    let (mut system, pid) = (System::new().ok()?, Pid::from_u32(pid));
    system.refresh_processes_specifics(
        ProcessesToUpdate::Some(&[pid]),
        false,
        ProcessRefreshKind::nothing().without_tasks(),
    );
    system.process(pid).map(read)
}

/// This program by the path that is likeliest to outlast an upgrade: a link to it rather than the file itself.
pub fn own_program() -> PathBuf {
    let on_path: Vec<PathBuf> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    let called = env::args_os().next().and_then(|name| path::absolute(name).ok());
    // If an upgrade has removed this file, the name that it was called by may lead to the new one.
    let Ok(file) = env::current_exe().and_then(|path| path.canonicalize()) else {
        return called.filter(|path| path.is_file()).unwrap_or_else(|| "pw".into());
    };
    let is_this = |path: &Path| path.is_absolute() && path.canonicalize().is_ok_and(|target| target == file);
    let names: Vec<PathBuf> =
        on_path.iter().map(|folder| folder.join("pw")).chain(called).filter(|path| is_this(path)).collect();
    names.iter().find(|name| **name != file).cloned().unwrap_or(file)
}

/// Reads CPU and RAM. CPU use is the difference between two looks.
#[derive(Default)]
pub struct Sampler {
    last: Option<(Millis, System)>,
}

impl Sampler {
    /// How long after a first look the second can be taken.
    pub const SETTLES_IN: Millis = 250;

    /// `None` if this was only a first look.
    pub fn look(&mut self, now: Millis) -> Option<Load> {
        let recent = self.last.take().filter(|(at, _)| (0..=2 * SAMPLE_EVERY).contains(&(now - at)));
        let is_first = recent.is_none();
        let mut system = recent.map(|(_, system)| system).or_else(|| System::new().ok())?;
        system.refresh_cpu_usage();
        system.refresh_memory_specifics(MemoryRefreshKind::nothing().with_ram());
        let ram = system.used_memory() as f64 * 100.0 / system.total_memory().max(1) as f64;
        let load = Load { cpu: system.global_cpu_usage().into(), ram };
        self.last = Some((now, system));
        (!is_first).then_some(load)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_process_is_alive_until_it_is_reaped_and_descends_from_its_parent() {
        let mut child = std::process::Command::new("sleep").arg("60").spawn().unwrap();
        assert!(is_alive(child.id()));
        assert_eq!(lineage(child.id()).take(2).collect::<Vec<_>>(), [child.id(), std::process::id()]);
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!is_alive(child.id()) && !is_alive(0) && !is_alive(u32::MAX));
    }

    #[test]
    fn a_load_takes_two_looks_close_together() {
        let mut sampler = Sampler::default();
        assert_eq!(sampler.look(0), None);
        assert!(sampler.look(SAMPLE_EVERY).is_some_and(|load| load.ram > 0.0 && load.ram <= 100.0));
        assert_eq!(sampler.look(10 * SAMPLE_EVERY), None);
    }
}
