//! What is remembered for a tmux pane in which Claude Code runs: its session, and the tab of its side pane.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::files;
use super::paths::Paths;
use crate::model::live::card::PaneRef;
use crate::model::live::slash::Tab;

const KEPT_FOR: Duration = Duration::from_secs(30 * 86_400);

/// The latest session in a pane. It stays after the session ends.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Occupant {
    pub host: u32,
    pub session_id: String,
    pub account: String,
    /// That account's folder. A side pane that was opened with a key may have another's in its environment.
    #[serde(default)]
    pub claude: Option<PathBuf>,
}

pub struct PaneStateDir {
    pub folder: PathBuf,
}

impl PaneStateDir {
    pub fn of(paths: &Paths, place: &PaneRef) -> Self {
        Self { folder: paths.state.join("places").join(place.file_name()) }
    }

    pub fn occupant(&self) -> Option<Occupant> {
        files::read_json(&self.folder.join("occupant.json"))
    }

    pub fn set_occupant(&self, occupant: &Occupant) -> Result<()> {
        self.show_session_of(None)?;
        files::write_json(&self.folder.join("occupant.json"), occupant)
    }

    /// The pane whose session this one's side pane shows. It is this one, unless that was opened beside a shell.
    pub fn shown(&self, paths: &Paths) -> Self {
        match files::read_json(&self.folder.join("shows.json")) {
            Some(place) => Self::of(paths, &place),
            None => Self { folder: self.folder.clone() },
        }
    }

    /// With `None`, the side pane shows this pane's own session.
    pub fn show_session_of(&self, other: Option<&PaneRef>) -> Result<()> {
        let path = self.folder.join("shows.json");
        match other {
            Some(place) => files::write_json(&path, place),
            None if path.exists() => fs::remove_file(&path).with_context(|| files::cannot_write(&path)),
            None => Ok(()),
        }
    }

    pub fn tab(&self) -> Tab {
        files::read_json(&self.folder.join("tab.json")).unwrap_or_default()
    }

    pub fn set_tab(&self, tab: Tab) -> Result<()> {
        files::write_json(&self.folder.join("tab.json"), &tab)
    }
}

/// Forgets the panes that have not been used for a month, but for those in `keep`.
pub fn prune(paths: &Paths, keep: &[&PaneRef]) {
    for folder in files::entries(&paths.state.join("places")) {
        if files::is_older(&folder, KEPT_FOR) && !keep.iter().any(|place| folder.ends_with(place.file_name())) {
            fs::remove_dir_all(folder).ok();
        }
    }
}
