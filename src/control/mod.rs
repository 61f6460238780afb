//! What pw does on request, the same whether it is asked by a slash command, a key, the pane or the shell.

pub mod agentes;
pub mod attach;
pub mod band;
pub mod budget;
pub mod drag;
pub mod install;
pub mod interrupted;
pub mod jump;
pub mod launch;
pub mod listing;
pub mod notice;
pub mod other_accounts;
pub mod resume;
pub mod side;
pub mod subject;
pub mod sweep;
pub mod threshold;
pub mod wiring;

use std::fs::File;
use std::time::Duration;

use crate::store::files;
use crate::store::paths::Paths;

/// A turn at changing tmux by what was just read from it. Where there is no turn to be had, work goes on without.
pub fn take_turn(paths: &Paths) -> Option<File> {
    files::lock(&paths.state.join("tmux.lock"), Duration::from_secs(2)).ok()
}
