//! Following the transcripts of the agents that are on screen.
//!
//! A long transcript is first read at its two ends, which hold the prompt and the latest calls. The rest is read a slice
//! at a time between frames, so an agent opens at once however much it has done.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::claude::decoder::{Decoder, Item, Wants, target_of};
use crate::claude::transcript::agents_file;
use crate::model::conversation::activity::{Activities, Activity, Call, CallState, Interest};
use crate::model::sorting::Sorting;
use crate::model::{Millis, SECOND};
use crate::os::jsonl::{Line, read_lines};

/// What is read of each end for the first frame.
const END_BYTES: u64 = 48 << 10;
/// What is read between two frames after that.
const SLICE_BYTES: u64 = 256 << 10;
/// How many agents that have left the screen are remembered.
const MOST_KEPT: usize = 64;
const SEARCH_EVERY: Millis = SECOND;

/// A place in a transcript.
struct Reader {
    decoder: Decoder,
    offset: u64,
}

impl Reader {
    fn at(offset: u64, agent: &str) -> Self {
        Self { decoder: Decoder::new(Wants::Everything, Some(agent.to_owned()), agent), offset }
    }

    /// Reads whole lines, about `most` bytes of them, and says whether that was all.
    fn read(&mut self, file: &mut File, most: u64, activity: &mut Activity) -> io::Result<bool> {
        let (start, length) = (self.offset, file.metadata()?.len());
        let mut window = most;
        loop {
            file.seek(SeekFrom::Start(start))?;
            let input = BufReader::new(io::Read::take(&mut *file, window));
            self.offset += read_lines(input, |line| {
                if let Line::Whole(line) = line {
                    self.decoder.decode(line, true, &mut |info, item| note(activity, info.at, item));
                }
            })?;
            let is_all = start.saturating_add(window) >= length;
            if is_all || self.offset > start {
                return Ok(is_all);
            }
            window = window.saturating_mul(4);
        }
    }
}

fn note(activity: &mut Activity, at: Millis, item: Item) {
    match item {
        Item::AgentInput { text, is_note: false } => activity.was_asked(text),
        Item::Text(text) => activity.said(&text.text().unwrap_or_default()),
        Item::ToolCall { id, name, input } => {
            let (id, tool) = (id.to_owned(), name.to_owned());
            activity.called(Call { id, at, tool, target: target_of(input), outcome: CallState::Pending });
        }
        Item::ToolResult { call_id, is_error, .. } => activity.got_result(call_id, is_error),
        _ => {}
    }
}

struct AgentFile {
    path: PathBuf,
    /// Its length when it was last read.
    length: u64,
    /// Feeds what is shown.
    latest: Reader,
    /// Reads from the start, until it has caught up and takes the other's place.
    behind: Option<(Reader, Activity)>,
    was_all_wanted: bool,
}

impl AgentFile {
    fn open(path: &Path, agent: &str) -> io::Result<(Self, Activity)> {
        let (mut file, mut head, mut whole) = (File::open(path)?, Reader::at(0, agent), Activity::default());
        let (path, length) = (path.to_owned(), file.metadata()?.len());
        if head.read(&mut file, END_BYTES, &mut whole)? {
            return Ok((
                Self { path, length, latest: head, behind: None, was_all_wanted: false },
                Activity { is_whole: true, ..whole },
            ));
        }
        let mut window = END_BYTES;
        loop {
            // The end starts with the first whole line in the window.
            let start = file.seek(SeekFrom::Start(length.saturating_sub(window)))?;
            let cut = if start > 0 { BufReader::new(&mut file).skip_until(b'\n')? } else { 0 };
            let (mut latest, mut shown) = (Reader::at(start + cut as u64, agent), Activity::default());
            latest.read(&mut file, u64::MAX, &mut shown)?;
            if start == 0 || !shown.calls.is_empty() || !shown.answer.is_empty() {
                shown.prompt.clone_from(&whole.prompt);
                return Ok((Self { path, length, latest, behind: Some((head, whole)), was_all_wanted: false }, shown));
            }
            window = window.saturating_mul(4);
        }
    }

    /// Says whether there was anything to read.
    fn follow(&mut self, shown: &mut Activity, is_all_wanted: bool) -> io::Result<bool> {
        let length = self.path.metadata()?.len();
        if length < self.length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        let has_grown = std::mem::replace(&mut self.length, length) < length;
        if has_grown {
            self.latest.read(&mut File::open(&self.path)?, u64::MAX, shown)?;
        }
        // The frame that opens an agent waits for no slice.
        if !std::mem::replace(&mut self.was_all_wanted, is_all_wanted) {
            return Ok(has_grown || (is_all_wanted && self.behind.is_some()));
        }
        let Some((mut reader, mut whole)) = self.behind.take_if(|_| is_all_wanted) else { return Ok(has_grown) };
        if reader.read(&mut File::open(&self.path)?, SLICE_BYTES, &mut whole)? {
            (self.latest, *shown) = (reader, Activity { is_whole: true, ..whole });
        } else {
            self.behind = Some((reader, whole));
        }
        Ok(true)
    }
}

