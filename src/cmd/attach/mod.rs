//! `pw attach`

mod detached;
mod lesson;

use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use super::{advise, print, setup, warn, warn_of_faults};
use crate::claude::cli;
use crate::control::screen::attach;
use crate::control::screen::side;
use crate::control::screen::subject::Origin;
use crate::control::sessions::launch;
use crate::os::system;
use crate::store::context::Context;
use crate::store::shared;
use crate::tmux::windows::{Destination, NewWindow};
use crate::tmux::{self, Launcher, Tmux};

/// Until a client comes, a new tmux session has a made-up size.
const CLIENT_COMES_IN: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[arg(last = true, value_name = say!("ARGUMENTOS DE CLAUDE", "CLAUDE ARGS"), help = say!(
        "Abre Claude Code con ellos, también dentro de tmux", "Start Claude Code with these, inside tmux too"
    ))]
    claude: Vec<String>,

    /// This is the first pane of the tmux session that `pw attach` made.
    #[arg(long, hide = true)]
    launch: bool,

    /// The `pw attach` that made it has seen to the plugin.
    #[arg(long, hide = true)]
    has_plugin: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let launcher = Launcher::from_env();
    tmux::check_version()?;
    cli::version()?;
    let origin = Origin::from_env(None)?;
    ensure!(
        origin.is_some() || io::stdin().is_terminal(),
        say!("fuera de tmux, `pw attach` necesita un terminal", "outside tmux, `pw attach` needs a terminal")
    );
    let may_return = origin.is_none() && args.claude.is_empty() && launch::has_terminal();
    if may_return && let Some(place) = detached::choose(context)? {
        return launch::enter(&place);
    }
    let set_up = if args.has_plugin { Ok(false) } else { setup::ensure(context, &launcher) };
    let set_up = set_up.map_err(|error| warn(&format!("{error:#}")));
    let (has_plugin, was_set_up) = (set_up.is_ok(), set_up == Ok(true));
    let Some(origin) = origin else { return in_new_session(&launcher, &args.claude, has_plugin) };
    warn_of_faults(context);
    if args.launch {
        system::wait_until(CLIENT_COMES_IN, || {
            Origin::from_env(None).ok().flatten().is_some_and(|now| now.pane.is_in_sight)
        });
    }
    let (place, is_running) = attach::window(context, &launcher, &origin)?;
    if let Err(error) = side::open(&context.paths, &launcher, &place, None) {
        warn(&format!("{error:#}"));
    }
    if !has_plugin && !is_running {
        attach::in_background(&launcher, &["tmux", "--pane", &place.pane, "await"])?;
    }
    if (!is_running || launch::has_terminal()) && shared::teach(&context.paths) {
        let mut lines = lesson::lines(context, &origin.tmux, &place.pane);
        if args.launch || !args.claude.is_empty() {
            lines.extend(advise::first_line(context));
            shared::leave_lesson(&context.paths, &lines).unwrap_or_else(|error| warn(&format!("{error:#}")));
        } else {
            // Setting up has just printed the warning about git.
            lines.iter().take(if was_set_up { 1 } else { lines.len() }).try_for_each(|line| print(line))?;
        }
    }
    let mut claude = if args.launch {
        launch::claude_in_own_pane()
    } else if !args.claude.is_empty() {
        Command::new("claude")
    } else if is_running {
        return end_with(context, &say!("pw sigue la sesión de esta ventana.", "pw follows this window's session."));
    } else {
        return end_with(
            context,
            &say!("Listo: abre `claude` en esta ventana.", "Ready: start `claude` in this window."),
        );
    };
    Err(claude.args(&args.claude).exec()).context("claude")
}

fn end_with(context: &Context, text: &str) -> Result<()> {
    print(text)?;
    // With no terminal, nobody would see the one time that it is said.
    let first_line = if launch::has_terminal() { advise::first_line(context) } else { None };
    first_line.iter().try_for_each(|line| print(line))
}

fn in_new_session(launcher: &Launcher, claude: &[String], has_plugin: bool) -> Result<()> {
    let own = [&launcher.program, "attach", "--launch"].into_iter().chain(has_plugin.then_some("--has-plugin"));
    let argv = launch::as_this_account(own.chain(["--"]).chain(claude.iter().map(String::as_str)));
    let (destination, environment) = (Destination::NewSession, &launch::environment());
    let (tmux, window) = (Tmux::default(), NewWindow { destination, name: "claude", environment, argv: &argv });
    let session = tmux.new_window(&window)?.session_id;
    Err(tmux.command(&["attach-session", "-t", &session]).exec()).context("tmux")
}
