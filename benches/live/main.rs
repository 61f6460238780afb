//! What pw costs beside a running session. It fails if a result is wrong or a target is missed.
//! `scripts/bench` runs it, and `benches/README.md` gives each method.

#[path = "../../tests/corpus/mod.rs"]
mod corpus;
#[allow(dead_code, clippy::duplicate_mod)]
#[path = "../../tests/corpus/dice.rs"]
mod dice;
#[path = "../../tests/harness/mod.rs"]
mod harness;

mod band;
mod caps;
mod cpu;
mod detail;
mod frames;
mod idle;
mod latency;
mod memory;
mod opening;
mod reading;
mod resume;
mod rig;
mod sessions;
mod stream;
mod turn;
mod why;

use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use rig::table::{self, Row};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Benchmark {
    Latency,
    Turn,
    Caps,
    Cpu,
    Reading,
    Stream,
    Memory,
    Idle,
    Band,
    Opening,
    Frames,
    Why,
    Detail,
    Sessions,
    Resume,
}

impl Benchmark {
    fn run(self) -> Vec<Row> {
        match self {
            Self::Latency => latency::run(),
            Self::Turn => turn::run(),
            Self::Caps => caps::run(),
            Self::Cpu => cpu::run(),
            Self::Reading => reading::run(),
            Self::Stream => stream::run(),
            Self::Memory => memory::run(),
            Self::Idle => idle::run(),
            Self::Band => band::run(),
            Self::Opening => opening::run(),
            Self::Frames => frames::run(),
            Self::Why => why::run(),
            Self::Detail => detail::run(),
            Self::Resume => resume::run(),
            Self::Sessions => sessions::run(),
        }
    }
}

#[derive(Parser)]
struct Options {
    /// With none, all of them
    only: Vec<Benchmark>,
    /// Cargo passes it.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    if let Some(status) = rig::calls::stand_in_for_tmux() {
        return status;
    }
    let Options { only, .. } = Options::parse();
    rig::clock::catch_signals();
    println!("{}\n\n{}", table::machine(), table::HEAD);
    let mut all_met = true;
    for benchmark in Benchmark::value_variants().iter().filter(|one| only.is_empty() || only.contains(one)) {
        for row in benchmark.run() {
            println!("{row}");
            all_met &= !row.is_missed();
        }
    }
    if all_met { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
