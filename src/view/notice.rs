//! What the user is told when they are looking elsewhere. None starts with text of a session's, which a
//! `notify_command` could take for an option.

pub mod ways;

use super::sessions::waiting_reason;
use crate::model::Millis;
use crate::model::books::timeline::Miss;
use crate::model::limits::{Reading, Window};
use crate::model::live::card::Card;
use crate::text::{Lang, cut, moment, money, number, one_line, percent};

pub fn waits(card: &Card, lang: Lang) -> String {
    let name = cut(&one_line(card.name()), 40);
    let reason =
        card.waiting_for.as_deref().map(|reason| format!(": {}", waiting_reason(reason, lang))).unwrap_or_default();
    tr!(lang, "La sesión de {name} te espera{reason}", "The session in {name} waits for you{reason}")
}

pub fn has_finished(card: &Card, lang: Lang) -> String {
    let name = cut(&one_line(card.name()), 40);
    tr!(lang, "La sesión de {name} ha terminado su turno", "The session in {name} has finished its turn")
}

pub fn expensive_miss(miss: &Miss, usd: f64, lang: Lang) -> String {
    let (cause, remedy, tokens, usd) =
        (miss.name(lang), miss.reason.remedy(lang), number(miss.tokens, lang), money(usd, lang));
    tr!(
        lang,
        "Caché perdida ({cause}): {tokens} tokens reescritos, {usd}. {remedy}",
        "Cache miss ({cause}): {tokens} tokens written again, {usd}. {remedy}"
    )
}

pub fn lines_skipped(count: usize, lang: Lang) -> String {
    tr!(
        lang,
        "Puede que falte gasto: hay líneas de la transcripción dañadas o demasiado largas ({count})",
        "Some spend may be missing: lines of the transcript are damaged or too long ({count})"
    )
}

pub fn limit_passed(reading: &Reading, lang: Lang, now: Millis) -> String {
    let limit = match &reading.window {
        Window::FiveHours => tr!(lang, "Límite de 5 horas", "5-hour limit"),
        Window::Week => tr!(lang, "Límite semanal", "Weekly limit"),
        Window::ModelWeek(model) => tr!(lang, "Límite semanal de {model}", "Weekly limit of {model}"),
    };
    let renewal = reading.resets_at.map(|at| tr!(lang, "; se renueva {}", "; renews {}", moment(at, now, lang)));
    tr!(lang, "{limit}: {} usado{}", "{limit}: {} used{}", percent(reading.percent), renewal.unwrap_or_default())
}
