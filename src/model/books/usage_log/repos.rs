//! Which repository each working folder belongs to. It is remembered, because folders get deleted.

use std::collections::BTreeMap;
use std::path::Path;

/// Where Claude Code makes worktrees, inside their repository.
const OWN_WORKTREES: &str = "/.claude/worktrees/";

/// The main folder of a repository, by the path of a worktree or a subfolder of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Repos(pub BTreeMap<String, String>);

impl Repos {
    /// A folder that is in no known repository stands for itself.
    pub fn root_of<'a>(&'a self, folder: &'a str) -> &'a str {
        let known = Path::new(folder).ancestors().find_map(|above| self.0.get(above.to_str()?));
        let root = known.map_or_else(|| folder.split(OWN_WORKTREES).next().unwrap_or(folder), String::as_str);
        // Ledgers of format 2 name the git folder itself where it lies beside its worktrees.
        root.strip_suffix("/.bare").unwrap_or(root)
    }

    /// Takes in the folders that are new to it.
    pub fn learn(&mut self, others: impl IntoIterator<Item = (String, String)>) {
        for (folder, root) in others {
            self.0.entry(folder).or_insert(root);
        }
    }
}
