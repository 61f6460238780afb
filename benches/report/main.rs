//! `pw report` and `pw advise` beside ccusage and aiburn, on a generated account. It fails if a total is wrong or a target is missed.
//!
//!     cargo bench --bench report                  1 GB, and a ledger with ten times its requests
//!     cargo bench --bench report -- --scale       and then pw alone on 10 GB

mod account;
#[allow(dead_code)]
#[path = "../live/rig/clock.rs"]
mod clock;
#[path = "../../tests/corpus/mod.rs"]
mod corpus;
mod history;
mod limit;
mod meter;

use std::cell::Cell;
use std::process::ExitCode;

use account::{Account, STATE};
use anyhow::Result;
use clap::Parser;
use meter::Cost;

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

fn speed(name: &str, ours: Cost, (peer_name, peer): (&str, Cost), target: f64) -> bool {
    let (wall, cpu) = (peer.wall / ours.wall, peer.cpu / ours.cpu);
    let measured = format!("{name}: {wall:.2} times as fast as {peer_name} ({cpu:.2} by CPU time)");
    verdict(&measured, &format!("{target} or more"), wall >= target)
}

fn growth(name: &str, small: Cost, large: Cost) -> bool {
    let (wall, cpu) = (large.wall / small.wall, large.cpu / small.cpu);
    verdict(
        &format!("{name}, ten times the bytes: {wall:.1} times the time ({cpu:.1} by CPU time)"),
        "11 or less",
        wall <= 11.0,
    )
}

/// The ledger of a heavy year, of which only the latest tenth still has its transcripts.
fn long_history(account: &Account, rounds: u16) -> Result<bool> {
    let (few, many) = (account.make_history("short", 1)?, account.make_history(STATE, 10)?);
    println!("\nLedgers of {few} and {many} requests");
    let names = ["end, no ledger", "end, long", "a day, short", "a day, long"];
    let [end_alone, end, short_day, day] = race(names, rounds.saturating_mul(3), || {
        let ends = [account.pw_end_conversation("empty")?, account.pw_end_conversation(STATE)?];
        Ok([ends[0], ends[1], account.pw_one_day("short")?, account.pw_one_day(STATE)?])
    })?;
    let names = ["daily", "session", "blocks", "cache", "tool", "the page", "pw advise"];
    let whole = race(names, rounds.min(3), || {
        let [daily, session, blocks, cache, tool] = std::array::from_fn(|kind| account.pw_report(names[kind]));
        Ok([daily?, session?, blocks?, cache?, tool?, account.pw_page()?.0, account.pw_advise()?])
    })?;

    let [repo, branch] = race(["repo", "branch"], rounds.saturating_mul(3), || {
        Ok([account.pw_report("repo")?, account.pw_report("branch")?])
    })?;

    let (times, more) = (end.wall / end_alone.wall, end.memory - end_alone.memory);
    let measured =
        format!("a conversation's end: {times:.2} times the time and {more:.1} MiB more than with no ledger");
    let mut all_met = verdict(&measured, "2 and 10 or less", times <= 2.0 && more <= 10.0);
    let times = day.wall / short_day.wall;
    all_met &= verdict(&format!("a day, ten times the requests: {times:.2} times the time"), "2 or less", times <= 2.0);
    all_met &= speed("pw report branch", branch, ("pw report repo", repo), 0.9);
    for (name, cost) in names.iter().zip(whole).chain([(&"branch", branch)]) {
        all_met &= verdict(&format!("{name}, all of it: {:.0} MiB", cost.memory), "under 64", cost.memory < 64.0);
    }
    if let Some((_, advise)) = names.iter().zip(whole).find(|(name, _)| **name == "pw advise") {
        let measured = format!("pw advise, all of it with twenty dated changes: {:.2} s", advise.wall);
        all_met &= verdict(&measured, "under 1", advise.wall < 1.0);
    }
    Ok(all_met)
}

fn main() -> Result<ExitCode> {
    if let Some(code) = meter::measure_if_asked()? {
        return Ok(code);
    }
    let options = Options::parse();
    // A signal only raises a flag, so that the corpus is still removed.
    clock::catch_signals();
    println!("{} cores, medians of {} runs", std::thread::available_parallelism()?, options.rounds);

    let account = Account::generate(options.megabytes)?;
    let names = ["wc -l", "ccusage", "aiburn", "pw, first run", "pw, second run", "pw advise", "pw report tool"];
    let [floor, ccusage, aiburn, first, second, advise, tool] = race(names, options.rounds, || {
        let others = [account.floor()?, account.ccusage()?, account.aiburn()?];
        let ours = [account.pw_daily()?, account.pw_daily()?, account.pw_advise()?];
        account.forget_ledger()?;
        let tool = account.pw_tool()?;
        account.forget_ledger()?;
        Ok([others[0], others[1], others[2], ours[0], ours[1], ours[2], tool])
    })?;
    println!("Every daily report gave the generator's tokens, in total and for each day.");
    let fastest = if aiburn.wall < ccusage.wall { ("aiburn", aiburn) } else { ("ccusage", ccusage) };
    let mut all_met = speed("first run", first, fastest, 3.0);
    all_met &= speed("first run", first, ("wc -l", floor), 0.5);
    all_met &= verdict(&format!("first run: {:.0} MiB", first.memory), "under 100", first.memory < 100.0);
    all_met &= speed("second run", second, ("ccusage", ccusage), 100.0);
    all_met &= speed("pw report tool, first run", tool, ("ccusage", ccusage), 1.0);
    all_met &= verdict(&format!("pw advise: {:.2} s", advise.wall), "under 1", advise.wall < 1.0);
    all_met &= long_history(&account, options.rounds)?;
    account.make_year_of_limits()?;
    let [limit] = race(["pw limit"], options.rounds, || Ok([account.pw_limit()?]))?;
    let measured = format!("pw limit, with a year on record: {:.0} ms", limit.wall * 1e3);
    all_met &= verdict(&measured, "under 100", limit.wall < 0.1);
    drop(account);

    if options.scale {
        let (account, megabytes) = (Account::generate(options.megabytes * 10)?, Cell::new(0.0));
        let names = ["pw, first run", "pw, second run", "pw advise", "the page"];
        let [large, _, large_advise, page] = race(names, options.rounds.min(3), || {
            let ours = [account.pw_daily()?, account.pw_daily()?, account.pw_advise()?];
            // The first page reads the tools' results, which the ledger then has.
            let (page, size) = account.pw_page().and_then(|_| account.pw_page())?;
            megabytes.set(size);
            account.forget_ledger()?;
            Ok([ours[0], ours[1], ours[2], page])
        })?;
        all_met &= growth("first run", first, large) & growth("pw advise", advise, large_advise);
        let measured = format!("the page: {:.2} s and {:.2} MB", page.wall, megabytes.get());
        all_met &= verdict(&measured, "under 2 of each", page.wall < 2.0 && megabytes.get() < 2.0);
    }
    Ok(if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
