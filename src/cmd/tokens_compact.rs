//! `pw tokens-compact`

use anyhow::Result;

use super::{print, warn_of_faults};
use crate::control::commands::threshold;
use crate::control::screen::subject::Origin;
use crate::store::context::Context;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "TOKENS", allow_negative_numbers = true, help = say!(
        "De 200k a 950k, o 0 para dejárselo a Claude Code. Sin valor, muestra el actual",
        "From 200k to 950k, or 0 to leave it to Claude Code. With none, it shows the one in force"
    ))]
    tokens: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    // The session only adds to the answer, so a tmux that does not reply is no obstacle.
    let card = Origin::from_env(None).ok().flatten().and_then(|origin| origin.card(&context.paths));
    print(&threshold::run(context, &args.tokens.join(" "), card.as_ref())?)?;
    if args.tokens.is_empty() {
        warn_of_faults(context);
    }
    Ok(())
}
