//! The processor time and the memory that processes use.

use std::fs;
use std::io::Read;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};
use wait4::Wait4;

use super::clock;

/// One run of a program, to its end.
pub struct Run {
    pub wall: Duration,
    /// With that of the children that it waited for.
    pub cpu: Duration,
    pub printed: String,
}

/// The program must be named by its path, or the time includes a `fork` of this process.
pub fn run(command: &mut Command) -> Run {
    clock::stop_if_interrupted();
    let (began, mut printed) = (Instant::now(), String::new());
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    child.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    let ended = child.wait4().unwrap();
    let wall = began.elapsed();
    assert!(ended.status.success(), "{command:?} ended with {}\n{printed}", ended.status);
    Run { wall, cpu: ended.rusage.utime + ended.rusage.stime, printed }
}

/// What a live process has used so far, without its children: to the nanosecond on Linux, else to the millisecond.
pub fn cpu(pid: u32) -> Duration {
    #[cfg(target_os = "linux")]
    {
        let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
        // SAFETY: each call only writes to the local variable that it is given.
        let is_read = unsafe {
            libc::clock_getcpuclockid(pid.cast_signed(), &mut clock) == 0 && libc::clock_gettime(clock, &mut time) == 0
        };
        if is_read {
            return Duration::new(time.tv_sec as u64, time.tv_nsec as u32);
        }
    }
    Duration::from_millis(look_at(pid, Process::accumulated_cpu_time))
}

/// Resident bytes. Pages that processes share, such as their code, count in full for each.
pub fn rss(pid: u32) -> u64 {
    look_at(pid, Process::memory)
}

/// Resident bytes, with each shared page divided among its users. Only Linux tells.
pub fn pss(pid: u32) -> Option<u64> {
    let totals = fs::read_to_string(format!("/proc/{pid}/smaps_rollup")).ok()?;
    let kib = totals.lines().find_map(|line| line.strip_prefix("Pss:")?.strip_suffix("kB"))?;
    Some(kib.trim().parse::<u64>().ok()? << 10)
}

fn look_at(pid: u32, read: fn(&Process) -> u64) -> u64 {
    let (mut system, pid) = (System::new().unwrap(), Pid::from_u32(pid));
    let details = ProcessRefreshKind::nothing().without_tasks().with_cpu().with_memory();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, details);
    read(system.process(pid).unwrap_or_else(|| panic!("process {pid} has ended")))
}
