//! Values that all sessions share: each account's limits and day, the machine's load, and the tmux servers that pw is in.

use std::collections::BTreeSet;
use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files;
use super::paths::Paths;
use crate::model::budget::day::DayCost;
use crate::model::limits::Limits;
use crate::model::live::card::Server;
use crate::model::live::machine::Machine;

/// A value in a file. While the file cannot be written, the value lives on in this process alone.
pub struct Shared<T> {
    pub value: T,
    pub path: PathBuf,
}

impl<T: Serialize + DeserializeOwned + Default + Clone + PartialEq> Shared<T> {
    fn at(path: PathBuf) -> Self {
        Self { value: files::read_json(&path).unwrap_or_default(), path }
    }

    /// Says whether the value has changed.
    pub fn reload(&mut self) -> bool {
        let read = files::read_json(&self.path).filter(|value| *value != self.value);
        read.map(|value| self.value = value).is_some()
    }

    pub fn update<R>(&mut self, change: impl Fn(&mut T) -> R) -> R {
        self.save(&change).unwrap_or_else(|_| change(&mut self.value))
    }

    /// For a change that is of no use unless other processes see it.
    pub fn save<R>(&mut self, change: impl Fn(&mut T) -> R) -> Result<R> {
        let (result, value) = files::update_json(&self.path, |value: &mut T| (change(value), value.clone()))?;
        self.value = value;
        Ok(result)
    }
}

pub fn limits(paths: &Paths, account: &str) -> Shared<Limits> {
    Shared::at(paths.shared().join(format!("limits-{account}.json")))
}

pub fn day_cost(paths: &Paths, account: &str) -> Shared<DayCost> {
    Shared::at(paths.shared().join(format!("recent-{account}.json")))
}

pub fn machine(paths: &Paths) -> Shared<Machine> {
    Shared::at(paths.shared().join("machine.json"))
}

pub fn servers(paths: &Paths) -> Shared<BTreeSet<Server>> {
    Shared::at(paths.state.join("servers.json"))
}

/// Notes that the user has been told of the threshold. Says whether this is the first time.
pub fn introduce(paths: &Paths) -> bool {
    is_first_time(paths, "introduced")
}

/// The same for the keys, which `pw attach` teaches.
pub fn teach(paths: &Paths) -> bool {
    is_first_time(paths, "taught")
}

/// Leaves lines for the next session to show: Claude Code covers what is printed before it starts.
pub fn leave_lesson(paths: &Paths, lines: &[String]) -> Result<()> {
    files::write_json(&paths.state.join("lesson.json"), &lines)
}

pub fn take_lesson(paths: &Paths) -> Vec<String> {
    let path = paths.state.join("lesson.json");
    files::read_json(&path).filter(|_| fs::remove_file(&path).is_ok()).unwrap_or_default()
}

fn is_first_time(paths: &Paths, name: &str) -> bool {
    let mark = paths.state.join(name);
    !mark.exists() && files::replace(&mark, b"").is_ok()
}
