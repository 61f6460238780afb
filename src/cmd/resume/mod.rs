//! `pw resume`

mod choose;
mod interrupted;

use std::env;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::{AlreadySaid, print, warn};
use crate::control::screen::attach;
use crate::control::screen::subject::Origin;
use crate::control::sessions::interrupted::note_quit;
use crate::control::sessions::launch;
use crate::store::context::Context;
use crate::store::files::cannot_read;
use crate::tmux::Launcher;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = say!("PALABRAS", "WORDS"), help = say!(
        "Se buscan en los títulos y en lo que se dijo, sin distinguir mayúsculas ni acentos. Valen también un proyecto, una rama, el número de un pull request, un día o un id de sesión",
        "Looked for in titles and in what was said, in any case and with or without accents. A project, a branch, a pull request's number, a day or a session id works too"
    ))]
    words: Vec<String>,

    #[arg(short, long, help = say!(
        "Escribe en JSON las que coinciden, de la más reciente a la más antigua",
        "Print the matches as JSON, the newest first"
    ))]
    json: bool,

    #[arg(short, long, conflicts_with_all = ["words", "json"], help = say!(
        "Reabre las conversaciones que estaban abiertas cuando cayó tmux o la máquina",
        "Reopen the conversations that were open when tmux or the machine went down"
    ))]
    interrupted: bool,

    /// This is the pane that `pw resume` made, and the one word is a session id.
    #[arg(long, hide = true, requires = "words")]
    launch_in: Option<PathBuf>,

    /// From the plugin: the user is leaving the session whose id is the one word.
    #[arg(long, hide = true, requires = "words")]
    has_quit: bool,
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
        None if args.has_quit => {
            note_quit(&context.paths, &args.words.concat());
            Ok(())
        }
        None if args.interrupted => interrupted::run(context),
        None if args.json => choose::list(context, &args.words.join(" ")),
        None => choose::pick(context, &args.words.join(" ")),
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
