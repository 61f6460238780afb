//! One line of a transcript, as Claude Code spells it. A field stays unparsed until it is needed, so one of the wrong
//! type costs only itself.

use std::borrow::Cow;
use std::fmt;

use serde::de::{self, DeserializeOwned, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::claude::usage::ApiUsage;
use crate::os::jsonl::mend;

/// A JSON value as it stands in its line, if it is there and not null.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct Json<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> Json<'a> {
    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    pub fn is_true(self) -> bool {
        self.raw() == "true"
    }

    /// Whether it is this string, which has nothing to escape.
    pub fn is(self, word: &str) -> bool {
        self.unquoted() == Some(word)
    }

    /// The string, unless it is empty or none.
    pub fn text(self) -> Option<Cow<'a, str>> {
        let inside = self.unquoted().filter(|inside| !inside.is_empty())?;
        if inside.contains('\\') { self.parse().map(Cow::Owned) } else { Some(Cow::Borrowed(inside)) }
    }

    pub fn parse<T: DeserializeOwned>(self) -> Option<T> {
        serde_json::from_str(&mend(self.0?.get().as_bytes())).ok()
    }

    /// As a type whose fields borrow from the line.
    pub(super) fn view<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub(super) fn raw(self) -> &'a str {
        self.0.map_or("", RawValue::get)
    }

    pub(super) fn unquoted(self) -> Option<&'a str> {
        self.raw().strip_prefix('"')?.strip_suffix('"')
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct TranscriptLine<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub subtype: Json<'a>,
    pub timestamp: Json<'a>,
    pub uuid: Json<'a>,
    /// Missing is not null: null is the start of a conversation.
    #[serde(deserialize_with = "present")]
    pub parent_uuid: Option<Json<'a>>,
    pub prompt_id: Json<'a>,
    pub request_id: Json<'a>,
    pub api_block_index: Json<'a>,
    pub session_id: Json<'a>,
    /// The conversation in which a reply was made. Claude Code 2.1.358 adds it to a fork's copies, and `forkedFrom`
    /// only to those of `/branch`.
    pub request_session_id: Json<'a>,
    pub forked_from: Json<'a>,
    pub agent_id: Json<'a>,
    pub attribution_agent: Json<'a>,
    pub cwd: Json<'a>,
    pub version: Json<'a>,
    pub effort: Json<'a>,
    pub is_sidechain: Json<'a>,
    pub is_meta: Json<'a>,
    pub is_compact_summary: Json<'a>,
    pub is_api_error_message: Json<'a>,
    pub origin: Json<'a>,
    pub compact_metadata: Json<'a>,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Json<'a>,
    pub message: Option<Message<'a>>,
    pub tool_use_result: Json<'a>,
    pub attachment: Json<'a>,
    pub rendered: Json<'a>,
    /// Of a `queue-operation`.
    pub content: Json<'a>,
    /// Of a `progress` line.
    pub data: Json<'a>,
    pub custom_title: Json<'a>,
    pub ai_title: Json<'a>,
    pub summary: Json<'a>,
}

fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Json<'de>>, D::Error> {
    Json::deserialize(input).map(Some)
}

/// Any object, for its `type` alone.
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Typed<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Message<'a> {
    pub id: Json<'a>,
    pub model: Json<'a>,
    pub stop_reason: Json<'a>,
    pub diagnostics: Json<'a>,
    pub usage: Option<ApiUsage>,
    pub content: Content<'a>,
}

/// A string or a list of blocks.
#[derive(Default)]
pub struct Content<'a> {
    pub plain: Option<Cow<'a, str>>,
    pub blocks: Vec<Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub text: Json<'a>,
    pub id: Json<'a>,
    pub name: Json<'a>,
    pub input: Json<'a>,
    pub tool_use_id: Json<'a>,
    pub is_error: Json<'a>,
    pub content: Json<'a>,
    /// Of a `fallback`: why the attempt before it was declined.
    pub trigger: Json<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: Json<'a>,
    pub prompt: Content<'a>,
    #[serde(rename = "source_uuid")]
    pub source_uuid: Json<'a>,
    pub command_mode: Json<'a>,
    pub origin: Json<'a>,
    pub added_types: Json<'a>,
    pub rendered: Json<'a>,
}

/// Versions 2.1.1 to 2.1.39 repeat an agent's lines inside its parent's transcript.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase", bound = "'de: 'a")]
pub struct Progress<'a> {
    pub agent_id: Json<'a>,
    pub message: TranscriptLine<'a>,
}

impl TranscriptLine<'_> {
    /// Whether it was copied from the conversation that this one is a fork or a branch of.
    pub fn is_inherited(&self) -> bool {
        let sessions = self.request_session_id.unquoted().zip(self.session_id.unquoted());
        self.forked_from.is_present() || sessions.is_some_and(|(made_in, own)| made_in != own && !made_in.is_empty())
    }
}

/// Other kinds of line quote usage that is counted elsewhere.
pub fn is_reply(kind: Json) -> bool {
    kind.is("assistant") || !kind.is_present()
}

impl<'a> Content<'a> {
    /// What was written, without the notes that Claude Code and editors put in blocks of their own ahead of it.
    pub fn text(&self) -> Cow<'_, str> {
        let texts = || {
            self.plain
                .as_deref()
                .map(Cow::Borrowed)
                .into_iter()
                .chain(self.blocks.iter().filter_map(|block| block.text.text()))
        };
        let is_note = |text: &str| text.starts_with("<system-reminder>") || text.starts_with("<ide_");
        texts().find(|text| !is_note(text)).or_else(|| texts().next()).unwrap_or_default()
    }

    pub fn size(&self) -> usize {
        self.plain.as_ref().map_or(0, |text| text.len()) + self.blocks.iter().map(Block::size).sum::<usize>()
    }
}

impl Block<'_> {
    /// About the length of a text of as many tokens.
    pub fn size(&self) -> usize {
        /// The API scales an image down to some 1,600 tokens, whatever its bytes.
        const IMAGE: usize = 5000;
        /// A document's pages are not told. They take far fewer tokens than its encoded bytes would.
        const DOCUMENT: usize = 4 * IMAGE;
        match self.kind.unquoted() {
            Some("image") => IMAGE,
            Some("document") => DOCUMENT,
            _ if self.content.raw().starts_with('[') => self.content.view().map_or(0, |inner: Content| inner.size()),
            _ => self.text.raw().len() + self.content.raw().len(),
        }
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        input.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a string or a list of blocks")
    }

    fn visit_borrowed_str<E: de::Error>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Content { plain: Some(text.into()), blocks: Vec::new() })
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content { plain: Some(text.to_owned().into()), blocks: Vec::new() })
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let blocks = std::iter::from_fn(|| list.next_element().transpose()).collect::<Result<_, _>>()?;
        Ok(Content { plain: None, blocks })
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        IgnoredAny.visit_map(map).map(|_| Content::default())
    }

    fn visit_unit<E: de::Error>(self) -> Result<Self::Value, E> {
        Ok(Content::default())
    }
}
