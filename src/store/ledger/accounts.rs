//! Which ledger is an account's. A ledger is named after the real path of the account's folder, which can change.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::store::files;
use crate::store::paths::{Paths, account_name};

/// A chain of links that is longer is a loop.
const MOST_LINKS: usize = 40;

/// What a ledger remembers of its account.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Owner {
    /// The real path of its folder.
    pub folder: PathBuf,
    /// The names of the ledgers that it has taken over. Older journals give these for its name.
    pub former_names: BTreeSet<String>,
}

/// A ledger that no account has.
pub struct Orphan {
    pub path: PathBuf,
    /// Where its account was. Formats 1 and 2 do not say.
    pub folder: Option<PathBuf>,
}

fn root(paths: &Paths) -> PathBuf {
    paths.state.join("ledger")
}

pub fn folder(paths: &Paths, name: &str) -> PathBuf {
    root(paths).join(name)
}

/// Where formats 1 and 2 kept the ledger of this folder.
pub fn older_file(folder: &Path) -> PathBuf {
    folder.with_added_extension("bin")
}

pub fn exists(paths: &Paths, name: &str) -> bool {
    let folder = folder(paths, name);
    folder.is_dir() || older_file(&folder).is_file()
}

/// The name of the ledger that lies at this path, if it is one of this machine's.
pub fn name_at(paths: &Paths, path: &Path) -> Option<String> {
    let path = path.canonicalize().ok()?;
    let name = path.strip_prefix(root(paths).canonicalize().ok()?).ok()?.to_str()?;
    names(paths).take(name.trim_end_matches(".bin"))
}

pub fn names(paths: &Paths) -> BTreeSet<String> {
    names_in(&root(paths))
}

pub(super) fn names_in(root: &Path) -> BTreeSet<String> {
    let name = |path: PathBuf| Some(path.file_name()?.to_str()?.trim_end_matches(".bin").to_owned());
    let is_a_digest = |name: &String| name.len() == 16 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    files::entries(root).filter_map(name).filter(is_a_digest).collect()
}

pub fn owner(paths: &Paths, name: &str) -> Option<Owner> {
    files::read_json(&folder(paths, name).join("account.json"))
}

/// Has the account's ledger remember where the account is, and these names for it.
pub fn remember(paths: &Paths, former_names: &BTreeSet<String>) -> Result<()> {
    let name = paths.account();
    let known = owner(paths, &name).unwrap_or_default();
    let now = Owner { folder: paths.real_account_folder(), former_names: &known.former_names | former_names };
    if now == known {
        return Ok(());
    }
    files::replace(&folder(paths, &name).join("account.json"), &serde_json::to_vec(&now)?)
}

/// The names that the account had if its folder once lay where there is now a link to it.
fn names_of_links(paths: &Paths) -> BTreeSet<String> {
    let (mut names, mut path) = (BTreeSet::new(), paths.claude.clone());
    for _ in 0..MOST_LINKS {
        names.insert(account_name(&path));
        let (Some(Ok(parent)), Some(name)) = (path.parent().map(Path::canonicalize), path.file_name()) else { break };
        names.insert(account_name(&parent.join(name)));
        let Ok(target) = fs::read_link(&path) else { break };
        path = parent.join(target).components().collect();
    }
    names.remove(&paths.account());
    names
}

/// Every name that the account has had.
pub fn all_names(paths: &Paths) -> BTreeSet<String> {
    let mut names = names_of_links(paths);
    names.extend(left_behind(paths));
    names.extend(owner(paths, &paths.account()).unwrap_or_default().former_names);
    names.insert(paths.account());
    names
}

/// The names of the accounts in which `pw setup` has been run.
pub fn with_plugin(paths: &Paths) -> BTreeSet<String> {
    paths.marketplace().parent().map(names_in).unwrap_or_default()
}

/// The other ledgers whose account's folder now leads to this account.
pub fn left_behind(paths: &Paths) -> Vec<String> {
    let (own, real, links) = (paths.account(), paths.real_account_folder(), names_of_links(paths));
    let leads_here = |name: &String| {
        links.contains(name)
            || owner(paths, name).is_some_and(|owner| owner.folder.canonicalize().is_ok_and(|it| it == real))
    };
    names(paths).into_iter().filter(|name| *name != own && leads_here(name)).collect()
}

/// The ledgers whose account's folder is gone, or unknown. `known` are the names of accounts that are in use.
pub fn orphans(paths: &Paths, known: &BTreeSet<String>) -> Vec<Orphan> {
    let mut orphans = Vec::new();
    for name in names(paths).difference(known) {
        let (ledger, folder) = (folder(paths, name), owner(paths, name).map(|owner| owner.folder));
        if folder.as_ref().is_none_or(|folder| !folder.exists()) {
            orphans.push(Orphan { path: if ledger.is_dir() { ledger } else { older_file(&ledger) }, folder });
        }
    }
    orphans
}
