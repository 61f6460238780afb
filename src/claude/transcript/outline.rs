//! A main transcript in a few words, and whether something was said in it.

use std::collections::VecDeque;
use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;
use std::path::Path;

use super::lines::{self, RawLine};
use crate::claude::decoder::{Decoder, Item, LineInfo, Wants, may_hold_title, may_hold_words};
use crate::claude::kept;
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::books::usage_log::project_folder;
use crate::model::conversation::past::{Outline, Said};
use crate::text::search::SearchWords;

/// The last message is looked for in this many lines from the end.
const LAST_LINES: usize = 256;

/// `None` for a file in which nobody said anything.
pub fn outline(path: &Path) -> io::Result<Option<Outline>> {
    let file = File::open(path)?;
    let (mut users, mut claudes, mut prompt, mut first_folder, mut has_replied) = (None, None, None, None, false);
    let (mut decoder, mut last_lines) = (Decoder::new(Wants::Everything, None, ""), VecDeque::new());
    each_line(&file, |offset, line| {
        if last_lines.len() == LAST_LINES {
            last_lines.pop_front();
        }
        last_lines.push_back((offset, line.len()));
        if first_folder.is_none() || (prompt.is_none() && may_hold_words(line)) || may_hold_title(line) {
            let words = |text: &str| Some(kept(text)).filter(|text| !text.is_empty());
            decoder.decode(line, true, &mut |info, item| match item {
                _ if info.agent.is_some() => {}
                Item::Folder(folder) => first_folder = Some(folder.to_owned()),
                Item::Prompt { text, .. } if prompt.is_none() => prompt = words(text),
                Item::Title { text, is_users: true } => users = words(text),
                Item::Title { text, .. } => claudes = words(text),
                Item::Text(_) | Item::Request { .. } => has_replied = true,
                _ => {}
            });
        }
    })?;
    if prompt.is_none() && !has_replied {
        return Ok(None);
    }
    let (mut last_activity, mut last_folder, mut named_session) = (None, None, None);
    while let Some((offset, length)) = last_lines.pop_back().filter(|_| last_activity.is_none()) {
        let mut line = vec![0; length];
        file.read_exact_at(&mut line, offset)?;
        decode_alone(&line, |info, item| {
            if matches!(item, Item::Began) {
                (last_activity, last_folder) = (Some(info.at), info.cwd.text().map(String::from));
                named_session = info.session.text().map(String::from);
            }
        });
    }
    let project = own_folder(path, [&first_folder, &last_folder]).or(first_folder);
    Ok(Some(Outline { title: users.or(claudes).or(prompt), project, last_activity, named_session }))
}

/// The folder that Claude Code filed the transcript under. A conversation can move, as into a worktree.
fn own_folder(path: &Path, seen: [&Option<String>; 2]) -> Option<String> {
    let filed_under = path.parent()?.file_name()?.to_str()?;
    let mut folders =
        seen.into_iter().flatten().flat_map(|folder| Path::new(folder).ancestors()).flat_map(Path::to_str);
    folders.find(|folder| project_folder(folder) == filed_under).map(str::to_owned)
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
