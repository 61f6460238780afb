//! `pw agentes`

use anyhow::{Error, Result};

use super::{print, width};
use crate::control::commands::slash::{self, Target};
use crate::control::screen::subject::Origin;
use crate::model::live::slash::Request;
use crate::store::context::Context;
use crate::text::Lang;
use crate::tmux::Launcher;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("PALABRA", "WORD"), help = say!(
        "{}. Sin ninguna, abre el panel",
        "{}. With none, it opens the pane",
        Request::words(Lang::current()).join(", ")
    ))]
    words: Vec<String>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let request = Request::parse(&args.words.join(" ")).map_err(Error::msg)?;
    let origin = match request {
        Request::Cache(_) | Request::Economy(_) | Request::Subcommand(_) | Request::Help => None,
        _ => Origin::from_env(None)?,
    };
    let target = origin.map(|origin| Target::seen_from(&origin, &context.paths)).unwrap_or_default();
    let target = Target { columns: width(), ..target };
    print(&slash::run(context, &Launcher::from_env(), &target, request)?)
}
