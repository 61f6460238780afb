//! The section with what `pw advise` says.

use maud::{Markup, html};

use super::long_date;
use super::parts::card;
use crate::model::advice::Advice;
use crate::text::{money, number};
use crate::view::advice::{estimate, notes, sentences};
use crate::view::report::Look;

pub fn section(advice: &Advice, look: &Look) -> Markup {
    let (lang, saved) = (look.lang, advice.avoidable_usd());
    let (since, spent) = (long_date((look.local)(advice.times.start).date(), lang), money(advice.recorded.usd, lang));
    let lead = match advice.recorded.usd > 0.0 {
        true => tr!(
            lang,
            "Lo hecho desde el {since}, que costó {spent}, repetido con otros ajustes.",
            "The work since {since}, which cost {spent}, replayed under other settings."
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
                    p { code { "pw advise" } (lang.pick(" dice cómo cambiarlos.", " says how to change them.")) }
                }
            }
        }
        ul { @for note in notes(advice, lang) { li { small { (note) } } } }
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
