//! The budget block of tab 4: the week's allowance, economy, the caps, and the last thing that they did.

use ratatui::style::Stylize;

use super::Scene;
use super::sheet::Sheet;
use crate::model::budget::allowance::Allowance;
use crate::text::clock_minutes;
use crate::view::budget::{self, Spent};

pub fn write(sheet: &mut Sheet, scene: &Scene) {
    let (lang, now) = (scene.lang, scene.now);
    if let Some(allowance) = Allowance::at(scene.limits, now) {
        sheet.field(lang.pick("Margen", "Allowance"), [budget::allowance(&allowance, lang).into()]);
    }
    let session = scene.session.and_then(|session| Some(session.cost(&scene.settings.prices)?.usd));
    let spent = Spent { session, day: scene.card.and_then(|card| card.today_usd) };
    let rows = budget::standing(&scene.settings.budget, scene.limits, spent, true, lang, now);
    if rows.is_empty() {
        return;
    }
    sheet.heading(lang.pick("Presupuesto", "Budget"));
    rows.into_iter().for_each(|(label, value)| sheet.field(label, [value.into()]));
    if let Some((session, (at, action))) = scene.session.and_then(|session| Some((session, session.budget.0.last()?))) {
        sheet.hang(format!("{} ", clock_minutes(*at)).dim(), [budget::action(action, session, lang).yellow()]);
    }
}
