//! Reads what is new in all the transcripts of an account.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};

use super::listing::{Listing, Owner, TranscriptFile};
use super::{find, lines};
use crate::claude::AgentSketch;
use crate::claude::decoder::{Decoder, Item, Json, LineInfo, Wants};
use crate::model::books::timeline::{Detail, Request};
use crate::model::books::totals::Totals;
use crate::model::books::usage_log::ThreadLog;
use crate::model::books::usage_log::cursor::{Cursors, LineState, ScanCursor};
use crate::model::books::usage_log::moves::Moves;
use crate::model::sorting::Sorting;
use crate::model::{MINUTE, Millis, SECOND, parallel};

/// An unfinished last line that has not grown for this long is torn, not being written.
const PATIENCE: Millis = MINUTE;
/// Transcripts are read in batches of about this many bytes, and the requests of two are in memory at a time.
const BATCH: u64 = 128 << 20;

#[derive(Debug, Default)]
pub struct Unread {
    /// Transcripts with lines that could not be counted, and how many each has.
    pub damaged: Vec<(PathBuf, u64)>,
    pub unreadable: Vec<(PathBuf, io::Error)>,
}

/// Hands what is new since these cursors to `take`, a batch at a time, and moves the cursors on. `progress` is told the
/// bytes read so far and the bytes to read, from any thread.
pub fn update(
    cursors: &mut Cursors,
    Listing { transcripts, unreadable, .. }: Listing,
    wants: Wants,
    now: Millis,
    progress: &(dyn Fn(u64, u64) + Sync),
    take: &mut (dyn FnMut(Vec<ThreadLog>) + Send),
) -> Unread {
    let (mut outcome, mut stale) = (Unread { unreadable, ..Unread::default() }, Vec::new());
    for transcript in &transcripts {
        let is_enough = |cursor: &ScanCursor| {
            cursor.has_meta == transcript.has_meta && (cursor.has_sizes || wants == Wants::Requests)
        };
        let cursor = cursors.get(&transcript.key).copied().filter(is_enough);
        if cursor.is_none_or(|cursor| cursor.position.stamp != transcript.stamp) {
            cursors.remove(&transcript.key);
            stale.push((transcript, cursor));
        }
    }
    if cursors.len() + stale.len() > transcripts.len() {
        let listed: BTreeSet<u64> = transcripts.iter().map(|transcript| transcript.key).collect();
        cursors.retain(|key, _| listed.contains(key));
    }

    let total = stale.iter().map(|(transcript, _)| transcript.stamp.length).sum();
    let done = AtomicU64::new(0);
    let read_one = |&(transcript, cursor): &(&TranscriptFile, Option<ScanCursor>)| {
        let result = read(transcript, cursor, wants);
        progress(done.fetch_add(transcript.stamp.length, Ordering::Relaxed) + transcript.stamp.length, total);
        result
    };
    let (mut rest, mut found) = (&mut stale[..], Vec::new());
    while !rest.is_empty() {
        let (mut count, mut bytes) = (0, 0);
        while count < rest.len() && bytes < BATCH {
            bytes += rest[count].0.stamp.length;
            count += 1;
        }
        let batch;
        (batch, rest) = rest.split_at_mut(count);
        // A large file that came last would leave the other cores waiting.
        batch.sort_on(|(transcript, _)| Reverse(transcript.stamp.length));
        // Much of taking a batch in runs on one core, so the others read the next meanwhile.
        let ((), results) = rayon::join(|| take(std::mem::take(&mut found)), || parallel::map(&*batch, read_one));
        for ((transcript, _), result) in batch.iter().zip(results) {
            match result {
                Ok((cursor, threads)) => {
                    cursors.insert(transcript.key, cursor);
                    found.extend(threads);
                }
                // Deleted since it was listed.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                Err(error) => outcome.unreadable.push((transcript.path(), error)),
            }
        }
    }
    take(found);
    outcome.damaged = damage(&transcripts, cursors, now);
    outcome
}

