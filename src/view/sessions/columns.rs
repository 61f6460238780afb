//! What each column of the list says, and how much it matters.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::waiting_reason;
use crate::model::Millis;
use crate::model::live::card::{Card, ListedSession, State};
use crate::model::pricing::prices::short_name;
use crate::text::{Lang, UNKNOWN, duration, minutes, number, number_or_unknown, one_line};
use crate::view::band::{GREEN, ORANGE, RED, YELLOW, context_colour, cost};
use crate::view::table::Column;

/// From left to right.
pub fn all(sessions: &[ListedSession], lang: Lang, now: Millis) -> Vec<Column> {
    let figures = |rank, [es, en]: [&str; 2], cell: &dyn Fn(&Card) -> Span<'static>| {
        Column::figure(lang.pick(es, en), sessions.iter().map(|one| cell(&one.card))).rank(rank)
    };
    let words = |rank, [es, en]: [&str; 2], cell: &dyn Fn(&ListedSession) -> Span<'static>| {
        Column::text(lang.pick(es, en), sessions.iter().map(cell)).rank(rank)
    };
    let or_unknown = |text: Option<&str>| Span::raw(text.map_or_else(|| UNKNOWN.to_owned(), one_line));
    let read_only = |card: &Card| if card.read_only { lang.pick("solo lectura", "read-only") } else { "" }.dim();
    let title = || words(2, ["Título", "Title"], &|one| or_unknown(one.card.title.as_deref()));
    let state = || words(1, ["Estado", "State"], &|one| state(one, lang));
    vec![
        words(0, ["Proyecto", "Project"], &|one| one_line(one.card.name()).into()).within(10, 24),
        title().within(28, 48).or_briefly(7, title().within(16, 48)),
        state().within(42, 64).or_briefly(7, state().within(20, 64)),
        figures(3, ["Desde", "For"], &|card| time_in_state(card, now).into()),
        words(4, ["Ventana", "Window"], &|one| or_unknown(one.window.as_deref())).within(8, 20),
        words(6, ["Modelo", "Model"], &|one| or_unknown(one.card.model.as_deref().map(short_name).as_deref()))
            .within(10, 16),
        figures(6, ["Contexto", "Context"], &|card| context(card, lang)),
        figures(5, ["Coste", "Cost"], &|card| cost(card.cost, lang).into()),
        figures(8, ["Tokens nuevos", "New tokens"], &|card| number(card.new_tokens, lang).into()),
        figures(10, ["Agentes", "Agents"], &|card| number(card.running_agents as u64, lang).into()),
        figures(9, ["Caché", "Cache"], &|card| cache(card, lang, now)),
        words(11, ["Paso", "Step"], &|one| or_unknown(one.card.step.as_deref())).within(14, usize::MAX),
        words(12, ["", ""], &|one| read_only(&one.card)).within(12, 12),
    ]
}

pub fn state(ListedSession { card, awaited, .. }: &ListedSession, lang: Lang) -> Span<'static> {
    let reason = card.waiting_for.as_deref().map(|reason| waiting_reason(reason, lang));
    let awaited: Vec<String> = reason.into_iter().chain(awaited.as_deref().map(one_line)).collect();
    match card.state {
        State::Waiting if awaited.is_empty() => lang.pick("espera", "waiting").fg(ORANGE).bold(),
        State::Waiting => tr!(lang, "espera: {}", "waits: {}", awaited.join(" · ")).fg(ORANGE).bold(),
        State::Working => lang.pick("trabajando", "working").fg(YELLOW),
        State::Idle if card.is_stopped => lang.pick("parada en un tope", "stopped at a cap").fg(RED).bold(),
        State::Idle if card.unseen => lang.pick("terminó, sin ver", "done, unseen").fg(GREEN).bold(),
        State::Idle => lang.pick("en reposo", "idle").dim(),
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
