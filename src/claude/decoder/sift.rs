//! Telling without parsing it that a line cannot hold what a report or a search wants. Quotes inside a JSON string are escaped,
//! so the text of a tool's result passes for none of these marks.

use std::sync::LazyLock;

use memchr::memmem::Finder;

/// A line says what it is within this many bytes.
const HEAD: usize = 512;
/// No line with a title is longer.
const LONGEST_TITLE_LINE: usize = 8 << 10;

/// A compaction's line says what it is within this many bytes, and a reply has its usage this near its end.
const MARGIN: usize = 2048;
pub const USAGE: &[u8] = br#""usage""#;

static USAGE_MARK: LazyLock<Finder> = LazyLock::new(|| Finder::new(USAGE));
static COMPACTION: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""compact"#));
static ROLE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""role":""#));
static NOT_SAID: LazyLock<[Finder; 2]> =
    LazyLock::new(|| [r#""tool_result""#, r#""api-request-blob""#].map(Finder::new));
static SAID: LazyLock<[Finder; 3]> =
    LazyLock::new(|| [r#""text""#, r#""user""#, r#""queued_command""#].map(Finder::new));
static TITLE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"-title""#));
static SUMMARY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""summary""#));
static MOVE: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""relocated""#));
static LEAF: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""leafUuid""#));

pub fn mentions_usage(bytes: &[u8]) -> bool {
    USAGE_MARK.find(bytes).is_some()
}

/// Whether it may be a reply, a compaction or a move to another folder.
pub fn may_hold_request(line: &[u8]) -> bool {
    let role = ROLE.find(&line[..line.len().min(HEAD)]).map(|at| &line[at + ROLE.needle().len()..]);
    let line = match role {
        Some(role) if role.starts_with(b"assistant\"") => return true,
        // Tools' results are most of a transcript. One matters only if it is torn, and another record ends its line.
        Some(role) if role.starts_with(b"user\"") => &line[line.len().saturating_sub(MARGIN)..],
        None if MOVE.find(&line[..line.len().min(HEAD)]).is_some() => return true,
        _ => line,
    };
    mentions_usage(line) || COMPACTION.find(&line[..line.len().min(MARGIN)]).is_some()
}

/// Whether it may be a prompt or the text of a reply.
pub fn may_hold_words(line: &[u8]) -> bool {
    !has_any(&*NOT_SAID, &line[..line.len().min(HEAD)]) && has_any(&*SAID, line)
}

/// Whether it may give the conversation's title or its folder.
pub fn may_hold_heading(line: &[u8]) -> bool {
    line.len() <= LONGEST_TITLE_LINE && [&TITLE, &SUMMARY, &MOVE].iter().any(|mark| mark.find(line).is_some())
}

/// Whether it may be a summary that names its last message.
pub fn may_hold_summary(line: &[u8]) -> bool {
    SUMMARY.find(line).is_some() && LEAF.find(line).is_some()
}

fn has_any(marks: &[Finder], bytes: &[u8]) -> bool {
    marks.iter().any(|mark| mark.find(bytes).is_some())
}
