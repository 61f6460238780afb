//! `pw report cache --json` and `pw report tool --json`. Their CSV takes its columns from the same rows.

use serde::Serialize;

use super::report::TallyJson;
use crate::model::books::timeline::{Cause, Reason};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CacheJson<'a> {
    pub causes: Vec<CauseJson<'a>>,
    pub reasons: Vec<ReasonJson<'a>>,
    pub misses: Vec<MissJson<'a>>,
    pub totals: MissSumJson,
    pub all_requests: TallyJson<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CauseJson<'a> {
    pub cause: Cause,
    #[serde(flatten)]
    pub sum: MissSumJson,
    pub how_to_avoid: &'static str,
    /// The most expensive first.
    pub reasons: &'a [Reason],
    pub tools_loaded: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReasonJson<'a> {
    pub reason: Reason,
    #[serde(flatten)]
    pub sum: MissSumJson,
    pub how_to_avoid: &'static str,
    pub tools_loaded: &'a [String],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MissSumJson {
    pub misses: u64,
    pub tokens: u64,
    pub main_misses: u64,
    pub main_tokens: u64,
    pub total_cost: Option<f64>,
    pub priced_cost: Option<f64>,
    pub cache_creation_cost: Option<f64>,
    pub cost_if_read: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MissJson<'a> {
    pub at: Option<String>,
    pub session_id: &'a str,
    pub agent_id: Option<&'a str>,
    pub cause: Cause,
    pub reason: Reason,
    pub tools_loaded: &'a [String],
    pub pause_seconds: i64,
    pub tokens: u64,
    pub cost: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolsJson<'a> {
    pub tools: Vec<FillerJson<'a>>,
    pub other_sources: Vec<FillerJson<'a>>,
    pub totals: LoadJson,
    pub all_requests: TallyJson<'a>,
}

#[derive(Serialize)]
pub struct FillerJson<'a> {
    pub name: &'a str,
    pub kind: &'static str,
    #[serde(flatten)]
    pub load: LoadJson,
    /// Only the row of replies has these.
    #[serde(flatten)]
    pub parts: Option<ReplyPartsJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LoadJson {
    pub calls: u64,
    pub tokens: u64,
    pub is_estimate: bool,
    pub total_cost: Option<f64>,
    pub priced_cost: Option<f64>,
    pub write_cost: Option<f64>,
    pub cache_read_cost: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReplyPartsJson {
    pub thinking_tokens: Option<u64>,
    pub tool_input_tokens: Option<u64>,
    pub text_tokens: Option<u64>,
    pub thinking_cost: Option<f64>,
    pub tool_input_cost: Option<f64>,
    pub text_cost: Option<f64>,
}
