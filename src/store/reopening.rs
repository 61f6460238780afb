//! What `pw resume` keeps between runs: a note for each open conversation, and the windows that it has just opened.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::path::PathBuf;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::files::{self, cannot_write};
use super::paths::Paths;
use crate::model::Millis;
use crate::model::live::card::{Card, PaneRef, Server};

/// Says that a Claude Code has a conversation open. One that outlasts its process tells of an interruption.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenNote {
    pub host: u32,
    /// With `host`, it names the note: process ids repeat after a restart.
    pub opened_at: Millis,
    pub session_id: String,
    pub project: String,
    /// Claude Code's folder for the account.
    pub account_folder: PathBuf,
    pub server: Option<Server>,
    pub tmux_session: Option<String>,
    pub window_index: u32,
    /// Only a name that the window was given, not one that tmux made up.
    pub window_name: Option<String>,
    /// When pw first saw that its process was gone.
    pub lost_at: Option<Millis>,
}

impl OpenNote {
    pub fn of(paths: &Paths, card: &Card) -> Self {
        Self {
            host: card.host,
            opened_at: card.opened_at,
            session_id: card.session_id.clone(),
            project: card.project.clone(),
            account_folder: paths.claude.clone(),
            server: card.place.as_ref().map(|place| place.server.clone()),
            ..Self::default()
        }
    }

    pub fn all(paths: &Paths) -> Vec<Self> {
        files::entries(&paths.state.join("open")).filter_map(|path| files::read_json(&path)).collect()
    }

    /// It is on the disk when this returns, since it is meant to outlast a power cut.
    pub fn save(&self, paths: &Paths) -> Result<()> {
        let path = self.path(paths);
        let draft = files::draft(&path, &serde_json::to_vec(self)?)?;
        let saved = draft.as_file().sync_all().and_then(|()| Ok(draft.persist(&path)?));
        saved.and_then(|_| File::open(paths.state.join("open"))?.sync_all()).with_context(|| cannot_write(&path))
    }

    pub fn remove(&self, paths: &Paths) {
        // There may be none, as for `claude -p`.
        fs::remove_file(self.path(paths)).ok();
    }

    fn path(&self, paths: &Paths) -> PathBuf {
        paths.state.join("open").join(format!("{}-{}.json", self.host, self.opened_at))
    }
}

/// A window in which `pw resume` has started Claude Code, which takes a moment to say that it is there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Launch {
    pub place: PaneRef,
    /// The pane's own process.
    pub pid: u32,
    pub at: Millis,
}

/// By session id.
pub type Launches = BTreeMap<String, Launch>;

pub fn launches(paths: &Paths) -> Launches {
    files::read_json(&paths.state.join("launches.json")).unwrap_or_default()
}

pub fn save_launches(paths: &Paths, launches: &Launches) -> Result<()> {
    files::write_json(&paths.state.join("launches.json"), launches)
}
