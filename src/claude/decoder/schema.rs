//! One line of a transcript, as Claude Code spells it.

use std::borrow::Cow;

use super::json::Json;
use super::skim::{Skim, Skimmer, skimmed_object, take_members};
use crate::claude::usage::ApiUsage;
use crate::model::books::timeline::OutputSizes;

skimmed_object! {
    pub struct TranscriptLine {
        usually {
            /// Missing is not null: null is the start of a conversation.
            b"parentUuid" => parent_uuid: Option<Json<'a>>,
            b"isSidechain" => is_sidechain: Json<'a>,
            b"agentId" => agent_id: Json<'a>,
            b"message" => message: Option<Message<'a>>,
            b"apiBlockIndex" => api_block_index: Json<'a>,
            b"requestId" => request_id: Json<'a>,
            b"requestedModel" => _requested_model: (),
            b"effort" => effort: Json<'a>,
            b"type" => kind: Json<'a>,
            b"uuid" => uuid: Json<'a>,
            b"timestamp" => timestamp: Json<'a>,
            b"userType" => _user_type: (),
            b"entrypoint" => _entrypoint: (),
            b"cwd" => cwd: Json<'a>,
            b"sessionId" => session_id: Json<'a>,
            b"version" => version: Json<'a>,
            b"gitBranch" => git_branch: Json<'a>,
        }
        b"subtype" => subtype: Json<'a>,
        b"tag" => tag: Json<'a>,
        b"promptId" => prompt_id: Json<'a>,
        /// The conversation in which a reply was made. Claude Code 2.1.358 adds it to a fork's copies, and `forkedFrom`
        /// only to those of `/branch`.
        b"requestSessionId" => request_session_id: Json<'a>,
        b"forkedFrom" => forked_from: Json<'a>,
        b"attributionAgent" => attribution_agent: Json<'a>,
        b"isMeta" => is_meta: Json<'a>,
        b"isCompactSummary" => is_compact_summary: Json<'a>,
        b"isApiErrorMessage" => is_api_error_message: Json<'a>,
        b"origin" => origin: Json<'a>,
        b"compactMetadata" => compact_metadata: Json<'a>,
        b"totalCostUSD" => total_cost_usd: Json<'a>,
        b"startTime" => start_time: Json<'a>,
        b"modelUsage" => model_usage: Json<'a>,
        b"toolUseResult" => tool_use_result: Json<'a>,
        b"attachment" => attachment: Json<'a>,
        b"rendered" => rendered: Json<'a>,
        /// Of a `queue-operation`.
        b"content" => content: Json<'a>,
        /// Of a `progress` line.
        b"data" => data: Json<'a>,
        b"prNumber" => pr_number: Json<'a>,
        b"prRepository" => pr_repository: Json<'a>,
        b"customTitle" => custom_title: Json<'a>,
        b"aiTitle" => ai_title: Json<'a>,
        b"summary" => summary: Json<'a>,
        /// Of a `summary`: the last message that it sums up.
        b"leafUuid" => leaf_uuid: Json<'a>,
        b"relocatedCwd" => relocated_cwd: Json<'a>,
    }
}

#[derive(Default)]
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
    plain: Json<'a>,
    pub blocks: Vec<Block<'a>>,
}

skimmed_object! {
    pub struct Block {
        usually {
            b"type" => kind: Json<'a>,
            b"text" => text: Json<'a>,
            b"thinking" => thinking: Json<'a>,
            /// The whole thinking, encrypted. Recent models show none of it, or a summary.
            b"signature" => signature: Json<'a>,
            b"id" => id: Json<'a>,
            b"name" => name: Json<'a>,
            b"input" => input: Json<'a>,
        }
        /// Of `redacted_thinking`: the same.
        b"data" => data: Json<'a>,
        /// Of a `tool_reference`.
        b"tool_name" => tool_name: Json<'a>,
        b"tool_use_id" => tool_use_id: Json<'a>,
        b"is_error" => is_error: Json<'a>,
        b"content" => content: Json<'a>,
        /// Of a `fallback`: why the attempt before it was declined.
        b"trigger" => trigger: Json<'a>,
    }
}

skimmed_object! {
    pub struct Attachment {
        b"type" => kind: Json<'a>,
        b"prompt" => prompt: Content<'a>,
        b"source_uuid" => source_uuid: Json<'a>,
        b"commandMode" => command_mode: Json<'a>,
        b"origin" => origin: Json<'a>,
        b"hookName" => hook_name: Json<'a>,
        b"addedTypes" => added_types: Json<'a>,
        b"rendered" => rendered: Json<'a>,
    }
}

skimmed_object! {
    /// Early versions of 2.1 repeat an agent's lines inside its parent's transcript.
    pub struct Progress {
        b"agentId" => agent_id: Json<'a>,
        b"message" => message: TranscriptLine<'a>,
    }
}

