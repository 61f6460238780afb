//! Putting the plugin that this binary carries into Claude Code, and taking it out.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::Result;

use crate::claude::cli;
use crate::claude::plugin::{self, Bundle, ID, Installed, MARKETPLACE};
use crate::control::setup::other_accounts;
use crate::store::files;
use crate::store::paths::Paths;

/// How the installed plugin stands to this binary's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Missing,
    /// Of another release, or for a pw at another path.
    Stale,
    Disabled,
    Current,
}

pub struct Survey {
    pub standing: Standing,
    /// The ids of the plugins that would clash with it.
    pub rivals: Vec<String>,
    /// An organisation's policy keeps some events from the plugin.
    pub is_under_policy: bool,
    bundle: Bundle,
}

/// `program` is the path by which the plugin is to start pw.
pub fn survey(paths: &Paths, program: &str) -> Result<Survey> {
    let (bundle, installed) = (Bundle::starting(program), plugin::installed()?);
    let standing = match installed.iter().find(|one| one.id == ID) {
        None => Standing::Missing,
        Some(ours) if ours.version != bundle.version || !bundle.is_in(&paths.marketplace()) => Standing::Stale,
        Some(ours) if !ours.enabled => Standing::Disabled,
        Some(_) => Standing::Current,
    };
    let is_under_policy = installed.iter().any(Installed::is_policy_guard);
    let rivals = installed.into_iter().filter(Installed::is_rival).map(|one| one.id).collect();
    Ok(Survey { standing, rivals, is_under_policy, bundle })
}

/// Makes the plugin current. Returns how things stood before.
pub fn install(paths: &Paths, program: &str) -> Result<Survey> {
    cli::check_version()?;
    // The account's name comes from this folder's real path.
    files::private_folder(&paths.claude)?;
    let _turn = files::lock(&paths.state.join("setup.lock"), Duration::from_secs(60))?;
    let before = survey(paths, program)?;
    if matches!(before.standing, Standing::Missing | Standing::Stale) {
        let folder = paths.marketplace();
        for (path, text) in &before.bundle.files {
            files::replace(&folder.join(path), text.as_bytes())?;
        }
        other_accounts::note_own(paths)?;
        let source = plugin::marketplace_source()?;
        let is_ours =
            source.as_ref().is_some_and(|source| Path::new(source).canonicalize().ok() == folder.canonicalize().ok());
        if is_ours {
            cli::run(&["plugin", "marketplace", "update", MARKETPLACE])?;
        } else {
            // The repository's marketplace has the same name. Its plugin goes with it.
            source.map(|_| cli::run(&["plugin", "marketplace", "remove", MARKETPLACE])).transpose()?;
            cli::run(&["plugin", "marketplace", "add", &folder.to_string_lossy()])?;
        }
        cli::run(&["plugin", if is_ours && before.standing == Standing::Stale { "update" } else { "install" }, ID])?;
    }
    let may_be_disabled = matches!(before.standing, Standing::Stale | Standing::Disabled);
    if may_be_disabled && survey(paths, program)?.standing == Standing::Disabled {
        cli::run(&["plugin", "enable", ID])?;
    }
    Ok(before)
}

/// Says whether there was anything to remove.
pub fn uninstall(paths: &Paths) -> Result<bool> {
    let has_plugin = plugin::installed()?.iter().any(|one| one.id == ID);
    if has_plugin {
        cli::run(&["plugin", "uninstall", ID])?;
    }
    let has_marketplace = plugin::marketplace_source()?.is_some();
    if has_marketplace {
        cli::run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
    }
    Ok(fs::remove_dir_all(paths.marketplace()).is_ok() || has_plugin || has_marketplace)
}

pub fn clash(rival: &str) -> String {
    say!(
        "el plugin {rival} también tiene /agentes: desactívalo con `claude plugin disable {rival}`",
        "the plugin {rival} has /agentes too: turn it off with `claude plugin disable {rival}`"
    )
}
