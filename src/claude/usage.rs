//! The counting rules: how the API's `usage` becomes tokens, for transcripts and the wire alike.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::model::pricing::prices::Surcharges;
use crate::model::pricing::usage::Usage;

/// The model named in the replies that Claude Code makes up for errors.
pub const SYNTHETIC: &str = "<synthetic>";

/// `usage` as the API spells it. Any count may be missing or null.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ApiUsage {
    pub(super) input_tokens: Option<u64>,
    pub(super) output_tokens: Option<u64>,
    pub(super) cache_creation_input_tokens: Option<u64>,
    pub(super) cache_read_input_tokens: Option<u64>,
    pub(super) cache_creation: Option<CacheCreation>,
    /// Where plugin events put what the API has in `cache_creation`.
    pub(super) ephemeral_1h_input_tokens: Option<u64>,
    /// The part of the output that was thinking, or 0 if it is not told. Only transcripts have it.
    #[serde(skip)]
    pub(super) thinking_tokens: u32,
    pub(super) server_tool_use: Option<ServerToolUse>,
    pub(super) speed: Option<Cow<'static, str>>,
    pub(super) inference_geo: Option<Cow<'static, str>>,
    pub(super) iterations: Option<Vec<ApiUsage>>,
    /// Of an iteration.
    #[serde(rename = "type")]
    pub(super) kind: Option<String>,
    /// Of an iteration, or of a turn's total.
    pub model: Option<String>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct CacheCreation {
    pub(super) ephemeral_1h_input_tokens: Option<u64>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct ServerToolUse {
    pub(super) web_search_requests: Option<u64>,
}

/// A pass that is paid for with a reply, and that the reply's own counts leave out.
#[derive(Debug, PartialEq)]
pub struct Aside<'a> {
    /// Unique within the reply, and part of a stored id.
    pub name: String,
    pub model: Option<&'a str>,
    pub usage: Usage,
}

/// Whether the API bills an attempt that was declined for this reason before it had written anything.
pub fn is_billed_refusal(category: &str) -> bool {
    matches!(category, "bio" | "frontier_llm" | "reasoning_extraction")
}

impl ApiUsage {
    /// As the plugin would send these counts.
    pub fn of(tokens: Usage, model: Option<&str>) -> Self {
        Self {
            input_tokens: Some(tokens.input),
            output_tokens: Some(tokens.output),
            cache_creation_input_tokens: Some(tokens.write),
            cache_read_input_tokens: Some(tokens.read),
            ephemeral_1h_input_tokens: Some(tokens.write_1h),
            model: model.map(str::to_owned),
            ..Self::default()
        }
    }

    #[inline]
    pub fn tokens(&self) -> Usage {
        let split = self.cache_creation.as_ref().and_then(|split| split.ephemeral_1h_input_tokens);
        let write = self.cache_creation_input_tokens.unwrap_or_default();
        Usage {
            input: self.input_tokens.unwrap_or_default(),
            output: self.output_tokens.unwrap_or_default(),
            write,
            write_1h: split.or(self.ephemeral_1h_input_tokens).unwrap_or_default().min(write),
            read: self.cache_read_input_tokens.unwrap_or_default(),
            searches: self.server_tool_use.as_ref().and_then(|used| used.web_search_requests).unwrap_or_default(),
            worth: 0,
        }
    }

    pub fn surcharges(&self) -> Surcharges {
        Surcharges {
            is_fast: self.speed.as_deref() == Some("fast"),
            is_us: self.inference_geo.as_deref() == Some("us"),
        }
    }

    pub fn is_plausible(&self) -> bool {
        let is_plausible = |pass: &Self| pass.tokens().is_plausible();
        is_plausible(self) && self.iterations.as_ref().is_none_or(|passes| passes.iter().all(is_plausible))
    }

    pub fn has_passes(&self) -> bool {
        self.iterations.is_some()
    }

    /// What the model that answered read in its last pass. The counts are the sum of its passes.
    pub fn context(&self) -> u64 {
        if !self.has_passes() {
            return self.tokens().context();
        }
        let last_pass = self.passes("fallback_message").next_back().or_else(|| self.passes("message").next_back());
        last_pass
            .map(|pass| pass.tokens().context())
            .filter(|read| *read > 0)
            .unwrap_or_else(|| self.tokens().context())
    }

    /// Each advisor's pass and, where another model took over, each declined attempt that is billed: one that wrote
    /// something, or for which `billed_refusals` holds.
    pub fn asides<'a>(&'a self, billed_refusals: &'a [bool]) -> impl Iterator<Item = Aside<'a>> {
        let aside = |kind: &'static str| {
            move |(index, pass): (usize, &'a Self)| Aside {
                name: format!("{kind}/{index}"),
                model: pass.model.as_deref(),
                usage: pass.tokens(),
            }
        };
        let answered_by = self.passes("fallback_message").next_back().map(|pass| &pass.model);
        let declined = self
            .passes("message")
            .filter(move |pass| answered_by.is_some_and(|model| model.is_none() || pass.model != *model));
        let is_billed =
            |(index, pass): &(usize, &Self)| pass.tokens().output > 0 || billed_refusals.get(*index) == Some(&true);
        let advisors = self.passes("advisor_message").enumerate().map(aside("advisor"));
        advisors
            .chain(declined.enumerate().filter(is_billed).map(aside("attempt")))
            .filter(|aside| !aside.usage.is_empty())
    }

    fn passes(&self, kind: &'static str) -> impl DoubleEndedIterator<Item = &Self> {
        self.iterations.iter().flatten().filter(move |pass| pass.kind.as_deref() == Some(kind))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn asides(usage: &ApiUsage, billed_refusals: &[bool]) -> Vec<(String, u64)> {
        usage.asides(billed_refusals).map(|aside| (aside.model.unwrap().to_owned(), aside.usage.new_tokens())).collect()
    }

    #[test]
    fn an_advisor_counts_apart_and_context_is_the_last_pass() {
        let usage = ApiUsage::deserialize(json!({"input_tokens": 2100, "output_tokens": 90, "iterations": [
            {"type": "message", "input_tokens": 1000, "output_tokens": 40},
            {"type": "advisor_message", "model": "opus", "output_tokens": 700},
            {"type": "message", "input_tokens": 1100, "output_tokens": 50},
        ]}))
        .unwrap();
        assert_eq!((usage.tokens().output, usage.context()), (90, 1100));
        assert_eq!(asides(&usage, &[]), [("opus".into(), 700)]);
    }

    #[test]
    fn a_declined_attempt_counts_where_it_is_billed() {
        let usage = ApiUsage::deserialize(json!({"input_tokens": 400, "output_tokens": 60, "iterations": [
            {"type": "message", "model": "fable", "input_tokens": 500, "output_tokens": 0},
            {"type": "message", "model": "mythos", "input_tokens": 600, "output_tokens": 7},
            {"type": "fallback_message", "model": "opus", "input_tokens": 400, "output_tokens": 60},
        ]}))
        .unwrap();
        assert_eq!((usage.context(), asides(&usage, &[])), (400, vec![("mythos".into(), 607)]));
        assert_eq!(asides(&usage, &[true]), [("fable".into(), 500), ("mythos".into(), 607)]);
    }

    #[test]
    fn nulls_are_zero() {
        let usage = json!({"input_tokens": 5, "cache_read_input_tokens": null, "cache_creation": null, "speed": null});
        assert_eq!(ApiUsage::deserialize(usage).unwrap().tokens(), Usage { input: 5, ..Usage::default() });
    }
}