skimmed_object! {
    /// The parts of a tool's input that can say what the call is about.
    pub struct ToolInput {
        b"file_path" => file_path: Json<'a>,
        b"notebook_path" => notebook_path: Json<'a>,
        b"command" => command: Json<'a>,
        b"pattern" => pattern: Json<'a>,
        b"url" => url: Json<'a>,
        b"query" => query: Json<'a>,
        b"skill" => skill: Json<'a>,
        b"path" => path: Json<'a>,
        b"description" => description: Json<'a>,
    }
}

impl<'a> Skim<'a> for Message<'a> {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        json.expect(b'{')?;
        take_members!(json,
            usually {
                b"model" => self.model.skim(json),
                b"id" => self.id.skim(json),
                b"type" => json.pass_over(),
                b"role" => json.pass_over(),
                b"content" => self.content.skim(json),
                b"stop_reason" => self.stop_reason.skim(json),
                b"stop_sequence" => json.pass_over(),
                b"stop_details" => json.pass_over(),
                b"usage" => self.usage.skim(json),
                b"diagnostics" => self.diagnostics.skim(json),
            }
            rarely {}
        )
    }
}

impl<'a> Skim<'a> for Content<'a> {
    fn skim(&mut self, json: &mut Skimmer<'a>) -> Option<()> {
        if json.peek()? == b'"' {
            return self.plain.skim(json);
        }
        json.list(|json| {
            self.blocks.push(Block::default());
            self.blocks.last_mut()?.skim(json)
        })
    }
}

impl TranscriptLine<'_> {
    /// Other kinds of line quote usage that is counted elsewhere.
    #[inline]
    pub fn is_reply(&self) -> bool {
        self.kind.is("assistant") || !self.kind.is_present()
    }

    /// Whether it was copied from the conversation that this one is a fork or a branch of.
    pub fn is_inherited(&self) -> bool {
        let sessions = self.request_session_id.text().and_then(|made_in| Some((made_in, self.session_id.text()?)));
        self.forked_from.is_present() || sessions.is_some_and(|(made_in, own)| made_in != own)
    }
}

impl<'a> Content<'a> {
    /// What was written, without the notes that Claude Code and editors put in blocks of their own ahead of it.
    pub fn text(&self) -> Cow<'a, str> {
        let texts =
            || [self.plain].into_iter().chain(self.blocks.iter().map(|block| block.text)).filter_map(Json::text);
        let is_note = |text: &str| text.starts_with("<system-reminder>") || text.starts_with("<ide_");
        texts().find(|text| !is_note(text)).or_else(|| texts().next()).unwrap_or_default()
    }

    /// Whether one of its texts does. `start` has nothing to escape.
    pub fn starts_with(&self, start: &str) -> bool {
        let mut texts = [self.plain].into_iter().chain(self.blocks.iter().map(|block| block.text));
        texts.any(|text| text.raw().get(1..).is_some_and(|inside| inside.starts_with(start.as_bytes())))
    }

    pub fn size(&self) -> usize {
        self.plain.raw().len() + self.blocks.iter().map(Block::own_size).sum::<usize>()
    }
}

impl Block<'_> {
    /// Adds a block of a reply to the sizes of that reply's output.
    pub fn add_to(&self, sizes: &mut OutputSizes) {
        /// What a signature takes besides the thinking, which it holds in Base64.
        const SIGNATURE: usize = 300;
        /// What the model writes around a call's input.
        const CALL: usize = 100;
        let (part, size) = if self.input.is_present() {
            (&mut sizes.tool_inputs, self.input.raw().len() + CALL)
        } else if self.text.is_present() {
            (&mut sizes.text, self.text.raw().len())
        } else {
            let encrypted = (self.signature.raw().len() + self.data.raw().len()).saturating_sub(SIGNATURE);
            (&mut sizes.thinking, self.thinking.raw().len().max(encrypted / 4 * 3))
        };
        *part = part.saturating_add(size.try_into().unwrap_or(u32::MAX));
    }

    /// About the length of a text of as many tokens.
    pub fn size(&self) -> usize {
        let inner = self.content.raw().starts_with(b"[").then(|| self.content.view::<Content>()).flatten();
        inner.map_or_else(|| self.own_size(), |inner| inner.size())
    }

    fn own_size(&self) -> usize {
        /// The API scales an image down to some 1,600 tokens, whatever its bytes.
        const IMAGE: usize = 5000;
        /// A document's pages are not told. They take far fewer tokens than its encoded bytes would.
        const DOCUMENT: usize = 4 * IMAGE;
        match self.kind.unquoted() {
            Some("image") => IMAGE,
            Some("document") => DOCUMENT,
            _ => self.text.raw().len() + self.content.raw().len(),
        }
    }
}
