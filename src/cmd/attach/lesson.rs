//! What the first `pw attach` teaches.

use crate::cmd::setup;
use crate::store::context::Context;
use crate::tmux::Tmux;

/// The way to the keys, if the server has one, and what to keep out of git.
pub fn lines(context: &Context, tmux: &Tmux, pane: &str) -> Vec<String> {
    let keys = tmux.way_to_keys(pane).ok().flatten().map(|(prefix, key)| {
        say!(
            "Pulsa prefijo {key} ? para ver las teclas de pw: {prefix}, luego {key} y luego ?",
            "Press prefix {key} ? to list pw's keys: {prefix}, then {key}, then ?"
        )
    });
    keys.into_iter().chain(setup::gitignore_warning(context)).collect()
}
