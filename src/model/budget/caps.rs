//! When a cap warns or stops. It goes by what the journal says was done, so a new bridge neither forgets nor repeats.

use serde::{Deserialize, Serialize};

use crate::model::Millis;
use crate::model::settings::budget::CapScope;

/// The share of a cap at which the user is first told.
const NEAR: f64 = 0.8;

/// Dollars spent against a cap.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapUse {
    pub scope: CapScope,
    pub spent_usd: f64,
    pub cap_usd: f64,
}

/// Something that the budget did in a conversation. The journal stores it as it is spelled here.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BudgetAction {
    Cap(CapAction),
    /// The user typed a prompt after a stop.
    WentOn,
    EconomyBegan {
        until: Option<Millis>,
    },
    EconomyEnded,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CapAction {
    #[serde(flatten)]
    pub used: CapUse,
    /// Whose cap: an agent's id, a day's start, or nothing for the session.
    pub subject: String,
    /// How many times over the cap is spent. 0 is the warning at 80%.
    pub times: u32,
    pub is_stop: bool,
}

impl CapUse {
    pub fn share(self) -> f64 {
        // Five requests of twenty cents are a dollar on paper, and must not fall just short in floating point.
        self.spent_usd / self.cap_usd + 1e-9
    }

    pub fn is_near(self) -> bool {
        self.share() >= NEAR
    }

    pub fn is_past(self) -> bool {
        self.share() >= 1.0
    }

    pub fn next_multiple(self) -> f64 {
        (self.share().floor() + 1.0) * self.cap_usd
    }
}

/// What the budget has done in one conversation, in order.
#[derive(Debug, Default)]
pub struct BudgetLog(pub Vec<(Millis, BudgetAction)>);

impl BudgetLog {
    /// What is due and has not been done yet: a warning at 80% and at the cap, or a stop at each multiple of it.
    pub fn due(&self, used: CapUse, subject: &str, stops: bool) -> Option<CapAction> {
        let times = if stops { used.share() as u32 } else { u32::from(used.is_past()) };
        let is_stop = stops && times > 0;
        let covers = |done: &CapAction| {
            (done.used.scope, done.used.cap_usd, &*done.subject) == (used.scope, used.cap_usd, subject)
                && done.times >= times
                && (done.is_stop || !is_stop)
        };
        let is_due = used.is_near() && !self.caps().any(|(_, done)| covers(done));
        is_due.then(|| CapAction { used, subject: subject.to_owned(), times, is_stop })
    }

    /// The stop of the whole session that no typed prompt has followed.
    pub fn halt(&self) -> Option<(Millis, &CapAction)> {
        let since_prompt = self.0.iter().rev().take_while(|(_, action)| *action != BudgetAction::WentOn);
        since_prompt.filter_map(as_cap).find(|(_, done)| done.is_stop && done.used.scope != CapScope::Agent)
    }

    pub fn last_stop_of(&self, agent: &str) -> Option<(Millis, &CapAction)> {
        self.caps().rfind(|(_, done)| done.is_stop && done.subject == agent)
    }

    pub fn is_in_economy(&self) -> bool {
        let turn = |(_, action): &(Millis, BudgetAction)| match action {
            BudgetAction::EconomyBegan { .. } => Some(true),
            BudgetAction::EconomyEnded => Some(false),
            _ => None,
        };
        self.0.iter().rev().find_map(turn).unwrap_or_default()
    }

    fn caps(&self) -> impl DoubleEndedIterator<Item = (Millis, &CapAction)> {
        self.0.iter().filter_map(as_cap)
    }
}

fn as_cap((at, action): &(Millis, BudgetAction)) -> Option<(Millis, &CapAction)> {
    if let BudgetAction::Cap(done) = action { Some((*at, done)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// For each amount in turn against a cap of a dollar: what is done, as (times, is a stop).
    fn acts(amounts: &[f64], stops: bool) -> Vec<Option<(u32, bool)>> {
        let mut log = BudgetLog::default();
        let act = |spent_usd: &f64| {
            let due = log.due(CapUse { scope: CapScope::Session, spent_usd: *spent_usd, cap_usd: 1.0 }, "", stops)?;
            log.0.push((0, BudgetAction::Cap(due.clone())));
            Some((due.times, due.is_stop))
        };
        amounts.iter().map(act).collect()
    }

    #[test]
    fn it_warns_twice_or_stops_at_each_multiple() {
        let amounts = [0.7, 0.8, 0.9, 0.7 + 0.1 + 0.1 + 0.1, 1.9, 2.0];
        assert_eq!(acts(&amounts, false), [None, Some((0, false)), None, Some((1, false)), None, None]);
        assert_eq!(acts(&amounts, true), [None, Some((0, false)), None, Some((1, true)), None, Some((2, true))]);
        assert_eq!(acts(&[3.5, 3.6], true), [Some((3, true)), None]);
    }
}