/// The agents of one conversation.
pub struct AgentFiles {
    pub activities: Activities,
    claude: PathBuf,
    session_id: String,
    files: HashMap<String, AgentFile>,
    /// Where the last one was found, and so where the next most likely is.
    folder: Option<PathBuf>,
    /// When every project was last searched in vain.
    searched_at: Option<Millis>,
}

impl AgentFiles {
    /// `claude` is the account's folder.
    pub fn new(claude: &Path, session_id: &str) -> Self {
        let (claude, session_id) = (claude.to_owned(), session_id.to_owned());
        Self {
            activities: Activities::new(),
            claude,
            session_id,
            files: HashMap::new(),
            folder: None,
            searched_at: None,
        }
    }

    /// Reads on in these agents' transcripts. If it says that it did, it is to be called again after the next frame.
    pub fn follow(&mut self, mut interests: Vec<Interest>, now: Millis) -> bool {
        interests.sort_with(Ord::cmp);
        interests.dedup();
        if self.files.len() > MOST_KEPT + interests.len() {
            self.files.retain(|agent, _| interests.iter().any(|interest| interest.agent == *agent));
            self.activities.retain(|agent, _| self.files.contains_key(agent));
        }
        let mut has_read = false;
        for Interest { agent, is_in_all } in interests {
            let known = self.files.get_mut(&agent).zip(self.activities.get_mut(&agent));
            match known.map(|(file, shown)| file.follow(shown, is_in_all)) {
                Some(Ok(has_news)) => has_read |= has_news,
                // It is new, or has moved or been cut.
                _ => has_read |= self.open(agent, now),
            }
        }
        has_read
    }

    fn open(&mut self, agent: String, now: Millis) -> bool {
        let Some((file, activity)) = self.find(&agent, now).and_then(|path| AgentFile::open(&path, &agent).ok()) else {
            return false;
        };
        self.activities.insert(agent.clone(), activity);
        self.files.insert(agent, file);
        true
    }

    fn find(&mut self, agent: &str, now: Millis) -> Option<PathBuf> {
        let beside = self.folder.as_ref().map(|folder| folder.join(format!("agent-{agent}.jsonl")));
        if let Some(path) = beside.filter(|path| !agent.contains('/') && path.is_file()) {
            return Some(path);
        }
        if self.searched_at.is_some_and(|then| (1..SEARCH_EVERY).contains(&(now - then))) {
            return None;
        }
        let found = agents_file(&self.claude, &self.session_id, agent);
        match &found {
            Some(path) => self.folder = path.parent().map(Path::to_owned),
            None => self.searched_at = Some(now),
        }
        found
    }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;

    use serde_json::{Value, json};

    use super::*;

    fn line(kind: &str, content: Value) -> String {
        let message = json!({"role": kind, "content": content});
        format!("{}\n", json!({"type": kind, "timestamp": "2026-06-09T07:00:00Z", "message": message}))
    }

    fn call(number: usize) -> String {
        let input = json!({"command": format!("echo {number}")});
        line("assistant", json!([{"type": "tool_use", "id": number.to_string(), "name": "Bash", "input": input}]))
    }

    fn result(number: usize, bytes: usize) -> String {
        line("user", json!([{"type": "tool_result", "tool_use_id": number.to_string(), "content": "x".repeat(bytes)}]))
    }

    #[test]
    fn a_long_transcript_shows_its_ends_at_once_and_then_all_of_it() {
        let home = tempfile::tempdir().unwrap();
        let folder = home.path().join("projects/p/s/subagents");
        fs::create_dir_all(&folder).unwrap();
        let work: String = (0..500).map(|number| call(number) + &result(number, 5_000)).collect();
        let start = line("user", json!("find it\n\tin \u{1b}[31msrc"));
        let mut file = File::create(folder.join("agent-a.jsonl")).unwrap();
        write!(file, "{start}7\n{work}{}{}", call(500), result(500, 300_000)).unwrap();
        let mut files = AgentFiles::new(home.path(), "s");
        let follow = |files: &mut AgentFiles| files.follow(vec![Interest { agent: "a".into(), is_in_all: true }], 0);

        assert!(follow(&mut files));
        let first = &files.activities["a"];
        assert_eq!(first.prompt, ["find it", "    in [31msrc"]);
        assert_eq!(first.calls.last().unwrap().target.as_deref(), Some("echo 500"));
        assert!(!first.is_whole && first.calls.len() < 100);

        let next = call(501);
        write!(file, "{}", &next[..40]).unwrap();
        while follow(&mut files) {}
        let whole = &files.activities["a"];
        assert_eq!((whole.is_whole, whole.calls.len(), whole.pending_call()), (true, 501, None));

        write!(file, "{}", &next[40..]).unwrap();
        assert!(follow(&mut files));
        assert_eq!(files.activities["a"].pending_call().unwrap().id, "501");
        write!(file, "{}{}", result(501, 1), line("assistant", json!([{"type": "text", "text": "one\n\ntwo"}])))
            .unwrap();
        assert!(follow(&mut files) && !follow(&mut files));
        assert_eq!(files.activities["a"].answer, ["one", "", "two"]);
    }
}
