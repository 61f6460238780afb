//! Gathering where the budget stands, and giving one conversation a cap of its own.

use anyhow::{Error, Result, ensure};

use super::budget::count_today;
use super::limit::count_points;
use crate::model::Millis;
use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::CapUse;
use crate::model::budget::day::start_of_day;
use crate::model::limits::Window;
use crate::model::limits::counted::Spender;
use crate::model::live::card::Card;
use crate::model::settings::budget::{Amount, CapScope, Unit, parse_cap};
use crate::store::context::Context;
use crate::store::live::{InboxMessage, LiveSessionDir};
use crate::store::{live, readings, shared};
use crate::view::budget::{self as words, Spent};
use crate::view::budget_overview::Overview;

/// `card` is the session from which it is asked.
pub fn overview(context: &Context, card: Option<Card>, now: Millis) -> Overview {
    let (paths, lang, budget) = (&context.paths, context.lang, context.settings.budget.clone());
    let (account, mut problems) = (paths.account(), Vec::new());
    let card = card.filter(|card| card.account == account);
    let today_usd = match count_today(context).and_then(|usd| count_points(context).map(|()| usd)) {
        Ok(usd) => Some(usd),
        Err(error) => {
            problems.push(say!("no se puede contar el día: {error:#}", "the day cannot be counted: {error:#}"));
            None
        }
    };
    let (limits, counted) = (shared::limits(paths, &account).value, readings::counted_points(paths, &account).value);
    let points_of = |spender| counted.used(spender, [], &limits, &context.settings.prices, now);
    let today_points = points_of(Spender::Day(start_of_day(now)));
    let are_points_firm = today_points.is_some_and(|points| points.is_firm);

    let own_cap = card.as_ref().and_then(|card| card.own_cap);
    let mut uses = Vec::new();
    if let Some(card) = &card {
        let points = points_of(Spender::Conversation(&card.session_id)).map(|used| used.points);
        for cap in own_cap.map_or_else(|| budget.caps(CapScope::Session), |own| vec![own]) {
            let spent = if cap.unit == Unit::Points { points } else { card.cost.map(|cost| cost.usd) };
            let counted = spent.map(|spent| CapUse::new(CapScope::Session, cap, spent));
            uses.extend(as_the_session_has_it(card, CapScope::Session, cap).or(counted));
        }
    }
    for cap in budget.caps(CapScope::Day) {
        let spent = if cap.unit == Unit::Points { today_points.map(|used| used.points) } else { today_usd };
        let up_to = card.as_ref().and_then(|card| as_the_session_has_it(card, CapScope::Day, cap)?.up_to);
        uses.extend(spent.map(|spent| CapUse { up_to, ..CapUse::new(CapScope::Day, cap, spent) }));
    }

    let mut spent_caps = Vec::new();
    for used in uses.iter().filter(|used| used.is_past()) {
        if used.unit == Unit::Dollars || are_points_firm {
            spent_caps.push(CapUse { up_to: None, ..*used });
        } else {
            problems.push(words::points_are_not_firm(lang));
        }
    }
    if budget.has_caps_in_points(own_cap) && limits.standing(Window::Week, now).is_none() {
        problems.push(words::week_is_unknown(lang));
    }
    Overview {
        allowance: Allowance::at(&limits, card.as_ref().and_then(|card| card.model.as_deref()), now),
        today_usd,
        today_points: today_points.map(|used| used.points),
        spent: Spent { uses, own_cap },
        spent_caps,
        sessions: live::cards(paths).into_iter().filter(|card| card.account == account).collect(),
        budget,
        limits,
        problems,
        now,
    }
}

/// `None` until its bridge has read of this cap.
fn as_the_session_has_it(card: &Card, scope: CapScope, cap: Amount) -> Option<CapUse> {
    card.caps.iter().copied().find(|used| (used.scope, used.unit, used.cap) == (scope, cap.unit, cap.value))
}

/// Carries out `/pw cap`. With nothing typed, it says which cap the conversation has.
pub fn set_own(context: &Context, card: &Card, typed: &str) -> Result<String> {
    let (budget, lang) = (&context.settings.budget, context.lang);
    if typed.is_empty() {
        return Ok(words::conversations_cap(budget, &Spent { uses: card.caps.clone(), own_cap: card.own_cap }, lang));
    }
    let cap = parse_cap(typed).map_err(Error::msg)?;
    ensure!(
        card.can_stop.is_some(),
        say!(
            "esta sesión usa un pw anterior: escribe antes /reload-plugins en ella",
            "this session runs an older pw: type /reload-plugins there first"
        )
    );
    // Four decimals cannot be mistaken for thousands.
    let spelled = match cap {
        Some(Amount { value, unit: Unit::Dollars }) => format!("{value:.4}"),
        Some(Amount { value, unit: Unit::Points }) => format!("{value:.4}%"),
        None => "off".to_owned(),
    };
    LiveSessionDir::of(&context.paths, card.host).post(InboxMessage::Cap(spelled))?;
    Ok(words::own_cap_is_set(cap, budget, lang))
}
