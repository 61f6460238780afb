//! The named values that JSON and CSV share. Names that ccusage also has mean the same here.

use std::cell::RefCell;
use std::collections::BTreeMap;

use chrono::{DateTime, SecondsFormat};
use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

use super::Look;
use crate::model::Millis;
use crate::model::pricing::usage::Usage;
use crate::model::report::{Amount, Cost, Share, Tally};
use crate::view::json::{dollars, value};

pub type Object = Map<String, Value>;

const TOKEN_KINDS: [&str; 4] = ["inputTokens", "outputTokens", "cacheCreationTokens", "cacheReadTokens"];
const SUMS: [&str; 3] = ["totalTokens", "totalCost", "pricedCost"];
const COST_KINDS: [&str; 5] = ["inputCost", "outputCost", "cacheCreationCost", "cacheReadCost", "webSearchCost"];

pub fn tokens_by_kind(usage: Usage) -> [u64; 4] {
    [usage.input, usage.output, usage.write, usage.read]
}

pub fn dollars_by_kind(Amount { cost, dollars, .. }: Amount) -> [Cost; 5] {
    [dollars.input, dollars.output, dollars.write, dollars.read, dollars.searches].map(|usd| cost.part(usd))
}

/// `totalCost`: unknown if any part is.
pub fn exact(cost: Cost) -> Value {
    dollars(cost.exact())
}

/// `pricedCost`: the part that is known.
pub fn priced(cost: Cost) -> Value {
    dollars(cost.priced())
}

pub fn instant(at: Millis) -> Value {
    DateTime::from_timestamp_millis(at).map(|time| time.to_rfc3339_opts(SecondsFormat::Millis, true)).into()
}

pub fn named<'a>(names: impl IntoIterator<Item = &'a &'a str>, values: impl IntoIterator<Item = Value>) -> Object {
    names.into_iter().map(|name| (*name).to_owned()).zip(values).collect()
}

pub fn heading<'a>(names: impl IntoIterator<Item = &'a &'a str>) -> Vec<Value> {
    names.into_iter().map(|name| Value::from(*name)).collect()
}

/// A heading, then these keys of each row. A list is one cell, with spaces between its items.
pub fn records_of(columns: &[&str], rows: impl Iterator<Item = impl Serialize>) -> Vec<Vec<Value>> {
    let cell = |given: &Value| match given.as_array() {
        Some(items) => items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join(" ").into(),
        None => given.clone(),
    };
    let record = |row: Value| columns.iter().map(|column| cell(&row[*column])).collect();
    [heading(columns)].into_iter().chain(rows.map(value).map(record)).collect()
}

/// The values of [`TOKEN_KINDS`], then those of [`SUMS`].
fn figures(amount: Amount) -> impl Iterator<Item = Value> {
    let sums = [amount.tokens().into(), exact(amount.cost), priced(amount.cost)];
    tokens_by_kind(amount.usage).map(Value::from).into_iter().chain(sums)
}

pub fn costs_by_kind(amount: Amount) -> Object {
    named(&COST_KINDS, dollars_by_kind(amount).map(priced))
}

pub fn tally(tally: &Tally) -> Object {
    let mut object = named(TOKEN_KINDS.iter().chain(&SUMS), figures(tally.amount));
    object.extend(costs_by_kind(tally.amount));
    if tally.amount.cost.exact().is_none() {
        object.insert("unpricedModels".into(), tally.unpriced().into_iter().collect());
    }
    object
}

pub fn model_breakdowns(tally: &Tally) -> Value {
    let share = |Share { model, amount }: &Share| {
        let mut object = named(&TOKEN_KINDS, tokens_by_kind(amount.usage).map(Value::from));
        object.extend(named(&["modelName", "cost"], [model.as_str().into(), exact(amount.cost)]));
        object.extend((amount.cost == Cost::Unknown).then(|| ("missingPricing".into(), true.into())));
        object
    };
    tally.shares.iter().map(share).collect()
}

/// A report's rows under this name, and its totals.
pub fn document(name: &str, rows: impl Serialize, totals: &Tally) -> String {
    #[derive(Serialize)]
    struct Document<'a, R> {
        #[serde(flatten)]
        rows: BTreeMap<&'a str, R>,
        totals: Object,
    }
    let document = Document { rows: [(name, rows)].into(), totals: tally(totals) };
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

/// A row of CSV but for its figures: the values that come before those, and after.
pub struct Record<'a> {
    pub before: Vec<Value>,
    pub tally: &'a Tally,
    pub after: Vec<Value>,
}

/// Each row with its figures, once or else once for each of its models. `names` are those of `before` and `after`.
pub fn tally_records<'a>(names: [&[&str]; 2], rows: impl Iterator<Item = Record<'a>>, look: &Look) -> Vec<Vec<Value>> {
    let models = [if look.by_model { "modelName" } else { "modelsUsed" }];
    let costs = if look.in_dollars { COST_KINDS.len() } else { 0 };
    let mut records = vec![heading(&[names[0], &TOKEN_KINDS, &SUMS, &models, names[1], &COST_KINDS[..costs]].concat())];
    for Record { before, tally, after } in rows {
        let mut write = |amount, models: &str| {
            let costs = dollars_by_kind(amount).map(priced).into_iter().take(costs);
            let start = before.iter().cloned().chain(figures(amount)).chain([models.into()]);
            records.push(start.chain(after.iter().cloned()).chain(costs).collect());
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
