//! What Claude Code itself writes about each of its running processes, in `<config>/sessions/<pid>.json`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::wire::Activity;
use crate::model::Millis;
use crate::os::system;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub pid: u32,
    pub session_id: String,
    pub cwd: String,
    pub started_at: Option<Millis>,
    /// `interactive` for a session with a person at its prompt.
    pub kind: Option<String>,
    #[serde(flatten)]
    pub activity: Activity,
}

pub fn folder(config: &Path) -> PathBuf {
    config.join("sessions")
}

pub fn path(config: &Path, pid: u32) -> PathBuf {
    folder(config).join(format!("{pid}.json"))
}

pub fn entry(config: &Path, pid: u32) -> Option<Entry> {
    read(&path(config, pid))
}

/// A process that was killed leaves its entry behind.
pub fn entries(config: &Path) -> impl Iterator<Item = Entry> + use<> {
    fs::read_dir(folder(config)).into_iter().flatten().flatten().filter_map(|file| read(&file.path()))
}

pub fn running(config: &Path) -> impl Iterator<Item = Entry> + use<> {
    entries(config).filter(|entry| system::has_run_since(entry.pid, entry.started_at.unwrap_or_else(system::now)))
}

fn read(path: &Path) -> Option<Entry> {
    // Other files in that folder hold keys, and are none of pw's business.
    path.extension().filter(|extension| *extension == "json")?;
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}
