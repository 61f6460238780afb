//! The settings file: loading it whatever its state, and changing it without disturbing the rest.

mod budget;
mod dated;
mod read;
mod saving;
mod spelling;
#[cfg(test)]
mod tests;
mod undo;

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result, anyhow};
pub use budget::parse_threshold as parse_economy_threshold;
pub use dated::history;
use toml_edit::{DocumentMut, InlineTable, Item, TableLike, Value};

use super::files::{self, cannot_read, cannot_write};
use super::paths::Paths;
use crate::model::Millis;
use crate::model::settings::Settings;
use crate::model::settings::routes::{INHERIT, Route, Routes, is_same_type};
use crate::os::system;

/// Far above any file that a person writes.
const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Loaded {
    pub settings: Settings,
    /// Each names the file, the line and what is wrong.
    pub faults: Vec<String>,
}

/// The settings that hold now. Where the file is at fault, those of the last good file do.
pub fn load(paths: &Paths) -> Loaded {
    let last_good = || {
        let text = text_of(&last_good_path(paths)).unwrap_or_default();
        read::read(&text, &paths.settings, &Settings::default).map(|loaded| loaded.settings).unwrap_or_default()
    };
    text_of(&paths.settings)
        .and_then(|text| read::read(&text, &paths.settings, &last_good))
        .unwrap_or_else(|fault| Loaded { settings: last_good(), faults: vec![format!("{fault:#}")] })
}

/// Dates any change that is not yet on record, as one made by hand is not. `pw advise` measures what it saved.
pub fn date(paths: &Paths, settings: &Settings) -> Result<()> {
    let written = fs::metadata(&paths.settings).and_then(|file| file.modified()).ok();
    let saved_at = written.and_then(|at| Millis::try_from(at.duration_since(UNIX_EPOCH).ok()?.as_millis()).ok());
    dated::note(paths, settings, saved_at, system::now())
}

/// Dates a change, and keeps a copy of the file if it is good, for `load` to fall back on.
pub fn remember(paths: &Paths) -> Result<()> {
    date(paths, &load(paths).settings).and(keep_copy(paths))
}

fn keep_copy(paths: &Paths) -> Result<()> {
    let Ok(text) = text_of(&paths.settings) else { return Ok(()) };
    let is_good = read::read(&text, &paths.settings, &Settings::default).is_ok_and(|loaded| loaded.faults.is_empty());
    if is_good && text_of(&last_good_path(paths)).ok().as_ref() != Some(&text) {
        files::replace(&last_good_path(paths), text.as_bytes())?;
    }
    Ok(())
}

/// The paths at which the settings can change.
pub fn files(paths: &Paths) -> [PathBuf; 2] {
    [paths.settings.clone(), target(paths)]
}

/// Makes the settings' folder, since one that is missing cannot be watched.
pub fn make_folder(paths: &Paths) {
    // If it cannot be made, no settings can be saved in it either.
    paths.settings.parent().map(fs::create_dir_all);
}

/// What to watch for a change to those files: their folders, since editors replace a file to save it. But a link may
/// end in the home itself, and then only the file is watched.
pub fn to_watch([named, real]: &[PathBuf; 2]) -> impl Iterator<Item = PathBuf> {
    let is_above = |folder: &Path| named.ancestors().skip(2).any(|above| above == folder);
    let around_real = real.parent().filter(|folder| !is_above(folder)).unwrap_or(real);
    named.parent().into_iter().chain([around_real]).map(Path::to_owned)
}

/// The file that a change lands in: the end of any chain of links, whether or not it exists yet.
fn target(paths: &Paths) -> PathBuf {
    let follow = |path: &PathBuf| Some(path.parent()?.join(fs::read_link(path).ok()?));
    let end = std::iter::successors(Some(paths.settings.clone()), follow).take(40).last().unwrap_or_default();
    end.canonicalize().unwrap_or(end)
}

/// The settings file, open for a change that no other process can interleave with.
pub struct Editor {
    document: DocumentMut,
    /// The settings before the change.
    pub current: Settings,
}

