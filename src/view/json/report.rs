//! `pw report --json`. Its keys are in ccusage's letter case, and those that ccusage also has mean the same.

use std::collections::BTreeSet;

use chrono::{DateTime, SecondsFormat};
use serde::Serialize;

use super::rounded;
use crate::model::Millis;
use crate::model::pricing::usage::Usage;
use crate::model::report::branches::BranchRow;
use crate::model::report::{Amount, Cost, Share, Tally};

/// To the millisecond, unlike the instants of other commands.
pub fn instant(at: Millis) -> Option<String> {
    DateTime::from_timestamp_millis(at).map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true))
}

/// `totalCost`: unknown if any part is.
pub fn exact(cost: Cost) -> Option<f64> {
    cost.exact().map(rounded)
}

/// `pricedCost`: the part that is known.
pub fn priced(cost: Cost) -> Option<f64> {
    cost.priced().map(rounded)
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TokensJson {
    input_tokens: u64,
    output_tokens: u64,
    cache_creation_tokens: u64,
    cache_read_tokens: u64,
}

impl From<Usage> for TokensJson {
    fn from(usage: Usage) -> Self {
        Self {
            input_tokens: usage.input,
            output_tokens: usage.output,
            cache_creation_tokens: usage.write,
            cache_read_tokens: usage.read,
        }
    }
}

/// The priced part of a cost, by kind of token.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CostsJson {
    input_cost: Option<f64>,
    output_cost: Option<f64>,
    cache_creation_cost: Option<f64>,
    cache_read_cost: Option<f64>,
    web_search_cost: Option<f64>,
}

impl From<Amount> for CostsJson {
    fn from(Amount { cost, dollars, .. }: Amount) -> Self {
        let part = |usd| priced(cost.part(usd));
        Self {
            input_cost: part(dollars.input),
            output_cost: part(dollars.output),
            cache_creation_cost: part(dollars.write),
            cache_read_cost: part(dollars.read),
            web_search_cost: part(dollars.searches),
        }
    }
}

/// The figures of a row or of a total.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TallyJson<'a> {
    #[serde(flatten)]
    tokens: TokensJson,
    total_tokens: u64,
    total_cost: Option<f64>,
    priced_cost: Option<f64>,
    #[serde(flatten)]
    costs: CostsJson,
    /// Only if the cost is not all known.
    #[serde(skip_serializing_if = "Option::is_none")]
    unpriced_models: Option<BTreeSet<&'a str>>,
}

impl<'a> From<&'a Tally> for TallyJson<'a> {
    fn from(tally: &'a Tally) -> Self {
        let amount = tally.amount;
        Self {
            tokens: amount.usage.into(),
            total_tokens: amount.tokens(),
            total_cost: exact(amount.cost),
            priced_cost: priced(amount.cost),
            costs: amount.into(),
            unpriced_models: amount.cost.exact().is_none().then(|| tally.unpriced()),
        }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ModelJson<'a> {
    model_name: &'a str,
    #[serde(flatten)]
    tokens: TokensJson,
    cost: Option<f64>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    missing_pricing: bool,
}

pub fn model_breakdowns(tally: &Tally) -> Vec<ModelJson<'_>> {
    let shares = tally.shares.iter();
    let models = shares.map(|Share { model, amount }| ModelJson {
        model_name: model,
        tokens: amount.usage.into(),
        cost: exact(amount.cost),
        missing_pricing: amount.cost == Cost::Unknown,
    });
    models.collect()
}

/// A row's figures, with those of each of its models.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RowFiguresJson<'a> {
    #[serde(flatten)]
    tally: TallyJson<'a>,
    models_used: Vec<&'a str>,
    model_breakdowns: Vec<ModelJson<'a>>,
}

impl<'a> From<&'a Tally> for RowFiguresJson<'a> {
    fn from(tally: &'a Tally) -> Self {
        let models_used = tally.shares.iter().map(|share| share.model.as_str()).collect();
        Self { tally: tally.into(), models_used, model_breakdowns: model_breakdowns(tally) }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BranchJson<'a> {
    repo: &'a str,
    branch: Option<&'a str>,
    pull_requests: &'a [u64],
    sessions: usize,
    first_activity: Option<String>,
    last_activity: Option<String>,
    points: Option<f64>,
    #[serde(flatten)]
    figures: RowFiguresJson<'a>,
}

pub fn branch(row: &BranchRow) -> BranchJson<'_> {
    BranchJson {
        repo: &row.repo,
        branch: row.branch.as_deref(),
        pull_requests: &row.pull_requests,
        sessions: row.sessions,
        first_activity: instant(row.first),
        last_activity: instant(row.last),
        points: row.points.map(rounded),
        figures: (&row.tally).into(),
    }
}
