//! What earlier changes of settings really saved, or lost.

mod charges;
mod spans;
#[cfg(test)]
mod tests;
mod without;

pub use charges::Charges;
use serde::{Deserialize, Serialize};
pub use spans::LEAST_REQUESTS;
use spans::Span;

use super::levers::{Lever, Levers};
use super::period::Period;
use crate::model::sorting::Sorting;
use crate::model::{Millis, SECOND};

/// A change is dated within this time of the command that applied it.
const SAME_MOMENT: Millis = 10 * SECOND;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Proof {
    /// Oldest first.
    pub effects: Vec<Effect>,
    /// Of all the changes together, which is not the sum of each one's. A loss is less than nothing.
    pub saved_usd: f64,
    /// Settings were changed, but some requests are another machine's.
    pub is_withheld: bool,
}

/// What the changes made at one time did, with all other settings as they were lived.
#[derive(Clone, Debug, PartialEq)]
pub struct Effect {
    pub changes: Vec<MadeChange>,
    pub changed_at: Millis,
    /// That time, or the start of the period if it is later.
    pub since: Millis,
    /// When they gave way to other values.
    pub until: Option<Millis>,
    pub requests: usize,
    pub cost_usd: f64,
    /// `None` while it is too early to say.
    pub saved_usd: Option<f64>,
    /// The share of the cost that `pw advise` said they would save.
    pub foretold_share: Option<f64>,
    pub charges: Charges,
}

#[derive(Clone, Debug, PartialEq)]
pub struct MadeChange {
    pub lever: Lever,
    pub before: Levers,
    pub after: Levers,
    /// `--apply` made it, so `--undo` can put it back.
    pub is_applied: bool,
}

/// A proof of the usual period, in brief.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct MonthsSaving {
    /// When it was worked out.
    pub at: Millis,
    /// `None` while it is too early to say.
    pub saved_usd: Option<f64>,
}

impl Proof {
    pub fn of(period: &Period) -> Self {
        let mut all: Vec<Span> = Lever::ALL.into_iter().flat_map(|lever| spans::of(lever, period)).collect();
        if !period.known.is_one_machine {
            return Self { is_withheld: !all.is_empty(), ..Self::default() };
        }
        all.sort_on(|span| span.changes.end);
        let mut groups: Vec<Vec<Span>> = Vec::new();
        for span in &all {
            match groups.iter_mut().find(|group| group[0].coincides_with(span, period)) {
                Some(group) => group.push(span.clone()),
                None => groups.push(vec![span.clone()]),
            }
        }
        let effects: Vec<Effect> = groups.iter().map(|group| Effect::of(period, group)).collect();
        let measured: Vec<f64> = effects.iter().filter_map(|effect| effect.saved_usd).collect();
        let saved_usd = match measured[..] {
            [] => 0.0,
            [only] => only,
            _ => without::saving(period, &against_first_values(period, &all)),
        };
        Self { effects, saved_usd, is_withheld: false }
    }

    /// `None` if no setting was changed.
    pub fn in_brief(&self, at: Millis) -> Option<MonthsSaving> {
        let saved_usd = self.measured().next().map(|_| self.saved_usd);
        (!self.effects.is_empty()).then_some(MonthsSaving { at, saved_usd })
    }

    pub fn measured(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(|effect| effect.saved_usd.is_some())
    }
}

/// The spans that are long enough to measure, each compared with what its lever was before any of them.
fn against_first_values<'s>(period: &Period, all: &[Span<'s>]) -> Vec<Span<'s>> {
    let mut undone: Vec<Span> = Vec::new();
    for span in all.iter().filter(|span| span.requests(period) >= LEAST_REQUESTS) {
        let first = undone.iter().find(|earlier| earlier.lever == span.lever).unwrap_or(span);
        undone.push(Span { before: first.before, ..span.clone() });
    }
    undone
}

impl Effect {
    /// The spans coincide, and are in the order of their changes.
    fn of(period: &Period, spans: &[Span]) -> Self {
        let latest = &spans[spans.len() - 1];
        let requests = latest.requests(period);
        let has_enough = requests >= LEAST_REQUESTS;
        let foretold: Vec<Option<f64>> = spans.iter().map(|span| share_left_as_foretold(period, span)).collect();
        let made = |(span, foretold): (&Span, &Option<f64>)| MadeChange {
            lever: span.lever,
            before: span.before.clone(),
            after: span.after.clone(),
            is_applied: foretold.is_some(),
        };
        let mut changes: Vec<MadeChange> = spans.iter().zip(&foretold).map(made).collect();
        changes.sort_on(|change| change.lever);
        Self {
            changes,
            changed_at: latest.changes.end,
            since: latest.changes.end.max(period.times.start),
            until: latest.replaced_at,
            requests,
            cost_usd: period.eras[latest.eras.clone()].iter().map(|era| era.usd).sum(),
            saved_usd: has_enough.then(|| without::saving(period, spans)),
            foretold_share: foretold.into_iter().product::<Option<f64>>().map(|left| 1.0 - left),
            charges: if has_enough { Charges::of(period, spans) } else { Charges::default() },
        }
    }

    pub fn without_usd(&self) -> Option<f64> {
        Some(self.cost_usd + self.saved_usd?)
    }

    pub fn foretold_usd(&self) -> Option<f64> {
        Some(self.without_usd()? * self.foretold_share?)
    }

    pub fn is_a_loss(&self) -> bool {
        self.saved_usd.is_some_and(|saved| saved <= -0.005)
    }
}

/// The share of the cost that the change was foretold to leave, if `--apply` made it.
fn share_left_as_foretold(period: &Period, span: &Span) -> Option<f64> {
    let forecasts = period.known.forecasts.iter().filter(|forecast| forecast.lever == span.lever);
    let is_the_last = |at: Millis| (at - span.changes.end).abs() <= SAME_MOMENT;
    let leads_to_it = |at: Millis| {
        is_the_last(at) || (span.changes.start.saturating_add(SAME_MOMENT)..span.changes.end).contains(&at)
    };
    let its_own: Vec<_> = forecasts.filter(|forecast| leads_to_it(forecast.at)).collect();
    its_own.iter().any(|forecast| is_the_last(forecast.at)).then(|| its_own.iter().map(|it| 1.0 - it.share).product())
}
