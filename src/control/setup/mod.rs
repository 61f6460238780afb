//! Installing the plugin in Claude Code.

pub mod install;
pub mod other_accounts;
