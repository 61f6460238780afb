//! The budget block of tab 4: the week's allowance, economy, the caps, and the last thing that they did.

use ratatui::style::Stylize;

use super::Scene;
use super::sheet::Sheet;
use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::CapUse;
use crate::model::settings::budget::{CapScope, Unit};
use crate::text::clock_minutes;
use crate::view::budget::{self, Spent};

pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let (lang, now) = (scene.lang, scene.now);
    if let Some(allowance) = Allowance::at(scene.limits, scene.session.and_then(|session| session.model()), now) {
        sheet.field(lang.pick("Margen", "Allowance"), [budget::allowance(&allowance, lang).into()]);
    }
    let rows = budget::standing(&scene.settings.budget, scene.limits, &spent(scene), true, lang, now);
    if rows.is_empty() {
        return;
    }
    sheet.heading(lang.pick("Presupuesto", "Budget"));
    rows.into_iter().for_each(|(label, value)| sheet.field(label, [value.into()]));
    if let Some((session, (at, action))) = scene.session.and_then(|session| Some((session, session.budget.0.last()?))) {
        sheet.hang(format!("{} ", clock_minutes(*at)).dim(), [budget::action(action, session, lang).yellow()]);
    }
}

/// A live session's card has every figure. One that has ended has only its cost.
fn spent(scene: &Scene) -> Spent {
    let mut uses = scene.card.map(|card| card.caps.clone()).unwrap_or_default();
    let Some(session) = scene.session else { return Spent { uses, own_cap: None } };
    for cap in session.budget.caps(&scene.settings.budget, CapScope::Session) {
        if let (Unit::Dollars, Some(cost)) = (cap.unit, session.cost(&scene.settings.prices)) {
            uses.push(session.budget.lifted(CapUse::new(CapScope::Session, cap, cost.usd), "", 0));
        }
    }
    Spent { uses, own_cap: session.budget.own_cap() }
}
