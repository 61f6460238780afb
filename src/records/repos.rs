//! Finds the git repository of each working folder, from git's own files.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::books::usage_log::repos::Repos;
use crate::store::files;

/// Notes the repositories of those of these folders that have none yet.
pub fn note<'a>(repos: &mut Repos, folders: impl IntoIterator<Item = &'a str>) {
    let new: BTreeSet<&str> = folders.into_iter().filter(|folder| !repos.0.contains_key(*folder)).collect();
    for folder in new {
        let Some(repo) = Repo::around(Path::new(folder)) else { continue };
        let members = [folder.into(), repo.root.clone()].into_iter().chain(repo.worktrees());
        repos.learn(members.map(|member| (member.display().to_string(), repo.root.display().to_string())));
    }
}

pub struct Repo {
    /// Its main folder.
    pub root: PathBuf,
    /// The `.git` that its worktrees share.
    shared: PathBuf,
    /// The git folder of the worktree in which it was found.
    own: PathBuf,
}

impl Repo {
    /// The folder itself need not exist any more. A repository of dotfiles is left out, as it would claim all the home.
    pub fn around(folder: &Path) -> Option<Self> {
        let home = dirs::home_dir();
        let is_project = |top: &&Path| top.is_absolute() && top.parent().is_some() && Some(*top) != home.as_deref();
        let top = folder.ancestors().take_while(is_project).find(|top| top.join(".git").exists())?;
        let top = top.canonicalize().ok()?;
        // In a worktree or a submodule `.git` is a file that names the real one, and a worktree's names the shared one.
        let own = pointer(&top, ".git").unwrap_or_else(|| top.join(".git"));
        Some(match pointer(&own, "commondir").and_then(|shared| shared.canonicalize().ok()) {
            Some(shared) => Self { root: main_folder(&shared), shared, own },
            None => Self { shared: own.clone(), root: top, own },
        })
    }

    /// The branch that is checked out, or that is being rebased.
    pub fn current_branch(&self) -> Option<String> {
        ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"].into_iter().find_map(|file| {
            let text = fs::read_to_string(self.own.join(file)).ok()?;
            let name = text.trim_start_matches("ref:").trim().strip_prefix("refs/heads/")?;
            // A repository that keeps its references in a table has this name in place of the true one.
            (name != ".invalid").then(|| name.to_owned())
        })
    }

    /// Git lists a deleted one too, until it is pruned.
    fn worktrees(&self) -> impl Iterator<Item = PathBuf> {
        let listed = files::entries(&self.shared.join("worktrees"));
        listed.filter_map(|entry| Some(pointer(&entry, "gitdir")?.parent()?.to_owned()))
    }
}

/// The folder that people know a repository by, from the git folder that its worktrees share.
fn main_folder(shared: &Path) -> PathBuf {
    let Some(above) = shared.parent() else { return shared.to_owned() };
    let is_named_above = pointer(above, ".git").and_then(|named| named.canonicalize().ok()).as_deref() == Some(shared);
    if is_named_above || shared.ends_with(".git") || shared.ends_with(".bare") {
        return above.to_owned();
    }
    // A submodule's git folder lies inside its parent's, and its configuration names the folder with its files.
    let config = fs::read_to_string(shared.join("config")).unwrap_or_default();
    let named = config.lines().find_map(|line| line.trim().strip_prefix("worktree = "));
    named.and_then(|folder| shared.join(folder).canonicalize().ok()).unwrap_or_else(|| shared.to_owned())
}

/// The path that one of git's files holds.
fn pointer(folder: &Path, file: &str) -> Option<PathBuf> {
    let text = fs::read_to_string(folder.join(file)).ok()?;
    Some(folder.join(text.trim_start_matches("gitdir:").trim()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The root of each folder's repository, in a tree of these files.
    fn roots<const N: usize>(files: &[(&str, &str)], folders: [&str; N]) -> [String; N] {
        let tree = tempfile::tempdir().unwrap();
        let top = tree.path().canonicalize().unwrap();
        for (path, text) in files {
            fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            fs::write(top.join(path), text).unwrap();
        }
        folders.map(|folder| {
            Repo::around(&top.join(folder)).unwrap().root.strip_prefix(&top).unwrap().display().to_string()
        })
    }

    #[test]
    fn a_bare_repository_beside_its_worktrees_is_the_folder_that_holds_them() {
        let files = [
            ("shop/.git", "gitdir: ./.bare\n"),
            ("shop/.bare/worktrees/main/commondir", "../..\n"),
            ("shop/main/.git", "gitdir: ../.bare/worktrees/main\n"),
        ];
        assert_eq!(roots(&files, ["shop", "shop/main"]), ["shop", "shop"]);
        assert_eq!(roots(&files[1..], ["shop/main"]), ["shop"]);
    }

    #[test]
    fn a_submodules_worktree_is_the_submodules() {
        let files = [
            ("shop/lib/.git", "gitdir: ../.git/modules/lib\n"),
            ("shop/.git/modules/lib/config", "[core]\n\tworktree = ../../../lib\n"),
            ("shop/.git/modules/lib/worktrees/fix/commondir", "../..\n"),
            ("fix/.git", "gitdir: ../shop/.git/modules/lib/worktrees/fix\n"),
        ];
        assert_eq!(roots(&files, ["shop/lib", "fix"]), ["shop/lib", "shop/lib"]);
    }
}
