//! Summaries and histories: Markdown files in the project, or in pw's own folder where that cannot be written.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::DateTime;

use super::files::{self, cannot_write};
use super::paths::Paths;
use crate::model::Millis;

#[derive(Clone, Copy)]
pub struct Kind {
    folder: &'static str,
    prefix: &'static str,
}

pub const SUMMARY: Kind = Kind { folder: "resumenes", prefix: "resumen" };
pub const HISTORY: Kind = Kind { folder: "historial", prefix: "sesion" };

/// Saves a document under a name that no other has, made from a time in UTC.
pub fn create(paths: &Paths, kind: Kind, project: &str, at: Millis, text: &str) -> Result<PathBuf> {
    let time = DateTime::from_timestamp_millis(at).unwrap_or_default().format("%Y-%m-%d-%H-%M-%S");
    let stem = format!("{}-{time}", kind.prefix);
    // A project that was removed is not made again.
    let project = Some(Path::new(project)).filter(|project| project.is_absolute() && project.is_dir());
    let folder = project.map(|project| project.join(".claude").join(kind.folder));
    let in_project = folder
        .filter(|folder| fs::create_dir_all(folder).is_ok())
        .and_then(|folder| create_in(&folder, &stem, text).ok());
    in_project.map_or_else(|| create_in(&paths.state.join(kind.folder), &stem, text), Ok)
}

fn create_in(folder: &Path, stem: &str, text: &str) -> Result<PathBuf> {
    let mut path = folder.join(format!("{stem}.md"));
    let (mut draft, mut copy) = (files::draft(&path, text.as_bytes())?, 1);
    loop {
        match draft.persist_noclobber(&path) {
            Ok(_) => return Ok(path),
            Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
            Err(failure) => return Err(failure.error).with_context(|| cannot_write(&path)),
        }
        copy += 1;
        path = folder.join(format!("{stem}-{copy}.md"));
    }
}

/// Writes a document again where it is. One whose folder is gone has to be created anew.
pub fn rewrite(path: &Path, text: &str) -> bool {
    path.parent().is_some_and(Path::is_dir) && files::replace(path, text.as_bytes()).is_ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    const AT: Millis = 1_798_190_042_000;

    #[test]
    fn two_documents_of_the_same_second_both_survive() {
        let home = tempfile::tempdir().unwrap();
        let (paths, project) = (Paths::under(home.path()), home.path().to_str().unwrap());
        let [first, second] = ["one", "two"].map(|text| create(&paths, HISTORY, project, AT, text).unwrap());

        assert_eq!(first, home.path().join(".claude/historial/sesion-2026-12-25-09-14-02.md"));
        assert_eq!([first, second].map(|path| fs::read_to_string(path).unwrap()), ["one", "two"]);
    }

    #[test]
    fn a_project_that_cannot_be_written_sends_them_to_the_state_folder() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        fs::write(home.path().join(".claude"), "a file in the way").unwrap();
        for project in [home.path(), &home.path().join("removed"), Path::new("")] {
            let path = create(&paths, SUMMARY, project.to_str().unwrap(), AT, "text").unwrap();
            assert!(path.starts_with(paths.state.join("resumenes")), "{path:?}");
        }
    }
}
