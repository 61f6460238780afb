//! Saving each compaction's summary. The plugin tells of it, but on Team accounts Claude Code keeps compactions from
//! plugins, and then the summary is taken from the transcript.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::summary;
use crate::model::conversation::event::{Compacted, Event};
use crate::model::{Millis, SECOND};

/// How long the plugin is given to tell of a compaction that is already in the transcript.
const PLUGIN_TELLS_IN: Millis = SECOND;

impl Bridge {
    pub(super) fn on_compacted(&mut self, id: &str, at: Millis, told: Compacted, raw: Option<&str>, seen: &Snapshot) {
        self.write_history_soon(seen);
        let record = Event::Compacted(told.clone()).at(at);
        let is_repeated = seen.session(id).is_some_and(|session| session.has_seen(&record));
        match raw.filter(|_| seen.context.settings.summaries && !is_repeated).map(summary::clean) {
            Some(text) => self.emit(Effect::SaveSummary { session: id.to_owned(), at, compacted: told, text }),
            None => self.record(id, record),
        }
    }

    pub(super) fn on_summary_read(&mut self, at: Millis, message: String, seen: &Snapshot) {
        // One from before this process was not pw's to save then, or was saved.
        if at >= self.card.opened_at && !self.card.read_only {
            self.save_read_summary(seen);
            self.read_summary = Some((self.card.session_id.clone(), at, message));
            self.timers.set(Timer::Summary, seen.now + PLUGIN_TELLS_IN);
        }
    }

    pub(super) fn on_summary_timer(&mut self, seen: &Snapshot) {
        match self.is_compacting() {
            true => self.timers.set(Timer::Summary, seen.now + PLUGIN_TELLS_IN),
            false => self.save_read_summary(seen),
        }
    }

    pub(super) fn save_read_summary(&mut self, seen: &Snapshot) {
        let Some((id, at, message)) = self.read_summary.take() else { return };
        let compactions = seen.session(&id).into_iter().flat_map(|session| &session.compactions);
        if let Some(its) = compactions.min_by_key(|one| (one.at - at).abs()).filter(|its| !its.is_told_by_plugin()) {
            let told = Compacted { from_wire: true, ..Compacted::default() };
            self.on_compacted(&id, its.at, told, Some(summary::within_message(&message)), seen);
        }
    }
}
