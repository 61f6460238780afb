//! Noticing a rewind. Each line names its parent, so a prompt that does not follow the latest reply has gone back.

use std::collections::HashMap;

use super::schema::TranscriptLine;
use crate::model::books::timeline::{Request, RewindPoint};
use crate::model::{Millis, digest};

/// A place from which the conversation can go on: its start, a reply, or a compaction.
#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub reply: RewindPoint,
    pub order: Millis,
}

pub struct Branches {
    points: Vec<Point>,
    current: usize,
    /// The point that each line follows, by the digest of its uuid.
    lines: HashMap<u64, usize>,
    /// Whether this file's lines name their parents at all.
    is_chained: bool,
}

impl Default for Branches {
    fn default() -> Self {
        let start = Point { reply: RewindPoint::default(), order: Millis::MIN };
        Self { points: vec![start], current: 0, lines: HashMap::new(), is_chained: false }
    }
}

impl Branches {
    /// Takes a line of a reply, its first or a later one.
    pub fn reply(&mut self, request: &Request, is_first_line: bool) {
        let reply = RewindPoint { context: request.context, output: request.usage.output };
        match is_first_line {
            true => self.add(Point { reply, order: request.order }),
            false => self.points[self.current].reply = reply,
        }
    }

    pub fn compaction(&mut self, order: Millis) {
        self.add(Point { reply: RewindPoint::default(), order });
    }

    /// Where a prompt goes on from, if that is not where the conversation stood.
    pub fn go_to_parent_of(&mut self, prompt: &TranscriptLine) -> Option<Point> {
        let parent = match prompt.parent_uuid?.unquoted() {
            Some(uuid) => *self.lines.get(&digest(uuid))?,
            None => self.is_chained.then_some(0)?,
        };
        // A compaction may keep the last messages, and the next prompt then follows those.
        let follows_kept = self.points[self.current].reply.context == 0 && parent + 1 == self.current;
        (parent != self.current && !follows_kept).then(|| {
            self.current = parent;
            self.points[parent]
        })
    }

    /// Notes where a line stands. What is no message stands where its parent does, which may be on a new branch.
    pub fn place(&mut self, line: &TranscriptLine, is_message: bool) {
        let parent = line.parent_uuid.and_then(|uuid| self.lines.get(&digest(uuid.unquoted()?))).copied();
        self.is_chained |= parent.is_some() && is_message;
        if let Some(uuid) = line.uuid.unquoted() {
            self.lines.insert(digest(uuid), parent.filter(|_| !is_message).unwrap_or(self.current));
        }
    }

    /// Whether a line whose uuid has this digest has been placed.
    pub fn has_line(&self, uuid: u64) -> bool {
        self.lines.contains_key(&uuid)
    }

    fn add(&mut self, point: Point) {
        self.current = self.points.len();
        self.points.push(point);
    }
}
