//! The order of a report's rows, and how many it keeps.

use crate::model::Millis;
use crate::model::sorting::Sorting;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum SortKey {
    Cost,
    Tokens,
    Date,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Ranking {
    pub by: Option<SortKey>,
    /// Unless told, dates come oldest first, and costs and tokens largest first.
    pub descending: Option<bool>,
    /// Keeps the most expensive rows, or the largest or latest if `by` says so.
    pub top: Option<usize>,
}

/// What a row is sorted by.
pub(super) struct Measures {
    pub usd: f64,
    pub tokens: u64,
    pub at: Millis,
}

impl Ranking {
    /// Sorts the rows, and returns those that `top` leaves out. With no `usual` key, they come in order of date already.
    pub(super) fn apply<T>(self, rows: &mut Vec<T>, usual: Option<SortKey>, of: impl Fn(&T) -> Measures) -> Vec<T> {
        let key = self.by.or(self.top.map(|_| SortKey::Cost)).or(usual);
        match key {
            Some(SortKey::Cost) => rows.sort_largest_first(|one| of(one).usd),
            Some(SortKey::Tokens) => rows.sort_on(|row| std::cmp::Reverse(of(row).tokens)),
            Some(SortKey::Date) => rows.sort_on(|row| of(row).at),
            None => {}
        }
        let is_descending = matches!(key, Some(SortKey::Cost | SortKey::Tokens));
        let kept = self.top.unwrap_or(usize::MAX).min(rows.len());
        let omitted = rows.drain(if is_descending { kept..rows.len() } else { 0..rows.len() - kept }).collect();
        if self.descending.is_some_and(|descending| descending != is_descending) {
            rows.reverse();
        }
        omitted
    }
}
