//! A conversation's title and folder. The live session and the list of past conversations both take them from here.

use super::event::{Event, Record};
use crate::model::Millis;
use crate::model::books::usage_log::moves::Moves;

/// A text, with the time or the order of the record that gave it.
type Dated = Option<(Millis, String)>;

#[derive(Debug, Default)]
pub struct Heading {
    start: Dated,
    moves: Moves,
    users_title: Dated,
    claudes_title: Dated,
    first_prompt: Dated,
}

impl Heading {
    /// Takes records in any order, and says whether this one changed anything.
    pub fn apply(&mut self, record: &Record) -> bool {
        match &record.event {
            Event::Began { project } => keep_earliest(&mut self.start, record.at, project),
            Event::Prompt { text, .. } if !text.is_empty() => {
                keep_earliest(&mut self.first_prompt, record.order(), text)
            }
            Event::Title { text, is_users: true } => keep_latest(&mut self.users_title, record.order(), text),
            Event::Title { text, is_users: false } => keep_latest(&mut self.claudes_title, record.order(), text),
            Event::Moved { project } => {
                let before = self.folder().map(str::to_owned);
                self.moves.add(record.order(), project);
                self.folder() != before.as_deref()
            }
            _ => false,
        }
    }

    pub fn started_at(&self) -> Option<Millis> {
        self.start.as_ref().map(|(at, _)| *at)
    }

    /// Where it last was, which is where it has to be resumed.
    pub fn folder(&self) -> Option<&str> {
        self.moves.last().or(self.first_folder())
    }

    pub fn first_folder(&self) -> Option<&str> {
        text_of(&self.start)
    }

    /// Those that took it out of its first folder, and all later ones.
    pub fn moves(&self) -> Moves {
        let is_at_start = |(_, folder): &&(Millis, String)| Some(folder.as_str()) == self.first_folder();
        Moves(self.moves.0.iter().skip_while(is_at_start).cloned().collect())
    }

    /// The user's name for it, else Claude Code's, else its first prompt.
    pub fn title(&self) -> Option<&str> {
        let all = [&self.users_title, &self.claudes_title, &self.first_prompt];
        all.into_iter().filter_map(text_of).find(|text| !text.is_empty())
    }

    pub fn has_prompt(&self) -> bool {
        self.first_prompt.is_some()
    }
}

fn text_of(dated: &Dated) -> Option<&str> {
    dated.as_ref().map(|(_, text)| text.as_str())
}

fn keep_earliest(held: &mut Dated, at: Millis, text: &str) -> bool {
    let is_earlier = held.as_ref().is_none_or(|(then, _)| at < *then);
    if is_earlier {
        *held = Some((at, text.to_owned()));
    }
    is_earlier
}

/// Says whether the text has changed.
fn keep_latest(held: &mut Dated, order: Millis, text: &str) -> bool {
    if held.as_ref().is_some_and(|(then, _)| order < *then) {
        return false;
    }
    let has_changed = text_of(held) != Some(text);
    *held = Some((order, text.to_owned()));
    has_changed
}
