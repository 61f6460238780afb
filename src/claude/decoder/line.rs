//! The items of one line, by its kind.

use serde_json::Value;

use super::branches::Branches;
use super::item::{Item, LineInfo, target_of};
use super::json::Json;
use super::messages;
use super::schema::{Attachment, Content, Message, ToolInput, TranscriptLine};
use super::thread::{ReplyLine, ThreadState, plain_name};
use crate::claude::kept;
use crate::claude::usage::SYNTHETIC;
use crate::model::books::timeline::{Detail, Source};

/// The reply that Claude Code makes up when it resumes a conversation whose last message had none, as after a crash.
const UNANSWERED: &str = "No response requested.";

/// The decoding of one line, once its thread is known.
pub struct LineDecoder<'d, 'a> {
    pub line: &'a TranscriptLine<'a>,
    pub info: LineInfo<'a>,
    pub thread: &'d mut ThreadState,
    /// Only for the main thread, and if everything is wanted.
    pub branches: Option<&'d mut Branches>,
    pub detail: Detail,
    pub file: u64,
    pub take: &'d mut dyn FnMut(&LineInfo, Item),
}

impl LineDecoder<'_, '_> {
    pub fn emit(&mut self, item: Item) {
        (self.take)(&self.info, item);
    }

    /// Says whether its usage, if it has any, could be counted.
    pub fn reply(&mut self, message: &Message, is_dated: bool, has_timestamp: bool) -> bool {
        let is_counted = match message.usage.as_ref().filter(|_| !message.model.is(SYNTHETIC)) {
            None => true,
            Some(usage) if !usage.is_plausible() || (!is_dated && (has_timestamp || self.thread.replied.is_none())) => {
                false
            }
            Some(usage) => {
                let Self { line, info, thread, branches, detail, file, take } = self;
                let reply =
                    ReplyLine { line, message, usage, at: info.at, order: info.order, detail: *detail, file: *file };
                let outcome = thread.requests(&reply, |id, request, is_first_line| {
                    branches
                        .iter_mut()
                        .filter(|_| request.is_reply())
                        .for_each(|all| all.reply(&request, is_first_line));
                    take(info, Item::Request { id, request });
                });
                outcome.is_some()
            }
        };
        let mut has_calls = false;
        for block in &message.content.blocks {
            if block.kind.is("text") {
                self.emit(Item::Text(block.text));
            } else if let (true, Some(id), Some(name)) = (block.kind.is("tool_use"), block.id.text(), block.name.text())
            {
                has_calls = true;
                self.thread.call(&id, &name, (self.detail == Detail::Sizes).then(|| target_of(block.input)).flatten());
                if name == "Skill"
                    && let Some(skill) = block.input.view::<ToolInput>().and_then(|input| input.skill.text())
                {
                    self.thread.lead_up.use_skill(&plain_name(skill.trim().trim_start_matches('/')));
                }
                self.emit(Item::ToolCall { id: &id, name: &name, input: block.input });
            }
        }
        let failed = self.line.is_api_error_message.is_true();
        if message.model.is(SYNTHETIC) && !failed && message.content.starts_with(UNANSWERED) {
            self.thread.note_resume();
        }
        if failed || (message.stop_reason.is("end_turn") && !has_calls) {
            self.emit(Item::Ended { failed });
        }
        is_counted
    }

    /// Any line but a reply. Unless `is_whole`, only its marks matter.
    pub fn other(&mut self, is_whole: bool) {
        let line = self.line;
        self.thread.is_interrupted = true;
        self.marks();
        match line.kind.unquoted().unwrap_or_default() {
            _ if !is_whole => {}
            "user" => line.message.iter().for_each(|message| self.user(&message.content)),
            "attachment" => self.attachment(&line.attachment.view().unwrap_or_default()),
            "queue-operation" => {
                line.content.text().as_deref().and_then(messages::task_end).into_iter().for_each(|end| self.emit(end))
            }
            _ => {}
        }
    }

    fn user(&mut self, content: &Content) {
        let line = self.line;
        if content.blocks.iter().any(|block| block.kind.is("tool_result")) {
            for block in &content.blocks {
                if !block.kind.is("tool_result") {
                    self.thread.add(Source::Reminders, None, block.size());
                    continue;
                }
                let call_id = block.tool_use_id.text().unwrap_or_default();
                self.thread.result(&call_id, block.size());
                self.emit(Item::ToolResult {
                    call_id: &call_id,
                    is_error: block.is_error.is_true(),
                    details: line.tool_use_result,
                });
            }
            return;
        }
        let (text, origin, is_meta) = (content.text(), origin_of(line.origin), line.is_meta.is_true());
        if line.is_compact_summary.is_true() {
            return self.emit(Item::Summary(&text));
        }
        self.follow_branch();
        let is_prompt = if text.starts_with(messages::INTERRUPTED) {
            self.emit(Item::Ended { failed: true });
            false
        } else if self.info.agent.is_some() {
            self.emit(Item::AgentInput { text: &text, is_note: is_meta && origin.is_none() });
            !is_meta || origin.is_some()
        } else {
            let id = line.prompt_id.text().or_else(|| line.uuid.text());
            !is_meta && messages::read(id.as_deref(), &text, origin.as_deref(), &mut |item| self.emit(item))
        };
        self.thread.add(if is_prompt { Source::Prompts } else { Source::Reminders }, None, content.size());
    }

    fn follow_branch(&mut self) {
        let point = self.branches.as_mut().and_then(|branches| branches.go_to_parent_of(self.line));
        if let Some((point, until)) = point.zip(self.thread.replied) {
            self.thread.restart_lead_up().rewound_to = Some(point.reply);
            self.emit(Item::Rewind { context: point.reply.context, to: point.order, until });
        }
    }

    fn attachment(&mut self, attachment: &Attachment) {
        let mut is_prompt = false;
        if attachment.kind.is("agent_listing_delta") {
            let types: Vec<String> = attachment.added_types.parse().unwrap_or_default();
            self.emit(Item::AgentTypes(types.iter().map(|kind| kept(kind)).collect()));
        } else if attachment.kind.is("queued_command") && self.info.agent.is_none() {
            // It arrived while a turn ran.
            let is_for_the_model = !attachment.command_mode.is_present() || attachment.command_mode.is("prompt");
            let id = attachment.source_uuid.text().or_else(|| self.line.uuid.text()).filter(|_| is_for_the_model);
            let (text, origin) = (attachment.prompt.text(), origin_of(attachment.origin));
            is_prompt = messages::read(id.as_deref(), &text, origin.as_deref(), &mut |item| self.emit(item));
        }
        // An attachment reaches the model only as its rendering.
        let size = self.line.rendered.raw().len().max(attachment.rendered.raw().len());
        if size > "[]".len() {
            self.thread.add(if is_prompt { Source::Prompts } else { Source::Reminders }, None, size);
        }
    }
}

fn origin_of(origin: Json) -> Option<String> {
    origin.parse::<Value>()?["kind"].as_str().map(str::to_owned)
}
