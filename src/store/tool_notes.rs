//! The notes of fitted tools: each week's choice, and what each conversation ran with. They hold names, sizes and digests,
//! and no description.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::ledger::notes::{self, Note};
use crate::model::Millis;
use crate::model::saving::tools::{ListedSkill, Moved, Offer, ShortSkill, ToolFit};
use crate::store::paths::Paths;

/// An account's choice, with what was known when it was made.
pub struct Choice {
    pub at: Millis,
    pub fit: ToolFit,
    pub offer: Offer,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredChoice {
    fit: StoredFit,
    tool_tokens: BTreeMap<String, u64>,
    /// Digest, name, tokens, and when it was first and last seen.
    skills: Vec<(u64, String, u64, Millis, Millis)>,
    used_skills: BTreeSet<String>,
}

impl Note for StoredChoice {
    const KIND: &'static str = "tool-choices";
}

/// A later note of a conversation replaces an earlier one.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredFitted {
    session: String,
    fit: StoredFit,
}

impl Note for StoredFitted {
    const KIND: &'static str = "fitted";
}

/// Names with tokens, and for a skill its digest.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct StoredFit {
    hidden: Vec<(String, u64)>,
    fronted: Vec<(String, u64)>,
    skills: Vec<(String, u64, u64)>,
}

pub fn add_choice(paths: &Paths, Choice { at, fit, offer }: &Choice) -> Result<()> {
    let stored = |(digest, skill): (&u64, &ListedSkill)| {
        (*digest, skill.name.clone(), skill.tokens, skill.first_seen, skill.last_seen)
    };
    let note = StoredChoice {
        fit: fit.into(),
        tool_tokens: offer.tool_tokens.clone(),
        skills: offer.skills.iter().map(stored).collect(),
        used_skills: offer.used_skills.clone(),
    };
    notes::add(paths, *at, &note)
}

/// The last choice made by this time.
pub fn choice_at(paths: &Paths, time: Millis) -> Result<Option<Choice>> {
    let Some((at, note)) = notes::latest::<StoredChoice>(paths, time + 1)? else { return Ok(None) };
    let listed =
        |(digest, name, tokens, first_seen, last_seen)| (digest, ListedSkill { name, tokens, first_seen, last_seen });
    let skills = note.skills.into_iter().map(listed).collect();
    let offer = Offer { tool_tokens: note.tool_tokens, skills, used_skills: note.used_skills };
    Ok(Some(Choice { at, fit: note.fit.into(), offer }))
}

pub fn add_fitted(paths: &Paths, at: Millis, session: &str, fit: &ToolFit) -> Result<()> {
    notes::add(paths, at, &StoredFitted { session: session.to_owned(), fit: fit.into() })
}

/// What the conversations that began in a period ran with, by session id.
pub fn fitted(paths: &Paths, times: Range<Millis>) -> Result<HashMap<String, ToolFit>> {
    let notes = notes::read::<StoredFitted>(paths, times)?;
    Ok(notes.into_iter().map(|(_, note)| (note.session, note.fit.into())).collect())
}

impl From<&ToolFit> for StoredFit {
    fn from(fit: &ToolFit) -> Self {
        let stored = |tools: &[Moved]| tools.iter().map(|tool| (tool.name.clone(), tool.tokens)).collect();
        let skills = fit.skills.iter().map(|skill| (skill.name.clone(), skill.tokens, skill.digest)).collect();
        Self { hidden: stored(&fit.hidden), fronted: stored(&fit.fronted), skills }
    }
}

impl From<StoredFit> for ToolFit {
    fn from(fit: StoredFit) -> Self {
        let moved = |tools: Vec<_>| tools.into_iter().map(|(name, tokens)| Moved { name, tokens }).collect();
        let skills = fit.skills.into_iter().map(|(name, tokens, digest)| ShortSkill { name, tokens, digest }).collect();
        Self { hidden: moved(fit.hidden), fronted: moved(fit.fronted), skills }
    }
}
