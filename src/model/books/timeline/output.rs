//! What a reply's output is made of.

use serde::{Deserialize, Serialize};

/// The weight of each part of a reply: about its length in bytes. All are 0 where they were not recorded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct OutputSizes {
    pub thinking: u32,
    pub tool_inputs: u32,
    pub text: u32,
    /// The API's own count, which recent versions of Claude Code record; else 0.
    pub thinking_tokens: u32,
}

impl OutputSizes {
    /// Each line of a reply has the sizes so far, so the larger is the later.
    pub fn merge(self, other: Self) -> Self {
        Self {
            thinking: self.thinking.max(other.thinking),
            tool_inputs: self.tool_inputs.max(other.tool_inputs),
            text: self.text.max(other.text),
            thinking_tokens: self.thinking_tokens.max(other.thinking_tokens),
        }
    }
}
