//! From the bytes of a line to the records in it, also where a crash has left two on one line.

use memchr::memrchr_iter;

use super::schema::TranscriptLine;
use super::skim::{Skim, Skimmer};
use crate::model::books::usage_log::cursor::LineState;

/// A reply holds a dozen objects or so. The limit keeps a line of endless nesting from taking quadratic time.
const MOST_TRIES: usize = 200;

/// Hands over each whole record, which says whether it could be used, and returns the state of the line.
pub fn records(mut rest: &[u8], is_finished: bool, mut each: impl FnMut(&TranscriptLine) -> bool) -> LineState {
    let mut is_sound = true;
    while rest.starts_with(b"{") {
        let (mut record, mut json) = (TranscriptLine::default(), Skimmer::new(rest));
        match record.skim(&mut json) {
            // A kind of line that pw does not know may use the same keys for other things.
            Some(()) => is_sound &= !(json.is_misshapen && record.is_reply()) && each(&record),
            None if json.rest().is_empty() && !is_finished => return LineState::Unfinished,
            None => break,
        }
        rest = json.rest().trim_ascii_start();
        if rest.is_empty() {
            return if is_sound { LineState::Sound } else { LineState::Damaged };
        }
    }
    // After a crash, the next record follows the torn one directly.
    let tails = memrchr_iter(b'{', rest).map(|start| &rest[start..]);
    for tail in tails.filter(|tail| is_finished && tail[1..].trim_ascii_start().starts_with(b"\"")).take(MOST_TRIES) {
        let (mut record, mut json) = (TranscriptLine::default(), Skimmer::new(tail));
        if record.skim(&mut json).is_some() && json.rest().is_empty() {
            each(&record);
            break;
        }
    }
    LineState::Damaged
}
