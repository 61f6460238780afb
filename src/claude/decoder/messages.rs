//! Telling what the user typed from what Claude Code says in the user's place.

use super::item::Item;

/// How Claude Code's own messages begin, in versions that do not give each message an origin.
const NOT_TYPED: [&str; 18] = [
    "<command-name>",
    "<local-command",
    "<bash-",
    "<ide_",
    "<system-reminder>",
    "<task-notification>",
    "<teammate-message",
    "<agent-message",
    "<cross-session-message",
    "<scheduled-task",
    "<ci-monitor-event",
    "<fork-boilerplate>",
    "<user-memory-input>",
    "<user-prompt-submit-hook>",
    "Another Claude session sent a message",
    "Caveat: The messages",
    "Stop hook feedback:",
    "This session is being continued from a previous conversation",
];
pub const INTERRUPTED: &str = "[Request interrupted";

/// Hands over the prompt or the notification that a message to the main thread is, and says whether it was a prompt.
pub fn read(id: Option<&str>, text: &str, origin: Option<&str>, emit: &mut impl FnMut(Item)) -> bool {
    let text = text.trim_start();
    let command = command_name(text).map(|name| format!("{name} {}", tagged(text, "command-args").unwrap_or_default()));
    let is_typed = origin.is_none_or(|kind| kind == "human") && !NOT_TYPED.iter().any(|start| text.starts_with(start));
    match (id, &command) {
        (Some(id), Some(text)) => emit(Item::Prompt { id, text, is_typed: false }),
        (Some(id), None) if is_typed => emit(Item::Prompt { id, text, is_typed }),
        _ => task_end(text).into_iter().for_each(emit),
    }
    is_typed || command.is_some()
}

/// A command that sets the model to work begins with its message; one that Claude Code runs itself, with its name.
pub fn command_name(text: &str) -> Option<&str> {
    tagged(text, "command-name").filter(|_| text.starts_with("<command-message>"))
}

pub fn task_end(text: &str) -> Option<Item<'_>> {
    let notification = text.trim_start().strip_prefix("<task-notification>")?;
    let (id, status) = (tagged(notification, "task-id")?, tagged(notification, "status")?);
    Some(Item::TaskEnded { id, failed: status != "completed", notification })
}

/// What stands between `<name>` and `</name>`.
fn tagged<'t>(text: &'t str, name: &str) -> Option<&'t str> {
    Some(text.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
}
