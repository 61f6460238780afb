//! Finds the git repository of each working folder, from git's own files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::books::usage_log::UsageLog;
use crate::store::files;

/// Notes the repositories of the folders that have none yet, and says whether it found any.
pub fn note(log: &mut UsageLog) -> bool {
    let known = log.repos.0.len();
    let folders: BTreeSet<&str> = log.threads.iter().filter_map(|thread| thread.cwd.as_deref()).collect();
    let new: Vec<&str> = folders.into_iter().filter(|folder| !log.repos.0.contains_key(*folder)).collect();
    for folder in new {
        let Some(repo) = Repo::around(Path::new(folder)) else { continue };
        let members = [folder.into(), repo.root.clone()].into_iter().chain(repo.worktrees());
        log.repos.learn(members.map(|member| (member.display().to_string(), repo.root.display().to_string())));
    }
    log.repos.0.len() != known
}

pub struct Repo {
    /// Its main folder.
    pub root: PathBuf,
    /// The `.git` that its worktrees share.
    shared: PathBuf,
}

impl Repo {
    /// The folder itself need not exist any more. A repository of dotfiles is left out, as it would claim all the home.
    pub fn around(folder: &Path) -> Option<Self> {
        let home = dirs::home_dir();
        let is_project = |top: &&Path| top.is_absolute() && top.parent().is_some() && Some(*top) != home.as_deref();
        let top = folder.ancestors().take_while(is_project).find(|top| top.join(".git").exists())?;
        let top = top.canonicalize().ok()?;
        // In a worktree or a submodule `.git` is a file that names the real one, and a worktree's names the shared one.
        let shared = pointer(&top, ".git").and_then(|own| pointer(&own, "commondir")?.canonicalize().ok());
        Some(match shared {
            Some(shared) if shared.ends_with(".git") => Self { root: shared.parent()?.to_owned(), shared },
            Some(bare) => Self { root: bare.clone(), shared: bare },
            None => Self { shared: top.join(".git"), root: top },
        })
    }

    /// Git lists a deleted one too, until it is pruned.
    fn worktrees(&self) -> impl Iterator<Item = PathBuf> {
        let listed = files::entries(&self.shared.join("worktrees"));
        listed.filter_map(|entry| Some(pointer(&entry, "gitdir")?.parent()?.to_owned()))
    }
}

/// The path that one of git's files holds.
fn pointer(folder: &Path, file: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join(file)).ok()?;
    Some(folder.join(text.trim_start_matches("gitdir:").trim()))
}
