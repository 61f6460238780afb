//! A main transcript in a few words, and whether something was said in it.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::events::EventReader;
use super::lines::{self, RawLine};
use super::tail::decoder_for;
use crate::claude::decoder::{Decoder, Item, LineInfo, Wants, may_hold_heading, may_hold_summary, may_hold_words};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::conversation::heading::Heading;
use crate::model::conversation::past::{Outline, Said};
use crate::text::search::SearchWords;

/// The last message is looked for in this many lines from the end.
const LAST_LINES: usize = 256;

/// Works out a heading from the lines that it is given, as a live session does from all of them.
struct HeadingReader {
    decoder: Decoder,
    events: EventReader,
    heading: Heading,
    has_replied: bool,
}

impl HeadingReader {
    fn new(path: &Path) -> Self {
        Self {
            decoder: decoder_for(path),
            events: EventReader::of(None),
            heading: Heading::default(),
            has_replied: false,
        }
    }

    fn may_want(&self, line: &[u8]) -> bool {
        self.heading.started_at().is_none()
            || (!self.heading.has_prompt() && may_hold_words(line))
            || may_hold_heading(line)
    }

    fn read(&mut self, line: &[u8]) {
        self.decoder.decode(line, true, &mut |info, item| {
            self.has_replied |= info.agent.is_none() && matches!(item, Item::Text(_) | Item::Request { .. });
            self.events.read(info, item, &mut |record| _ = self.heading.apply(&record));
        });
    }
}

/// `None` for a file in which nobody said anything.
pub fn outline(path: &Path) -> io::Result<Option<Outline>> {
    let file = File::open(path)?;
    let (mut reader, mut last_lines, mut has_summary) = (HeadingReader::new(path), VecDeque::new(), false);
    each_line(&file, |offset, line| {
        if last_lines.len() == LAST_LINES {
            last_lines.pop_front();
        }
        last_lines.push_back((offset, line.len()));
        if reader.may_want(line) {
            has_summary |= may_hold_summary(line);
            reader.read(line);
        }
    })?;
    // Only all the lines tell whether a summary is of this conversation.
    if has_summary {
        reader = HeadingReader::new(path);
        each_line(&file, |_, line| reader.read(line))?;
    }
    if !reader.heading.has_prompt() && !reader.has_replied {
        return Ok(None);
    }
    let (mut last_activity, mut named_session) = (None, None);
    for (offset, length) in last_lines.into_iter().rev() {
        let mut line = vec![0; length];
        file.read_exact_at(&mut line, offset)?;
        decode_alone(&line, |info, item| {
            if matches!(item, Item::Began) {
                (last_activity, named_session) = (Some(info.at), info.session.text().map(String::from));
            }
        });
        if last_activity.is_some() {
            // In old versions, its working folder is the only sign of a move.
            reader.read(&line);
            break;
        }
    }
    let (title, project) = (reader.heading.title().map(str::to_owned), reader.heading.folder().map(str::to_owned));
    Ok(Some(Outline { title, project, last_activity, named_session }))
}

/// Looks through the prompts and the replies of the main thread. `None` if they have none of the words.
pub fn search(path: &Path, words: &SearchWords) -> io::Result<Option<Said>> {
    let (mut found, mut passage, mut spare) = (words.none_found(), None, Vec::new());
    each_line(&File::open(path)?, |_, line| {
        if found.contains(&false) && may_hold_words(line) && words.may_be_in_json(line, &found, &mut spare) {
            decode_alone(line, |info, item| {
                let text = match item {
                    _ if info.agent.is_some() => None,
                    Item::Prompt { text, .. } => Some(text.into()),
                    Item::Text(text) => text.text(),
                    _ => None,
                };
                if let Some(text) = text.filter(|text| words.mark(text, &mut found) && passage.is_none()) {
                    passage = words.passage(&text);
                }
            });
        }
    })?;
    Ok(passage.map(|passage| Said { found, passage }))
}

fn each_line(file: &File, mut each: impl FnMut(u64, &[u8])) -> io::Result<()> {
    let whole = |offset, line: RawLine, _| {
        if let RawLine::Whole(bytes) = line {
            each(offset, bytes);
        }
    };
    lines::read(file, FileStamp::from(&file.metadata()?), 0, Wants::Everything, whole).map(drop)
}

fn decode_alone(line: &[u8], mut take: impl FnMut(&LineInfo, Item)) {
    Decoder::new(Wants::Everything, None, "").decode(line, true, &mut take);
}
