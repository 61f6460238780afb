//! Running one of pw's subcommands for a word of `/pw`. It gets a process of its own, since it may read a whole history
//! and a bridge has to stay small.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail};

use crate::os::{child, system};

const PATIENCE: Duration = Duration::from_mins(10);

/// Returns what it prints, with no colour, for a screen of this width.
pub fn run(args: &[String], columns: Option<usize>) -> Result<String> {
    let mut command = Command::new(system::own_program());
    command.args(args).env("NO_COLOR", "1");
    if let Some(columns) = columns {
        command.env("COLUMNS", columns.to_string());
    }
    let finished = child::run(command, "", PATIENCE)
        .with_context(|| say!("no se pudo ejecutar `pw {}`", "cannot run `pw {}`", args.join(" ")))?;
    let text = finished.text.trim_end();
    if !finished.succeeded {
        bail!("{}", text.trim_start_matches("pw: "));
    }
    Ok(text.to_owned())
}
