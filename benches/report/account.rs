//! A generated account, and the programs that are run on it. Each run's result is checked against the truth.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use chrono::{NaiveDate, NaiveTime, TimeDelta};
use pw::store::paths::Paths;
use serde_json::Value;
use tempfile::TempDir;

use crate::corpus::{self, Truth};
use crate::meter::{self, Cost};
use crate::{clock, history, limit};

const CHANGES: usize = 20;
const SEED: u64 = 1;
const PW: &str = env!("CARGO_BIN_EXE_pw");
const AIBURN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.tools/aiburn/bin/aiburn");
/// Before the first day of any history.
const START: &str = "2020-01-01";
/// One of the corpus's days.
const A_DAY: &str = "2026-10-15";
/// The folder of state that commands run with, unless they name another.
pub const STATE: &str = "state";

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
        Ok(fs::remove_dir_all(self.path(STATE))?)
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

    /// Changes the settings twenty times, at even steps over these days, as edits by hand that pw then sees.
    fn change_settings(&self, days: &[&String]) -> Result<()> {
        let path = self.path(".config/pw/config.toml");
        fs::create_dir_all(self.path(".config/pw"))?;
        for change in 0..CHANGES {
            // Each of the five settings changes in its turn.
            let turns = |setting: usize| (change + 5 - setting) / 5;
            let (threshold, break_at) =
                (650_000 - 100_000 * turns(0), [0, 150_000, 100_000, 200_000, 150_000][turns(1)]);
            let (keep_cache, fit_tools, model) =
                (turns(2) % 2 == 1, turns(3) % 2 == 1, ["inherit", "haiku", "sonnet"][turns(4) % 3]);
            let top = format!("threshold = {threshold}\nkeep_cache = {keep_cache}\nroutes.'*'.model = '{model}'\n");
            fs::write(&path, format!("{top}[saving]\nbreak_at = {break_at}\nfit_tools = {fit_tools}\n"))?;
            let day: NaiveDate = days[change * days.len() / CHANGES].parse()?;
            let at = day.and_time(NaiveTime::MIN).and_utc() + TimeDelta::minutes(change as i64);
            File::options().write(true).open(&path)?.set_modified(at.into())?;
            self.run(Path::new(PW), &["route"])?;
        }
        Ok(())
    }

    /// With twenty dated changes of settings, which it then takes back.
    pub fn pw_advise(&self) -> Result<Cost> {
        let (_, report) = self.json(Path::new(PW), &["report", "--json"])?;
        self.change_settings(&Vec::from_iter(corpus::rows(&report["daily"], "date").keys()))?;
        let (cost, advice) = self.json(Path::new(PW), &["advise", "--since", START, "--json"])?;
        let usd = [&advice["recorded_usd"], &report["totals"]["totalCost"]].map(|usd| usd.as_f64().unwrap_or(f64::NAN));
        ensure!((usd[0] - usd[1]).abs() < 0.01, "the advice and the report differ: {usd:?}");
        let results = advice["results"].as_array().map_or(0, Vec::len);
        ensure!(results >= CHANGES / 2, "the advice has {results} results for {CHANGES} changes");
        fs::remove_dir_all(self.path(".config"))?;
        let paths = self.paths(STATE);
        fs::remove_dir_all(paths.state.join("ledger").join(paths.account()).join("notes/settings"))?;
        Ok(cost)
    }

    /// With the page's size in megabytes.
    pub fn pw_page(&self) -> Result<(Cost, f64)> {
        let (cost, _) = self.run(Path::new(PW), &["report", "--html", "page.html"])?;
        Ok((cost, self.path("page.html").metadata()?.len() as f64 / 1e6))
    }

    /// Gives a folder of state a ledger with the account's requests this many times over. Returns how many it holds.
    pub fn make_history(&self, state: &str, times: i64) -> Result<u64> {
        self.run_with(state, Path::new(PW), &["report", "tool", "--json"])?;
        history::multiply(&self.paths(state), times)?;
        let (_, report) = self.run_with(state, Path::new(PW), &["report", "--json"])?;
        let total = corpus::tokens(&serde_json::from_slice::<Value>(&report)?["totals"]);
        ensure!(total == self.truth.total.map(|tokens| tokens * times as u64), "the history has {total:?} tokens");
        Ok(self.truth.requests * times as u64)
    }

    pub fn make_year_of_limits(&self) -> Result<()> {
        limit::record_a_year(&self.paths("limits"), pw::os::system::now())
    }

    pub fn pw_limit(&self) -> Result<Cost> {
        let (cost, report) = self.run_with("limits", Path::new(PW), &["limit", "--json"])?;
        let week = &serde_json::from_slice::<Value>(&report)?["windows"][0];
        let conversations = week["conversations"].as_array().map_or(0, Vec::len);
        ensure!(conversations > 40, "the week has {conversations} conversations");
        Ok(cost)
    }

    pub fn pw_one_day(&self, state: &str) -> Result<Cost> {
        let args = ["report", "--json", "--since", A_DAY, "--until", A_DAY];
        let (cost, report) = self.run_with(state, Path::new(PW), &args)?;
        let total = corpus::tokens(&serde_json::from_slice::<Value>(&report)?["totals"]);
        ensure!(total == self.truth.days.get(A_DAY).copied().unwrap_or_default(), "the day has {total:?} tokens");
        Ok(cost)
    }

    /// What the bridge runs when a conversation ends. The ledger is then put back as it was.
    pub fn pw_end_conversation(&self, state: &str) -> Result<Cost> {
        let paths = self.paths(state);
        let journal = paths.state.join("journals/ended.jsonl");
        fs::create_dir_all(paths.state.join("journals"))?;
        fs::write(&journal, history::journal(&paths))?;
        let (cost, _) = self.run_with(state, Path::new(PW), &["bridge", "--ledger", "--", "ended"])?;
        let inbox = pw::store::ledger::accounts::folder(&paths, &paths.account()).join("inbox");
        ensure!(fs::read_dir(&inbox)?.count() > 0, "the conversation did not reach the ledger");
        fs::remove_dir_all(inbox)?;
        fs::remove_file(journal)?;
        Ok(cost)
    }

    pub fn pw_report(&self, kind: &str) -> Result<Cost> {
        Ok(self.json(Path::new(PW), &["report", kind, "--json"])?.0)
    }

    fn paths(&self, state: &str) -> Paths {
        Paths { state: self.path(state).join("pw"), ..Paths::under(self.home.path()) }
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
        self.run_with(STATE, program, args)
    }

    fn run_with(&self, state: &str, program: &Path, args: &[&str]) -> Result<(Cost, Vec<u8>)> {
        clock::stop_if_interrupted();
        let mut command = meter::command(program, &self.path("cost"))?;
        command.args(args).env_clear().current_dir(self.home.path()).env("TZ", "UTC").env("PATH", "/usr/bin:/bin");
        command.env("HOME", self.home.path()).env("XDG_STATE_HOME", self.path(state));
        command.stdin(Stdio::null()).stdout(File::create(self.path("output"))?);
        ensure!(command.status().context("cannot start the meter")?.success(), "{} failed", program.display());
        Ok((meter::read(&self.path("cost"))?, fs::read(self.path("output"))?))
    }
}
