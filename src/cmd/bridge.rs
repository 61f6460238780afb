//! `pw bridge`, which the plugin starts, and `pw attach` for a session that has none.

use std::os::unix::process::parent_id;

use anyhow::Result;

use crate::bridge::{self, Options};
use crate::store::context::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Claude Code's process, if it is not this one's parent.
    #[arg(long)]
    host: Option<u32>,
    /// Follow the session in this tmux pane through its transcript alone.
    #[arg(long, requires = "host")]
    follow: Option<String>,
}

pub fn run(context: Context, args: Args) -> Result<()> {
    bridge::run(context, &Options { host: args.host.unwrap_or_else(parent_id), follow: args.follow })
}
