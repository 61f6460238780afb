//! The command line: a file per command, each gathering its inputs, calling the logic and printing.

mod report;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::store::context::Context;
use crate::text::one_line;

#[derive(Parser)]
#[command(name = "pw", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    #[command(about = say!("Tokens y coste de todas las sesiones de la cuenta", "Tokens and cost of all the account's sessions"))]
    Report(report::Args),
}

pub fn main() -> ExitCode {
    let outcome = Context::from_env().and_then(|context| match Cli::parse().command {
        Command::Report(args) => report::run(&context, args),
    });
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            warn(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// Prints a result. Unlike `println!`, it takes a closed pipe calmly.
fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", text.trim_end_matches('\n'))?)
}

fn warn(text: &str) {
    writeln!(io::stderr(), "pw: {}", one_line(text)).ok();
}
