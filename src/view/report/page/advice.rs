//! The section with what `pw advise` says.

use std::ops::RangeInclusive;

use chrono::NaiveDate;
use maud::{Markup, html};

use super::long_date;
use super::parts::card;
use crate::model::advice::Advice;
use crate::text::{money, number};
use crate::view::advice::{estimate, notes, sentences};
use crate::view::report::Look;

/// The advice, and what it is of.
pub struct Advised<'a> {
    pub advice: &'a Advice,
    pub days: RangeInclusive<NaiveDate>,
    /// Gives the same in a terminal.
    pub command: String,
    /// `CLAUDE_CONFIG_DIR` chose the account, so the command needs it too.
    pub is_of_named_account: bool,
}

pub fn section(advised: &Advised, look: &Look) -> Markup {
    let advice = advised.advice;
    let (lang, saved, spent) = (look.lang, advice.avoidable_usd(), money(advice.recorded.usd, look.lang));
    let [first, last] = [advised.days.start(), advised.days.end()].map(|day| long_date(*day, lang));
    let days = if first == last {
        tr!(lang, "el {first}", "on {first}")
    } else {
        tr!(lang, "del {first} al {last}", "from {first} to {last}")
    };
    let lead = match advice.recorded.usd > 0.0 {
        true => tr!(
            lang,
            "Lo hecho {days}, que costó {spent}, repetido con otros ajustes.",
            "The work {days}, which cost {spent}, replayed under other settings."
        ),
        false => String::new(),
    };
    let saving = |usd| format!("≈ −{}", estimate(usd, lang));
    let body = html! {
        ul.advice {
            @for sentence in sentences(advice, lang) {
                li { h3 { (sentence.title) } b { (saving(sentence.saves_usd)) } p { (sentence.detail) } }
            }
            @if saved > 0.0 {
                li {
                    h3 { (lang.pick("Ahorro con todos los ajustes", "Saved with all the settings")) }
                    b { (saving(saved)) }
                }
            }
        }
        ul { @for note in notes(advice, lang) { li { small { (note) } } } }
        @if advice.recorded.usd > 0.0 {
            p.command {
                small {
                    (lang.pick("Lo mismo en un terminal, y cómo seguir los consejos", "The same in a terminal, and how to follow the advice"))
                    @if advised.is_of_named_account { (lang.pick(", con el mismo CLAUDE_CONFIG_DIR", ", with the same CLAUDE_CONFIG_DIR")) }
                    ": "
                }
                code { (advised.command) }
            }
        }
        @if advice.thresholds_matter() {
            details {
                summary { (lang.pick("Tabla de umbrales", "Table of thresholds")) }
                table {
                    thead {
                        tr {
                            @for heading in lang.pick(["Compactar en", "Compactaciones", "≈ Coste"], ["Compact at", "Compactions", "≈ Cost"]) {
                                th { (heading) }
                            }
                        }
                    }
                    tbody {
                        @for row in &advice.thresholds {
                            tr { td { (number(row.tokens, lang)) } td { (look.count(row.outcome.compactions)) } td { (money(row.outcome.usd, lang)) } }
                        }
                    }
                }
            }
        }
    };
    card("advice", lang.pick("Consejos", "Advice"), &lead, body)
}
