//! The parts about money: the cache and what it will cost to write again, economy, and a cap that is near.

use ratatui::style::Style;

use super::Facts;
use super::colours::{ORANGE, RED, YELLOW};
use super::parts::{BOTTOM, BOTTOM_FIRST, Slot, Wordings, worded};
use crate::model::saving::keeper::Intent;
use crate::model::settings::budget::CapScope;
use crate::text::{UNKNOWN, minutes, money, percent};
use crate::view::budget::spent_of;

pub fn is_cache_cold(facts: &Facts) -> bool {
    facts.card.is_some_and(|card| card.is_cache_cold(facts.now))
}

/// What is left of the cache. A cold one comes with the cost of the next request, which writes it again.
pub fn cache(facts: &Facts) -> Wordings {
    let lang = facts.lang;
    if is_cache_cold(facts) {
        let cold = lang.pick("caché fría", "cache cold");
        let words = match facts.card.and_then(|card| card.rewrite_usd).map(|usd| money(usd, lang)) {
            Some(usd) => [
                format!("{cold} ≈{usd}"),
                tr!(lang, "{cold}: la próxima petición ≈{usd}", "{cold}: next request ≈{usd}"),
            ],
            None => [cold; 2].map(str::to_owned),
        };
        return worded(Slot::Cache, BOTTOM_FIRST, Style::new().fg(ORANGE), Some(words));
    }
    let left = cache_left(facts);
    let is_kept = facts.card.is_some_and(|card| !matches!(card.keeper, Intent::Off | Intent::Unavailable));
    let keeper = if is_kept { [" ↻", lang.pick(" ↻ guardián activo", " ↻ keeper on")] } else { ["", ""] };
    let words = keeper.map(|keeper| tr!(lang, "caché {left}{keeper}", "cache {left}{keeper}"));
    worded(Slot::Cache, BOTTOM, Style::new(), Some(words))
}

pub fn cache_left(facts: &Facts) -> String {
    match facts.card.and_then(|card| Some((card.cache_left(facts.now)?, card.has_switched_model))) {
        None => UNKNOWN.to_owned(),
        Some((_, true)) => tr!(facts.lang, "fría", "cold"),
        Some((0, _)) => tr!(facts.lang, "caducada", "expired"),
        Some((left, _)) => minutes(left),
    }
}

pub fn economy(facts: &Facts) -> Wordings {
    let words = facts.lang.pick(["ahorro", "modo ahorro"], ["economy", "economy on"]).map(str::to_owned);
    let is_on = facts.card.is_some_and(|card| card.in_economy);
    worded(Slot::Economy, BOTTOM_FIRST, Style::new().fg(YELLOW).bold(), is_on.then_some(words))
}

pub fn cap(facts: &Facts) -> Wordings {
    let Some(cap) = facts.card.and_then(|card| card.near_cap) else { return [None, None] };
    let lang = facts.lang;
    let name = match cap.scope {
        CapScope::Agent => lang.pick("tope por agente", "agent cap"),
        CapScope::Session => lang.pick("tope de sesión", "session cap"),
        CapScope::Day => lang.pick("tope diario", "day cap"),
    };
    let (is_stopped, spent) = (facts.card.is_some_and(|card| card.is_stopped), spent_of(cap, lang));
    let words = if is_stopped {
        [tr!(lang, "parada", "stopped"), tr!(lang, "parada en el {name}: {spent}", "stopped at the {name}: {spent}")]
    } else {
        let share = percent(cap.share_in_force() * 100.0);
        [tr!(lang, "tope {share}", "cap {share}"), format!("{name}: {spent}")]
    };
    let colour = if cap.holds_work_back() { RED } else { ORANGE };
    worded(Slot::Cap, BOTTOM_FIRST, Style::new().fg(colour).bold(), Some(words))
}
