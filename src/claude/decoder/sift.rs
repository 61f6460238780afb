//! Telling without parsing it that a line cannot hold what a report or a search wants. Quotes inside a JSON string are escaped,
//! so the text of a tool's result passes for none of these marks.

use std::sync::LazyLock;

use memchr::memmem::Finder;
use memchr::{memchr, memchr2_iter};

use super::marks::RESUME_HOOK;

/// A line says what it is within this many bytes.
const HEAD: usize = 512;
/// No line with a title is longer.
const LONGEST_TITLE_LINE: usize = 8 << 10;

/// A wanted line that is no reply says what it is within this many bytes, in whatever order its keys are.
const MARGIN: usize = 2048;
/// Claude Code ends a line with a dozen short fields, which fit in this many bytes.
const TAIL: usize = 1024;
pub const USAGE: &[u8] = br#""usage""#;
const WANTED_KINDS: [&str; 7] = [
    r#""informational""#,
    r#""compact_boundary""#,
    r#""microcompact_boundary""#,
    r#""scheduled_task_fire""#,
    r#""cost-state""#,
    r#""pr-link""#,
    r#""relocated""#,
];

static USAGE_MARK: LazyLock<Finder> = LazyLock::new(|| Finder::new(USAGE));
static ASSISTANT: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""assistant""#));
static RESULT_KEY: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","sourceToolAssistantUUID":"#));
static KIND: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"type""#));
/// A compaction whose sizes come before its kind, a skill's slash command, and a hook that ran for a resume.
static WANTED: LazyLock<[Finder; 3]> =
    LazyLock::new(|| [r#""compactMetadata""#, "<command-message>", RESUME_HOOK].map(Finder::new));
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

/// Whether it may be a reply, or one of the few other lines that a report reads. Any doubt means yes.
pub fn may_hold_request(line: &[u8]) -> bool {
    let message = first_inner_object(line).filter(|(before, _)| before.ends_with(br#""message":"#));
    let is_users = message.is_some_and(|(_, inside)| inside.starts_with(br#""role":"user""#));
    // Tools' results are most of a transcript. A torn one has another record after it, so both ends must agree.
    if is_users && ends_as_result(line) {
        return false;
    }
    let start = &line[..line.len().min(MARGIN)];
    let is_reply =
        message.is_some_and(|(_, inside)| !is_users && ASSISTANT.find(&inside[..inside.len().min(HEAD)]).is_some());
    is_reply || mentions_usage(line) || names_wanted_kind(start) || has_any(&*WANTED, start)
}

/// What comes before the first object inside the line's own, and all after that object's opening brace.
fn first_inner_object(line: &[u8]) -> Option<(&[u8], &[u8])> {
    let brace = 1 + memchr(b'{', line.get(1..line.len().min(HEAD))?)?;
    Some((&line[..brace], &line[brace + 1..]))
}

/// Whether the line's last record has, as a key of its own, one that only a tool's result has.
fn ends_as_result(line: &[u8]) -> bool {
    let end = &line[line.len().saturating_sub(TAIL)..];
    let Some(key) = RESULT_KEY.find(end) else { return false };
    memchr2_iter(b'{', b'}', &end[key..]).map(|at| if end[key + at] == b'}' { 1 } else { -1 }).sum::<i32>() == 1
}

/// Whether some `type` or `subtype` is one of [`WANTED_KINDS`].
fn names_wanted_kind(bytes: &[u8]) -> bool {
    KIND.find_iter(bytes).any(|at| {
        let value = bytes[at + KIND.needle().len()..].trim_ascii_start().strip_prefix(b":").unwrap_or_default();
        WANTED_KINDS.iter().any(|kind| value.trim_ascii_start().starts_with(kind.as_bytes()))
    })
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
