//! The lines of a main transcript that say where its conversation is, and what it is called.

use std::collections::HashMap;

use super::branches::Branches;
use super::item::Item;
use super::json::Json;
use super::schema::TranscriptLine;
use crate::model::books::usage_log::filed_folder;
use crate::model::digest;

#[derive(Default)]
pub struct FolderLines {
    /// The name of the folder in `projects` that has the file.
    pub filed_under: String,
    has_folder: bool,
    /// The file is filed under another folder than the one in which it began, and no line has said why yet.
    is_astray: bool,
    /// The digest of the last working folder that was looked at.
    last_cwd: u64,
}

impl FolderLines {
    /// A `cd` in Bash changes the lines' `cwd` too, so that alone is no move. Claude Code moves the file when the
    /// conversation moves, and recent versions also write a `relocated` line.
    pub fn read(&mut self, line: &TranscriptLine, is_dated: bool, emit: &mut dyn FnMut(Item)) {
        if let Some(folder) = line.relocated_cwd.text() {
            self.is_astray = false;
            return emit(Item::Moved(&folder));
        }
        if !is_dated || (self.has_folder && !self.is_astray) {
            return;
        }
        let Some(cwd) = line.cwd.text() else { return };
        if std::mem::replace(&mut self.last_cwd, digest(&cwd)) == self.last_cwd {
            return;
        }
        let filed = filed_folder(&cwd, &self.filed_under);
        self.is_astray = filed.is_none() && !self.filed_under.is_empty();
        if !self.has_folder {
            self.has_folder = true;
            emit(Item::Folder(filed.unwrap_or(&cwd)));
        } else if let Some(folder) = filed {
            emit(Item::Moved(folder));
        }
    }
}

#[derive(Default)]
pub struct TitleLines {
    /// The digest of the session that the first message names.
    session: Option<u64>,
    /// Summaries whose last message has not been seen in this file, by the digest of that message's uuid.
    waiting: HashMap<u64, String>,
}

impl TitleLines {
    /// `file` is the digest of the file's name.
    pub fn read(&mut self, line: &TranscriptLine, file: u64, seen: &Branches, emit: &mut dyn FnMut(Item)) {
        if self.session.is_none() && line.message.is_some() {
            self.session = id_in(line.session_id);
        }
        if !self.waiting.is_empty()
            && let Some(text) = id_in(line.uuid).and_then(|uuid| self.waiting.remove(&uuid))
        {
            emit(Item::Title { text: &text, is_users: false });
        }
        let (title, is_users) = match line.kind.unquoted() {
            Some("custom-title") => (line.custom_title, true),
            Some("ai-title") => (line.ai_title, false),
            Some("summary") => (line.summary, false),
            _ => return,
        };
        let Some(text) = title.text() else { return };
        if let (Some(named), Some(own)) = (id_in(line.session_id), self.session)
            && named != own
            && named != file
        {
            return;
        }
        match id_in(line.leaf_uuid) {
            // Old versions wrote the summaries of a project's other conversations into whichever was open.
            Some(leaf) if !seen.has_line(leaf) => _ = self.waiting.insert(leaf, text.into_owned()),
            _ => emit(Item::Title { text: &text, is_users }),
        }
    }
}

fn id_in(field: Json) -> Option<u64> {
    field.unquoted().map(digest)
}
