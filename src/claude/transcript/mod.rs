//! A conversation's transcripts, the main thread's and its agents', read as they grow.

mod find;
mod line;
mod reader;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

pub use find::{ids, owner};
use reader::Reader;

use super::AgentSketch;
use crate::model::event::{Event, Record};
use crate::os::jsonl::{Line, Tail};

struct Followed {
    tail: Tail,
    reader: Reader,
    is_described: bool,
}

pub struct Transcripts {
    /// Claude Code's `projects` folder.
    projects: PathBuf,
    session: String,
    /// Where the main file is, or is expected. Entering a worktree moves it.
    mains: Vec<PathBuf>,
    files: BTreeMap<PathBuf, Followed>,
    /// Lines that could not be read, and files that could not be opened.
    pub skipped: usize,
}

impl Transcripts {
    pub fn new(config: &Path, session: &str, expected: Option<PathBuf>) -> Self {
        let (projects, session) = (config.join("projects"), session.to_owned());
        Self { projects, session, mains: expected.into_iter().collect(), files: BTreeMap::new(), skipped: 0 }
    }

    /// One main file, wherever it is, with the agents' beside it.
    pub fn of_file(session: &str, main: PathBuf) -> Self {
        Self { projects: PathBuf::new(), ..Self::new(Path::new(""), session, Some(main)) }
    }

    pub fn exists(&self) -> bool {
        !self.files.is_empty()
    }

    /// The folders in which its files change, each with whether what is below it counts too.
    pub fn folders(&self) -> Vec<(PathBuf, bool)> {
        let beside = |main: &PathBuf| Some([(main.parent()?.to_owned(), false), (find::agents_folder(main), true)]);
        // With no file and no word of where it will be, it may appear in any project.
        let anywhere = self.mains.is_empty().then(|| (self.projects.clone(), true));
        self.mains.iter().filter_map(beside).flatten().chain(anywhere).collect()
    }

    /// Looks for the conversation's files anew, and reads what they have gained.
    pub fn read_all(&mut self, take: &mut dyn FnMut(Record)) {
        let is_first = !self.exists();
        for found in find::mains(&self.projects, &self.session) {
            if !self.mains.contains(&found) {
                self.mains.push(found);
            }
        }
        for main in self.mains.clone() {
            self.read_file(&main, None, take);
            let beside = is_first && self.files.contains_key(&main);
            let old_style = beside.then(|| find::agents_beside(&main, &self.session)).into_iter().flatten();
            for path in find::agents_under(&find::agents_folder(&main)).into_iter().chain(old_style) {
                self.read_file(&path, find::agent_of(&path), take);
            }
        }
    }

    /// Reads what a change at this path has brought, if the path is the conversation's.
    pub fn read_changed(&mut self, path: &Path, take: &mut dyn FnMut(Record)) {
        let is_named = |part: &OsStr| part == self.session.as_str();
        let file = find::agent_of(path).map_or(path.to_owned(), |id| path.with_file_name(format!("agent-{id}.jsonl")));
        if self.files.contains_key(&file) && file.exists() {
            self.read_file(&file, find::agent_of(&file), take);
        } else if path.file_stem().is_some_and(is_named) || (path.iter().any(is_named) && path.is_dir()) {
            self.read_all(take);
        } else if let (Some(id), true) = (find::agent_of(&file), path.iter().any(is_named)) {
            self.read_file(&file, Some(id), take);
        }
    }

    fn read_file(&mut self, path: &Path, agent: Option<String>, take: &mut dyn FnMut(Record)) {
        if !path.is_file() {
            return;
        }
        let fresh = || Followed { tail: Tail::default(), reader: Reader::of(agent.clone()), is_described: false };
        let Followed { tail, reader, is_described } = self.files.entry(path.to_owned()).or_insert_with(fresh);
        let (mut records, mut skipped) = (Vec::new(), 0);
        let outcome = tail.read(path, |line| {
            skipped += usize::from(!matches!(line, Line::Whole(bytes) if reader.read(bytes, &mut records)));
            records.drain(..).for_each(&mut *take);
        });
        self.skipped += skipped + usize::from(outcome.is_err());
        if let (Some(id), Some(at), false) = (agent, reader.began_at, *is_described) {
            let meta = fs::read(path.with_extension("meta.json")).unwrap_or_default();
            if let Ok(sketch) = serde_json::from_str::<AgentSketch>(&crate::os::jsonl::mend(&meta)) {
                *is_described = true;
                take(Event::Agent { id, facts: sketch.facts() }.at(at));
            }
        }
    }

    /// Takes the last line of each file that lacks its line end, for files that nobody is writing.
    pub fn finish(&mut self, take: &mut dyn FnMut(Record)) {
        for (path, Followed { tail, reader, .. }) in self.files.iter_mut().filter(|(_, file)| file.tail.is_torn()) {
            let mut records = Vec::new();
            self.skipped += usize::from(!tail.rest(path).is_ok_and(|rest| reader.read(&rest, &mut records)));
            records.into_iter().for_each(&mut *take);
        }
    }
}
