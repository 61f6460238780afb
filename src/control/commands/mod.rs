//! Commands that do the same from Claude Code, a key, the pane and the shell.

pub mod budget;
pub mod caps;
pub mod drag;
pub mod limit;
pub mod slash;
mod subcommand;
pub mod threshold;
