//! The stretches of a period in which a setting had a value other than its earlier one.

use std::ops::Range;

use crate::model::advice::levers::{Lever, Levers};
use crate::model::advice::period::Period;
use crate::model::advice::thread::ReplayThread;
use crate::model::{DAY, Millis};

/// With fewer requests, it is too early to say what a change did.
pub const LEAST_REQUESTS: usize = 20;

#[derive(Clone)]
pub struct Span<'s> {
    pub lever: Lever,
    pub before: &'s Levers,
    pub after: &'s Levers,
    /// When the earlier value was set, and when this one.
    pub changes: Range<Millis>,
    /// When this one gave way to another.
    pub replaced_at: Option<Millis>,
    /// Places in [`Period::eras`].
    pub eras: Range<usize>,
}

impl Span<'_> {
    pub fn holds_at(&self, at: Millis) -> bool {
        at >= self.changes.end && self.replaced_at.is_none_or(|end| at < end)
    }

    pub fn overlaps(&self, thread: &ReplayThread) -> bool {
        thread.ended_at() >= self.changes.end && self.replaced_at.is_none_or(|end| thread.began_at < end)
    }

    pub fn requests(&self, period: &Period) -> usize {
        requests_in(period, self.eras.clone())
    }

    /// Whether no request was made under one and not the other, so that only their joint effect can be told.
    pub fn coincides_with(&self, other: &Self, period: &Period) -> bool {
        let between = |one: usize, other: usize| requests_in(period, one.min(other)..one.max(other));
        let is_before_the_period = |span: &Self| span.changes.end < period.times.start;
        between(self.eras.start, other.eras.start) + between(self.eras.end, other.eras.end) == 0
            && self.replaced_at.is_some() == other.replaced_at.is_some()
            && is_before_the_period(self) == is_before_the_period(other)
    }
}

fn requests_in(period: &Period, eras: Range<usize>) -> usize {
    period.eras[eras].iter().map(|era| era.requests).sum()
}

/// One lever's spans, oldest first. A value that was hardly used, as when a key moves the threshold step by step, is
/// passed over: the next is compared with the one before it. All changes before the period count as one.
pub fn of<'s>(lever: Lever, period: &'s Period) -> Vec<Span<'s>> {
    let history = &period.known.history;
    let (changes, made_before) = (history.changes(), history.made_by(period.times.start));
    let changes = &changes[..history.made_by(period.times.end.saturating_sub(1))];
    // The places of the changes that touch this lever.
    let mut turns = Vec::new();
    let mut value = history.shipped();
    for (index, (_, levers)) in changes.iter().enumerate() {
        if !levers.agree_on(lever, value) {
            turns.push(index);
        }
        value = levers;
    }
    turns.drain(..turns.partition_point(|index| *index < made_before).saturating_sub(1));

    let mut spans: Vec<Span> = Vec::new();
    let (mut before, mut before_at) = (history.shipped(), Millis::MIN);
    for (position, &index) in turns.iter().enumerate() {
        let ((at, after), next) = (&changes[index], turns.get(position + 1).copied());
        let replaced_at = next.map(|next| changes[next].0);
        let eras = index + 1..next.map_or(period.eras.len(), |next| next + 1);
        let is_hardly_used = next.is_some() && requests_in(period, eras.clone()) < LEAST_REQUESTS;
        if !after.agree_on(lever, before) {
            if !is_hardly_used {
                spans.push(Span { lever, before, after, changes: before_at..*at, replaced_at, eras });
            }
            // How much a value was used before the period is not known, so its age stands in.
            if !is_hardly_used || period.times.start.saturating_sub(*at) > DAY {
                (before, before_at) = (after, *at);
            }
        } else if let Some(last) = spans.last_mut().filter(|last| last.changes.end == before_at) {
            // The value came back before another was really used, so its span goes on.
            (last.replaced_at, last.eras.end) = (replaced_at, eras.end);
        }
    }
    spans
}
