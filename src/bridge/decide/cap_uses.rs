//! How much of each cap is spent. The figures come from the books; this only pairs them with the caps.

use super::Bridge;
use crate::bridge::protocol::Snapshot;
use crate::model::Millis;
use crate::model::budget::caps::CapUse;
use crate::model::budget::day::start_of_day;
use crate::model::conversation::session::Session;
use crate::model::limits::counted::{PointsUsed, Spender};
use crate::model::settings::budget::{CapScope, Unit};

/// One cap as it stands for one spender.
pub struct Spending {
    pub used: CapUse,
    /// An agent's id, a day's start, or nothing for the session.
    pub subject: String,
    /// The figure is sure enough to begin a stop on.
    pub is_firm: bool,
}

impl Bridge {
    /// The session's and the day's caps.
    pub(super) fn whole_spendings(&self, session: &Session, seen: &Snapshot) -> Vec<Spending> {
        let mut all = self.spendings(CapScope::Session, "", session, seen);
        all.extend(self.spendings(CapScope::Day, &start_of_day(seen.now).to_string(), session, seen));
        all
    }

    /// A cap whose figure is unknown is left out.
    pub(super) fn spendings(
        &self,
        scope: CapScope,
        subject: &str,
        session: &Session,
        seen: &Snapshot,
    ) -> Vec<Spending> {
        let budget = &seen.context.settings.budget;
        // A script that resumes a conversation does not inherit what a person allowed in it.
        let lifts_from = if self.card.interactive { Millis::MIN } else { self.card.opened_at };
        let mut all = Vec::new();
        for cap in session.budget.caps(budget, scope) {
            let figure = match cap.unit {
                Unit::Dollars => self.dollars(scope, subject, session, seen).map(|usd| (usd, true)),
                Unit::Points => points(scope, subject, session, seen).map(|used| (used.points, used.is_firm)),
            };
            let Some((spent, is_firm)) = figure else { continue };
            let mut used = CapUse::new(scope, cap, spent);
            if budget.stops {
                used = session.budget.lifted(used, subject, lifts_from);
            }
            all.push(Spending { used, subject: subject.to_owned(), is_firm });
        }
        all
    }

    /// What has no price is left out, so no figure is above the truth.
    fn dollars(&self, scope: CapScope, subject: &str, session: &Session, seen: &Snapshot) -> Option<f64> {
        let prices = &seen.context.settings.prices;
        match scope {
            CapScope::Session => Some(session.known_usd(prices)),
            CapScope::Day => self.card.today_usd,
            CapScope::Agent => {
                // One that outlived `/clear` began its spending in the conversation before.
                let parts = seen.earlier.iter().copied().chain([session]);
                Some(parts.filter_map(|part| part.cost_of(part.agents.get(subject)?, prices)).sum())
            }
        }
    }
}

/// Use elsewhere is in no figure.
fn points(scope: CapScope, subject: &str, session: &Session, seen: &Snapshot) -> Option<PointsUsed> {
    let (counted, prices, now) = (seen.points, &seen.context.settings.prices, seen.now);
    let spender = match scope {
        CapScope::Agent => {
            let requests = session.book.thread(session.agents.get(subject)?.thread).timeline();
            return counted.used(Spender::Agent(subject), requests, seen.limits, prices, now);
        }
        CapScope::Session => Spender::Conversation(&session.id),
        CapScope::Day => Spender::Day(start_of_day(now)),
    };
    let requests = session.requests_since(counted.through);
    counted.used(spender, requests.iter().map(|request| &**request), seen.limits, prices, now)
}

/// The use as it stood at an earlier instant, before this conversation's later requests.
pub fn as_it_was(used: CapUse, then: Millis, session: &Session, seen: &Snapshot) -> CapUse {
    if used.unit != Unit::Dollars || used.scope == CapScope::Agent {
        return used;
    }
    let since = session.known_usd_after(then, &seen.context.settings.prices);
    CapUse { spent: used.spent - since, ..used }
}
