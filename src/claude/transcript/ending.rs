//! How a conversation ends, word for word. The journal keeps only the start of a prompt, and no answer.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use super::lines;
use crate::claude::decoder::{Decoder, Item, Wants};
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::conversation::session::Session;

/// How much of the file's end is read.
const TAIL: u64 = 4 << 20;
/// And how much is searched for one line, which may be done in many files.
const SEARCHED_TAIL: u64 = 1 << 20;

/// Each is `None` if the end of the transcript does not have it.
#[derive(Debug, Default)]
pub struct Ending {
    pub prompt: Option<String>,
    pub answer: Option<String>,
}

/// The main thread's last prompt and last answer, leaving out what a rewind dropped.
pub fn read(transcript: &Path, session: &Session) -> io::Result<Ending> {
    let file = File::open(transcript)?;
    let (stamp, mut decoder) = (FileStamp::from(&file.metadata()?), Decoder::new(Wants::Everything, None, ""));
    let mut ending = Ending::default();
    // A reply has a line for each of its blocks, so the texts of one reply are joined.
    let (mut reply, mut answered_by) = (String::new(), String::new());
    lines::read(&file, stamp, stamp.length.saturating_sub(TAIL), Wants::Everything, |_, line, is_finished| {
        line.decode(&mut decoder, is_finished, &mut |info, item| match item {
            _ if info.agent.is_some() || session.is_rewound(info.order) => {}
            Item::Prompt { text, .. } => ending.prompt = Some(text.to_owned()),
            Item::Request { id, .. } => id.clone_into(&mut reply),
            Item::Text(text) => {
                let Some(text) = text.text().filter(|text| !text.trim().is_empty()) else { return };
                match &mut ending.answer {
                    Some(answer) if answered_by == reply => answer.extend(["\n\n", &text]),
                    _ => ending.answer = Some(text.to_string()),
                }
                answered_by.clone_from(&reply);
            }
            _ => {}
        });
    })?;
    Ok(ending)
}

/// Whether the line with this uuid is near the transcript's end.
pub fn has_line(transcript: &Path, uuid: &str) -> io::Result<bool> {
    let (mut file, mut tail) = (File::open(transcript)?, Vec::new());
    let start = file.metadata()?.len().saturating_sub(SEARCHED_TAIL);
    file.seek(SeekFrom::Start(start))?;
    file.take(SEARCHED_TAIL).read_to_end(&mut tail)?;
    Ok(memchr::memmem::find(&tail, uuid.as_bytes()).is_some())
}
