//! A folder under a project's `.claude`, opened so that nothing in the project can send a write elsewhere.
//!
//! A project may be a stranger's clone. So no link is followed on the way to the folder, every later step goes through
//! the open folder rather than its path, and no file that is already there is ever opened: a new one takes its name.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::{
    AtFlags, Mode, OFlags, RenameFlags, linkat, mkdirat, open, openat, renameat, renameat_with, unlinkat,
};

use crate::os::system;
use crate::os::watch::DRAFT_EXTENSION;

pub const CLAUDE_FOLDER: &str = ".claude";
const IGNORE_ALL: &str = "# Written by pw. Delete this file to let git see the folder.\n*\n";
const REAL_FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC);

pub struct ProjectFolder(OwnedFd);

impl ProjectFolder {
    /// Opens `<project>/.claude/<name>`, and makes what is missing of the last two. A removed project is not made again.
    pub fn open(project: &Path, name: &OsStr) -> io::Result<Self> {
        // Claude Code names a project by its real path, so a link in it was put there since.
        if !project.is_absolute() || project.ancestors().any(Path::is_symlink) {
            return Err(ErrorKind::InvalidInput.into());
        }
        let (mut folder, mut is_new) = (open(project, REAL_FOLDER, Mode::empty())?, false);
        for part in [OsStr::new(CLAUDE_FOLDER), name] {
            // If it fails, the folder is there already or opening it says why not.
            is_new = mkdirat(&folder, part, Mode::RWXU | Mode::RWXG | Mode::RWXO).is_ok();
            folder = openat(&folder, part, REAL_FOLDER, Mode::empty())?;
        }
        let folder = Self(folder);
        // Only in a folder of pw's own making, so that deleting the file opts out for good.
        if is_new {
            folder.create(".gitignore".as_ref(), IGNORE_ALL)?;
        }
        Ok(folder)
    }

    /// Fails with `AlreadyExists` if anything has the name.
    pub fn create(&self, name: &OsStr, text: &str) -> io::Result<()> {
        // Some file systems cannot rename without replacing, and others have no hard links.
        self.write(text, |draft| {
            renameat_with(&self.0, draft, &self.0, name, RenameFlags::NOREPLACE)
                .or_else(|_| linkat(&self.0, draft, &self.0, name, AtFlags::empty()))
        })
    }

    pub fn replace(&self, name: &OsStr, text: &str) -> io::Result<()> {
        self.write(text, |draft| renameat(&self.0, draft, &self.0, name))
    }

    /// Writes a private draft, which `give_name` then puts in place.
    fn write(&self, text: &str, give_name: impl FnOnce(&str) -> rustix::io::Result<()>) -> io::Result<()> {
        let draft = format!(".{}-{}.{DRAFT_EXTENSION}", std::process::id(), system::now());
        let only_new = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(openat(&self.0, &draft, only_new, Mode::RUSR | Mode::WUSR)?);
        let outcome = file.write_all(text.as_bytes()).and_then(|()| Ok(give_name(&draft)?));
        // After a rename it is gone already.
        unlinkat(&self.0, &draft, AtFlags::empty()).ok();
        outcome
    }
}
