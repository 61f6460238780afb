//! `pw attach`

use std::env;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use super::{print, setup, warn, warn_of_faults};
use crate::claude::cli;
use crate::control::subject::Origin;
use crate::control::{attach, side};
use crate::os::system;
use crate::store::context::Context;
use crate::tmux::{self, Launcher, Tmux};

/// Until a client comes, a new tmux session has a made-up size.
const CLIENT_COMES_IN: Duration = Duration::from_secs(3);
/// They describe the terminal that is being left.
const NOT_PASSED_ON: [&str; 7] =
    ["TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "COLUMNS", "LINES", "TMUX", "TMUX_PANE"];
/// A pane closes with its program, which would take a message about bad arguments with it.
const KEEP_A_FAILURE_IN_SIGHT: &str = r#"claude "$@" || { printf '\n%s' "$0"; read -r _; }"#;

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
    let has_plugin =
        args.has_plugin || setup::ensure(context, &launcher).map_err(|error| warn(&format!("{error:#}"))).is_ok();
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
    let mut claude = if args.launch {
        let mut shell = Command::new("sh");
        shell.args(["-c", KEEP_A_FAILURE_IN_SIGHT, &say!("Pulsa Intro para cerrar.", "Press Enter to close.")]);
        shell
    } else if !args.claude.is_empty() {
        Command::new("claude")
    } else if is_running {
        return print(&say!("pw sigue la sesión de esta ventana.", "pw follows this window's session."));
    } else {
        return print(&say!("Listo: abre `claude` en esta ventana.", "Ready: start `claude` in this window."));
    };
    Err(claude.args(&args.claude).exec()).context("claude")
}

/// A server that already runs has an environment of its own, so this one's goes along.
fn in_new_session(launcher: &Launcher, claude: &[String], has_plugin: bool) -> Result<()> {
    let readable =
        env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    let environment: Vec<_> = readable.filter(|(name, _)| !NOT_PASSED_ON.contains(&name.as_str())).collect();
    let own = [&launcher.program, "attach", "--launch"].into_iter().chain(has_plugin.then_some("--has-plugin"));
    let argv: Vec<_> = own.chain(["--"]).map(str::to_owned).chain(claude.iter().cloned()).collect();
    let tmux = Tmux::default();
    let session = tmux.new_session("claude", &environment, &argv)?;
    Err(tmux.command(&["attach-session", "-t", &session]).exec()).context("tmux")
}
