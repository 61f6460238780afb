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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OutputPart {
    Thinking,
    Text,
    ToolInputs,
}

impl OutputPart {
    /// In the order in which a model writes them.
    pub const ALL: [Self; 3] = [Self::Thinking, Self::Text, Self::ToolInputs];
}

impl OutputSizes {
    /// The tokens of each of [`OutputPart::ALL`], which add up to `output`. `None` if no sizes were recorded.
    pub fn share_out(self, output: u64) -> Option<[u64; 3]> {
        let (told, weights) = (u64::from(self.thinking_tokens).min(output), self.weights_to_share_by());
        let whole: u128 = weights.iter().sum();
        if whole == 0 {
            return (told > 0).then_some([output, 0, 0]);
        }
        let up_to = |weight: u128| told + (u128::from(output - told) * weight / whole) as u64;
        let (thinking, with_text) = (up_to(weights[0]), up_to(weights[0] + weights[1]));
        Some([thinking, with_text - thinking, output - with_text])
    }

    /// Whether this part shares its tokens with another by size.
    pub fn is_estimate(self, part: OutputPart) -> bool {
        let weights = self.weights_to_share_by();
        weights[part as usize] > 0 && weights.iter().filter(|weight| **weight > 0).count() > 1
    }

    fn weights_to_share_by(self) -> [u128; 3] {
        [if self.thinking_tokens > 0 { 0 } else { self.thinking }, self.text, self.tool_inputs].map(u128::from)
    }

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
