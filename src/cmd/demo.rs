//! `pw demo`

use std::io::{self, IsTerminal};
use std::ops::RangeInclusive;

use anyhow::{Result, ensure};

use super::print;
use crate::demo::{self, Role};
use crate::store::context::Context;
use crate::tmux;

const SPEEDS: RangeInclusive<f64> = 0.1..=1000.0;

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "1", value_name = say!("VECES", "TIMES"), value_parser = speed, help = say!(
        "Más deprisa, o con menos de 1, más despacio", "Play faster, or below 1, slower"
    ))]
    speed: f64,

    /// This is a pane of the demo's own tmux server.
    #[arg(long, hide = true)]
    act: Option<Role>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    if let Some(role) = args.act {
        return demo::act(context, role, args.speed);
    }
    tmux::check_version()?;
    ensure!(
        io::stdin().is_terminal() && io::stdout().is_terminal(),
        say!("`pw demo` necesita un terminal", "`pw demo` needs a terminal")
    );
    demo::show(context.lang, args.speed)?;
    // The demo also ends when its terminal is closed.
    print(&say!(
        "La demo no ha dejado nada. Para usar pw con Claude Code: pw attach",
        "The demo left nothing behind. To use pw with Claude Code: pw attach"
    ))
    .or(Ok(()))
}

fn speed(typed: &str) -> Result<f64, String> {
    let (low, high) = SPEEDS.into_inner();
    let speed = typed.replace(',', ".").parse().ok().filter(|speed| SPEEDS.contains(speed));
    speed.ok_or_else(|| say!("la velocidad va de {low} a {high}", "the speed goes from {low} to {high}"))
}
