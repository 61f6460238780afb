//! Giving a conversation its fitted tools, which it then keeps.

use std::process::Command;
use std::time::Duration;

use anyhow::Result;

use crate::claude::transcript::{self, ending};
use crate::model::saving::tools::{Placement, ShortSkill, ToolFit};
use crate::model::{DAY, Millis};
use crate::os::{child, system};
use crate::records::tools;
use crate::store::paths::Paths;
use crate::store::tool_notes;

/// How long a new conversation waits for the week's choice. The plugin waits a little longer.
const CHOOSING: Duration = Duration::from_secs(5);
/// A fork's parent is looked for among so many of the latest transcripts.
const MOST_PARENTS: usize = 100;

/// The account's choice, put on record as this conversation's. Skills are added there once they have been shortened.
pub fn for_new_conversation(paths: &Paths, session: &str, placement: &Placement) -> Result<ToolFit> {
    if !placement.has_search() {
        return Ok(ToolFit::default());
    }
    if tools::standing_choice(paths, system::now())?.is_none() {
        // In a process of its own, since a bridge has to stay small. If that fails, the last choice serves.
        let mut command = Command::new(system::own_program());
        command.args(["bridge", "--tools"]);
        child::run(command, "", CHOOSING).ok();
    }
    let now = system::now();
    let Some(choice) = tool_notes::choice_at(paths, now)? else { return Ok(ToolFit::default()) };
    let fit = choice.fit.within(placement);
    if !fit.is_empty() {
        tool_notes::add_fitted(paths, now, session, &ToolFit { skills: Vec::new(), ..fit.clone() })?;
    }
    Ok(fit)
}

/// What a conversation has run with so far.
pub fn of_conversation(paths: &Paths, session: &str, begun_at: Millis) -> Result<ToolFit> {
    // The note and the conversation's start are dated apart, by a moment unless the clock stepped.
    Ok(tool_notes::fitted(paths, begun_at - DAY..Millis::MAX)?.remove(session).unwrap_or_default())
}

/// The tools of a conversation that has replies: its own or, for a fork, those of the one that its last reply is from.
pub fn of_history(paths: &Paths, session: &str, last_reply: &str) -> Result<ToolFit> {
    let mut fitted = tool_notes::fitted(paths, 0..Millis::MAX)?;
    if let Some(own) = fitted.remove(session) {
        return Ok(own);
    }
    let mut parents: Vec<_> = transcript::main_files(&paths.claude).filter(|(_, id)| fitted.contains_key(id)).collect();
    parents.sort_by_cached_key(|(path, _)| path.metadata().and_then(|file| file.modified()).ok());
    for (path, id) in parents.iter().rev().take(MOST_PARENTS) {
        if ending::has_line(path, last_reply).unwrap_or(false) {
            tool_notes::add_fitted(paths, system::now(), session, &fitted[id])?;
            return Ok(fitted[id].clone());
        }
    }
    Ok(ToolFit::default())
}

pub fn note_short_skills(paths: &Paths, session: &str, begun_at: Millis, mut skills: Vec<ShortSkill>) -> Result<()> {
    let mut fit = of_conversation(paths, session, begun_at)?;
    skills.retain(|skill| !fit.skills.contains(skill));
    if skills.is_empty() {
        return Ok(());
    }
    fit.skills.extend(skills);
    tool_notes::add_fitted(paths, system::now(), session, &fit)
}