impl Editor {
    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        put(self.document.as_table_mut(), key, value.into());
    }

    /// Whether the file has a key, at its top or in a table.
    pub fn has(&self, table: Option<&str>, key: &str) -> bool {
        let top: &dyn TableLike = self.document.as_table();
        let table = table.map_or(Some(top), |name| undo::find(top, name)?.1.as_table_like());
        table.is_some_and(|table| undo::find(table, key).is_some())
    }

    /// Removes a key, and its table if that empties it, but no comment. Says whether the key is gone.
    pub fn remove_if_uncommented(&mut self, table: Option<&str>, key: &str) -> bool {
        let Some(name) = table else { return undo::remove_if_uncommented(self.document.as_table_mut(), key) };
        let table = self.table(name);
        let is_gone = undo::remove_if_uncommented(table, key);
        if table.is_empty() {
            undo::remove_if_uncommented(self.document.as_table_mut(), name);
        }
        is_gone
    }

    /// Sets a key of a table, or with `None` removes it.
    pub fn set_in(&mut self, table: &str, key: &str, value: Option<Value>) {
        let table = self.table(table);
        match value {
            Some(value) => put(table, key, value),
            None => {
                let name = spelling::settle(table, key);
                table.remove(&name);
            }
        }
    }

    /// Sets a row, or with `None` makes it follow the row for the rest again.
    pub fn set_route(&mut self, kind: &str, route: Option<Route>) {
        let table = self.table("routes");
        let kind = &table.iter().map(|(name, _)| name).find(|name| is_same_type(name, kind)).unwrap_or(kind).to_owned();
        let Some(route) = route else {
            let name = spelling::settle(table, kind);
            table.remove(&name);
            return;
        };
        let cells =
            [("model", route.model), ("effort", route.effort)].map(|(key, cell)| (key, cell.unwrap_or(INHERIT)));
        let name = spelling::settle(table, kind);
        match table.get_mut(&name).and_then(Item::as_table_mut) {
            Some(section) => cells.into_iter().for_each(|(key, cell)| put(section, key, cell.into())),
            None => put(table, kind, InlineTable::from_iter(cells).into()),
        }
    }

    pub fn set_routes(&mut self, routes: &Routes) {
        let stale: Vec<String> = self.table("routes").iter().map(|(kind, _)| kind.to_owned()).collect();
        stale.iter().filter(|kind| routes.own(kind).is_none()).for_each(|kind| self.set_route(kind, None));
        routes.0.iter().for_each(|(kind, route)| self.set_route(kind, Some(*route)));
    }

    fn table(&mut self, name: &str) -> &mut dyn TableLike {
        let name = spelling::settle(self.document.as_table_mut(), name);
        let item = &mut self.document[&name];
        if !item.is_table_like() {
            *item = toml_edit::table();
        }
        item.as_table_like_mut().expect("it was just made a table")
    }
}

/// Changes the file. Comments, links and its mode stay; a file that does not parse is left as it is.
pub fn edit<R>(paths: &Paths, change: impl FnOnce(&mut Editor) -> R) -> Result<R> {
    // A state folder that cannot be written must not keep the user from their settings.
    let lock_path = paths.state.join("settings.lock");
    let _turn =
        files::appendable(&lock_path).is_ok().then(|| files::lock(&lock_path, Duration::from_secs(10))).transpose()?;
    let before = text_of(&paths.settings)?;
    let mut editor =
        Editor { document: read::parse(&before, &paths.settings)?.into_mut(), current: load(paths).settings };
    // The change is made even if it cannot be dated.
    date(paths, &editor.current).ok();
    let result = change(&mut editor);
    let mut after = editor.document.to_string();
    if before.contains("\r\n") {
        after = after.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    if after != before {
        let target = target(paths);
        let draft = files::draft(&target, after.as_bytes())?;
        let keep_mode = fs::metadata(&target).map_or(Ok(()), |old| draft.as_file().set_permissions(old.permissions()));
        let saved = keep_mode.and_then(|()| draft.as_file().sync_all()).and_then(|()| Ok(draft.persist(&target)?));
        saved.with_context(|| cannot_write(&target))?;
        // The change itself is saved; only its date would be missing, or the fallback stale.
        dated::note(paths, &load(paths).settings, None, system::now()).ok();
        keep_copy(paths).ok();
    }
    Ok(result)
}

/// Sets a key under the spelling that the file has for it, and keeps the comment beside it.
fn put(table: &mut dyn TableLike, key: &str, mut value: Value) {
    let name = spelling::settle(table, key);
    match table.get_mut(&name).and_then(Item::as_value_mut) {
        Some(old) => {
            *value.decor_mut() = old.decor().clone();
            *old = value;
        }
        None => drop(table.insert(&name, Item::Value(value))),
    }
}

fn last_good_path(paths: &Paths) -> PathBuf {
    paths.state.join("settings.last-good.toml")
}

/// A missing file is an empty one.
fn text_of(path: &Path) -> Result<String> {
    match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        Ok(file) if file.len() > LARGEST_FILE => {
            Err(anyhow!(say!("{} pasa de 1 MiB", "{} is over 1 MiB", path.display())))
        }
        _ => fs::read_to_string(path).with_context(|| cannot_read(path)),
    }
}
