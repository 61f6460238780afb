//! The other accounts of Claude Code in which `pw setup` has installed the plugin. They share pw's state folder.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::claude::cli;
use crate::claude::plugin::MARKETPLACE;
use crate::store::files;
use crate::store::paths::Paths;

/// In a marketplace, the file that names its account's folder.
const ACCOUNT_FILE: &str = "account";

pub struct OtherAccount {
    /// Where its plugin loads from.
    pub marketplace: PathBuf,
    /// Claude Code's folder. Earlier releases did not note it, so it may be unknown.
    pub folder: Option<PathBuf>,
}

/// Lets a purge from another account find this one.
pub fn note_own(paths: &Paths) -> Result<()> {
    files::replace(&paths.marketplace().join(ACCOUNT_FILE), paths.claude.as_os_str().as_bytes())
}

pub fn all(paths: &Paths) -> Vec<OtherAccount> {
    let other = |marketplace: PathBuf| {
        let noted = fs::read(marketplace.join(ACCOUNT_FILE)).ok().map(|bytes| OsStr::from_bytes(&bytes).into());
        let is_its = |folder: &PathBuf| Paths { claude: folder.clone(), ..paths.clone() }.marketplace() == marketplace;
        let likely = dirs::home_dir().into_iter().flat_map(|home| [home.join(".config"), home]);
        let folder = noted.or_else(|| likely.flat_map(|folder| files::entries(&folder)).find(is_its));
        OtherAccount { marketplace, folder }
    };
    let own = paths.marketplace();
    files::entries(&paths.state.join("marketplaces")).filter(|path| *path != own && path.is_dir()).map(other).collect()
}

impl OtherAccount {
    /// Takes the plugin out of it, and returns its folder.
    pub fn uninstall(&self) -> Result<&Path> {
        let folder =
            self.folder.as_deref().with_context(|| say!("no sé cuál es su carpeta", "its folder is not known"))?;
        let run = |args: &[&str]| cli::run_as(Some(folder), args);
        // The plugin goes with its marketplace. Asking an account that was deleted would make it again.
        if folder.is_dir() && run(&["plugin", "marketplace", "list", "--json"])?.contains(&format!("\"{MARKETPLACE}\""))
        {
            run(&["plugin", "marketplace", "remove", MARKETPLACE])?;
        }
        Ok(folder)
    }
}
