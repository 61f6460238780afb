//! The advice in points of the week: the same replay, at prices that are weighted as the limit weighs work.

use super::{Advice, Change, Known, Period};
use crate::model::limits::fit::Exchange;
use crate::model::report::Selection;
use crate::model::settings::Settings;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdvicePoints {
    /// What each suggestion saves alone, in their order.
    pub saved: Vec<f64>,
    pub saved_together: f64,
    pub are_reads_nearly_free: bool,
}

impl AdvicePoints {
    /// `period` is the one that gave the advice, and `selection` its requests. Two periods of a year would not fit in
    /// memory, so it goes before the other comes.
    pub fn of(advice: &Advice, period: Period, selection: &Selection, exchange: &Exchange) -> Self {
        let Exchange { weights, rate, are_reads_nearly_free } = *exchange;
        if advice.suggestions.is_empty() {
            return Self { are_reads_nearly_free, ..Self::default() };
        }
        let prices = weights.applied_to(&period.known.settings.prices);
        let settings = Settings { prices, ..period.known.settings.clone() };
        let known = Known { settings: &settings, ..period.known.clone() };
        drop(period);
        let weighted = Period::of(selection, &known);
        let saved_by = |changes: Vec<&Change>| {
            let costs = weighted.costs_with(changes);
            rate * (costs[0] - costs[costs.len() - 1])
        };
        let changes = || advice.suggestions.iter().map(|one| &one.change);
        Self {
            saved: changes().map(|change| saved_by(vec![change])).collect(),
            saved_together: saved_by(changes().filter(|change| !matches!(change, Change::Start { .. })).collect()),
            are_reads_nearly_free,
        }
    }
}
