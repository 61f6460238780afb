//! `pw uninstall`. Whatever cannot be undone is named, and the rest is still done.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, ensure};

use super::{AlreadySaid, print, warn};
use crate::control::screen::wiring;
use crate::control::setup::install;
use crate::control::setup::other_accounts;
use crate::model::SECOND;
use crate::model::live::card::Server;
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::store::paths::Paths;
use crate::store::{files, shared};
use crate::tmux::Tmux;

/// A bridge may first wait out a tmux server that does not answer.
const BRIDGES_END_IN: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, help = say!(
        "Lo quita de todas las cuentas, y borra los ajustes, los diarios y el libro de cuentas",
        "Take it out of every account, and delete the settings, the journals and the ledger"
    ))]
    purge: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (paths, mut is_complete) = (&context.paths, true);
    let mut attempt = |outcome: Result<()>| {
        is_complete &= outcome.map_err(|error| warn(&format!("{error:#}"))).is_ok();
    };
    let had_sessions = live::cards(paths).iter().any(|card| !card.read_only);
    let stood_down = stop_bridges(paths, args.purge);
    unwire_servers(context).into_iter().for_each(&mut attempt);
    // Claude Code may be gone already, and that is no reason to keep the data.
    attempt(remove_plugin(paths, had_sessions));
    if args.purge {
        let mut in_use = Vec::new();
        for account in other_accounts::all(paths) {
            let removed =
                account.uninstall().with_context(|| left_in_account(&account.marketplace, account.folder.as_deref()));
            in_use.extend(removed.is_err().then(|| account.marketplace.clone()));
            attempt(removed.and_then(|folder| {
                print(&say!(
                    "Plugin quitado de la cuenta de {}.",
                    "Removed the plugin from the account in {}.",
                    folder.display()
                ))
            }));
        }
        // A session may have started while the plugin was still there.
        let is_quiet = stood_down.and_then(|()| stop_bridges(paths, true));
        attempt(is_quiet.and_then(|()| purge(paths, &in_use)));
    } else {
        attempt(stood_down);
        say_what_stays(paths)?;
    }
    if is_complete { Ok(()) } else { Err(AlreadySaid.into()) }
}

/// A bridge that goes on would put everything back. Those of an account that keeps the plugin only leave tmux.
fn stop_bridges(paths: &Paths, of_every_account: bool) -> Result<()> {
    let account = paths.account();
    let must_end =
        |live_dir: &LiveSessionDir| of_every_account || live_dir.last_card().is_none_or(|card| card.account == account);
    let busy = || -> Vec<LiveSessionDir> {
        let is_busy =
            |live_dir: &LiveSessionDir| must_end(live_dir) || live_dir.card().is_some_and(|card| card.attached);
        LiveSessionDir::all(paths).filter(|live_dir| live_dir.is_taken() && is_busy(live_dir)).collect()
    };
    let mut told = BTreeSet::new();
    system::wait_until(BRIDGES_END_IN, || {
        let busy = busy();
        for live_dir in busy.iter().filter(|live_dir| told.insert((live_dir.host, live_dir.bridge()))) {
            // One that cannot be told is named below. A bridge of an earlier release knows only how to detach.
            live_dir.post(InboxMessage::Detach).ok();
            must_end(live_dir).then(|| live_dir.post(InboxMessage::StandDown));
        }
        busy.is_empty()
    });
    let hosts = busy().iter().map(|live_dir| live_dir.host.to_string()).collect::<Vec<_>>().join(", ");
    ensure!(
        hosts.is_empty(),
        say!(
            "pw sigue activo en Claude Code (proceso {hosts}), así que tus datos no se tocan: cierra esa sesión y repite la orden",
            "pw is still at work in Claude Code (process {hosts}), so your data is left alone: close that session and run this again"
        )
    );
    Ok(())
}

