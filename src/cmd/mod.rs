//! The command line: a file per command, each gathering its inputs, calling the logic and printing.

mod advise;
mod attach;
mod band;
mod bridge;
mod budget;
mod cli;
mod demo;
mod doctor;
mod help;
mod limit;
mod manual;
mod report;
mod resume;
mod route;
mod sessions;
mod setup;
mod show;
mod slash;
mod tmux;
mod tokens_compact;
mod uninstall;

use std::env;
use std::fmt;
use std::io::{self, IsTerminal, Write};
use std::panic;
use std::process::{self, ExitCode};

use anyhow::{Context as _, Result};
use ratatui::text::Line;

use self::cli::Command;
use crate::control::screen::subject::{Origin, outside_tmux};
use crate::store::context::Context;
use crate::text::one_line;
use crate::view::ansi;
use crate::{pane, store};

/// Rust's usual status for a panic.
const PANICKED: i32 = 101;

/// The error of a command that has named each of its failures itself.
#[derive(Debug)]
struct AlreadySaid;

impl fmt::Display for AlreadySaid {
    fn fmt(&self, _: &mut fmt::Formatter) -> fmt::Result {
        Ok(())
    }
}

impl std::error::Error for AlreadySaid {}

pub fn main() -> ExitCode {
    end_at_a_panic();
    match Context::from_env().and_then(|context| run(context, help::parse().command)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|e| e.kind() == io::ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<AlreadySaid>() => ExitCode::FAILURE,
        Err(error) => {
            warn(&format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

/// A release does not unwind, and would leave a core dump in the user's project.
fn end_at_a_panic() {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        report(info);
        process::exit(PANICKED);
    }));
}

impl Command {
    /// Whether it puts a change of settings on record first. Those that tmux runs all the time leave that to the bridge,
    /// and the others are to leave no trace.
    fn dates_settings(&self) -> bool {
        let is_frequent = matches!(self, Self::Band(_) | Self::Tmux(_));
        !is_frequent && !matches!(self, Self::Demo(_) | Self::Uninstall(_) | Self::Completions { .. } | Self::Man)
    }
}

fn run(context: Context, command: Command) -> Result<()> {
    if command.dates_settings() {
        // A state folder that cannot be written must not keep a command from running.
        store::settings::date(&context.paths, &context.settings).ok();
    }
    match command {
        Command::Demo(args) => demo::run(&context, &args),
        Command::Attach(args) => attach::run(&context, &args),
        Command::Agentes(args) => slash::run(&context, &args),
        Command::Advise(args) => advise::run(&context, &args),
        Command::TokensCompact(args) => tokens_compact::run(&context, &args),
        Command::Budget(args) => budget::run(context, &args),
        Command::Limit(args) => limit::run(&context, &args),
        Command::Route(args) => route::run(context, &args),
        Command::Sessions(args) => sessions::run(&context, &args),
        Command::Resume(args) => resume::run(&context, &args),
        Command::Show(args) => show::run(&context, &args),
        Command::Report(args) => report::run(&context, *args),
        Command::Band(args) => band::run(&context, &args),
        Command::Setup => setup::run(&context),
        Command::Uninstall(args) => uninstall::run(&context, &args),
        Command::Doctor => doctor::run(&context),
        Command::Completions { shell } => manual::completions(shell),
        Command::Man => manual::man(),
        Command::Bridge(args) => bridge::run(context, args),
        Command::Pane { owner } => pane::run(context, Origin::from_env(Some(&owner))?.with_context(outside_tmux)?),
        Command::Tmux(args) => tmux::run(&context, &args),
    }
}

/// Prints a result. Unlike `println!`, it takes a closed pipe calmly.
fn print(text: &str) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", text.trim_end_matches('\n'))?)
}

/// In colour where that is wanted.
fn print_lines(lines: &[Line]) -> Result<()> {
    let paint = if wants_colour() { ansi::coloured } else { ansi::plain };
    print(&lines.iter().map(paint).collect::<Vec<_>>().join("\n"))
}

fn warn(text: &str) {
    writeln!(io::stderr(), "pw: {}", one_line(text)).ok();
}

fn warn_of_faults(context: &Context) {
    context.faults.iter().for_each(|fault| warn(fault));
}

/// The terminal's width, else `COLUMNS`.
fn width() -> Option<usize> {
    let terminal = rustix::termios::tcgetwinsize(io::stdout()).ok().map(|size| usize::from(size.ws_col));
    let asked = env::var("COLUMNS").ok().and_then(|columns| columns.trim().parse().ok());
    [terminal, asked].into_iter().flatten().find(|&columns| columns > 0)
}

fn wants_colour() -> bool {
    let value = |name| env::var_os(name).filter(|value| !value.is_empty());
    let is_able = io::stdout().is_terminal() && value("TERM").is_none_or(|term| term != "dumb");
    let is_forced = value("FORCE_COLOR").is_some_and(|level| level != "0");
    value("NO_COLOR").is_none() && (is_able || is_forced)
}
