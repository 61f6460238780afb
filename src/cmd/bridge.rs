//! `pw bridge`, which the plugin starts, and `pw attach` for a session that has none.

use std::fs;
use std::os::unix::process::parent_id;

use anyhow::Result;

use crate::bridge::{self, Options};
use crate::control::commands::{budget, limit};
use crate::control::sessions::sweep;
use crate::os::system;
use crate::records::{advice, tools, usage};
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::log;

#[derive(clap::Args)]
pub struct Args {
    /// Claude Code's process, if it is not this one's parent.
    #[arg(long)]
    host: Option<u32>,
    /// Follow the session in this tmux pane through its transcript alone.
    #[arg(long, requires = "host")]
    follow: Option<String>,
    /// Only clear up after the bridge with this process id.
    #[arg(long, requires = "host")]
    after: Option<u32>,
    /// Only put these conversations in the ledger.
    #[arg(long, conflicts_with = "host")]
    ledger: bool,
    /// Then remove their journals.
    #[arg(long, requires = "ledger")]
    prune: bool,
    /// Only count what the account has spent today.
    #[arg(long, conflicts_with = "host")]
    day: bool,
    /// Only choose the week's fitted tools.
    #[arg(long, conflicts_with = "host")]
    tools: bool,
    /// Only count the week's points.
    #[arg(long, conflicts_with = "host")]
    points: bool,
    /// Only warn that this limit is nearly used up.
    #[arg(long, conflicts_with = "host", requires = "percent")]
    warn: Option<String>,
    /// The reading of the limit to warn of.
    #[arg(long)]
    percent: Option<f64>,
    /// Only work out what changes of settings saved in the last month.
    #[arg(long, conflicts_with = "host")]
    saving: bool,
    /// The ids of the conversations to clear up after, or for the ledger.
    conversations: Vec<String>,
}

pub fn run(context: Context, args: Args) -> Result<()> {
    if args.day {
        return logged(&context, budget::count_today(&context).map(drop));
    }
    if args.tools {
        return logged(&context, tools::choose_for_the_week(&context, system::now()));
    }
    if args.points {
        return logged(&context, limit::count_points(&context));
    }
    if let Some((key, percent)) = args.warn.as_deref().zip(args.percent) {
        limit::warn(&context, key, percent);
        return Ok(());
    }
    if args.saving {
        return logged(&context, advice::renew_months_saving(&context, system::now()));
    }
    if args.ledger {
        let results = args.conversations.iter().map(|id| logged(&context, enter(&context, id, args.prune)));
        // One that fails does not keep the others out.
        let entered = results.fold(Ok(()), Result::and);
        // A short session ends before its bridge has had its points counted.
        return entered.and(logged(&context, limit::count_points_if_behind(&context)));
    }
    let host = args.host.unwrap_or_else(parent_id);
    match args.after {
        Some(bridge) => sweep::after_bridge(&context, host, bridge, &args.conversations),
        None => bridge::run(context, &Options { host, follow: args.follow }),
    }
}

fn enter(context: &Context, id: &str, prunes: bool) -> Result<()> {
    usage::enter(&context.paths, id)?;
    if prunes {
        // Another session may have been quicker.
        fs::remove_file(Journal::of(&context.paths, id).path).ok();
    }
    Ok(())
}

/// Nobody sees what a background job prints.
fn logged(context: &Context, result: Result<()>) -> Result<()> {
    if let Err(error) = &result {
        log::write(&context.paths, system::now(), &format!("{error:#}"));
    }
    result
}
