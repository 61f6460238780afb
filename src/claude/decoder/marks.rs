//! The rare lines that say something about the next request besides what it adds to the context.
//! They are read alike whatever a driver wants, so a report and a live session know the same of each request.

use serde_json::Value;

use super::item::Item;
use super::line::LineDecoder;
use super::messages;
use super::schema::{Attachment, Block, Content};
use super::thread::plain_name;
use crate::model::books::timeline::CompactionReason;
use crate::model::books::usage_log::PullRequest;
use crate::model::pricing::usage::Usage;

/// The name of a hook that runs as a conversation is resumed.
pub const RESUME_HOOK: &str = "SessionStart:resume";
/// Of the notice that follows an idle compaction, whose trigger is `auto` like that of one at the threshold.
const IDLE_TAG: &str = "compacted_while_away";

impl LineDecoder<'_, '_> {
    /// Takes any line but a reply.
    pub fn marks(&mut self) {
        let line = self.line;
        match (line.kind.unquoted().unwrap_or_default(), line.subtype.unquoted().unwrap_or_default()) {
            ("system", "compact_boundary") => self.compaction(),
            ("system", "microcompact_boundary") => self.thread.lead_up.is_after_microcompaction = true,
            ("system", "scheduled_task_fire") => self.thread.lead_up.is_scheduled = true,
            ("system", _) if line.tag.is(IDLE_TAG) && self.thread.lead_up.is_after_compaction => {
                self.thread.lead_up.compaction_reason = Some(CompactionReason::Idle);
            }
            ("cost-state", _) => self.leaving(),
            ("pr-link", _) => self.pull_request(),
            ("attachment" | "progress", _) => {
                let told = if line.attachment.is_present() { line.attachment } else { line.data };
                if told.view::<Attachment>().is_some_and(|hook| hook.hook_name.is(RESUME_HOOK)) {
                    self.thread.note_resume();
                }
            }
            ("user", _) => {
                if let Some(message) = &line.message {
                    self.tools_and_skills(&message.content);
                }
            }
            _ => {}
        }
    }

    fn compaction(&mut self) {
        if let Some(branches) = &mut self.branches {
            branches.compaction(self.info.order);
        }
        let sizes: Value = self.line.compact_metadata.parse().unwrap_or_default();
        let lead_up = self.thread.restart_lead_up();
        lead_up.is_after_compaction = true;
        lead_up.compaction_reason = match sizes["trigger"].as_str() {
            Some("manual" | "plugin") => Some(CompactionReason::ByHand),
            Some("auto") => Some(CompactionReason::Threshold),
            _ => None,
        };
        self.emit(Item::Compaction { before: sizes["preTokens"].as_u64(), after: sizes["postTokens"].as_u64() });
    }

    /// Claude Code writes its totals as it leaves a conversation, so any later request follows a resume.
    fn leaving(&mut self) {
        self.thread.note_resume();
        if let Some(usd) = self.line.total_cost_usd.parse() {
            self.emit(Item::Cost(usd));
        }
        if let Some(models) = self.line.model_usage.parse() {
            let (since, usd) = (self.line.start_time.parse(), self.line.total_cost_usd.parse());
            self.emit(Item::Totals { since, usd, by_model: totals(models) });
        }
    }

    fn pull_request(&mut self) {
        let given = self.line.pr_number;
        let Some(number) = given.parse().or_else(|| given.text()?.parse().ok()) else { return };
        let repository = self.line.pr_repository.text().map(|name| plain_name(&name));
        let after = self.thread.latest_reply_order().unwrap_or(self.info.order);
        self.emit(Item::PullRequest(PullRequest { number, repository, after }));
    }

    fn tools_and_skills(&mut self, content: &Content) {
        let mut has_results = false;
        for block in content.blocks.iter().filter(|block| block.kind.is("tool_result")) {
            has_results = true;
            if self.thread.take_search(block.tool_use_id) {
                self.tools_found(block);
            }
        }
        if !has_results
            && content.starts_with("<command-message>")
            && let Some(command) = messages::command_name(&content.text())
        {
            self.thread.lead_up.use_skill(&plain_name(command.trim_start_matches('/')));
        }
    }

    fn tools_found(&mut self, result: &Block) {
        let found: Content = result.content.view().unwrap_or_default();
        for name in found.blocks.iter().filter_map(|reference| reference.tool_name.text()) {
            self.thread.lead_up.load_tool(&plain_name(&name));
        }
    }
}

fn totals(models: serde_json::Map<String, Value>) -> Vec<(String, Usage)> {
    let total = |(model, used): (String, Value)| {
        let count = |key: &str| used[key].as_u64().unwrap_or_default();
        let usage = Usage {
            input: count("inputTokens"),
            output: count("outputTokens"),
            write: count("cacheCreationInputTokens"),
            write_1h: count("cacheCreationEphemeral1hInputTokens"),
            read: count("cacheReadInputTokens"),
            searches: count("webSearchRequests"),
            worth: 0,
        };
        usage.is_plausible().then_some((model, usage))
    };
    models.into_iter().filter_map(total).collect()
}
