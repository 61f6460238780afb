//! `pw report` beside ccusage, on a generated account. It fails if a total is wrong or a target is missed.
//!
//!     cargo bench --bench report                  1 GB
//!     cargo bench --bench report -- --scale       and then pw alone on 10 GB

#[allow(dead_code)]
#[path = "live/rig/clock.rs"]
mod clock;
#[path = "../tests/corpus/mod.rs"]
mod corpus;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use corpus::Truth;
use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

const SEED: u64 = 1;
const MIB: f64 = (1 << 20) as f64;

#[derive(Parser)]
struct Options {
    /// The size of the corpus
    #[arg(long, default_value_t = 1000)]
    megabytes: u64,
    /// Also run pw on ten times as much, which needs that much free disk, and memory to cache it
    #[arg(long)]
    scale: bool,
    /// Each figure is the median of this many runs
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Seconds, seconds on all cores together, and peak MiB. On Linux a child starts with its parent's peak, so the last
/// never reads below this program's own, some 30 MiB.
#[derive(Clone, Copy)]
struct Cost {
    wall: f64,
    cpu: f64,
    memory: f64,
}

/// A home that holds a corpus, and is removed with it.
struct Account {
    home: TempDir,
    truth: Truth,
}

impl Account {
    fn generate(megabytes: u64) -> Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let truth = corpus::generate(&home.path().join(".claude"), SEED, megabytes * 1_000_000);
        // Otherwise the first runs would compete with the writing of the corpus.
        rustix::fs::sync();
        let Truth { bytes, files, requests, .. } = truth;
        println!("\n{:.2} GB in {files} files, {requests} requests", bytes as f64 / 1e9);
        Ok(Self { home, truth })
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    /// Runs a daily report, and checks each of its days against the truth.
    fn run(&self, program: &Path, args: &[&str]) -> Result<Cost> {
        clock::stop_if_interrupted();
        let mut command = Command::new(program);
        command.args(args).env_clear().current_dir(self.home.path()).env("TZ", "UTC");
        command.env("HOME", self.home.path()).env("XDG_STATE_HOME", self.path("state"));
        command.stdin(Stdio::null()).stdout(File::create(self.path("report.json"))?);
        let began = Instant::now();
        let ended = command.spawn().with_context(|| format!("cannot start {}", program.display()))?.wait4()?;
        let wall = began.elapsed().as_secs_f64();

        ensure!(ended.status.success(), "{} ended with {}", program.display(), ended.status);
        let report: Value = serde_json::from_slice(&fs::read(self.path("report.json"))?)?;
        let (total, days) = (corpus::tokens(&report["totals"]), corpus::rows(&report["daily"], "date"));
        ensure!(total == self.truth.total, "{} counted {total:?}, not {:?}", program.display(), self.truth.total);
        ensure!(days == self.truth.days, "{} put tokens on the wrong days", program.display());
        let used = ended.rusage;
        Ok(Cost { wall, cpu: (used.utime + used.stime).as_secs_f64(), memory: used.maxrss as f64 / MIB })
    }

    /// With an empty ledger, and then with the one that this run left.
    fn pw_twice(&self) -> Result<[Cost; 2]> {
        let pw = || self.run(Path::new(env!("CARGO_BIN_EXE_pw")), &["report", "daily", "--json"]);
        let costs = [pw()?, pw()?];
        fs::remove_dir_all(self.path("state"))?;
        Ok(costs)
    }
}

/// Prints the median of each contender. They take turns, so that a change in the machine's load falls on all alike.
fn race<const N: usize>(names: [&str; N], rounds: u16, round: impl Fn() -> Result<[Cost; N]>) -> Result<[Cost; N]> {
    // One round more, to fill the page cache.
    round()?;
    let results = (0..rounds).map(|_| round()).collect::<Result<Vec<_>>>()?;
    println!("{:<16}{:>10}{:>10}{:>10}", "", "wall ms", "CPU ms", "peak MiB");
    Ok(std::array::from_fn(|index| {
        let median = |figure: fn(Cost) -> f64| {
            let mut figures: Vec<f64> = results.iter().map(|costs| figure(costs[index])).collect();
            figures.sort_by(f64::total_cmp);
            figures[figures.len() / 2]
        };
        let cost = Cost { wall: median(|c| c.wall), cpu: median(|c| c.cpu), memory: median(|c| c.memory) };
        println!("{:<16}{:>10.1}{:>10.1}{:>10.1}", names[index], cost.wall * 1e3, cost.cpu * 1e3, cost.memory);
        cost
    }))
}

fn verdict(measured: &str, target: &str, is_met: bool) -> bool {
    println!("{:<7}{measured}; the target is {target}", if is_met { "met" } else { "MISSED" });
    is_met
}

fn speed(name: &str, ours: Cost, peer: Cost, target: f64) -> bool {
    let (wall, cpu) = (peer.wall / ours.wall, peer.cpu / ours.cpu);
    let measured = format!("{name}: {wall:.1} times as fast as ccusage ({cpu:.1} by CPU time)");
    verdict(&measured, &format!("{target} or more"), wall >= target)
}

fn main() -> Result<ExitCode> {
    let (options, ccusage) = (Options::parse(), corpus::ccusage());
    // A signal only raises a flag, so that the corpus is still removed.
    clock::catch_signals();
    println!("{} cores, medians of {} runs", std::thread::available_parallelism()?, options.rounds);

    let account = Account::generate(options.megabytes)?;
    let [peer, first, second] = race(["ccusage", "pw, first run", "pw, second run"], options.rounds, || {
        let peer = account.run(&ccusage, &["claude", "daily", "--offline", "--json"])?;
        account.pw_twice().map(|[first, second]| [peer, first, second])
    })?;
    drop(account);
    println!("Every run gave the generator's tokens, in total and for each day.");
    let mut all_met = speed("first run", first, peer, 3.0);
    all_met &= verdict(&format!("first run: {:.0} MiB", first.memory), "under 100", first.memory < 100.0);
    all_met &= speed("second run", second, peer, 30.0);

    if options.scale {
        let account = Account::generate(options.megabytes * 10)?;
        let [large, _] = race(["pw, first run", "pw, second run"], options.rounds, || account.pw_twice())?;
        let (wall, cpu) = (large.wall / first.wall, large.cpu / first.cpu);
        let measured = format!("ten times the bytes: {wall:.1} times the time ({cpu:.1} by CPU time)");
        all_met &= verdict(&measured, "11 or less", wall <= 11.0);
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
