//! What each column of the list says, and how much it matters.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::waiting_reason;
use crate::model::Millis;
use crate::model::card::{Card, State};
use crate::text::{Lang, UNKNOWN, duration, minutes, number, number_or_unknown, one_line};
use crate::view::band::{GREEN, ORANGE, YELLOW, context_colour};
use crate::view::table::Column;

/// From left to right.
pub fn all(cards: &[Card], lang: Lang, now: Millis) -> Vec<Column> {
    let figures = |rank, [es, en]: [&str; 2], cell: &dyn Fn(&Card) -> Span<'static>| {
        Column::figure(lang.pick(es, en), cards.iter().map(cell)).rank(rank)
    };
    let words = |rank, [es, en]: [&str; 2], cell: &dyn Fn(&Card) -> Span<'static>| {
        Column::text(lang.pick(es, en), cards.iter().map(cell)).rank(rank)
    };
    let read_only = |card: &Card| if card.read_only { lang.pick("solo lectura", "read-only") } else { "" }.dim();
    let step = |card: &Card| card.step.as_deref().map_or_else(|| UNKNOWN.to_owned(), one_line).into();
    vec![
        words(0, ["Proyecto", "Project"], &|card| one_line(card.name()).into()).within(12, 24),
        words(1, ["Estado", "State"], &|card| state(card, lang)).within(17, 32),
        figures(2, ["Desde", "For"], &|card| time_in_state(card, now).into()),
        figures(3, ["Contexto", "Context"], &|card| context(card, lang)),
        figures(4, ["Gasto", "Spend"], &|card| number(card.spend, lang).into()),
        figures(6, ["Agentes", "Agents"], &|card| number(card.running_agents as u64, lang).into()),
        figures(5, ["Caché", "Cache"], &|card| cache(card, lang, now)),
        words(7, ["Paso", "Step"], &step).within(14, usize::MAX),
        words(8, ["", ""], &read_only).within(12, 12),
    ]
}

pub fn state(card: &Card, lang: Lang) -> Span<'static> {
    match (card.state, card.waiting_for.as_deref().map(|reason| waiting_reason(reason, lang))) {
        (State::Waiting, Some(reason)) => tr!(lang, "espera: {reason}", "waits: {reason}").fg(ORANGE).bold(),
        (State::Waiting, None) => lang.pick("espera", "waiting").fg(ORANGE).bold(),
        (State::Working, _) => lang.pick("trabajando", "working").fg(YELLOW),
        (State::Idle, _) if card.unseen => lang.pick("terminó, sin ver", "done, unseen").fg(GREEN).bold(),
        (State::Idle, _) => lang.pick("en reposo", "idle").dim(),
    }
}

pub fn time_in_state(card: &Card, now: Millis) -> String {
    if card.since > 0 { duration(now.saturating_sub(card.since)) } else { UNKNOWN.to_owned() }
}

fn context(card: &Card, lang: Lang) -> Span<'static> {
    let colour = card.context.zip(card.window).map(|(tokens, window)| context_colour(tokens, window));
    Span::styled(number_or_unknown(card.context, lang), Style { fg: colour, ..Style::new() })
}

fn cache(card: &Card, lang: Lang, now: Millis) -> Span<'static> {
    match card.cache_left(now) {
        None => UNKNOWN.into(),
        Some(0) => lang.pick("caducada", "expired").dim(),
        Some(left) => minutes(left).into(),
    }
}
