//! A generated account, and the programs that are run on it. Each run's result is checked against the truth.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use wait4::Wait4;

use crate::clock;
use crate::corpus::{self, Truth};

const SEED: u64 = 1;
const MIB: f64 = (1 << 20) as f64;
const PW: &str = env!("CARGO_BIN_EXE_pw");
const AIBURN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.tools/aiburn/bin/aiburn");
/// Before the corpus's first day.
const START: &str = "2026-08-01";

/// Seconds, seconds on all cores together, and peak MiB. On Linux a child starts with its parent's peak, so the last
/// never reads below this program's own, some 30 MiB.
#[derive(Clone, Copy)]
pub struct Cost {
    pub wall: f64,
    pub cpu: f64,
    pub memory: f64,
}

/// A home that holds a corpus, and is removed with it.
pub struct Account {
    home: TempDir,
    truth: Truth,
}

impl Account {
    pub fn generate(megabytes: u64) -> Result<Self> {
        let home = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR"))?;
        let truth = corpus::generate(&home.path().join(".claude"), SEED, megabytes * 1_000_000);
        let files = walkdir::WalkDir::new(home.path()).into_iter().flatten().map(walkdir::DirEntry::into_path);
        let transcripts = files.filter(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        fs::write(
            home.path().join("list"),
            transcripts.map(|path| format!("{}\0", path.display())).collect::<String>(),
        )?;
        // Otherwise the first runs would compete with the writing of the corpus.
        rustix::fs::sync();
        let Truth { bytes, files, requests, .. } = truth;
        println!("\n{:.2} GB in {files} files, {requests} requests", bytes as f64 / 1e9);
        Ok(Self { home, truth })
    }

    pub fn forget_ledger(&self) -> Result<()> {
        Ok(fs::remove_dir_all(self.path("state"))?)
    }

    /// The least that any report can take: counting the lines, on every core.
    pub fn floor(&self) -> Result<Cost> {
        let cores = std::thread::available_parallelism()?.to_string();
        let (cost, _) = self.run(Path::new("sh"), &["-c", "xargs -0 -n 200 -P \"$0\" wc -l <list", &cores])?;
        Ok(cost)
    }

    pub fn ccusage(&self) -> Result<Cost> {
        self.daily(&corpus::ccusage(), &["claude", "daily", "--offline", "--json"])
    }

    /// Only its input tokens are checked, which shows that it read every request.
    pub fn aiburn(&self) -> Result<Cost> {
        let (cost, report) = self.json(Path::new(AIBURN), &["daily", "--claude", "--json"])?;
        let input: u64 =
            report["groups"].as_array().into_iter().flatten().filter_map(|group| group["input"].as_u64()).sum();
        ensure!(input == self.truth.total[0], "aiburn counted {input} tokens of input, not {}", self.truth.total[0]);
        Ok(cost)
    }

    pub fn pw_daily(&self) -> Result<Cost> {
        self.daily(Path::new(PW), &["report", "daily", "--json"])
    }

    pub fn pw_tool(&self) -> Result<Cost> {
        let (cost, report) = self.json(Path::new(PW), &["report", "tool", "--json"])?;
        ensure!(report.to_string().contains("\"Grep\""), "pw report tool has no Grep");
        Ok(cost)
    }

    pub fn pw_advise(&self) -> Result<Cost> {
        let (cost, advice) = self.json(Path::new(PW), &["advise", "--since", START, "--json"])?;
        let (_, report) = self.json(Path::new(PW), &["report", "--json"])?;
        let usd = [&advice["recorded_usd"], &report["totals"]["totalCost"]].map(|usd| usd.as_f64().unwrap_or(f64::NAN));
        ensure!((usd[0] - usd[1]).abs() < 0.01, "the advice and the report differ: {usd:?}");
        Ok(cost)
    }

    /// With the page's size in megabytes.
    pub fn pw_page(&self) -> Result<(Cost, f64)> {
        let (cost, _) = self.run(Path::new(PW), &["report", "--html", "page.html"])?;
        Ok((cost, self.path("page.html").metadata()?.len() as f64 / 1e6))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.home.path().join(name)
    }

    fn daily(&self, program: &Path, args: &[&str]) -> Result<Cost> {
        let (cost, report) = self.json(program, args)?;
        let (total, days) = (corpus::tokens(&report["totals"]), corpus::rows(&report["daily"], "date"));
        ensure!(total == self.truth.total, "{} counted {total:?}, not {:?}", program.display(), self.truth.total);
        ensure!(days == self.truth.days, "{} put tokens on the wrong days", program.display());
        Ok(cost)
    }

    fn json(&self, program: &Path, args: &[&str]) -> Result<(Cost, Value)> {
        let (cost, output) = self.run(program, args)?;
        Ok((cost, serde_json::from_slice(&output)?))
    }

    fn run(&self, program: &Path, args: &[&str]) -> Result<(Cost, Vec<u8>)> {
        clock::stop_if_interrupted();
        let mut command = Command::new(program);
        command.args(args).env_clear().current_dir(self.home.path()).env("TZ", "UTC").env("PATH", "/usr/bin:/bin");
        command.env("HOME", self.home.path()).env("XDG_STATE_HOME", self.path("state"));
        command.stdin(Stdio::null()).stdout(File::create(self.path("output"))?);
        let began = Instant::now();
        let ended = command.spawn().with_context(|| format!("cannot start {}", program.display()))?.wait4()?;
        let wall = began.elapsed().as_secs_f64();
        ensure!(ended.status.success(), "{} ended with {}", program.display(), ended.status);
        let used = ended.rusage;
        let cost = Cost { wall, cpu: (used.utime + used.stime).as_secs_f64(), memory: used.maxrss as f64 / MIB };
        Ok((cost, fs::read(self.path("output"))?))
    }
}
