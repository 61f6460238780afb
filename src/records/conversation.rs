//! A conversation with its journal and its transcripts, and the history file that is made from it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::claude::transcript::Transcripts;
use crate::model::conversation::event::{Event, Record};
use crate::model::conversation::insight::Insight;
use crate::model::conversation::session::Session;
use crate::model::{Millis, SECOND};
use crate::os::system;
use crate::store::context::Context;
use crate::store::documents::{self, HISTORY};
use crate::store::journal::Journal;
use crate::store::paths::Paths;
use crate::view::history::History;

/// A long past is saved in pieces of this size as it is read.
const SAVE_EVERY: usize = 256 << 10;
/// Facts cross on their way, but never by this much.
const CLOCK_STEP: Millis = 20 * SECOND;

pub struct Conversation {
    pub session: Session,
    pub journal: Journal,
    pub transcripts: Transcripts,
    account: String,
    /// For the history, brought up to date when that is written.
    insight: Insight,
}

impl Conversation {
    /// Reads its journal. One that cannot be read is never written either, and `save` says why.
    pub fn open(paths: &Paths, id: &str, transcript: Option<PathBuf>) -> Self {
        let transcripts = Transcripts::new(&paths.claude, id, transcript);
        let mut conversation = Self {
            session: Session::new(id),
            journal: Journal::of(paths, id),
            transcripts,
            account: paths.account(),
            insight: Insight::default(),
        };
        conversation.read_journal().ok();
        conversation
    }

    pub fn read_journal(&mut self) -> Result<()> {
        self.journal.read(&mut |record| _ = self.session.apply(&record))
    }

    /// Takes an event, for the journal too if it tells anything new.
    pub fn record(&mut self, record: &Record) {
        match &record.event {
            Event::Began { project } => self.transcripts.expect_in(project),
            Event::Moved { project } => self.transcripts.expect_only_in(project),
            Event::Opened { .. } => self.record(&Event::Account(self.account.clone()).at(record.at)),
            _ => {}
        }
        keep(&mut self.session, &mut self.journal, record.clone());
    }

    /// Takes what the transcripts have gained: those that a change at `path` concerns, or all.
    pub fn catch_up(&mut self, path: Option<&Path>) {
        let Self { session, journal, transcripts, .. } = self;
        let mut save_at = SAVE_EVERY;
        let mut take = |record: Record| {
            keep(session, journal, record);
            if journal.unsaved_bytes() >= save_at && journal.save().is_err() {
                save_at = usize::MAX;
            }
        };
        match path {
            Some(path) => transcripts.read_changed(path, &mut take),
            None => transcripts.read_all(&mut take),
        }
    }

    /// Closes it, with the agents that still run as failed.
    pub fn end(&mut self, at: Millis) {
        self.session.ending(at).iter().for_each(|record| self.record(record));
    }

    /// Rewrites the history file, if there should be one. Returns its path if it has just been made.
    pub fn write_history(&mut self, context: &Context, now: Millis) -> Result<Option<PathBuf>> {
        // The same conversation may be open in another process too.
        self.read_journal().ok();
        let session = &self.session;
        if !(context.settings.history && session.interactive && session.has_history()) {
            return Ok(None);
        }
        self.insight.update(session, &context.settings.prices);
        let text = History::of(session, &self.insight, &context.settings.prices, context.lang, now).markdown();
        if session.history_path.as_deref().is_some_and(|path| documents::rewrite(Path::new(path), &text)) {
            return Ok(None);
        }
        let project = session.project.as_deref().unwrap_or_default();
        let path = documents::create(&context.paths, HISTORY, project, session.started_at.unwrap_or(now), &text)?;
        self.record(&Event::HistoryAt(path.to_string_lossy().into_owned()).at(now));
        Ok(Some(path))
    }
}

/// What happens now comes after all that is on record, even if the clock has stepped back or a reply was dated ahead.
fn keep(session: &mut Session, journal: &mut Journal, record: Record) {
    let is_behind = record.at + CLOCK_STEP < session.newest && (system::now() - record.at).abs() < CLOCK_STEP / 2;
    let record = if is_behind { record.not_before(session.newest) } else { record };
    if session.apply(&record) {
        journal.add(&record);
    }
}
