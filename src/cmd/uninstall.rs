//! `pw uninstall`

use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::print;
use crate::control::{install, wiring};
use crate::os::system;
use crate::store::context::Context;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::store::paths::Paths;
use crate::store::shared;
use crate::tmux::Tmux;

const BRIDGES_LET_GO_IN: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, help = say!(
        "Borra también los ajustes, los registros y el libro de los informes",
        "Also delete the settings, the journals and the report's ledger"
    ))]
    purge: bool,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let paths = &context.paths;
    let cards = live::cards(paths);
    // A bridge that is still attached would put everything back.
    cards.iter().for_each(|card| _ = LiveSessionDir::of(paths, card.host).post(InboxMessage::Detach));
    system::wait_until(BRIDGES_LET_GO_IN, || live::cards(paths).iter().all(|card| !card.attached));

    let known = shared::servers(paths).value;
    for tmux in known.iter().map(Tmux::of).chain(Tmux::from_env()).filter(|tmux| tmux.is_wired().unwrap_or(false)) {
        wiring::unwire(context, &tmux)?;
        print(&say!("Quitado del servidor de tmux {}.", "Removed from the tmux server {}.", tmux.socket()))?;
    }
    // Claude Code may be gone already, and that is no reason to keep the data.
    let removed = remove_plugin(paths, cards.iter().any(|card| !card.read_only));
    leave_or_purge(paths, args.purge).and(removed)
}

fn remove_plugin(paths: &Paths, is_in_use: bool) -> Result<()> {
    print(&match install::uninstall(paths)? {
        true => say!("Plugin quitado de Claude Code.", "Removed the plugin from Claude Code."),
        false => say!("El plugin no estaba instalado.", "The plugin was not installed."),
    })?;
    if is_in_use {
        print(&say!(
            "Las sesiones abiertas lo conservan hasta que terminen o escribas /reload-plugins.",
            "Open sessions keep it until they end or you type /reload-plugins."
        ))?;
    }
    Ok(())
}

fn leave_or_purge(paths: &Paths, purge: bool) -> Result<()> {
    let (settings, state) = (paths.settings.display(), paths.state.display());
    if !purge {
        return print(&say!(
            "Tus datos siguen en {state} y {settings}; --purge los borra.",
            "Your data stays in {state} and {settings}; --purge deletes it."
        ));
    }
    remove(&paths.state, |path| fs::remove_dir_all(path))?;
    remove(&paths.settings, |path| fs::remove_file(path))?;
    // It stays if it holds anything else.
    paths.settings.parent().map(fs::remove_dir);
    print(&say!(
        "Borrados {state} y {settings}. Los resúmenes y los históricos de tus proyectos siguen ahí.",
        "Deleted {state} and {settings}. The summaries and histories in your projects stay."
    ))
}

fn remove(path: &Path, how: fn(&Path) -> std::io::Result<()>) -> Result<()> {
    match how(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome.with_context(|| say!("no se puede borrar {}", "cannot delete {}", path.display())),
    }
}
