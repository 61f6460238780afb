//! What a transcript's lines say, in terms that do not depend on how Claude Code spells them.

use super::json::Json;
use super::schema::ToolInput;
use crate::claude::kept;
use crate::model::Millis;
use crate::model::books::timeline::Request;
use crate::model::books::usage_log::PullRequest;
use crate::model::pricing::usage::Usage;

/// Whose line an item is from, and when.
#[derive(Clone, Copy, Debug)]
pub struct LineInfo<'a> {
    /// The time of the line, or of the one before if it has none.
    pub at: Millis,
    /// The latest time in the file so far.
    pub order: Millis,
    /// `None` for the main thread.
    pub agent: Option<&'a str>,
    /// Before agents had ids, `agent` is made up: it is the uuid of the agent's first line.
    pub is_unnamed_agent: bool,
    pub agent_type: Json<'a>,
    pub session: Json<'a>,
    pub cwd: Json<'a>,
    pub(super) made_in: Json<'a>,
    pub(super) forked_from: Json<'a>,
}

impl LineInfo<'_> {
    /// The conversation that a copied line names as its origin.
    pub fn origin(&self) -> Option<String> {
        let parent = || self.forked_from.parse::<serde_json::Value>()?["sessionId"].as_str().map(str::to_owned);
        self.made_in.text().map(String::from).or_else(parent)
    }
}

#[derive(Debug)]
pub enum Item<'a> {
    /// Where the conversation began, from the first line of a main file that has a time and a working folder.
    Folder(&'a str),
    /// The conversation has gone to this folder, with `/cd` or into or out of a worktree. It may be said again later.
    Moved(&'a str),
    /// The first message of the line's thread.
    Began,
    /// Once for each line of a reply. Only the first has a lead-up, and only the last is sure to have the whole output.
    Request {
        id: &'a str,
        request: Request,
    },
    /// What the model said.
    Text(Json<'a>),
    ToolCall {
        id: &'a str,
        name: &'a str,
        input: Json<'a>,
    },
    /// `details` is the result as the tool gave it, which is not sent to the model.
    ToolResult {
        call_id: &'a str,
        is_error: bool,
        details: Json<'a>,
    },
    /// To the main thread. A slash command that sets the model to work is not typed.
    Prompt {
        id: &'a str,
        text: &'a str,
        is_typed: bool,
    },
    /// To an agent. A note of Claude Code's starts no run by itself.
    AgentInput {
        text: &'a str,
        is_note: bool,
    },
    /// The thread has answered, failed or been interrupted.
    Ended {
        failed: bool,
    },
    /// A notification of a background task's end. It is written when it is queued, and again when it is delivered.
    TaskEnded {
        id: &'a str,
        failed: bool,
        notification: &'a str,
    },
    Compaction {
        before: Option<u64>,
        after: Option<u64>,
    },
    /// What a compaction wrote, inside Claude Code's own introduction.
    Summary(&'a str),
    /// The conversation goes on from the reply of order `to`, and drops all up to the time and order of `until`.
    Rewind {
        context: u64,
        to: Millis,
        until: (Millis, Millis),
    },
    Title {
        text: &'a str,
        is_users: bool,
    },
    PullRequest(PullRequest),
    AgentTypes(Vec<String>),
    /// Claude Code's own figure, in dollars.
    Cost(f64),
    /// Claude Code's own count of the conversation's tokens by model, which it writes as it leaves.
    Totals {
        /// When it began to count.
        since: Option<Millis>,
        usd: Option<f64>,
        by_model: Vec<(String, Usage)>,
    },
}

/// What a tool's call is about: its file, command or pattern.
pub fn target_of(input: Json) -> Option<String> {
    let ToolInput { file_path, notebook_path, command, pattern, url, query, skill, path, description } =
        input.view()?;
    let all = [file_path, notebook_path, command, pattern, url, query, skill, path, description];
    all.into_iter().find_map(Json::text).map(|text| kept(&text))
}
