//! What one run of a program costs.

use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wait4::Wait4;

const MIB: f64 = (1 << 20) as f64;
/// The first argument of this program when it only measures another.
const FLAG: &str = "--measure";

/// Seconds, seconds on all cores together, and peak MiB.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

/// On Linux a child starts with its parent's peak of memory. So a fresh, small copy of this program starts the one that
/// is measured, and writes its cost to `figures`.
pub fn command(program: &Path, figures: &Path) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.arg(FLAG).arg(figures).arg(program);
    Ok(command)
}

pub fn read(figures: &Path) -> Result<Cost> {
    let [wall, cpu, memory] = serde_json::from_slice(&fs::read(figures)?)?;
    Ok(Cost { wall, cpu, memory })
}

/// `None` unless this process was started by [`command`].
pub fn measure_if_asked() -> Result<Option<ExitCode>> {
    let args: Vec<_> = env::args_os().skip(1).collect();
    let [flag, figures, program, args @ ..] = &args[..] else { return Ok(None) };
    if flag != FLAG {
        return Ok(None);
    }
    let began = Instant::now();
    let child = Command::new(program).args(args).spawn();
    let ended = child.with_context(|| format!("cannot start {}", program.display()))?.wait4()?;
    let (wall, used) = (began.elapsed().as_secs_f64(), ended.rusage);
    ensure!(ended.status.success(), "{} ended with {}", program.display(), ended.status);
    let cost = [wall, (used.utime + used.stime).as_secs_f64(), used.maxrss as f64 / MIB];
    fs::write(figures, serde_json::to_vec(&cost)?)?;
    Ok(Some(ExitCode::SUCCESS))
}
