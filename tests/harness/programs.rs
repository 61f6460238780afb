//! The programs on a desk's `PATH`.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::desk::Desk;

const SYSTEM_FOLDERS: [&str; 2] = ["/usr/bin", "/bin"];
const PW: &str = env!("CARGO_BIN_EXE_pw");
const CLAUDE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/.tools/node_modules/.bin/claude");
const NO_CLAUDE: &str = "Claude Code is not in .tools/: run scripts/fetch-tools";

pub fn require_claude() {
    assert!(Path::new(CLAUDE).exists(), "{NO_CLAUDE}");
}

/// The tmux under test: `PW_TEST_TMUX`, or the first on the developer's `PATH`.
pub fn tmux() -> PathBuf {
    find_tmux().expect("tmux is missing: install it, or name its binary in PW_TEST_TMUX")
}

fn find_tmux() -> Option<PathBuf> {
    let name = PathBuf::from(env::var_os("PW_TEST_TMUX").unwrap_or_else(|| "tmux".into()));
    if name.components().count() > 1 {
        return name.canonicalize().ok();
    }
    env::split_paths(&env::var_os("PATH")?).find_map(|folder| folder.join(&name).canonicalize().ok())
}

/// Fills `bin` with links, and returns a `PATH` that has none of the programs in `hidden`.
pub fn link(bin: &Path, hidden: &[String]) -> String {
    let add = |name: &str, target: &Path| {
        let link = bin.join(name);
        if !hidden.iter().any(|program| program == name) && link.symlink_metadata().is_err() {
            symlink(target, link).unwrap();
        }
    };
    // `scripts/check-package` names a pw that was installed.
    add("pw", &env::var_os("PW_TEST_PW").map_or_else(|| PW.into(), PathBuf::from));
    add("claude", Path::new(CLAUDE));
    if let Some(tmux) = find_tmux() {
        add("tmux", &tmux);
    }
    if hidden.is_empty() {
        return format!("{}:{}", bin.display(), SYSTEM_FOLDERS.join(":"));
    }
    // A system folder may hold a hidden program, so the rest of its programs are linked one by one.
    for entry in SYSTEM_FOLDERS.into_iter().flat_map(fs::read_dir).flatten().flatten() {
        add(&entry.file_name().to_string_lossy(), &entry.path());
    }
    bin.display().to_string()
}

impl Desk {
    /// Puts a shell script on the desk's `PATH`, in place of any program of that name.
    pub fn stub(&self, program: &str, script: &str) {
        let path = self.bin.join(program);
        // Written by a child: a file that is open here while another test forks cannot be run ("Text file busy").
        let write = ["/bin/sh", "-c", r#"rm -f "$0" && cat >"$0" && chmod +x "$0""#, path.to_str().unwrap()];
        self.run_with_input(&write, &format!("#!/bin/sh\n{script}\n")).success();
    }

    /// Keeps pw from falling back on a Claude Code that is installed on the system.
    pub(super) fn stand_in_for_missing_claude(&self) {
        let link = self.bin.join("claude");
        if link.is_symlink() && !link.exists() {
            self.stub("claude", &format!("echo '{NO_CLAUDE}' >&2; exit 127"));
        }
    }
}
