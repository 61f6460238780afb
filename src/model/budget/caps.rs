//! When a cap warns or stops.
//!
//! A cap that is spent holds work back until a person types a prompt, which lets it go on to the cap's next multiple.
//! Whether it holds is worked out from the figure and the journal, so a new bridge neither forgets nor repeats.

use serde::{Deserialize, Serialize};

use crate::model::settings::budget::{Amount, Budget, CapScope, Unit};
use crate::model::{Millis, is_default};

/// The share of a cap at which the user is first told.
const NEAR: f64 = 0.8;

/// What has been spent against a cap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapUse {
    pub scope: CapScope,
    #[serde(default, skip_serializing_if = "is_default")]
    pub unit: Unit,
    #[serde(rename = "spent_usd")]
    pub spent: f64,
    #[serde(rename = "cap_usd")]
    pub cap: f64,
    /// The multiple of the cap up to which a typed prompt has let the work go on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub up_to: Option<f64>,
}

/// Something that the budget did in a conversation.
#[derive(Clone, Debug, PartialEq)]
pub enum BudgetAction {
    Cap(CapAction),
    /// The user typed a prompt, which lifts the caps that were reached before it.
    WentOn,
    /// The session's stop ended with no prompt: its cap was raised, or a new day began.
    StopEnded,
    /// The user gave this conversation a cap of its own, or took that away.
    OwnCap(Option<Amount>),
    EconomyBegan {
        until: Option<Millis>,
    },
    EconomyEnded,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CapAction {
    pub used: CapUse,
    /// Whose cap: an agent's id, a day's start, or nothing for the session.
    pub subject: String,
    /// How many times over the cap is spent. 0 is the warning at 80%.
    pub times: u32,
    pub is_stop: bool,
}

impl CapUse {
    pub fn new(scope: CapScope, cap: Amount, spent: f64) -> Self {
        Self { scope, unit: cap.unit, spent, cap: cap.value, up_to: None }
    }

    pub fn share(self) -> f64 {
        // Five requests of twenty cents are a dollar on paper, and must not fall just short in floating point.
        self.spent / self.cap + 1e-9
    }

    pub fn is_near(self) -> bool {
        self.share() >= NEAR
    }

    pub fn is_past(self) -> bool {
        self.share() >= 1.0
    }

    /// Where the next stop is, or the present one was.
    pub fn in_force(self) -> f64 {
        self.up_to.unwrap_or(self.cap)
    }

    pub fn share_in_force(self) -> f64 {
        Self { cap: self.in_force(), ..self }.share()
    }

    /// Whether no typed prompt has allowed this much.
    pub fn holds_work_back(self) -> bool {
        self.share_in_force() >= 1.0
    }

    pub fn next_multiple(self) -> f64 {
        (self.share().floor() + 1.0) * self.cap
    }
}

impl CapAction {
    pub fn new(used: CapUse, subject: &str, is_stop: bool) -> Self {
        Self { used, subject: subject.to_owned(), times: used.share() as u32, is_stop }
    }

    fn is_of(&self, used: CapUse, subject: &str) -> bool {
        let own = self.used;
        (own.scope, own.unit, own.cap, self.subject.as_str()) == (used.scope, used.unit, used.cap, subject)
    }
}

/// What the budget has done in one conversation, in order.
#[derive(Debug, Default)]
pub struct BudgetLog(pub Vec<(Millis, BudgetAction)>);

impl BudgetLog {
    /// The caps of a scope in this conversation: its own takes the place of the settings' session caps.
    pub fn caps(&self, budget: &Budget, scope: CapScope) -> Vec<Amount> {
        match self.own_cap() {
            Some(own) if scope == CapScope::Session => vec![own],
            _ => budget.caps(scope),
        }
    }

    pub fn own_cap(&self) -> Option<Amount> {
        self.0.iter().rev().find_map(|(_, action)| match action {
            BudgetAction::OwnCap(cap) => Some(*cap),
            _ => None,
        })?
    }

