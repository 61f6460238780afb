//! What an agent was asked, has done and has said. It is read from its transcript when it is shown, and never stored.

use std::collections::HashMap;

use crate::model::Millis;
use crate::text::one_line;

/// A result comes soon after its call, so older calls are not searched.
const MOST_OPEN_CALLS: usize = 256;
const TAB_CELLS: usize = 4;

/// By agent's id.
pub type Activities = HashMap<String, Activity>;

/// An agent that is on screen.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Interest {
    pub agent: String,
    /// All its calls are wanted, and not only how it ended.
    pub is_in_all: bool,
}

/// Texts are lists of lines that are safe to show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Activity {
    /// Its prompt, and any message that it was sent later.
    pub prompt: Vec<String>,
    /// Oldest first.
    pub calls: Vec<Call>,
    /// What it has said since its latest call.
    pub answer: Vec<String>,
    /// Until it is, `calls` has only the latest.
    pub is_whole: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub at: Millis,
    pub tool: String,
    /// Its file, command or pattern.
    pub target: Option<String>,
    pub outcome: CallState,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallState {
    Pending,
    Done,
    Failed,
}

impl Activity {
    pub fn was_asked(&mut self, text: &str) {
        add_paragraph(&mut self.prompt, text);
        self.answer.clear();
    }

    pub fn said(&mut self, text: &str) {
        add_paragraph(&mut self.answer, text);
    }

    pub fn called(&mut self, call: Call) {
        self.answer.clear();
        if self.recent(&call.id).is_none() {
            self.calls.push(call);
        }
    }

    pub fn got_result(&mut self, call_id: &str, is_error: bool) {
        if let Some(call) = self.recent(call_id) {
            call.outcome = if is_error { CallState::Failed } else { CallState::Done };
        }
    }

    /// The first of its latest calls that have no result. One that runs another agent asks for no permission.
    pub fn pending_call(&self) -> Option<&Call> {
        let open = self.calls.iter().rev().take_while(|call| call.outcome == CallState::Pending);
        open.filter(|call| !matches!(call.tool.as_str(), "Agent" | "Task")).last()
    }

    fn recent(&mut self, id: &str) -> Option<&mut Call> {
        self.calls.iter_mut().rev().take(MOST_OPEN_CALLS).find(|call| call.id == id)
    }
}

/// Lines keep their indentation.
fn add_paragraph(lines: &mut Vec<String>, text: &str) {
    let text = text.trim();
    lines.extend((!lines.is_empty() && !text.is_empty()).then(String::new));
    lines.extend(text.lines().map(|line| {
        let blanks =
            line.chars().map_while(|blank| [(' ', 1), ('\t', TAB_CELLS)].into_iter().find(|one| one.0 == blank));
        " ".repeat(blanks.map(|(_, cells)| cells).sum()) + &one_line(line)
    }));
}
