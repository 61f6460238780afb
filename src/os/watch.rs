//! Being woken by changes to files and folders, also those that do not exist yet.
//!
//! macOS reports on the whole tree under a watched folder, so a folder such as the home is never watched.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};

/// Marks a file that is about to take another's name. Changes to it wake nobody.
pub const DRAFT_EXTENSION: &str = "pw-draft";

/// A path, with whether what is in its subfolders counts too.
pub type WatchTarget = (PathBuf, bool);

#[derive(Clone, Copy, PartialEq)]
struct Held {
    is_deep: bool,
    /// Tells a folder from one that was removed and made again under its name, which the watch does not follow.
    identity: (u64, Option<SystemTime>),
}

pub struct Watch {
    watcher: Option<RecommendedWatcher>,
    /// Only inside these may a folder stand in for a target that is missing.
    own_folders: Vec<PathBuf>,
    held: BTreeMap<PathBuf, Held>,
    has_failed: bool,
}

impl Watch {
    /// `on_change` gets the path that changed, or `None` if changes were lost.
    pub fn new(own_folders: Vec<PathBuf>, on_change: impl Fn(Option<PathBuf>) + Send + 'static) -> Self {
        let forward = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.into_iter().filter(|path| !is_draft(path)).for_each(|path| on_change(Some(path)))
            }
            _ => on_change(None),
        };
        // With any wider mask, reading a file wakes its reader.
        let watcher = RecommendedWatcher::new(forward, Config::default().with_event_kinds(EventKindMask::CORE)).ok();
        Self { watcher, own_folders, held: BTreeMap::new(), has_failed: false }
    }

    /// Watches these and no others; for one that is missing, the nearest own folder above it. Says whether any
    /// watch is new, in which case the caller must look at what may have changed before it was set.
    pub fn set_targets(&mut self, targets: impl IntoIterator<Item = WatchTarget>) -> bool {
        let Some(watcher) = &mut self.watcher else { return false };
        let mut wanted = BTreeMap::<PathBuf, Held>::new();
        for (target, is_deep) in targets {
            let found = |path: &Path| Some((path.to_owned(), path.metadata().ok()?));
            let may_watch = |path: &&Path| *path == target || self.own_folders.iter().any(|own| path.starts_with(own));
            if let Some((path, file)) = target.ancestors().take_while(may_watch).find_map(found) {
                let held = Held { is_deep: is_deep && path == target, identity: (file.ino(), file.created().ok()) };
                wanted.entry(path).or_insert(held).is_deep |= held.is_deep;
            }
        }
        for (path, _) in self.held.iter().filter(|(path, held)| wanted.get(*path) != Some(held)) {
            // It fails for a path that is gone, which is unwatched already.
            watcher.unwatch(path).ok();
        }
        let mut is_any_new = false;
        for (path, held) in wanted.iter().filter(|(path, held)| self.held.get(*path) != Some(held)) {
            let mode = if held.is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
            self.has_failed |= watcher.watch(path, mode).is_err() && path.exists();
            is_any_new = true;
        }
        self.held = wanted;
        is_any_new
    }

    /// Whether the system refused a watch, as it does past its limits. The caller must then look for itself.
    pub fn is_blind(&self) -> bool {
        self.watcher.is_none() || self.has_failed
    }
}

fn is_draft(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == DRAFT_EXTENSION)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::mpsc;
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_missing_folder_is_never_awaited_from_outside_its_own() {
        let home = tempfile::tempdir().unwrap();
        let (state, settings) = (home.path().join("state"), home.path().join(".config/pw"));
        let mut watch = Watch::new(vec![state.clone()], |_| {});
        let targets = || [(state.join("shared"), false), (settings.clone(), false)];
        fs::create_dir(home.path().join(".config")).unwrap();
        assert!(!watch.set_targets(targets()) && watch.held.is_empty());

        for folder in [&state, &settings] {
            fs::create_dir(folder).unwrap();
        }
        assert!(watch.set_targets(targets()));
        assert_eq!(watch.held.keys().collect::<Vec<_>>(), [&settings, &state]);
    }

    #[test]
    fn a_folder_is_watched_from_before_it_exists() {
        let root = tempfile::tempdir().unwrap();
        let folder = root.path().canonicalize().unwrap().join("later");
        let (sender, changes) = mpsc::channel();
        let mut watch = Watch::new(vec![folder.parent().unwrap().to_owned()], move |path| _ = sender.send(path));
        let is_told = |path: &Path| {
            std::iter::from_fn(|| changes.recv_timeout(Duration::from_secs(30)).ok())
                .any(|told| told.as_deref() == Some(path))
        };

        assert!(watch.set_targets([(folder.clone(), false)]) && !watch.set_targets([(folder.clone(), false)]));
        fs::create_dir(&folder).unwrap();
        assert!(is_told(&folder) && watch.set_targets([(folder.clone(), false)]));
        fs::write(folder.join("file"), "text").unwrap();
        assert!(is_told(&folder.join("file")));
    }
}
