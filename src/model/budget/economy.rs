//! Economy: when an account is in it, and how it makes an agent cheaper.

use crate::model::Millis;
use crate::model::limits::{EconomyChoice, Limits, Standing, Window};
use crate::model::settings::budget::Budget;
use crate::model::settings::routes::{Choice, Column, Route, is_same_type};

/// The types that run on their parent's model and effort. Any other may name its own, which pw is not told.
const INHERITING: [&str; 3] = ["general-purpose", "Plan", "Explore"];

#[derive(Clone, Debug, PartialEq)]
pub struct Economy {
    /// `None` for until the user ends it.
    pub until: Option<Millis>,
    /// `None` if the user asked for it.
    pub limit: Option<Standing>,
}

impl Economy {
    pub fn at(budget: &Budget, limits: &Limits, now: Millis) -> Option<Self> {
        match limits.economy.filter(|choice| choice.holds_at(now)) {
            Some(EconomyChoice { is_on, until }) => is_on.then_some(Self { until, limit: None }),
            None => passed(budget, limits, now).map(|limit| Self { until: limit.resets_at, limit: Some(limit) }),
        }
    }
}

impl EconomyChoice {
    pub fn holds_at(self, now: Millis) -> bool {
        self.until.is_none_or(|until| now < until)
    }

    /// On lasts until the fuller limit renews. Off lasts until the one that would turn it on does.
    pub fn new(is_on: bool, budget: &Budget, limits: &Limits, now: Millis) -> Option<Self> {
        let fuller = standings(limits, now).max_by(|one, other| one.percent.total_cmp(&other.percent));
        match passed(budget, limits, now) {
            _ if is_on => Some(Self { is_on, until: fuller.and_then(|limit| limit.resets_at) }),
            limit => limit.map(|limit| Self { is_on, until: limit.resets_at.or(Some(now + limit.window.length())) }),
        }
    }
}

fn standings(limits: &Limits, now: Millis) -> impl Iterator<Item = Standing> {
    [Window::FiveHours, Window::Week].into_iter().filter_map(move |window| limits.standing(window, now))
}

/// Of the limits that are past `economy_at`, the last to renew.
fn passed(budget: &Budget, limits: &Limits, now: Millis) -> Option<Standing> {
    let mark = budget.economy_at?;
    standings(limits, now).filter(|limit| limits.has_reached(&limit.window, mark)).max_by_key(|limit| limit.resets_at)
}

/// An agent that is about to start. Each pair is a model and an effort.
#[derive(Clone, Copy, Debug, Default)]
pub struct AgentStart<'a> {
    pub agent_type: &'a str,
    pub asked: [Option<&'a str>; 2],
    pub parent: [Option<&'a str>; 2],
}

/// The user's own route, with each of economy's values that is sure to be no more expensive than what would run.
pub fn cheaper(own: Route, thrifty: Route, start: &AgentStart) -> Route {
    let inherits = INHERITING.iter().any(|kind| is_same_type(kind, start.agent_type));
    let choose = |column: Column, own: Choice, thrifty: Choice| {
        let rank = |name: &str| column.values().iter().rposition(|value| name.to_lowercase().contains(value));
        let index = column as usize;
        let usual = own.or(start.asked[index]).or(start.parent[index].filter(|_| inherits));
        // Against what is unknown, only the cheapest value is safe.
        thrifty.filter(|value| rank(value) < Some(usual.and_then(rank).unwrap_or(1))).or(own)
    };
    Route {
        model: choose(Column::Model, own.model, thrifty.model),
        effort: choose(Column::Effort, own.effort, thrifty.effort),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::HOUR;
    use crate::model::limits::Reading;

    fn week(percents: &[f64]) -> Limits {
        let mut limits = Limits::default();
        for percent in percents {
            limits.read(1, &Reading { window: Window::Week, percent: *percent, resets_at: Some(HOUR) });
        }
        limits
    }

    #[test]
    fn it_lasts_from_the_mark_until_the_renewal_unless_the_user_says_otherwise() {
        let budget = Budget { economy_at: Some(85.0), ..Budget::default() };
        let is_on = |limits: &Limits, now| Economy::at(&budget, limits, now).is_some();
        let series: [&[f64]; 5] = [&[], &[84.0], &[85.0], &[85.0, 84.0], &[90.0, 2.0]];
        assert_eq!(series.map(|percents| is_on(&week(percents), 2)), [false, false, true, true, false]);
        assert!(!is_on(&week(&[90.0]), HOUR));

        for (percent, wanted) in [(90.0, false), (10.0, true)] {
            let mut limits = week(&[percent]);
            limits.economy = EconomyChoice::new(wanted, &budget, &limits, 2);
            assert_eq!([2, HOUR].map(|now| is_on(&limits, now)), [wanted, false]);
        }
    }

    #[test]
    fn it_never_moves_an_agent_up() {
        let route = |model, effort| Route { model: Some(model), effort: Some(effort) };
        let (inherit, thrifty) = (Route::default(), route("sonnet", "medium"));
        let under =
            |agent_type, model| AgentStart { agent_type, asked: [None; 2], parent: [Some(model), Some("high")] };
        let on_opus = under("general-purpose", "claude-opus-5-5");

        assert_eq!(cheaper(inherit, thrifty, &on_opus), thrifty);
        assert_eq!(cheaper(route("haiku", "max"), thrifty, &on_opus), route("haiku", "medium"));
        assert_eq!(cheaper(inherit, thrifty, &AgentStart { asked: [Some("haiku"), Some("low")], ..on_opus }), inherit);
        assert_eq!(cheaper(inherit, thrifty, &under("Plan", "claude-haiku-5-5")).model, None);
        assert_eq!(cheaper(inherit, thrifty, &under("mine", "claude-opus-5-5")), inherit);
        assert_eq!(cheaper(inherit, route("haiku", "low"), &under("mine", "gateway")), route("haiku", "low"));
    }
}
