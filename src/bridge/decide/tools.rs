//! Answering the plugin's questions about fitted tools.

use super::Bridge;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::{Answer, SkillListing};
use crate::model::saving::tools::{Placement, skills};

impl Bridge {
    pub(super) fn on_tools(
        &mut self,
        seq: u64,
        session: &str,
        placement: Placement,
        last_reply: Option<String>,
        seen: &Snapshot,
    ) {
        let known = seen.session(session);
        let has_begun = known.is_some_and(|session| session.main().replied_at.is_some());
        let begun_at = known.and_then(|session| session.started_at).filter(|_| has_begun);
        self.emit(Effect::FitTools { seq, session: session.to_owned(), begun_at, last_reply, placement });
    }

    pub(super) fn answer_skills(&mut self, session: &str, told: &SkillListing, seen: &Snapshot) -> Answer {
        let unused: Vec<u64> = told.unused.iter().filter_map(|digest| digest.parse().ok()).collect();
        let (text, skills) = skills::shorten(&told.listing, &unused);
        if told.agent_id.is_none() && !skills.is_empty() {
            let begun_at = seen.session(session).and_then(|session| session.started_at).unwrap_or(seen.now);
            self.emit(Effect::NoteShortSkills { session: session.to_owned(), begun_at, skills });
        }
        Answer { text: Some(text), ..Answer::default() }
    }
}
