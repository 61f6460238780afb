//! The parts about money: the cost, the cache and what it will cost to write again, economy, and a cap that is near.

use ratatui::style::Style;
use ratatui::text::Span;

use super::colours::{ORANGE, RED, YELLOW};
use super::part::{BOTTOM_FIRST, Part, Slot, TOP, Wordings, part, worded};
use super::{Facts, headline};
use crate::model::live::slash::Tab;
use crate::model::saving::keeper::Intent;
use crate::model::settings::budget::CapScope;
use crate::text::{UNKNOWN, estimated, minutes, money, percent};
use crate::view::budget::spent_of;

/// An account without limits has its cost for a headline instead.
pub fn cost(facts: &Facts) -> Option<Part> {
    let cost = facts.card?.cost.filter(|_| !facts.pays_by_use())?;
    part(Slot::Cost, TOP, [Span::raw(headline::cost(Some(cost), facts.lang))])
}

/// A cold one comes without its price.
pub fn briefest_cache(facts: &Facts) -> Option<Part> {
    if !is_cache_cold(facts) {
        let [brief, _] = cache(facts);
        return brief;
    }
    let cold = facts.lang.pick("caché fría", "cache cold");
    part(Slot::Cache, BOTTOM_FIRST, [Span::styled(cold, Style::new().fg(ORANGE))])
}

pub fn is_cache_cold(facts: &Facts) -> bool {
    facts.card.is_some_and(|card| card.is_cache_cold(facts.now))
}

/// What is left of the cache. A cold one comes with the cost of the next request, which writes it again.
pub fn cache(facts: &Facts) -> Wordings {
    let lang = facts.lang;
    if is_cache_cold(facts) {
        let [brief, _, full] = cold_cache_words(facts);
        let words = [brief, full];
        return worded(Slot::Cache, BOTTOM_FIRST, Style::new().fg(ORANGE), Some(words));
    }
    let left = cache_left(facts);
    let is_kept = facts.card.is_some_and(|card| !matches!(card.keeper, Intent::Off | Intent::Unavailable));
    let keeper = if is_kept { [" ↻", lang.pick(" ↻ guardián activo", " ↻ keeper on")] } else { ["", ""] };
    let words = keeper.map(|keeper| tr!(lang, "caché {left}{keeper}", "cache {left}{keeper}"));
    worded(Slot::Cache, BOTTOM_FIRST, Style::new(), Some(words))
}

/// Between the brief wording and the full one.
pub fn cold_cache_and_its_tab(facts: &Facts) -> Option<Part> {
    let [_, pointing, _] = is_cache_cold(facts).then(|| cold_cache_words(facts))?;
    part(Slot::Cache, BOTTOM_FIRST, [Span::styled(pointing, Style::new().fg(ORANGE))])
}

/// All but the briefest point to the tab that prices the ways on.
fn cold_cache_words(facts: &Facts) -> [String; 3] {
    let (lang, tab) = (facts.lang, Tab::Context.key());
    let (cold, pointer) = (lang.pick("caché fría", "cache cold"), tr!(lang, "(pestaña {tab})", "(tab {tab})"));
    match facts.card.and_then(|card| card.rewrite_usd).map(|usd| estimated(money(usd, lang))) {
        Some(usd) => [
            format!("{cold} {usd}"),
            format!("{cold} {usd} {pointer}"),
            tr!(lang, "{cold}: la próxima petición {usd} {pointer}", "{cold}: next request {usd} {pointer}"),
        ],
        None => [cold.to_owned(), format!("{cold} {pointer}"), format!("{cold} {pointer}")],
    }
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
