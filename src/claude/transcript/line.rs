//! One line of a transcript, as Claude Code spells it. What may be large stays unparsed until it is needed.

use std::borrow::Cow;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::claude::usage::ApiUsage;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Line<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub subtype: Option<String>,
    pub timestamp: Option<String>,
    pub uuid: Option<String>,
    pub parent_uuid: Option<String>,
    pub prompt_id: Option<String>,
    pub request_id: Option<String>,
    pub session_id: Option<String>,
    request_session_id: Option<String>,
    forked_from: Option<IgnoredAny>,
    pub agent_id: Option<String>,
    pub cwd: Option<String>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub effort: Value,
    pub origin: Value,
    pub compact_metadata: Value,
    #[serde(rename = "totalCostUSD")]
    pub total_cost_usd: Value,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    #[serde(borrow)]
    pub tool_use_result: Option<&'a RawValue>,
    #[serde(borrow)]
    pub attachment: Option<&'a RawValue>,
    /// Of a `queue-operation`.
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
}

impl Line<'_> {
    /// Whether it was copied from the conversation that this one is a fork or a branch of.
    pub fn is_inherited(&self) -> bool {
        let made_elsewhere =
            self.request_session_id.as_ref().zip(self.session_id.as_ref()).is_some_and(|(made_in, own)| made_in != own);
        self.forked_from.is_some() || made_elsewhere
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message<'a> {
    pub id: Option<String>,
    pub model: Option<String>,
    pub stop_reason: Option<String>,
    pub usage: Option<ApiUsage>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(borrow)]
    pub text: Option<&'a RawValue>,
    pub id: Option<String>,
    pub name: Option<String>,
    #[serde(borrow)]
    pub input: Option<&'a RawValue>,
    pub tool_use_id: Option<String>,
    pub is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Attachment<'a> {
    #[serde(rename = "type")]
    pub kind: String,
    #[serde(borrow)]
    pub prompt: Option<&'a RawValue>,
    #[serde(rename = "source_uuid")]
    pub source_uuid: Option<String>,
    pub command_mode: Option<String>,
    pub origin: Value,
    pub added_types: Vec<String>,
}

/// A part of a line as a `T`, if it is one.
pub fn part<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// A message's content is a string or a list of blocks.
pub fn blocks(content: Option<&RawValue>) -> Vec<Block<'_>> {
    match content {
        Some(text) if text.get().starts_with('"') => {
            vec![Block { kind: "text".to_owned(), text: Some(text), ..Block::default() }]
        }
        _ => part(content).unwrap_or_default(),
    }
}

/// What was written, without the notes that Claude Code and editors put in blocks of their own ahead of it.
pub fn text_of(blocks: &[Block]) -> Option<String> {
    let texts: Vec<String> = blocks.iter().filter_map(|block| part(block.text)).collect();
    let is_note = |text: &&String| text.starts_with("<system-reminder>") || text.starts_with("<ide_");
    texts.iter().find(|text| !is_note(text)).or(texts.first()).cloned()
}

/// What stands between `<name>` and `</name>`.
pub fn tagged<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
}