fn read(
    transcript: &TranscriptFile,
    cursor: Option<ScanCursor>,
    wants: Wants,
) -> io::Result<(ScanCursor, Vec<ThreadLog>)> {
    let (path, owner) = (transcript.path(), transcript.owner());
    let file = File::open(&path)?;
    let old =
        cursor.filter(|cursor| lines::has_only_grown(&file, transcript.stamp, cursor.position)).unwrap_or_default();
    let wants = if old.has_sizes { Wants::Everything } else { wants };
    let mut cursor = ScanCursor {
        has_meta: transcript.has_meta,
        has_sizes: wants == Wants::Everything,
        ending: LineState::Sound,
        ..old
    };
    let mut decoder = Decoder::new(wants, owner.agent.clone(), &owner.session).filed_under(&owner.folder);
    decoder.resume_at(old.resume.1);
    let described = transcript.has_meta.then(|| find::described(&path)).flatten().unwrap_or_default();
    let mut gathered = Gathered {
        owner: &owner,
        agent_type: described.kind,
        parent: described.parent,
        began_at: None,
        launched: Vec::new(),
        threads: Vec::new(),
        origins: Vec::new(),
    };
    let (mut pull_requests, mut moves) = (Vec::new(), Moves::default());
    let position = lines::read(&file, transcript.stamp, old.resume.0, wants, |offset, line, is_finished| {
        let state = line.decode(&mut decoder, is_finished, &mut |line, item| match item {
            Item::Began if line.agent.is_some() && line.agent == owner.agent.as_deref() => {
                gathered.began_at = Some(line.at)
            }
            Item::ToolCall { name: "Agent" | "Task", input, .. } => gathered.note_launch(input),
            Item::Moved(folder) => moves.add(line.order, folder),
            Item::PullRequest(linked) => linked.add_to(&mut pull_requests),
            Item::Totals { since, usd, by_model } if line.agent.is_none() => {
                gathered.add_totals(line, Totals::in_tokens(since, line.order, usd, by_model))
            }
            Item::Request { request, .. } => {
                let is_resumable = request.is_reply() && is_finished && line.agent == owner.agent.as_deref();
                if gathered.add(line, request) && is_resumable {
                    cursor.resume = (offset, line.order);
                }
            }
            _ => {}
        });
        match is_finished {
            true => cursor.skipped += u64::from(state != LineState::Sound && offset >= old.position.offset),
            false => cursor.ending = state,
        }
    })?;
    // With no reply yet there is no thread for them, and the next reading starts from the top again.
    if let Some(main) = gathered.threads.iter_mut().rfind(|thread| thread.agent.is_none()) {
        (main.pull_requests, main.moves) = (pull_requests, moves);
    }
    gathered.threads.iter_mut().for_each(|thread| thread.requests.shrink_to_fit());
    gathered.threads.append(&mut gathered.origins);
    Ok((ScanCursor { position, ..cursor }, gathered.threads))
}

/// The threads of one file.
struct Gathered<'a> {
    owner: &'a Owner,
    agent_type: Option<String>,
    parent: Option<String>,
    /// The time of an agent's prompt.
    began_at: Option<Millis>,
    /// The types of the agents that the latest reply launched. Lines inside a parent's file do not name theirs.
    launched: Vec<String>,
    threads: Vec<ThreadLog>,
    /// The conversations that a fork's copies name. They paid for those, and their own transcripts may be gone.
    origins: Vec<ThreadLog>,
}

