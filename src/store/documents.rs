//! Summaries and histories: Markdown files in the project, or in pw's own folder where the project cannot be
//! written without following a link.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use chrono::DateTime;

use super::files::{self, cannot_write};
use super::paths::Paths;
use super::project_folder::{CLAUDE_FOLDER, ProjectFolder};
use crate::model::Millis;

/// Of documents with one name. A project that holds more was filled to keep pw counting.
const MOST_COPIES: u32 = 1000;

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
    let (stem, project) = (format!("{}-{time}", kind.prefix), Path::new(project));
    let in_project = ProjectFolder::open(project, kind.folder.as_ref())
        .and_then(|folder| first_free_name(&stem, |name| folder.create(name.as_ref(), text)));
    if let Ok(name) = in_project {
        return Ok(project.join(CLAUDE_FOLDER).join(kind.folder).join(name));
    }
    let folder = paths.state.join(kind.folder);
    let mut draft = Some(files::draft(&folder.join(&stem), text.as_bytes())?);
    let name = first_free_name(&stem, |name| {
        let saved = draft.take().ok_or(ErrorKind::NotFound)?.persist_noclobber(folder.join(name));
        saved.map(drop).map_err(|failure| {
            draft = Some(failure.file);
            failure.error
        })
    });
    Ok(folder.join(name.with_context(|| cannot_write(&folder))?))
}

/// Tries `stem.md`, `stem-2.md` and so on, for as long as the name is taken.
fn first_free_name(stem: &str, mut create: impl FnMut(&str) -> io::Result<()>) -> io::Result<String> {
    let (mut name, mut copy) = (format!("{stem}.md"), 1);
    loop {
        match create(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists && copy < MOST_COPIES => copy += 1,
            outcome => return outcome.map(|()| name),
        }
        name = format!("{stem}-{copy}.md");
    }
}

/// Writes a document again where it is. Says whether it could: if not, the document has to be created anew.
pub fn rewrite(path: &Path, text: &str) -> bool {
    let [_, folder, above, project] = path.ancestors().take(4).collect::<Vec<_>>()[..] else { return false };
    match (folder.file_name(), path.file_name()) {
        (Some(kind), Some(name)) if above.ends_with(CLAUDE_FOLDER) => {
            ProjectFolder::open(project, kind).and_then(|folder| folder.replace(name, text)).is_ok()
        }
        _ => folder.is_dir() && files::replace(path, text.as_bytes()).is_ok(),
    }
}

/// What to tell the user of a new document that could not go in the project.
pub fn diversion(paths: &Paths, document: &Path) -> Option<String> {
    let kind = [SUMMARY, HISTORY].into_iter().find(|kind| document.starts_with(paths.state.join(kind.folder)))?;
    let (folder, path) = (kind.folder, document.display());
    Some(say!(
        "El proyecto no admite escritura en .claude/{folder}, o es un enlace: guardado en {path}",
        "The project cannot be written in .claude/{folder}, or that is a link: saved to {path}"
    ))
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::*;

    const AT: Millis = 1_798_190_042_000;
    const NAME: &str = "sesion-2026-12-25-09-14-02.md";

    /// A home with a project, and beside it a folder whose one file must stay as it is.
    struct Home {
        paths: Paths,
        project: PathBuf,
        outside: PathBuf,
        _folder: tempfile::TempDir,
    }

    impl Home {
        fn new() -> Self {
            let folder = tempfile::tempdir_in("/tmp").unwrap();
            let root = folder.path().canonicalize().unwrap();
            let (project, outside) = (root.join("app"), root.join("rules"));
            fs::create_dir(&project).unwrap();
            files::replace(&outside.join(NAME), b"mine").unwrap();
            Self { paths: Paths::under(&root), project, outside, _folder: folder }
        }

        fn create(&self, text: &str) -> PathBuf {
            create(&self.paths, HISTORY, self.project.to_str().unwrap(), AT, text).unwrap()
        }

        #[track_caller]
        fn assert_outside_is_untouched(&self) {
            assert_eq!(files::entries(&self.outside).collect::<Vec<_>>(), [self.outside.join(NAME)]);
            assert_eq!(fs::read_to_string(self.outside.join(NAME)).unwrap(), "mine");
        }
    }

    #[test]
    fn a_link_at_any_level_sends_them_to_the_state_folder_even_if_it_comes_later() {
        for depth in 1..=3 {
            let home = Home::new();
            let first = home.create("one");
            assert_eq!(diversion(&home.paths, &first), None);
            let swapped = first.ancestors().nth(depth).unwrap();
            fs::remove_dir_all(swapped).unwrap();
            symlink(&home.outside, swapped).unwrap();

            assert!(!rewrite(&first, "two"));
            let second = home.create("two");
            assert!(diversion(&home.paths, &second).unwrap().contains(second.to_str().unwrap()));
            assert!(rewrite(&second, "three") && fs::read_to_string(second).unwrap() == "three");
            home.assert_outside_is_untouched();
        }
    }

    #[test]
    fn whatever_has_a_documents_name_is_never_written_through() {
        let plants: [fn(&Path, &Path) -> io::Result<()>; 4] = [
            |outside, name| symlink(outside, name),
            |outside, name| symlink(outside.with_extension("new"), name),
            |outside, name| fs::hard_link(outside, name),
            |_, name| UnixListener::bind(name).map(drop),
        ];
        for plant in plants {
            let home = Home::new();
            let path = home.create("one");
            fs::remove_file(&path).unwrap();
            plant(&home.outside.join(NAME), &path).unwrap();

            assert!(home.create("other").ends_with("historial/sesion-2026-12-25-09-14-02-2.md"));
            assert!(rewrite(&path, "two") && !path.is_symlink() && fs::read_to_string(&path).unwrap() == "two");
            assert_eq!(
                files::entries(path.parent().unwrap()).filter(|entry| !entry.ends_with(".gitignore")).count(),
                2
            );
            home.assert_outside_is_untouched();
        }
    }

    #[test]
    fn only_a_folder_that_pw_makes_is_hidden_from_git_and_only_once() {
        let home = Home::new();
        let ignore = home.create("one").with_file_name(".gitignore");
        assert!(fs::read_to_string(&ignore).unwrap().ends_with("\n*\n"));
        assert!(!home.project.join(".claude/.gitignore").exists());

        fs::remove_file(&ignore).unwrap();
        assert!(rewrite(&home.create("two"), "three") && !ignore.exists());
    }

    #[test]
    fn two_documents_of_the_same_second_both_survive() {
        let home = Home::new();
        let [first, second] = ["one", "two"].map(|text| home.create(text));

        assert_eq!(first, home.project.join(".claude/historial").join(NAME));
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