/// An outcome for each server that runs. One that has ended took pw's changes with it.
fn unwire_servers(context: &Context) -> Vec<Result<()>> {
    let runs = |server: &&Server| system::has_run_since(server.pid, server.started * SECOND);
    let mut servers: Vec<Tmux> = shared::servers(&context.paths).value.iter().filter(runs).map(Tmux::of).collect();
    servers.extend(Tmux::from_env().filter(|own| !servers.contains(own)));
    let unwire = |tmux: &Tmux| {
        if !tmux.is_wired()? {
            return Ok(());
        }
        wiring::unwire(context, tmux)?;
        print(&say!("Quitado del servidor de tmux {}.", "Removed from the tmux server {}.", tmux.socket()))
    };
    let left = |tmux: &Tmux| {
        say!(
            "pw sigue en el servidor de tmux {}; cuando responda, ejecuta `pw uninstall` dentro de él",
            "pw is still in the tmux server {}; once it answers, run `pw uninstall` inside it",
            tmux.socket()
        )
    };
    servers.iter().map(|tmux| unwire(tmux).with_context(|| left(tmux))).collect()
}

fn remove_plugin(paths: &Paths, had_sessions: bool) -> Result<()> {
    print(&match install::uninstall(paths)? {
        true => say!("Plugin quitado de Claude Code.", "Removed the plugin from Claude Code."),
        false => say!("El plugin no estaba instalado.", "The plugin was not installed."),
    })?;
    if had_sessions {
        print(&say!(
            "Las sesiones abiertas siguen sin pw; sus órdenes desaparecen al escribir /reload-plugins.",
            "Open sessions go on without pw; its commands go when you type /reload-plugins."
        ))?;
    }
    Ok(())
}

fn left_in_account(marketplace: &Path, folder: Option<&Path>) -> String {
    let account = folder.map_or_else(|| say!("otra cuenta", "another account"), |folder| folder.display().to_string());
    say!(
        "el plugin sigue en {account} y se conserva {}; ejecuta `pw uninstall --purge` con su CLAUDE_CONFIG_DIR",
        "the plugin is still in {account}, so {} stays; run `pw uninstall --purge` with its CLAUDE_CONFIG_DIR",
        marketplace.display()
    )
}

fn say_what_stays(paths: &Paths) -> Result<()> {
    for account in other_accounts::all(paths) {
        let name = account.folder.map(|folder| format!(" ({})", folder.display())).unwrap_or_default();
        print(&say!("Otra cuenta{name} conserva el plugin.", "Another account{name} keeps the plugin."))?;
    }
    let (settings, state) = (paths.settings.display(), paths.state.display());
    print(&say!(
        "Tus datos siguen en {state} y {settings}; --purge los borra.",
        "Your data stays in {state} and {settings}; --purge deletes it."
    ))
}

/// `in_use` are the marketplaces without which another account's plugin would fail to load.
fn purge(paths: &Paths, in_use: &[PathBuf]) -> Result<()> {
    remove_all_but(&paths.state, in_use)?;
    deleted(&paths.settings, fs::remove_file(&paths.settings))?;
    // It stays if it holds anything else.
    paths.settings.parent().map(fs::remove_dir);
    let (settings, state) = (paths.settings.display(), paths.state.display());
    print(&say!(
        "Borrados los datos de {state} y {settings}. Los resúmenes y los históricos de tus proyectos siguen ahí.",
        "Deleted the data in {state} and {settings}. The summaries and histories in your projects stay."
    ))
}

fn remove_all_but(path: &Path, kept: &[PathBuf]) -> Result<()> {
    match kept.iter().find(|kept| kept.starts_with(path)) {
        Some(kept) if kept == path => Ok(()),
        Some(_) => files::entries(path).try_for_each(|inside| remove_all_but(&inside, kept)),
        None if path.is_dir() => deleted(path, fs::remove_dir_all(path)),
        None => deleted(path, fs::remove_file(path)),
    }
}

fn deleted(path: &Path, outcome: io::Result<()>) -> Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| say!("no se puede borrar {}", "cannot delete {}", path.display())),
    }
}
