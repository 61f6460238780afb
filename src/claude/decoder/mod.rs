//! The one reading of a transcript: its lines in, [`Item`]s out. The live tail, reports and searches only drive it.

mod branches;
mod counts;
mod heading;
mod item;
mod json;
mod line;
mod marks;
mod messages;
mod offer;
mod salvage;
mod schema;
mod sift;
mod skim;
#[cfg(test)]
mod tests;
mod thread;

use std::collections::HashMap;

use branches::Branches;
use heading::{FolderLines, TitleLines};
pub use item::{Item, LineInfo, target_of};
pub use json::Json;
use line::LineDecoder;
pub use offer::note_offer;
use schema::{Progress, TranscriptLine};
pub use sift::{USAGE, may_hold_heading, may_hold_summary, may_hold_words, mentions_usage};
use thread::ThreadState;

use super::instant;
use crate::model::books::timeline::Detail;
use crate::model::books::usage_log::cursor::LineState;
use crate::model::{Millis, digest};

/// What a driver needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Wants {
    /// Requests, and the rare lines that say what led up to them. Tools' results, which are most of a transcript's bytes, are not parsed.
    Requests,
    #[default]
    Everything,
}

#[derive(Default)]
pub struct Decoder {
    wants: Wants,
    /// Whose file it is; `None` for the main thread's.
    agent: Option<String>,
    /// Differs between files.
    file: u64,
    at: Millis,
    order: Millis,
    folders: FolderLines,
    titles: TitleLines,
    own: ThreadState,
    /// Of agents whose lines old versions wrote into their parent's file.
    guests: HashMap<String, ThreadState>,
    /// The agent of each such line that names none, by the digest of its uuid.
    chains: HashMap<u64, String>,
    branches: Branches,
}

/// The conversation that a line names.
pub fn session_of(line: &[u8]) -> Option<String> {
    let mut session = None;
    salvage::records(trimmed(line), true, |record| {
        session = record.session_id.text().map(String::from);
        true
    });
    session
}

fn trimmed(line: &[u8]) -> &[u8] {
    let ([0xef, 0xbb, 0xbf, line @ ..] | line) = line;
    line.trim_ascii()
}

impl Decoder {
    /// `file` is any name that the file has and no other.
    pub fn new(wants: Wants, agent: Option<String>, file: &str) -> Self {
        Self { wants, agent, file: digest(file), ..Self::default() }
    }

    /// Says which folder of `projects` has the file, which tells where its conversation is.
    pub fn filed_under(mut self, folder: &str) -> Self {
        folder.clone_into(&mut self.folders.filed_under);
        self
    }

    /// For going on in the middle of a file, at a reply of this order.
    pub fn resume_at(&mut self, order: Millis) {
        self.order = order;
    }

    pub fn wants(&self) -> Wants {
        self.wants
    }

    /// Hands over the items of the file's next line. A damaged line may still have some.
    pub fn decode(&mut self, line: &[u8], is_finished: bool, take: &mut dyn FnMut(&LineInfo, Item)) -> LineState {
        match trimmed(line) {
            [] => LineState::Sound,
            line @ [b'{', .., b'}'] if is_finished && !self.may_want(line) => self.pass_over(line),
            line => salvage::records(line, is_finished, |record| self.record(record, take)),
        }
    }

    /// Takes a line that is not parsed, by its start alone.
    pub fn pass_over(&mut self, start: &[u8]) -> LineState {
        self.own.is_interrupted = true;
        if trimmed(start).starts_with(b"{") { LineState::Sound } else { LineState::Damaged }
    }

    fn may_want(&self, line: &[u8]) -> bool {
        self.wants == Wants::Everything
            // An agent's first line, its prompt, tells when it started.
            || (self.agent.is_some() && !self.own.has_begun)
            // The result of a search for tools names those that it loaded.
            || self.own.awaits_search()
            || sift::may_hold_request(line)
    }

    /// Says whether the record could be used.
    fn record(&mut self, outer: &TranscriptLine, take: &mut dyn FnMut(&LineInfo, Item)) -> bool {
        let progress = outer.kind.is("progress").then(|| outer.data.view::<Progress>()).flatten();
        let progress = progress.filter(|progress| progress.agent_id.text().is_some());
        let line = progress.as_ref().map_or(outer, |progress| &progress.message);
        let timestamp = if line.timestamp.is_present() { line.timestamp } else { outer.timestamp };
        let dated = timestamp.unquoted().and_then(instant);
        self.at = dated.unwrap_or(self.at);
        self.order = self.order.max(self.at);

        let is_guest = progress.is_some() || (self.agent.is_none() && line.is_sidechain.is_true());
        let named =
            is_guest.then(|| progress.as_ref().map_or(line.agent_id, |progress| progress.agent_id).text()).flatten();
        let guest = is_guest.then(|| named.as_deref().map_or_else(|| self.chain_of(line), str::to_owned));
        let info = LineInfo {
            at: self.at,
            order: self.order,
            agent: guest.as_deref().or(self.agent.as_deref()),
            is_unnamed_agent: is_guest && named.is_none(),
            agent_type: line.attribution_agent,
            session: outer.session_id,
            cwd: outer.cwd,
            made_in: line.request_session_id,
            forked_from: line.forked_from,
        };
        let is_whole = self.wants == Wants::Everything;
        if self.agent.is_none() {
            self.folders.read(outer, dated.is_some(), &mut |item| take(&info, item));
        }
        if is_whole && info.agent.is_none() {
            self.titles.read(outer, self.file, &self.branches, &mut |item| take(&info, item));
        }
        let mut decoder = LineDecoder {
            line,
            info,
            thread: guest.clone().map_or(&mut self.own, |id| self.guests.entry(id).or_default()),
            branches: (is_whole && info.agent.is_none()).then_some(&mut self.branches),
            // A parent's progress records leave some of an agent's lines out.
            detail: if is_whole && progress.is_none() { Detail::Sizes } else { Detail::Calls },
            file: self.file,
            take,
        };
        let is_message = line.is_reply() || line.kind.is("user");
        if is_message && dated.is_some() && !std::mem::replace(&mut decoder.thread.has_begun, true) {
            decoder.emit(Item::Began);
        }
        let is_sound = match &line.message {
            Some(message) if line.is_reply() => decoder.reply(message, dated.is_some(), timestamp.is_present()),
            _ => {
                decoder.other(is_whole);
                true
            }
        };
        if is_whole && self.agent.is_none() {
            self.branches.place(outer, !is_guest && (is_message || line.subtype.is("compact_boundary")));
        }
        is_sound
    }

    fn chain_of(&mut self, line: &TranscriptLine) -> String {
        if self.wants == Wants::Requests {
            return String::new();
        }
        let uuid = line.uuid.unquoted().unwrap_or_default();
        let known = line.parent_uuid.and_then(|parent| self.chains.get(&digest(parent.unquoted()?))).cloned();
        let chain = known.unwrap_or_else(|| uuid.to_owned());
        self.chains.insert(digest(uuid), chain.clone());
        chain
    }
}