    /// The same use, with how far the prompts typed since `from` let the work go.
    pub fn lifted(&self, used: CapUse, subject: &str, from: Millis) -> CapUse {
        let (mut reached, mut lifted) = (0, 0);
        for (at, action) in &self.0 {
            match action {
                // A figure can fall, as when a mistyped price is mended, and what was lifted above it no longer counts.
                BudgetAction::Cap(done) if done.is_of(used, subject) && f64::from(done.times) <= used.share() => {
                    reached = done.times;
                }
                BudgetAction::WentOn if *at >= from => lifted = lifted.max(std::mem::take(&mut reached)),
                BudgetAction::StopEnded if used.scope != CapScope::Agent => reached = 0,
                _ => {}
            }
        }
        CapUse { up_to: (lifted > 0).then(|| (f64::from(lifted) + 1.0) * used.cap), ..used }
    }

    /// The warning that is due and has not been given: one at 80%, and one at the cap.
    pub fn warning(&self, used: CapUse, subject: &str) -> Option<CapAction> {
        let times = u32::from(used.is_past());
        let is_given = self.0.iter().any(|(_, action)| match action {
            BudgetAction::Cap(done) => done.is_of(used, subject) && done.times >= times,
            _ => false,
        });
        (used.is_near() && !is_given).then(|| CapAction { times, ..CapAction::new(used, subject, false) })
    }

    /// The stops that have been said and that nothing has ended, the latest first.
    pub fn open_stops(&self) -> Vec<(Millis, &CapAction)> {
        let (mut stops, mut has_ended) = (Vec::new(), false);
        for (at, action) in self.0.iter().rev() {
            match action {
                BudgetAction::WentOn => break,
                BudgetAction::StopEnded => has_ended = true,
                BudgetAction::Cap(done) if done.is_stop && (done.used.scope == CapScope::Agent || !has_ended) => {
                    stops.push((*at, done));
                }
                _ => {}
            }
        }
        stops
    }

    /// The open stop at this cap.
    pub fn open_stop(&self, used: CapUse, subject: &str) -> Option<(Millis, &CapAction)> {
        self.open_stops().into_iter().find(|(_, done)| done.is_of(used, subject))
    }

    /// When the whole session was stopped, if it still is.
    pub fn stopped_at(&self) -> Option<Millis> {
        self.open_stops().iter().find(|(_, done)| done.used.scope != CapScope::Agent).map(|(at, _)| *at)
    }

    pub fn is_in_economy(&self) -> bool {
        let turn = |(_, action): &(Millis, BudgetAction)| match action {
            BudgetAction::EconomyBegan { .. } => Some(true),
            BudgetAction::EconomyEnded => Some(false),
            _ => None,
        };
        self.0.iter().rev().find_map(turn).unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of_a_dollar(spent: f64) -> CapUse {
        CapUse::new(CapScope::Session, Amount { value: 1.0, unit: Unit::Dollars }, spent)
    }

    fn stopped_then_typed(spent: f64) -> BudgetLog {
        BudgetLog(vec![(1, BudgetAction::Cap(CapAction::new(of_a_dollar(spent), "", true))), (2, BudgetAction::WentOn)])
    }

    #[test]
    fn it_warns_once_near_the_cap_and_once_at_it() {
        let mut log = BudgetLog::default();
        let warnings = [0.7, 0.8, 0.9, 0.7 + 0.1 + 0.1 + 0.1, 1.9, 2.0].map(|spent| {
            let due = log.warning(of_a_dollar(spent), "")?;
            log.0.push((0, BudgetAction::Cap(due.clone())));
            Some(due.times)
        });
        assert_eq!(warnings, [None, Some(0), None, Some(1), None, None]);
    }

    #[test]
    fn a_typed_prompt_lifts_a_cap_to_its_next_multiple() {
        let log = stopped_then_typed(3.5);
        let holds = |spent, from| log.lifted(of_a_dollar(spent), "", from).holds_work_back();
        assert_eq!([holds(3.9, 0), holds(4.0, 0), holds(3.9, 3)], [false, true, true]);
        assert_eq!(log.lifted(of_a_dollar(3.9), "", 0).in_force(), 4.0);
    }

    #[test]
    fn a_lift_at_a_mistaken_figure_does_not_outlast_the_mistake() {
        assert!(stopped_then_typed(100.0).lifted(of_a_dollar(1.2), "", 0).holds_work_back());
    }
}
