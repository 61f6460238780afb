//! Writing a report's rows as JSON and as CSV, which takes its columns from the same typed rows.

use std::cell::RefCell;
use std::collections::BTreeMap;

use serde::{Serialize, Serializer};
use serde_json::Value;

use super::Look;
use crate::model::pricing::usage::Usage;
use crate::model::report::{Amount, Cost, Tally};
use crate::view::json::report::{TallyJson, exact, priced};
use crate::view::json::value;

const TOKEN_KINDS: [&str; 4] = ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"];
const SUMS: [&str; 3] = ["totalTokens", "totalCost", "pricedCost"];
const COST_KINDS: [&str; 5] = ["inputCost", "outputCost", "cacheCreationCost", "cacheReadCost", "webSearchCost"];

pub fn tokens_by_kind(usage: Usage) -> [u64; 4] {
    [usage.input, usage.output, usage.write, usage.read]
}

pub fn dollars_by_kind(Amount { cost, dollars, .. }: Amount) -> [Cost; 5] {
    [dollars.input, dollars.output, dollars.write, dollars.read, dollars.searches].map(|usd| cost.part(usd))
}

fn heading<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> Vec<Value> {
    names.into_iter().map(|name| Value::from(*name)).collect()
}

/// A list is one cell, with spaces between its items.
fn cell(given: &Value) -> Value {
    let Some(items) = given.as_array() else { return given.clone() };
    let text = |item: &Value| item.as_str().map_or_else(|| item.to_string(), str::to_owned);
    items.iter().map(text).collect::<Vec<_>>().join(" ").into()
}

/// A heading, then these keys of each row.
pub fn records_of(columns: &[&str], rows: impl Iterator<Item = impl Serialize>) -> Vec<Vec<Value>> {
    let record = |row: Value| columns.iter().map(|column| cell(&row[*column])).collect();
    [heading(columns)].into_iter().chain(rows.map(value).map(record)).collect()
}

/// The values of [`TOKEN_KINDS`], then those of [`SUMS`].
fn figures(amount: Amount) -> impl Iterator<Item = Value> {
    let sums = [amount.tokens().into(), exact(amount.cost).into(), priced(amount.cost).into()];
    tokens_by_kind(amount.usage).map(Value::from).into_iter().chain(sums)
}

/// A report's rows under this name, and its totals.
pub fn document(name: &str, rows: impl Serialize, totals: &Tally) -> String {
    #[derive(Serialize)]
    struct Document<'a, R> {
        #[serde(flatten)]
        rows: BTreeMap<&'a str, R>,
        totals: TallyJson<'a>,
    }
    let document = Document { rows: [(name, rows)].into(), totals: totals.into() };
    serde_json::to_string_pretty(&document).expect("a report is JSON")
}

/// A list whose rows are made as they are written. A year's rows would take ten times the memory of their text.
pub struct OneByOne<I>(RefCell<I>);

impl<I> OneByOne<I> {
    pub fn new(rows: I) -> Self {
        Self(RefCell::new(rows))
    }
}

impl<I: Iterator<Item: Serialize>> Serialize for OneByOne<I> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(&mut *self.0.borrow_mut())
    }
}

/// Each row with its figures, once or else once for each of its models. `before` and `after` are the row's keys that
/// come before those figures, and after.
pub fn tally_records<'a>(
    [before, after]: [&[&str]; 2],
    rows: impl Iterator<Item = (impl Serialize, &'a Tally)>,
    look: &Look,
) -> Vec<Vec<Value>> {
    let models = [if look.by_model { "modelName" } else { "modelsUsed" }];
    let costs = if look.in_dollars { COST_KINDS.len() } else { 0 };
    let mut records = vec![heading(&[before, &TOKEN_KINDS, &SUMS, &models, after, &COST_KINDS[..costs]].concat())];
    for (row, tally) in rows {
        let row = value(row);
        let mut write = |amount, models: &str| {
            let mut record: Vec<Value> = before.iter().map(|key| cell(&row[*key])).collect();
            record.extend(figures(amount).chain([models.into()]));
            record.extend(after.iter().map(|key| cell(&row[*key])));
            record.extend(dollars_by_kind(amount).into_iter().take(costs).map(|cost| Value::from(priced(cost))));
            records.push(record);
        };
        if look.by_model {
            tally.shares.iter().for_each(|share| write(share.amount, &share.model));
        } else {
            let models: Vec<&str> = tally.shares.iter().map(|share| share.model.as_str()).collect();
            write(tally.amount, &models.join(" "));
        }
    }
    records
}
