//! Counts the replies in one stretch of a transcript.

use std::cell::RefCell;
use std::fs::File;
use std::io;
use std::ops::Range;

use super::find::Transcript;
use super::lines::{Line, Reader};
use super::reply::{Envelope, Record, mentions_usage, text};
use crate::model::report::book::{Ending, Entry, Thread, UsageLog};
use crate::model::{Millis, digest};
use crate::os::jsonl::mend;

/// Small enough to stay in a core's cache between the read and the search.
const BUFFER_BYTES: usize = 256 << 10;
/// A reply holds a dozen objects or so. The limit keeps a line of endless nesting from taking quadratic time.
const SALVAGE_TRIES: usize = 200;

thread_local! {
    static BUFFER: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER_BYTES]);
}

#[derive(Default)]
pub struct Piece {
    pub book: UsageLog,
    /// The end of its last finished line.
    pub finished: Option<u64>,
    pub skipped: u64,
    /// Of the file, if its last line starts here and has no line break.
    pub ending: Option<Ending>,
}

struct Counter<'a> {
    transcript: &'a Transcript,
    agent_type: Option<&'a str>,
    /// The next line is the first of an agent's file: its prompt, which tells when it started.
    expects_prompt: bool,
    started: Option<Millis>,
    book: UsageLog,
}

impl Piece {
    pub fn read(
        transcript: &Transcript,
        agent_type: Option<&str>,
        file: &File,
        starts: Range<u64>,
    ) -> io::Result<Self> {
        let expects_prompt = starts.start == 0 && transcript.agent.is_some();
        let mut counter = Counter { transcript, agent_type, expects_prompt, started: None, book: UsageLog::default() };
        let mut piece = Self::default();
        piece.finished = BUFFER.with_borrow_mut(|buffer| {
            Reader { file, length: transcript.stamp.length, buffer }.read(starts, |line, is_finished| {
                match counter.line(line, is_finished) {
                    state if is_finished => piece.skipped += u64::from(state != Ending::Sound),
                    state => piece.ending = Some(state),
                }
            })
        })?;
        counter.book.entries.shrink_to_fit();
        Ok(Self { book: counter.book, ..piece })
    }
}

fn trimmed(line: &[u8]) -> &[u8] {
    line.strip_prefix(b"\xef\xbb\xbf").unwrap_or(line).trim_ascii()
}

impl Counter<'_> {
    /// Counts a line, and says what state it is in.
    fn line(&mut self, line: Line, is_finished: bool) -> Ending {
        let line = match line {
            Line::Whole(line) => trimmed(line),
            Line::Head(head) if trimmed(head).starts_with(b"{") => return Ending::Sound,
            Line::Head(_) | Line::TooLong => return Ending::Damaged,
        };
        if !line.is_empty() && std::mem::take(&mut self.expects_prompt) {
            self.started = serde_json::from_str::<Envelope>(&mend(line)).ok().and_then(|prompt| prompt.at());
        }
        let state = match line {
            [] => Ending::Sound,
            [b'{', .., b'}'] if is_finished && !mentions_usage(line) => Ending::Sound,
            [b'{', ..] => match serde_json::from_slice(line) {
                Ok(record) => self.count(&record),
                Err(_) => self.irregular(&mend(line)),
            },
            _ => Ending::Damaged,
        };
        if state != Ending::Sound && is_finished && mentions_usage(line) {
            self.salvage(&mend(line));
        }
        state
    }

    /// Counts the record that ends a damaged line. After a crash, the next record follows the torn one directly.
    fn salvage(&mut self, line: &str) {
        let tails = line.rmatch_indices('{').map(|(start, _)| &line[start..]);
        let mut objects = tails.filter(|tail| tail[1..].trim_start().starts_with('"')).take(SALVAGE_TRIES);
        if let Some(record) = objects.find_map(|tail| serde_json::from_str(tail).ok()) {
            self.count(&record);
        }
    }

    /// A line whose text needed mending, that is of another kind and shape than a reply, or that is broken.
    fn irregular(&mut self, line: &str) -> Ending {
        if let Ok(record) = serde_json::from_str(line) {
            return self.count(&record);
        }
        match serde_json::from_str::<Envelope>(line) {
            Ok(envelope) if !envelope.is_reply() => Ending::Sound,
            Err(error) if error.is_eof() => Ending::Unfinished,
            _ => Ending::Damaged,
        }
    }

    fn count(&mut self, record: &Record) -> Ending {
        let Some((model, usage)) = record.usage() else {
            return Ending::Sound;
        };
        let (Some(id), Some(at)) = (record.id(), record.at()) else {
            return Ending::Damaged;
        };
        let session = text(&record.session_id).unwrap_or(&self.transcript.session);
        for request in usage.requests(id, model) {
            let entry = Entry {
                id: digest(&request.id),
                at,
                thread: self.thread(record, session, at),
                model: self.book.model(request.model),
                inherited: record.is_inherited(session),
                usage: request.usage,
            };
            // A reply's lines mostly come together, and joining them here keeps the book small.
            let origin = |entry: &Entry| (entry.id, entry.thread, entry.model, entry.inherited);
            match self.book.entries.last_mut() {
                Some(last) if origin(last) == origin(&entry) && last.at <= at => {
                    last.usage = last.usage.merge(entry.usage)
                }
                _ => self.book.entries.push(entry),
            }
        }
        Ending::Sound
    }

    fn thread(&mut self, record: &Record, session: &str, at: Millis) -> u32 {
        // Early versions of Claude Code kept agents' lines in the main file, with nothing to tell one from another.
        let unnamed = (record.is_sidechain == Some(true)).then_some(session);
        let agent = self.transcript.agent.as_deref().or(unnamed.and(text(&record.agent_id))).or(unnamed);
        let threads = &mut self.book.threads;
        let known = threads.iter().rposition(|thread| thread.session == session && thread.agent.as_deref() == agent);
        let index = known.unwrap_or_else(|| {
            threads.push(Thread {
                session: session.to_owned(),
                agent: agent.map(str::to_owned),
                agent_type: self.agent_type.or(text(&record.attribution_agent)).map(str::to_owned),
                folder: self.transcript.folder.clone(),
                cwd: text(&record.cwd).map(str::to_owned),
                first: self.started.unwrap_or(at),
                last: at,
            });
            threads.len() - 1
        });
        let thread = &mut threads[index];
        (thread.first, thread.last) = (thread.first.min(at), thread.last.max(at));
        index as u32
    }
}
