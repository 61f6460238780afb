//! A conversation's transcripts, the main thread's and its agents', read as they grow.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use super::events::EventReader;
use super::find;
use super::tail::TranscriptTail;
use crate::model::Millis;
use crate::model::books::usage_log::project_folder;
use crate::model::conversation::event::{Event, Record};

struct FollowedFile {
    tail: TranscriptTail,
    reader: EventReader,
    is_described: bool,
    /// Where it really is, if it is a link: that is where it changes.
    link_target: Option<PathBuf>,
}

pub struct Transcripts {
    /// Claude Code's `projects` folder.
    projects: PathBuf,
    session: String,
    /// Where the main file is, or is expected. Entering a worktree moves it.
    mains: Vec<PathBuf>,
    /// With no word of where the main file will be: the name, or the start of the name, of its project's folder.
    expected_folder: Option<String>,
    files: BTreeMap<PathBuf, FollowedFile>,
    /// Lines that could not be read, and files that could not be opened.
    pub skipped: usize,
}

impl Transcripts {
    pub fn new(config: &Path, session: &str, expected: Option<PathBuf>) -> Self {
        Self {
            projects: config.join("projects"),
            session: session.to_owned(),
            mains: expected.into_iter().collect(),
            expected_folder: None,
            files: BTreeMap::new(),
            skipped: 0,
        }
    }

    /// One main file, wherever it is, with the agents' beside it.
    pub fn of_file(session: &str, main: PathBuf) -> Self {
        Self { projects: PathBuf::new(), ..Self::new(Path::new(""), session, Some(main)) }
    }

    /// Says in which working folder a conversation that has no file yet is held.
    pub fn expect_in(&mut self, project: &str) {
        self.expected_folder = Some(project_folder(project));
    }

    /// For a conversation that has moved before its first line, so that its file will not be where Claude Code said.
    pub fn expect_only_in(&mut self, project: &str) {
        self.mains.retain(|main| main.is_file());
        self.expect_in(project);
    }

    pub fn exists(&self) -> bool {
        !self.files.is_empty()
    }

    /// The time and text of the summary that the main thread's latest compaction wrote, once.
    pub fn take_summary(&mut self) -> Option<(Millis, String)> {
        self.files.values_mut().filter_map(|file| file.reader.summary.take()).max()
    }

    /// Whether Claude Code has written its own count, as it does when it leaves, and no work has come after it.
    pub fn ends_in_totals(&self) -> bool {
        self.files.values().any(|file| file.reader.ends_in_totals)
    }

    /// The folders in which its files change, each with whether what is below it counts too.
    pub fn folders(&self) -> Vec<(PathBuf, bool)> {
        if self.mains.is_empty() {
            return self.expected_folders().chain([self.projects.clone()]).map(|folder| (folder, false)).collect();
        }
        let beside = |main: &PathBuf| Some([(main.parent()?.to_owned(), false), (find::agents_folder(main), true)]);
        let linked =
            self.files.values().filter_map(|file| Some((file.link_target.as_ref()?.parent()?.to_owned(), false)));
        self.mains.iter().filter_map(beside).flatten().chain(linked).collect()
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
            self.read_file(&main, take);
            let beside = is_first && self.files.contains_key(&main);
            let old_style = beside.then(|| find::agents_beside(&main, &self.session)).into_iter().flatten();
            for path in find::agents_under(&find::agents_folder(&main)).into_iter().chain(old_style) {
                self.read_file(&path, take);
            }
        }
    }

    /// Reads what a change at this path has brought, if the path is the conversation's.
    pub fn read_changed(&mut self, path: &Path, take: &mut dyn FnMut(Record)) {
        let is_named = |part: &OsStr| part == self.session.as_str();
        let file = find::agent_of(path).map_or(path.to_owned(), |id| path.with_file_name(format!("agent-{id}.jsonl")));
        let is_new_project = self.mains.is_empty() && path.parent() == Some(&self.projects);
        if self.files.contains_key(&file) && file.exists() {
            self.read_file(&file, take);
        } else if let Some((link, _)) = self.files.iter().find(|(_, file)| file.link_target.as_deref() == Some(path)) {
            self.read_file(&link.clone(), take);
        } else if is_new_project
            || path.file_stem().is_some_and(is_named)
            || (path.iter().any(is_named) && path.is_dir())
        {
            self.read_all(take);
        } else if find::agent_of(&file).is_some() && path.iter().any(is_named) {
            self.read_file(&file, take);
        }
    }

    /// Takes the last line of each file that lacks its line end, for files that nobody is writing.
    pub fn finish(&mut self, take: &mut dyn FnMut(Record)) {
        for FollowedFile { tail, reader, .. } in self.files.values_mut() {
            self.skipped += tail.finish(&mut |line, item| reader.read(line, item, take)).unwrap_or_default();
        }
    }

    fn expected_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.expected_folder.iter().flat_map(|name| {
            let is_cut = name.len() >= 200;
            let longer = is_cut.then(|| find::entries(&self.projects)).into_iter().flatten();
            let is_its =
                move |folder: &PathBuf| folder.file_name().is_some_and(|own| own.to_string_lossy().starts_with(name));
            longer.filter(is_its).chain([self.projects.join(name)])
        })
    }

    fn read_file(&mut self, path: &Path, take: &mut dyn FnMut(Record)) {
        if !path.is_file() {
            return;
        }
        let agent = find::agent_of(path);
        let fresh = || FollowedFile {
            tail: TranscriptTail::new(path.to_owned()),
            reader: EventReader::of(agent.clone()),
            is_described: false,
            link_target: None,
        };
        let FollowedFile { tail, reader, is_described, link_target } =
            self.files.entry(path.to_owned()).or_insert_with(fresh);
        *link_target = path.is_symlink().then(|| path.canonicalize().ok()).flatten();
        if tail.restart_if_replaced().is_ok_and(|is_replaced| is_replaced) {
            *reader = EventReader::of(agent.clone());
        }
        self.skipped += tail.read(&mut |line, item| reader.read(line, item, take)).unwrap_or(1);
        if let (Some(id), Some(at), false) = (agent, reader.began_at, *is_described)
            && let Some(facts) = find::described(path)
        {
            *is_described = true;
            take(Event::Agent { id, facts }.at(at));
        }
    }
}
