//! What Claude Code has written down. It does so a moment after it shows a reply, and much later on a busy disk.

use std::fs;
use std::path::Path;

use walkdir::WalkDir;

/// Whether a finished line of any transcript under this folder has the text.
pub fn have(projects: &Path, text: &str) -> bool {
    let files = WalkDir::new(projects).into_iter().flatten();
    files.filter(|file| file.path().extension().is_some_and(|extension| extension == "jsonl")).any(|file| {
        let bytes = fs::read(file.path()).unwrap_or_default();
        memchr::memmem::find(&bytes, text.as_bytes()).is_some_and(|at| bytes[at..].contains(&b'\n'))
    })
}
