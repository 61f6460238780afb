//! The account's whole budget, as `pw budget` and `/pw budget` show it.

use ratatui::style::Stylize;
use ratatui::text::Line;

use super::budget::{self, Spent};
use crate::model::Millis;
use crate::model::budget::allowance::Allowance;
use crate::model::budget::caps::CapUse;
use crate::model::limits::Limits;
use crate::model::live::card::Card;
use crate::model::settings::budget::{Budget, CapScope, Unit};
use crate::text::{Lang, UNKNOWN, money, pad_right};

const LABEL_CELLS: usize = 13;

pub struct Overview {
    pub budget: Budget,
    pub limits: Limits,
    pub allowance: Option<Allowance>,
    pub today_usd: Option<f64>,
    pub today_points: Option<f64>,
    /// Of the day, and of the session from which it was asked.
    pub spent: Spent,
    /// Those that are surely spent. A typed prompt lets its own session go on, and makes no cap less spent.
    pub spent_caps: Vec<CapUse>,
    /// The account's live sessions.
    pub sessions: Vec<Card>,
    /// Why a figure is unknown, or a cap cannot be enforced.
    pub problems: Vec<String>,
    pub now: Millis,
}

pub fn lines(overview: &Overview, lang: Lang) -> Vec<Line<'static>> {
    let Overview { budget, limits, spent, now, .. } = overview;
    let allowance = overview.allowance.as_ref().map(|allowance| budget::allowance(allowance, lang));
    let mut today =
        overview.today_usd.map(|usd| tr!(lang, "{} a precios de API", "{} at API prices", money(usd, lang)));
    // Work from before the first reading has no points, and none would read as free.
    if let (Some(today), Some(points)) = (&mut today, overview.today_points.filter(|points| *points > 0.0)) {
        today.push_str(&format!(" · ≈{}", budget::amount(points, Unit::Points, lang)));
    }
    let facts = [(lang.pick("Semana", "Week"), allowance), (lang.pick("Hoy", "Today"), today)];
    let facts = facts.map(|(label, value)| (label, value.unwrap_or_else(|| UNKNOWN.to_owned())));
    let mut lines = Vec::new();
    for (label, value) in facts.into_iter().chain(budget::standing(budget, limits, spent, false, lang, *now)) {
        lines.push(Line::from(vec![pad_right(label, LABEL_CELLS).dim(), value.into()]));
    }
    let notes: Vec<_> = overview.sessions.iter().filter_map(|card| budget::session_note(card, budget, lang)).collect();
    if !notes.is_empty() {
        lines.push(Line::default());
        lines.extend(notes.into_iter().map(|note| Line::from(note).yellow()));
    }
    lines
}

/// What `pw budget --check` prints.
pub fn spent_cap(used: CapUse, lang: Lang) -> String {
    let spent = budget::spent_of(used, lang);
    if used.scope == CapScope::Day {
        tr!(lang, "El tope del día está gastado: {spent}.", "The day's cap is spent: {spent}.")
    } else {
        tr!(lang, "El tope de la sesión está gastado: {spent}.", "The session's cap is spent: {spent}.")
    }
}
