//! What pw does on request, the same whether it is asked by a slash command, a key, the pane or the shell.

pub mod commands;
pub mod screen;
pub mod sessions;
pub mod setup;

use std::fs::File;
use std::time::Duration;

use crate::store::files;
use crate::store::paths::Paths;

/// A turn at changing tmux by what was just read from it. Where there is no turn to be had, work goes on without.
pub fn take_turn(paths: &Paths) -> Option<File> {
    files::lock(&paths.state.join("tmux.lock"), Duration::from_secs(2)).ok()
}
