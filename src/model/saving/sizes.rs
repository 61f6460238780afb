//! How large a conversation's context would be after a compaction, or after a fresh start.

use crate::model::books::cache::{REMAINDER_TOKENS, SUMMARY_TOKENS};
use crate::model::conversation::session::Session;

/// A first request of this size holds more than a start: a pasted text, or a history that it inherited.
const LARGEST_START: u64 = 150_000;

/// What every request carries before any work: the system prompt, the tools and the memory files.
pub fn start(session: &Session) -> u64 {
    let estimated: u64 = session.starting_context.iter().map(|(_, tokens)| tokens).sum();
    let first = session.main().timeline().iter().find(|request| request.is_reply());
    match first.map(|request| request.context) {
        Some(measured @ 1..LARGEST_START) => measured.max(estimated),
        _ if estimated > 0 => estimated,
        _ => REMAINDER_TOKENS - SUMMARY_TOKENS,
    }
}

/// The start and a summary. Files that are read in again are not counted.
pub fn after_compaction(session: &Session) -> u64 {
    start(session) + SUMMARY_TOKENS
}
