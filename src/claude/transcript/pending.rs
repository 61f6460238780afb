//! The tool call that a session is asking the user about, as far as its transcripts tell.

use std::fs::File;
use std::path::Path;

use serde_json::Value;

use super::{find, lines};
use crate::claude::decoder::{Decoder, Item, Wants, target_of};
use crate::claude::kept;
use crate::model::books::usage_log::cursor::FileStamp;
use crate::model::{Millis, SECOND};

/// How much of a file's end is read.
const TAIL: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub struct PendingCall {
    pub tool: String,
    /// Its command or file, or the question that it asks.
    pub target: Option<String>,
    at: Millis,
}

/// Of the calls with no result, in any thread, the one made last before the wait began.
pub fn awaited(config: &Path, session: &str, since: Millis) -> Option<PendingCall> {
    let mains = find::mains(&config.join("projects"), session);
    let agents = mains.iter().flat_map(|main| find::agents_under(&find::agents_folder(main)));
    let calls = agents.chain(mains.iter().cloned()).filter_map(|path| first_unanswered(&path));
    calls.filter(|call| call.at <= since + SECOND).max_by_key(|call| call.at)
}

/// The calls of one reply are asked about in their order.
fn first_unanswered(path: &Path) -> Option<PendingCall> {
    let file = File::open(path).ok()?;
    let (stamp, mut decoder) = (FileStamp::from(&file.metadata().ok()?), Decoder::new(Wants::Everything, None, ""));
    let mut open: Vec<(String, PendingCall)> = Vec::new();
    let read =
        lines::read(&file, stamp, stamp.length.saturating_sub(TAIL), Wants::Everything, |_, line, is_finished| {
            line.decode(&mut decoder, is_finished, &mut |info, item| match item {
                // A call that runs an agent stays open for as long as the agent works.
                Item::ToolCall { id, name, input } if !matches!(name, "Agent" | "Task") => {
                    let question = || Some(kept(input.parse::<Value>()?["questions"][0]["question"].as_str()?));
                    let call =
                        PendingCall { tool: kept(name), target: target_of(input).or_else(question), at: info.at };
                    open.push((id.to_owned(), call));
                }
                Item::ToolResult { call_id, .. } => open.retain(|(id, _)| id != call_id),
                Item::Ended { .. } => open.clear(),
                _ => {}
            });
        });
    read.ok().and(open.into_iter().next()).map(|(_, call)| call)
}
