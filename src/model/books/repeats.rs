//! The one rule for a request that is seen more than once, which a live session and the ledger both follow.
//!
//! Sightings with one id are one request, unless a gateway is seen to reuse the id. It belongs to the thread with the
//! best [`Sighting::claim`].

use super::timeline::{Detail, Request};

/// How Claude Code names the agent that answers `/btw`.
const SIDE_QUESTION: &str = "aside_question";

/// A request as one thread has it.
#[derive(Clone, Copy)]
pub struct Sighting<'a> {
    pub request: &'a Request,
    pub is_of_agent: bool,
}

impl Sighting<'_> {
    /// The least wins: where it was seen first. Copies keep their time, so a tie goes to a main thread, then to a line
    /// that names no other origin.
    pub fn claim(self) -> impl Ord + use<> {
        let Self { request, is_of_agent } = self;
        let is_bare = request.detail == Detail::Counts;
        (request.is_only_inherited(), request.at, is_of_agent, request.is_inherited, is_bare)
    }
}

/// Whether two sightings of one id show that it is reused, since they sent different things.
pub fn show_reuse(one: &Request, other: &Request) -> bool {
    one.instance.zip(other.instance).is_some_and(|(one, other)| one.shape != other.shape)
}

/// Whether two sightings of a reused id are one request.
pub fn are_one(one: &Request, other: &Request, is_one_conversation: bool) -> bool {
    let Some((a, b)) = one.instance.zip(other.instance) else {
        // Format 1 of the ledger kept one request for the id, at the time of the first.
        return is_one_conversation;
    };
    a.moment == b.moment && (a.line == b.line || is_one_conversation || one.is_inherited || other.is_inherited)
}

/// Whether an agent's sighting only repeats the main thread's first with that id, under another request id. `/btw`
/// writes such copies, which would pass for a reuse of the id or, under an id of the API's own, raise the original's
/// counts. They count for nothing.
pub fn is_replayed(copy: &Request, agent: &str, original: &Request) -> bool {
    if agent.starts_with(SIDE_QUESTION) {
        return show_reuse(copy, original) || copy.context != original.context;
    }
    let is_same_line = copy.instance.zip(original.instance).is_some_and(|(one, other)| one.line == other.line);
    show_reuse(copy, original) && (is_same_line || copy.context == original.context)
}
