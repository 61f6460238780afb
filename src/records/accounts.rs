//! The folders of Claude Code that a report covers. Each is an account with a ledger of its own.

use std::collections::BTreeSet;
use std::env;
use std::path::{self, PathBuf};

use crate::store::ledger;
use crate::store::paths::Paths;

/// Those that `CLAUDE_CONFIG_DIR` lists with commas between them; without it, `~/.claude` and, if it has ever had
/// transcripts, `~/.config/claude`, where some versions kept them.
pub fn of_reports(paths: &Paths) -> Vec<Paths> {
    let at = |claude: PathBuf| Paths { claude, ..paths.clone() };
    let mut accounts = match env::var("CLAUDE_CONFIG_DIR").ok().filter(|named| !named.is_empty()) {
        Some(list) if list.contains(',') && !paths.claude.is_dir() => {
            let folders = list.split(',').filter_map(|folder| path::absolute(folder.trim()).ok());
            folders.map(|folder| at(folder.components().collect())).collect()
        }
        Some(_) => Vec::new(),
        None => {
            let older = paths.settings.ancestors().nth(2).map(|config| at(config.join("claude")));
            let is_used = |older: &Paths| {
                older.claude.join("projects").is_dir() || ledger::accounts::exists(older, &older.account())
            };
            [paths.clone()].into_iter().chain(older.filter(is_used)).collect()
        }
    };
    let mut seen = BTreeSet::new();
    accounts.retain(|account| seen.insert(account.account()));
    if accounts.is_empty() { vec![paths.clone()] } else { accounts }
}
