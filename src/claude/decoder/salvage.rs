//! From the bytes of a line to the records in it, also where a crash has left two on one line.

use serde_json::Deserializer;

use super::schema::{TranscriptLine, Typed, is_reply};
use crate::model::usage_log::cursor::LineState;
use crate::os::jsonl::mend;

/// A reply holds a dozen objects or so. The limit keeps a line of endless nesting from taking quadratic time.
const MOST_TRIES: usize = 200;

/// Hands over each whole record, which says whether it could be used, and returns the state of the line.
pub fn records(bytes: &[u8], is_finished: bool, mut each: impl FnMut(&TranscriptLine) -> bool) -> LineState {
    let state_of = |is_sound| if is_sound { LineState::Sound } else { LineState::Damaged };
    let is_object = bytes.starts_with(b"{");
    if let Some(record) =
        str::from_utf8(bytes).ok().filter(|_| is_object).and_then(|text| serde_json::from_str(text).ok())
    {
        return state_of(each(&record));
    }
    let text = mend(bytes);
    let mut rest = &*text;
    while rest.starts_with('{') {
        let mut objects = Deserializer::from_str(rest).into_iter::<Typed>();
        let kind = match objects.next() {
            Some(Ok(typed)) => typed.kind,
            Some(Err(error)) if error.is_eof() && !is_finished => return LineState::Unfinished,
            _ => break,
        };
        let (object, after) = rest.split_at(objects.byte_offset());
        // A kind of line that pw does not know may use the same keys for other things.
        let is_sound = serde_json::from_str(object).map_or(!is_reply(kind), |record| each(&record));
        rest = after.trim_start();
        if rest.is_empty() {
            return state_of(is_sound);
        }
    }
    // After a crash, the next record follows the torn one directly.
    let tails = rest.rmatch_indices('{').map(|(start, _)| &rest[start..]);
    let mut objects = tails.filter(|tail| tail[1..].trim_start().starts_with('"')).take(MOST_TRIES);
    if let Some(record) = objects.find_map(|tail| serde_json::from_str(tail).ok()).filter(|_| is_finished) {
        each(&record);
    }
    LineState::Damaged
}
