//! Where a conversation's transcripts are.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use super::line::Line;
use crate::os::jsonl::mend;

/// How far into a file its session id is looked for.
const HEAD: u64 = 4 << 20;

/// Every main transcript with this id, in whichever project.
pub fn mains(projects: &Path, session: &str) -> Vec<PathBuf> {
    let candidates = entries(projects).map(|project| project.join(format!("{session}.jsonl")));
    // Agents' files may stay behind when the main one moves.
    candidates.filter(|main| main.is_file() || agents_folder(main).is_dir()).collect()
}

/// The id of every conversation that has a transcript.
pub fn ids(config: &Path) -> impl Iterator<Item = String> + use<> {
    let files = entries(&config.join("projects")).flat_map(|project| entries(&project));
    files
        .filter(|path| agent_of(path).is_none())
        .filter_map(|path| Some(name(&path)?.strip_suffix(".jsonl")?.to_owned()))
}

pub fn agents_folder(main: &Path) -> PathBuf {
    main.with_extension("").join("subagents")
}

/// Agents' transcripts at any depth: a workflow's are in a folder of their own.
pub fn agents_under(folder: &Path) -> Vec<PathBuf> {
    let inside = |path: PathBuf| match path.symlink_metadata() {
        Ok(kind) if kind.is_dir() => agents_under(&path),
        _ => Vec::from_iter(is_agents(&path).then_some(path)),
    };
    let mut found: Vec<PathBuf> = entries(folder).flat_map(inside).collect();
    found.sort();
    found
}

/// Versions 2.0 and early 2.1 put agents' transcripts beside the main one.
pub fn agents_beside(main: &Path, session: &str) -> Vec<PathBuf> {
    let neighbours = main.parent().into_iter().flat_map(entries);
    neighbours.filter(|path| is_agents(path) && owner(path).as_deref() == Some(session)).collect()
}

/// The id in the name of an agent's transcript, or of the `.meta.json` beside it.
pub fn agent_of(path: &Path) -> Option<String> {
    let rest = name(path)?.strip_prefix("agent-")?;
    rest.strip_suffix(".jsonl").or_else(|| rest.strip_suffix(".meta.json")).map(str::to_owned)
}

/// The session that a transcript's first lines name.
pub fn owner(path: &Path) -> Option<String> {
    let lines = BufReader::new(File::open(path).ok()?.take(HEAD)).split(b'\n');
    lines.map_while(Result::ok).find_map(|line| serde_json::from_str::<Line>(&mend(&line)).ok()?.session_id)
}

fn is_agents(path: &Path) -> bool {
    agent_of(path).is_some() && path.extension().is_some_and(|extension| extension == "jsonl")
}

fn name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
