//! Where pw's files and the account's files are.

use std::env;
use std::path::{self, PathBuf};

use anyhow::{Context, Result};

#[derive(Clone, Debug)]
pub struct Paths {
    /// The settings file.
    pub settings: PathBuf,
    /// pw's own folder.
    pub state: PathBuf,
    /// Claude Code's folder, which stands for the account.
    pub claude: PathBuf,
}

impl Paths {
    pub fn from_env() -> Result<Self> {
        let missing = || say!("no encuentro la carpeta personal: define HOME", "cannot find the home folder: set HOME");
        let home = dirs::home_dir().with_context(missing)?;
        let named = |variable| env::var_os(variable).and_then(|folder| path::absolute(folder).ok());
        let xdg = |variable| env::var_os(variable).map(PathBuf::from).filter(|folder| folder.is_absolute());
        let state =
            xdg("XDG_STATE_HOME").or_else(dirs::state_dir).or_else(dirs::data_local_dir).with_context(missing)?;
        Ok(Self {
            settings: xdg("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(".config")).join("pw/config.toml"),
            state: state.join("pw"),
            claude: named("CLAUDE_CONFIG_DIR").unwrap_or_else(|| home.join(".claude")).components().collect(),
        })
    }

    /// The folders that hold nothing but pw's files and Claude Code's.
    pub fn own_folders(&self) -> Vec<PathBuf> {
        vec![self.state.clone(), self.claude.clone()]
    }

    /// The one folder that every bridge watches.
    pub fn shared(&self) -> PathBuf {
        self.state.join("shared")
    }

    /// Where `pw setup` writes the plugin. Each account has its own, so that uninstalling from one leaves the others.
    pub fn marketplace(&self) -> PathBuf {
        self.state.join("marketplaces").join(self.account())
    }

    /// A name for the account that is fit for a file, the same by whichever link its folder is reached.
    pub fn account(&self) -> String {
        account_name(&self.real_account_folder())
    }

    pub fn real_account_folder(&self) -> PathBuf {
        self.claude.canonicalize().unwrap_or_else(|_| self.claude.clone())
    }

    /// Every path under one folder, for tests and the demo.
    pub fn under(home: &path::Path) -> Self {
        Self {
            settings: home.join(".config/pw/config.toml"),
            state: home.join(".local/state/pw"),
            claude: home.join(".claude"),
        }
    }
}

/// The name of the account whose folder has this real path.
pub fn account_name(folder: &path::Path) -> String {
    format!("{:016x}", crate::model::digest(&folder.to_string_lossy()))
}
