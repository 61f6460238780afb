//! Gathering where the budget stands.

use super::budget::count_today;
use crate::model::Millis;
use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::CapUse;
use crate::model::live::card::Card;
use crate::model::settings::budget::{CapScope, Unit};
use crate::store::context::Context;
use crate::store::{live, shared};
use crate::view::budget::Spent;
use crate::view::budget_overview::Overview;

/// `card` is the session from which it is asked.
pub fn overview(context: &Context, card: Option<Card>, now: Millis) -> Overview {
    let (paths, budget) = (&context.paths, context.settings.budget.clone());
    let (account, mut problems) = (paths.account(), Vec::new());
    let card = card.filter(|card| card.account == account);
    let today_usd = match count_today(context) {
        Ok(usd) => Some(usd),
        Err(error) => {
            problems.push(say!("no se puede contar el día: {error:#}", "the day cannot be counted: {error:#}"));
            None
        }
    };
    let today_points = None;

    let own_cap = card.as_ref().and_then(|card| card.own_cap);
    let session_caps = own_cap.map_or_else(|| budget.caps(CapScope::Session), |own| vec![own]);
    let mut uses = Vec::new();
    for (scope, caps) in [(CapScope::Session, session_caps), (CapScope::Day, budget.caps(CapScope::Day))] {
        for cap in caps {
            let spent = match (scope, cap.unit) {
                (CapScope::Day, Unit::Dollars) => today_usd,
                (CapScope::Day, Unit::Points) => today_points,
                (_, Unit::Dollars) => card.as_ref().and_then(|card| card.cost).map(|cost| cost.usd),
                (_, Unit::Points) => None,
            };
            let is_same = |used: &&CapUse| (used.scope, used.unit, used.cap) == (scope, cap.unit, cap.value);
            let in_session = card.as_ref().and_then(|card| card.caps.iter().find(is_same)).copied();
            let counted = spent.map(|spent| CapUse::new(scope, cap, spent));
            uses.extend(match (in_session, counted) {
                (Some(known), Some(counted)) if scope == CapScope::Day => {
                    Some(CapUse { up_to: known.up_to, ..counted })
                }
                _ => in_session.or(counted),
            });
        }
    }

    let limits = shared::limits(paths, &account).value;
    let allowance = Allowance::at(&limits, now);
    let sessions = live::cards(paths).into_iter().filter(|card| card.account == account).collect();
    let spent = Spent { uses, own_cap };
    Overview { budget, limits, allowance, today_usd, today_points, spent, sessions, problems, now }
}
