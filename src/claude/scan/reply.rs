//! One line of a transcript, as far as usage goes. Only a line that mentions usage is parsed.

use std::borrow::Cow;
use std::sync::LazyLock;

use chrono::DateTime;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::claude::usage::ApiUsage;
use crate::model::Millis;

/// Quotes inside a JSON string are escaped, so the text of a tool's result does not match.
pub const USAGE: &[u8] = br#""usage""#;

static FINDER: LazyLock<Finder> = LazyLock::new(|| Finder::new(USAGE));

pub fn mentions_usage(bytes: &[u8]) -> bool {
    FINDER.find(bytes).is_some()
}

/// A string that borrows from its line. Serde copies a bare `Cow` that is inside an `Option`.
#[derive(Deserialize)]
pub struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// The text of a field, unless it is missing or empty.
pub fn text<'a>(field: &'a Option<Text>) -> Option<&'a str> {
    field.as_ref().map(|text| text.0.as_ref()).filter(|text| !text.is_empty())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub struct Record<'a> {
    #[serde(rename = "type")]
    kind: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
    request_id: Option<Text<'a>>,
    uuid: Option<Text<'a>>,
    forked_from: Option<IgnoredAny>,
    /// The conversation in which the reply was made. Claude Code 2.1.358 adds it to a fork's copies, and
    /// `forkedFrom` only to those of `/branch`. Its `session_id` is no guide: it stays the parent's after `/branch`.
    #[serde(rename = "requestSessionId")]
    made_in: Option<Text<'a>>,
    pub session_id: Option<Text<'a>>,
    pub agent_id: Option<Text<'a>>,
    pub is_sidechain: Option<bool>,
    pub attribution_agent: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
struct Message<'a> {
    id: Option<Text<'a>>,
    model: Option<Text<'a>>,
    usage: Option<ApiUsage>,
}

/// The fields that every kind of line has in the same shape.
#[derive(Deserialize)]
#[serde(bound = "'de: 'a")]
pub struct Envelope<'a> {
    #[serde(rename = "type")]
    kind: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
}

fn is_reply(kind: &Option<Text>) -> bool {
    text(kind).is_none_or(|kind| kind == "assistant")
}

fn instant(timestamp: &Option<Text>) -> Option<Millis> {
    DateTime::parse_from_rfc3339(text(timestamp)?).ok().map(|time| time.timestamp_millis())
}

impl Envelope<'_> {
    pub fn is_reply(&self) -> bool {
        is_reply(&self.kind)
    }

    pub fn at(&self) -> Option<Millis> {
        instant(&self.timestamp)
    }
}

impl Record<'_> {
    /// The model and usage of a reply. Other kinds of line quote usage that is counted elsewhere.
    pub fn usage(&self) -> Option<(&str, &ApiUsage)> {
        let message = self.message.as_ref().filter(|_| is_reply(&self.kind))?;
        Some((text(&message.model).unwrap_or("unknown"), message.usage.as_ref()?))
    }

    pub fn at(&self) -> Option<Millis> {
        instant(&self.timestamp)
    }

    /// Some gateways give a message no id.
    pub fn id(&self) -> Option<&str> {
        text(&self.message.as_ref()?.id).or(text(&self.request_id)).or(text(&self.uuid)).or(text(&self.timestamp))
    }

    pub fn is_inherited(&self, session: &str) -> bool {
        self.forked_from.is_some() || text(&self.made_in).is_some_and(|origin| origin != session)
    }
}
