//! The counting rules: how the API's `usage` becomes tokens, for live sessions and reports alike.
//!
//! A reply is written once per content block, and again in every fork, so callers join what has the same
//! [`Request::id`] with [`Usage::merge`].

use std::borrow::Cow;

use serde::Deserialize;

use crate::model::usage::Usage;

/// The model named in the replies that Claude Code makes up for errors.
pub const SYNTHETIC: &str = "<synthetic>";

/// `usage` as the API spells it. Any count may be missing or null.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ApiUsage {
    input_tokens: Option<u64>,
    output_tokens: Option<u64>,
    cache_creation_input_tokens: Option<u64>,
    cache_read_input_tokens: Option<u64>,
    cache_creation: Option<CacheCreation>,
    /// Where plugin events put what the API has in `cache_creation`.
    ephemeral_1h_input_tokens: Option<u64>,
    iterations: Option<Vec<ApiUsage>>,
    /// Of an iteration.
    #[serde(rename = "type")]
    kind: Option<String>,
    /// Of an iteration, or of a turn's total.
    pub model: Option<String>,
}

#[derive(Debug, Deserialize)]
struct CacheCreation {
    ephemeral_1h_input_tokens: Option<u64>,
}

/// What one model was paid for in one reply.
#[derive(Debug, PartialEq)]
pub struct Request<'a> {
    pub id: Cow<'a, str>,
    pub model: &'a str,
    pub usage: Usage,
    /// What the reply's own model read in its last pass; `None` for an advisor.
    pub context: Option<u64>,
}

impl ApiUsage {
    pub fn tokens(&self) -> Usage {
        let split = self.cache_creation.as_ref().and_then(|split| split.ephemeral_1h_input_tokens);
        let write = self.cache_creation_input_tokens.unwrap_or_default();
        Usage {
            input: self.input_tokens.unwrap_or_default(),
            output: self.output_tokens.unwrap_or_default(),
            write,
            write_1h: split.or(self.ephemeral_1h_input_tokens).unwrap_or_default().min(write),
            read: self.cache_read_input_tokens.unwrap_or_default(),
        }
    }

    /// The requests in a reply: its own, whose counts already sum its `message` iterations, then each advisor's.
    /// A made-up reply has none.
    pub fn requests<'a>(&'a self, id: &'a str, model: &'a str) -> impl Iterator<Item = Request<'a>> {
        let iterations = |kind: &'static str| {
            self.iterations.iter().flatten().filter(move |iteration| iteration.kind.as_deref() == Some(kind))
        };
        let last_pass = iterations("message").next_back().map(|pass| pass.tokens().context()).filter(|read| *read > 0);
        let context = Some(last_pass.unwrap_or_else(|| self.tokens().context()));
        let own = Request { id: id.into(), model, usage: self.tokens(), context };
        let advisors = iterations("advisor_message").enumerate().map(move |(index, advice)| Request {
            id: format!("{id}/advisor/{index}").into(),
            model: advice.model.as_deref().unwrap_or(model),
            usage: advice.tokens(),
            context: None,
        });
        std::iter::once(own).chain(advisors).filter(move |request| model != SYNTHETIC && !request.usage.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_advisor_counts_apart_and_context_is_the_last_pass() {
        let usage = ApiUsage::deserialize(json!({"input_tokens": 2100, "output_tokens": 90, "iterations": [
            {"type": "message", "input_tokens": 1000, "output_tokens": 40},
            {"type": "advisor_message", "model": "opus", "output_tokens": 700},
            {"type": "message", "input_tokens": 1100, "output_tokens": 50},
        ]}))
        .unwrap();
        let counted: Vec<_> = usage.requests("m", "sonnet").map(|r| (r.model, r.usage.output, r.context)).collect();
        assert_eq!(counted, [("sonnet", 90, Some(1100)), ("opus", 700, None)]);
    }

    #[test]
    fn nulls_are_zero_and_made_up_replies_are_nothing() {
        let usage =
            ApiUsage::deserialize(json!({"input_tokens": 5, "cache_read_input_tokens": null, "cache_creation": null}));
        let usage = usage.unwrap();
        assert_eq!(usage.tokens(), Usage { input: 5, ..Usage::default() });
        assert_eq!(usage.requests("m", SYNTHETIC).count(), 0);
    }
}
