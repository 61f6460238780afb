//! Following one transcript as it grows.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::{find, lines};
use crate::claude::decoder::{Decoder, Item, LineInfo, Wants};
use crate::model::books::usage_log::cursor::{FilePosition, FileStamp, LineState};

pub struct TranscriptTail {
    path: PathBuf,
    position: Option<FilePosition>,
    decoder: Decoder,
}

impl TranscriptTail {
    pub fn new(path: PathBuf) -> Self {
        Self { decoder: decoder_for(&path), path, position: None }
    }

    /// Starts again if the file is no longer what was read, with more after it. Says whether it did.
    pub fn restart_if_replaced(&mut self) -> io::Result<bool> {
        let (file, stamp) = self.open()?;
        let is_replaced = self.position.is_some_and(|position| !lines::has_only_grown(&file, stamp, position));
        if is_replaced {
            *self = Self::new(std::mem::take(&mut self.path));
        }
        Ok(is_replaced)
    }

    /// Hands over the items of the lines that have been finished since the last call, and counts the damaged ones.
    /// Call [`Self::restart_if_replaced`] first.
    pub fn read(&mut self, take: &mut impl FnMut(&LineInfo, Item)) -> io::Result<usize> {
        self.read_lines(false, take)
    }

    /// Also takes a last line that lacks its line break, for a file that nobody is writing.
    pub fn finish(&mut self, take: &mut impl FnMut(&LineInfo, Item)) -> io::Result<usize> {
        self.read_lines(true, take)
    }

    fn open(&self) -> io::Result<(File, FileStamp)> {
        let file = File::open(&self.path)?;
        let stamp = FileStamp::from(&file.metadata()?);
        Ok((file, stamp))
    }

    fn read_lines(&mut self, is_last_time: bool, take: &mut impl FnMut(&LineInfo, Item)) -> io::Result<usize> {
        let (file, stamp) = self.open()?;
        if !is_last_time && self.position.is_some_and(|position| position.stamp == stamp) {
            return Ok(0);
        }
        let (from, mut damaged) = (self.position.map_or(0, |position| position.offset), 0);
        let position = lines::read(&file, stamp, from, Wants::Everything, |_, line, is_finished| {
            if is_finished || is_last_time {
                damaged += usize::from(line.decode(&mut self.decoder, is_finished, take) != LineState::Sound);
            }
        })?;
        self.position = Some(position);
        Ok(damaged)
    }
}

pub(super) fn decoder_for(path: &Path) -> Decoder {
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let folder = path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
    Decoder::new(Wants::Everything, find::agent_of(path), &name).filed_under(&folder)
}
