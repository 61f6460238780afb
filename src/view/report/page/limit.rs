//! The chart of the week's limit filling up, and what used it.

use chrono::Timelike;
use maud::{Markup, html};

use super::parts::{GREY, bar_name, wide_card};
use crate::model::report::limit::LimitReport;
use crate::model::{HOUR, Millis};
use crate::text::weekday;
use crate::view::limit::words;
use crate::view::report::Look;

const COLUMN: Millis = 2 * HOUR;
const MOST_ROWS: usize = 8;
const CONVERSATIONS: usize = 0;
const ELSEWHERE: usize = 1;

pub fn section(week: &LimitReport, look: &Look) -> Markup {
    let (lang, span) = (look.lang, week.span());
    let title = lang.pick("El límite semanal", "The weekly limit");
    let known_until = if week.is_present { look.now } else { week.period.last_read_at };
    let top = week.period.used.max(100.0);
    let starts = || span.clone().step_by(COLUMN as usize).enumerate();
    let columns = starts().count();
    let noons = starts().filter(|(_, start)| (11..13).contains(&(look.local)(*start).hour()));
    let rows = words::rows(week, look.titles, MOST_ROWS, lang);
    let longest = rows.iter().map(|(.., points)| *points).fold(f64::MIN_POSITIVE, f64::max);
    let legend = [
        (CONVERSATIONS, lang.pick("Conversaciones", "Conversations")),
        (ELSEWHERE, lang.pick("Fuera", "Elsewhere")),
        (GREY, lang.pick("Antes de que pw mirara", "Before pw was watching")),
    ];
    let colour_of = |name: &str, project: &str| match project {
        "" if name == words::elsewhere(lang) => ELSEWHERE,
        "" => GREY,
        _ => CONVERSATIONS,
    };
    let body = html! {
        .pair {
            div {
                .plot {
                    @for percent in [0.0, 25.0, 50.0, 75.0, 100.0] {
                        div style=(format!("bottom:{:.2}%", percent / top * 100.0)) { span { (percent) "%" } }
                    }
                    svg viewBox=(format!("0 0 {columns} 100")) preserveAspectRatio="none" role="img" aria-label=(title) {
                        @for (column, start) in starts().take_while(|(_, start)| *start <= known_until) {
                            @for (colour, below, points) in stack(week, start + COLUMN) {
                                rect class={ "c" (colour) } x=(column) width="0.85"
                                    y=(format!("{:.2}", 100.0 - (below + points) / top * 100.0))
                                    height=(format!("{:.2}", points / top * 100.0)) {}
                            }
                        }
                    }
                    @for (column, noon) in noons {
                        span style=(format!("left:{:.2}%", (column as f64 + 0.5) / columns as f64 * 100.0)) { (weekday(&(look.local)(noon), lang)) }
                    }
                }
                ul.legend { @for (colour, name) in legend { li class={ "c" (colour) } { (name) } } }
            }
            div {
                ul.bars {
                    @for (name, project, points) in &rows {
                        li class={ "c" (colour_of(name, project)) } {
                            (bar_name(name, project))
                            b { (words::points(*points, lang)) }
                            small { (lang.pick("ptos.", "pts")) }
                            div { i style=(format!("width:{:.1}%", points / longest * 100.0)) {} }
                        }
                    }
                }
                @if let Some(parts) = words::parts(week, lang) { p.lead { (parts) } }
            }
        }
    };
    let whole = lang.pick("De toda la cuenta.", "Of the whole account.");
    let lead = format!(
        "{}. {whole} {}",
        words::headline(week, lang, look.now),
        words::findings(week, lang, look.now).join(" ")
    );
    wide_card("limit", title, &lead, body)
}

/// A column's pieces from the bottom up: the colour, the points below it, and its own.
fn stack(week: &LimitReport, at: Millis) -> Vec<(usize, f64, f64)> {
    let Some(level) = week.level_at(at) else { return Vec::new() };
    let unseen = week.period.unseen;
    let pieces = [
        (GREY, 0.0, unseen),
        (ELSEWHERE, unseen, level.elsewhere),
        (CONVERSATIONS, unseen + level.elsewhere, level.conversations),
    ];
    pieces.into_iter().filter(|(.., points)| *points > 0.0).collect()
}