impl Gathered<'_> {
    /// Says whether the request is new, and not a further line of a recent one.
    fn add(&mut self, line: &LineInfo, mut request: Request) -> bool {
        request.lead_up.added.iter_mut().for_each(|added| added.target = None);
        // The agents of the earliest versions cannot be told apart without reading everything, so they are one thread.
        if line.is_unnamed_agent {
            (request.detail, request.lead_up) = (Detail::Counts, Default::default());
        }
        if line.agent == self.owner.agent.as_deref() && !request.lead_up.added.is_empty() {
            self.launched.clear();
        }
        if request.is_inherited
            && line.agent.is_none()
            && let Some(origin) = line.origin()
        {
            self.add_to_origin(origin, line, request.clone());
            request = request.into_inherited();
        }
        let thread = self.thread(line);
        thread.last = thread.last.max(line.at);
        let mut same_time = thread.requests.iter_mut().rev().take(8).take_while(|known| known.at == request.at);
        let known = same_time.find(|known| {
            (known.id, known.instance, known.is_inherited) == (request.id, request.instance, request.is_inherited)
        });
        let Some(known) = known else {
            thread.first = thread.first.min(request.at);
            thread.requests.push(request);
            return true;
        };
        known.merge(&request);
        false
    }

    fn add_to_origin(&mut self, session: String, line: &LineInfo, request: Request) {
        let index = self.origins.iter().position(|origin| origin.session == session).unwrap_or_else(|| {
            let (folder, cwd) = (self.owner.folder.clone(), line.cwd.text().map(String::from));
            // A thread's folder is that of its earliest sighting, which must be its own transcript's if there is one.
            self.origins.push(ThreadLog { session, folder, cwd, first: request.at + 1, ..ThreadLog::default() });
            self.origins.len() - 1
        });
        let origin = &mut self.origins[index];
        origin.last = origin.last.max(line.at);
        origin.requests.push(request);
    }

    /// With no reply yet there is no thread for them, and the next reading starts from the top again.
    fn add_totals(&mut self, line: &LineInfo, totals: Option<Totals>) {
        let is_its = |thread: &&mut ThreadLog| {
            thread.agent.is_none() && (!line.session.is_present() || line.session.is(&thread.session))
        };
        if let Some((main, totals)) = self.threads.iter_mut().rfind(is_its).zip(totals) {
            totals.add_to(&mut main.totals);
        }
    }

    fn note_launch(&mut self, input: Json) {
        let kind = input.parse::<AgentSketch>().and_then(|sketch| sketch.facts().kind);
        self.launched.push(kind.unwrap_or_else(|| "general-purpose".to_owned()));
        self.launched.dedup();
    }

    fn thread(&mut self, line: &LineInfo) -> &mut ThreadLog {
        let is_latest = |thread: &ThreadLog| line.session.is(&thread.session) && thread.agent.as_deref() == line.agent;
        if let Some(latest) = self.threads.len().checked_sub(1).filter(|latest| is_latest(&self.threads[*latest])) {
            return &mut self.threads[latest];
        }
        let named = line.session.text();
        let session = named.as_deref().unwrap_or(&self.owner.session);
        let agent = if line.is_unnamed_agent { Some(session) } else { line.agent };
        let is_own = agent == self.owner.agent.as_deref();
        let known =
            self.threads.iter().rposition(|thread| thread.session == session && thread.agent.as_deref() == agent);
        let index = known.unwrap_or_else(|| {
            self.threads.push(ThreadLog {
                session: session.to_owned(),
                agent: agent.map(str::to_owned),
                agent_type: self
                    .agent_type
                    .clone()
                    .filter(|_| is_own)
                    .or_else(|| line.agent_type.text().map(String::from))
                    .or_else(|| self.launched.first().filter(|_| !is_own && self.launched.len() == 1).cloned()),
                parent: self.parent.clone().filter(|_| is_own),
                folder: self.owner.folder.clone(),
                cwd: line.cwd.text().map(String::from),
                first: self.began_at.filter(|_| is_own).unwrap_or(line.at),
                last: line.at,
                ..ThreadLog::default()
            });
            self.threads.len() - 1
        });
        &mut self.threads[index]
    }
}

fn damage(transcripts: &[TranscriptFile], cursors: &Cursors, now: Millis) -> Vec<(PathBuf, u64)> {
    if cursors.values().all(|cursor| cursor.skipped == 0 && cursor.ending == LineState::Sound) {
        return Vec::new();
    }
    let lost = |transcript: &TranscriptFile| {
        let cursor = cursors.get(&transcript.key)?;
        let is_torn = match cursor.ending {
            LineState::Sound => false,
            LineState::Unfinished => now.saturating_sub(transcript.modified.saturating_mul(SECOND)) > PATIENCE,
            LineState::Damaged => true,
        };
        let lines = cursor.skipped + u64::from(is_torn);
        (lines > 0).then(|| (transcript.path(), lines))
    };
    transcripts.iter().filter_map(lost).collect()
}
