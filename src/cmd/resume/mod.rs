//! `pw resume`

mod interrupted;

use std::env;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::{AlreadySaid, print, warn};
use crate::control::subject::Origin;
use crate::control::{attach, launch};
use crate::store::context::Context;
use crate::store::files::cannot_read;
use crate::tmux::Launcher;

#[derive(clap::Args)]
pub struct Args {
    #[arg(hide = true)]
    words: Vec<String>,

    #[arg(short, long, conflicts_with = "words", required_unless_present = "launch_in", help = say!(
        "Reabre las conversaciones que estaban abiertas cuando cayó tmux o la máquina",
        "Reopen the conversations that were open when tmux or the machine went down"
    ))]
    interrupted: bool,

    /// This is the pane that `pw resume` made, and the one word is a session id.
    #[arg(long, hide = true, requires = "words")]
    launch_in: Option<PathBuf>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    match &args.launch_in {
        Some(folder) => become_claude(context, folder, &args.words.concat()).or_else(|error| {
            // The pane closes with this process.
            warn(&format!("{error:#}"));
            print(&launch::press_enter())?;
            io::stdin().read_line(&mut String::new())?;
            Err(AlreadySaid.into())
        }),
        None => interrupted::run(context),
    }
}

fn become_claude(context: &Context, folder: &Path, session_id: &str) -> Result<()> {
    env::set_current_dir(folder).with_context(|| cannot_read(folder))?;
    // The conversation matters more than its band.
    ask_for_the_band(context).unwrap_or_else(|error| warn(&format!("{error:#}")));
    Err(launch::claude_in_own_pane().env("PWD", folder).arg(format!("--resume={session_id}")).exec()).context("claude")
}

fn ask_for_the_band(context: &Context) -> Result<()> {
    let (launcher, Some(origin)) = (Launcher::from_env(), Origin::from_env(None)?) else { return Ok(()) };
    let (place, _) = attach::window(context, &launcher, &origin)?;
    if !context.paths.marketplace().exists() {
        attach::in_background(&launcher, &["tmux", "--pane", &place.pane, "await"])?;
    }
    Ok(())
}
