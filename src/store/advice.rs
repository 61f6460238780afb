//! What `pw advise` remembers: the list that it last showed, what `--apply` changed, and the month's saving.

use std::path::PathBuf;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::files;
use super::paths::Paths;
use super::shared::Shared;
use crate::model::Millis;
use crate::model::advice::{Change, Forecast, Lever, MonthsSaving};

/// A change that `--apply` made. Users keep these, so a field may be added, with a default, but never changed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Applied {
    pub at: Millis,
    pub edit: Edit,
    /// Of the cost, on top of the changes applied before it.
    pub foretold_share: f64,
    /// `--undo` has put it back, or found that the user had changed it.
    pub is_settled: bool,
}

/// A setting's value before and after. `None` is a key that the file did not have.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Threshold {
        before: Option<u64>,
        after: u64,
    },
    /// 0 is off.
    Breaks {
        before: Option<u64>,
        after: u64,
    },
    Tools {
        before: Option<bool>,
        after: bool,
    },
    Keeper {
        before: Option<bool>,
        after: bool,
    },
    /// A row's model and effort.
    Route {
        agent_type: String,
        before: Option<[String; 2]>,
        after: [String; 2],
    },
}

impl Edit {
    pub fn lever(&self) -> Lever {
        match self {
            Self::Threshold { .. } => Lever::Threshold,
            Self::Breaks { .. } => Lever::Breaks,
            Self::Tools { .. } => Lever::Tools,
            Self::Keeper { .. } => Lever::Keeper,
            Self::Route { .. } => Lever::Routes,
        }
    }

    pub fn agent_type(&self) -> Option<&str> {
        if let Self::Route { agent_type, .. } = self { Some(agent_type) } else { None }
    }
}

/// Oldest first. The settings are those of every account, and so is this.
pub fn applied(paths: &Paths) -> Vec<Applied> {
    files::read_json(&applied_path(paths)).unwrap_or_default()
}

pub fn update_applied<R>(paths: &Paths, change: impl FnOnce(&mut Vec<Applied>) -> R) -> Result<R> {
    files::update_json(&applied_path(paths), change)
}

pub fn forecasts(paths: &Paths) -> Vec<Forecast> {
    let forecast = |one: &Applied| Forecast { at: one.at, lever: one.edit.lever(), share: one.foretold_share };
    applied(paths).iter().map(forecast).collect()
}

fn applied_path(paths: &Paths) -> PathBuf {
    paths.state.join("advice/applied.json")
}

/// What each number meant in the list that the account was last shown, as [`Change::key`] has it.
pub fn shown(paths: &Paths) -> Option<Vec<String>> {
    files::read_json(&shown_path(paths))
}

pub fn note_shown<'c>(paths: &Paths, changes: impl Iterator<Item = &'c Change>) -> Result<()> {
    files::write_json(&shown_path(paths), &Vec::from_iter(changes.map(Change::key)))
}

fn shown_path(paths: &Paths) -> PathBuf {
    paths.state.join(format!("advice/shown-{}.json", paths.account()))
}

/// `None` in it means that no setting was changed.
pub fn months_saving(paths: &Paths, account: &str) -> Shared<Option<MonthsSaving>> {
    let path = paths.shared().join(format!("saving-{account}.json"));
    Shared { value: files::read_json(&path).flatten(), path }
}

/// Notes that the account has been told of `pw advise`. Says whether this is the first time.
pub fn introduce(paths: &Paths) -> bool {
    let mark = paths.state.join(format!("advice/introduced-{}", paths.account()));
    !mark.exists() && files::replace(&mark, b"").is_ok()
}
