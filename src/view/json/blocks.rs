//! The rows of `pw report blocks --json`, which have the keys of `ccusage claude blocks`.

use serde::Serialize;

use super::report::{CostsJson, ModelJson, exact, instant, model_breakdowns, priced};
use crate::model::Millis;
use crate::model::report::blocks::Block;

/// The projected share of the limit above which its status is a warning.
const WARNING: f64 = 80.0;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BlockJson<'a> {
    id: String,
    start_time: Option<String>,
    end_time: Option<String>,
    actual_end_time: Option<String>,
    is_active: bool,
    is_gap: bool,
    entries: usize,
    token_counts: TokenCountsJson,
    total_tokens: u64,
    #[serde(rename = "costUSD")]
    cost_usd: Option<f64>,
    priced_cost: Option<f64>,
    #[serde(flatten)]
    costs: CostsJson,
    models: &'a [String],
    model_breakdowns: Vec<ModelJson<'a>>,
    burn_rate: Option<BurnRateJson>,
    projection: Option<ProjectionJson>,
    #[serde(skip_serializing_if = "Option::is_none")]
    token_limit_status: Option<LimitStatusJson>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TokenCountsJson {
    input_tokens: u64,
    output_tokens: u64,
    cache_creation_input_tokens: u64,
    cache_read_input_tokens: u64,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct BurnRateJson {
    tokens_per_minute: f64,
    tokens_per_minute_for_indicator: f64,
    cost_per_hour: Option<f64>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProjectionJson {
    total_tokens: u64,
    total_cost: Option<f64>,
    remaining_minutes: Millis,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct LimitStatusJson {
    limit: u64,
    projected_usage: u64,
    percent_used: f64,
    status: &'static str,
}

pub fn block(block: &Block, limit: Option<u64>, now: Millis) -> BlockJson<'_> {
    let (amount, projection, start_time) = (block.tally.amount, block.projection(now), instant(block.start));
    let prefix = if block.used.is_some() { "" } else { "gap-" };
    BlockJson {
        id: format!("{prefix}{}", start_time.as_deref().unwrap_or_default()),
        start_time,
        end_time: instant(block.end),
        actual_end_time: block.used.and_then(|(_, last)| instant(last)),
        is_active: block.is_active,
        is_gap: block.used.is_none(),
        entries: block.requests,
        token_counts: TokenCountsJson {
            input_tokens: amount.usage.input,
            output_tokens: amount.usage.output,
            cache_creation_input_tokens: amount.usage.write,
            cache_read_input_tokens: amount.usage.read,
        },
        total_tokens: amount.tokens(),
        cost_usd: exact(amount.cost),
        priced_cost: priced(amount.cost),
        costs: amount.into(),
        models: &block.models,
        model_breakdowns: model_breakdowns(&block.tally),
        burn_rate: projection.as_ref().map(|pace| BurnRateJson {
            tokens_per_minute: pace.tokens_a_minute,
            tokens_per_minute_for_indicator: pace.uncached_a_minute,
            cost_per_hour: exact(pace.cost_an_hour),
        }),
        projection: projection.as_ref().map(|end| ProjectionJson {
            total_tokens: end.tokens,
            total_cost: end.cost.exact().map(|usd| (usd * 100.0).round() / 100.0),
            remaining_minutes: end.minutes_left,
        }),
        token_limit_status: limit.zip(projection).map(|(limit, end)| limit_status(limit, end.tokens)),
    }
}

fn limit_status(limit: u64, projected_usage: u64) -> LimitStatusJson {
    let percent_used = projected_usage as f64 / limit as f64 * 100.0;
    let status = if percent_used > 100.0 {
        "exceeds"
    } else if percent_used > WARNING {
        "warning"
    } else {
        "ok"
    };
    LimitStatusJson { limit, projected_usage, percent_used, status }
}
