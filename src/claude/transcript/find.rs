//! Where a conversation's transcripts are.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

pub use super::listing::agents_under;
use crate::claude::AgentSketch;
use crate::claude::decoder::session_of;
use crate::model::conversation::event::AgentFacts;
use crate::os::jsonl::mend;

/// How far into a file its session id is looked for.
const HEAD: u64 = 4 << 20;

/// Every main transcript with this id, in whichever project.
pub fn mains(projects: &Path, session: &str) -> Vec<PathBuf> {
    let candidates = entries(projects).map(|project| project.join(format!("{session}.jsonl")));
    // Agents' files may stay behind when the main one moves.
    candidates.filter(|main| main.is_file() || agents_folder(main).is_dir()).collect()
}

/// Every main transcript, with its conversation's id.
pub fn main_files(config: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let files = entries(&config.join("projects")).flat_map(|project| entries(&project));
    files.filter(|path| agent_of(path).is_none()).filter_map(|path| {
        let id = name(&path)?.strip_suffix(".jsonl")?.to_owned();
        Some((path, id))
    })
}

pub fn agents_folder(main: &Path) -> PathBuf {
    main.with_extension("").join("subagents")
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
    lines.map_while(Result::ok).find_map(|line| session_of(&line))
}

pub fn meta_of(agents_file: &Path) -> PathBuf {
    agents_file.with_extension("meta.json")
}

/// What the `.meta.json` beside an agent's transcript says of it.
pub fn described(agents_file: &Path) -> Option<AgentFacts> {
    serde_json::from_str::<AgentSketch>(&mend(&fs::read(meta_of(agents_file)).ok()?)).ok().map(|sketch| sketch.facts())
}

/// An agent's own transcript, in whichever project.
pub fn agents_file(config: &Path, session: &str, agent: &str) -> Option<PathBuf> {
    let mains = mains(&config.join("projects"), session);
    let under = mains.iter().flat_map(|main| agents_under(&agents_folder(main)));
    let beside =
        mains.iter().map(|main| main.with_file_name(format!("agent-{agent}.jsonl"))).filter(|path| path.is_file());
    under.chain(beside).find(|path| agent_of(path).as_deref() == Some(agent))
}

fn is_agents(path: &Path) -> bool {
    agent_of(path).is_some() && path.extension().is_some_and(|extension| extension == "jsonl")
}

fn name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str()
}

pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
