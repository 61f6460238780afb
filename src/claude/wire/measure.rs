//! Claude Code's own figures. Their shape has changed between versions, so one odd value costs only itself.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::clamped;
use crate::claude::{instant, kept};
use crate::model::books::timeline::Cause;
use crate::model::conversation::event::Cache;
use crate::model::limits::{Reading, Window};
use crate::model::{HOUR, MINUTE, Millis};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Measure {
    pub tokens: Option<u64>,
    pub window: Option<u64>,
    pub model: Option<String>,
    pub percent_override: Option<String>,
    #[serde(deserialize_with = "readable_items")]
    pub rate_limits: Vec<RateLimit>,
    #[serde(deserialize_with = "if_readable")]
    pub cost: Option<ReportedCost>,
    #[serde(deserialize_with = "if_readable")]
    pub prompt_cache: Option<PromptCache>,
    /// This and the rest come only with a full reading.
    #[serde(deserialize_with = "if_readable")]
    pub compaction: Option<CompactionRules>,
    pub agent_types: Option<Vec<String>>,
    /// The project's folder, which `/cd` changes.
    #[serde(deserialize_with = "if_readable")]
    pub root: Option<String>,
    /// What a conversation holds before its first message.
    #[serde(deserialize_with = "readable_items")]
    pub starting_context: Vec<ContextCategory>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RateLimit {
    pub kind: String,
    pub percent_used: f64,
    #[serde(default, deserialize_with = "if_readable")]
    pub resets_at: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ReportedCost {
    pub usd: f64,
    /// Part of it is a guess, for a model that Claude Code has no price for.
    #[serde(default)]
    pub has_unknown_price: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PromptCache {
    pub ttl: String,
    pub expires_at: Option<f64>,
    #[serde(deserialize_with = "readable_items")]
    pub last_miss_causes: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CompactionRules {
    /// `None` with auto-compaction off.
    pub at: Option<u64>,
    pub when_idle: IdleCompaction,
}

/// The user's own choices about compacting in a pause.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IdleCompaction {
    pub is_off: bool,
    /// `CLAUDE_CODE_IDLE_COMPACT_MIN_TOKENS`
    pub from: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ContextCategory {
    pub id: String,
    pub tokens: u64,
}

impl RateLimit {
    pub fn new(kind: &str, percent_used: f64, resets_at: Option<String>) -> Self {
        Self { kind: kind.to_owned(), percent_used, resets_at }
    }
}

impl PromptCache {
    pub fn of_an_hour_from(at: Millis) -> Self {
        Self { ttl: "1h".to_owned(), expires_at: Some((at + HOUR) as f64), ..Self::default() }
    }
}

impl CompactionRules {
    pub fn at(tokens: u64) -> Self {
        Self { at: Some(tokens), ..Self::default() }
    }
}

impl Measure {
    pub fn cost(&self) -> Option<f64> {
        Some(self.cost.as_ref()?.usd).filter(|usd| *usd >= 0.0)
    }

    pub fn cache(&self) -> Option<Cache> {
        let cache = self.prompt_cache.as_ref()?;
        let lifetime = if cache.ttl == "1h" { HOUR } else { 5 * MINUTE };
        Some(Cache { lifetime, expires_at: clamped(cache.expires_at?) })
    }

    /// Why the main thread's latest miss happened, if Claude Code knows.
    pub fn miss_cause(&self) -> Option<Cause> {
        let cause = |told: &String| match told.as_str() {
            "unknown" | "likely_server_side" => None,
            "ttl_expired_5m" | "ttl_expired_1h" => Some(Cause::Expired),
            "model_changed" => Some(Cause::Model),
            "effort_changed" => Some(Cause::Effort),
            "tools_changed" | "defer_loading_changed" => Some(Cause::Tools),
            "system_prompt_changed" => Some(Cause::System),
            "messages_rewritten" => Some(Cause::Messages),
            _ => Some(Cause::Other),
        };
        // One change brings others: another model has its own system prompt and betas.
        self.prompt_cache.as_ref()?.last_miss_causes.iter().filter_map(cause).min()
    }

    pub fn starting_parts(&self) -> Option<Vec<(String, u64)>> {
        let parts = self.starting_context.iter().map(|part| (kept(&part.id), part.tokens));
        (!self.starting_context.is_empty()).then(|| parts.collect())
    }

    pub fn limits(&self) -> Vec<Reading> {
        let reading = |limit: &RateLimit| {
            let window = match limit.kind.as_str() {
                "five_hour" => Window::FiveHours,
                "seven_day" => Window::Week,
                _ => return None,
            };
            Some(Reading {
                window,
                percent: limit.percent_used,
                resets_at: limit.resets_at.as_deref().and_then(instant),
            })
        };
        self.rate_limits.iter().filter_map(reading).collect()
    }
}

fn if_readable<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Option<T>, D::Error> {
    Value::deserialize(input).map(|value| T::deserialize(value).ok())
}

fn readable_items<'de, D: Deserializer<'de>, T: DeserializeOwned>(input: D) -> Result<Vec<T>, D::Error> {
    let items: Vec<Value> = if_readable(input)?.unwrap_or_default();
    Ok(items.into_iter().filter_map(|item| T::deserialize(item).ok()).collect())
}
