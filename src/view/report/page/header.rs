//! The top of the page: what it was asked for, its main figures, and what they leave out.

use chrono::NaiveTime;
use maud::{Markup, html};

use super::long_date;
use crate::model::Millis;
use crate::model::report::cache::CacheReport;
use crate::model::report::{Report, Tally};
use crate::text::{Lang, one_line};
use crate::view::report::Look;
use crate::view::report::look::share;

/// What could not be counted.
#[derive(Clone, Copy)]
pub struct Skipped {
    pub lines: usize,
    pub files: usize,
    pub has_damaged_ledger: bool,
}

/// The dates that were asked for, then the `others`.
pub fn filters(times: &std::ops::Range<Millis>, others: &[String], look: &Look) -> Vec<String> {
    let lang = look.lang;
    // `edge` is where the times begin or end, and `inside` an instant of the first or last day.
    let moment = |edge: Millis, inside: Millis| {
        let (day, time) = (long_date((look.local)(inside).date(), lang), (look.local)(edge).time());
        if time == NaiveTime::MIN { day } else { format!("{day}, {}", time.format("%H:%M")) }
    };
    let mut filters = Vec::new();
    if times.start > 0 {
        filters.push(tr!(lang, "desde el {}", "since {}", moment(times.start, times.start)));
    }
    if times.end != Millis::MAX {
        filters.push(tr!(lang, "hasta el {}", "until {}", moment(times.end, times.end - 1)));
    }
    filters.extend(others.iter().map(|filter| one_line(filter)));
    filters
}

pub fn headline(days: &Report, sessions: usize, cache: &CacheReport, look: &Look) -> Markup {
    let (lang, total) = (look.lang, days.total.amount);
    let daily = total.cost.part(total.cost.or_zero() / days.rows.len().max(1) as f64);
    let figures = [
        (look.cost(total.cost), lang.pick("a precios de la API", "at API prices")),
        (look.cost(daily), lang.pick("por día de uso", "per day of use")),
        (look.count(sessions), lang.pick("conversaciones", "conversations")),
        (look.rounded(total.tokens()), lang.pick("tokens, con la caché leída", "tokens, with cache reads")),
        (share(cache.total.cost, total.cost), lang.pick("perdido en fallos de caché", "lost to cache misses")),
    ];
    html! { dl.headline { @for (figure, name) in figures { div { dt { (name) } dd { (figure) } } } } }
}

/// They name no file, since the page may be shared.
pub fn warnings(skipped: Skipped, total: &Tally, lang: Lang) -> Vec<String> {
    let mut warnings = Vec::new();
    let unpriced = one_line(&Vec::from_iter(total.unpriced()).join(", "));
    if !unpriced.is_empty() {
        warnings.push(tr!(
            lang,
            "No hay precio para {unpriced}: sus tokens cuentan, y su coste falta en cifras y gráficos.",
            "There is no price for {unpriced}: the tokens are counted, and the cost is missing from figures and charts."
        ));
    }
    let mut parts = Vec::new();
    if skipped.lines > 0 {
        let es = ["línea dañada o demasiado larga", "líneas dañadas o demasiado largas"];
        parts.push(lang.count(skipped.lines, es, ["damaged or overlong line", "damaged or overlong lines"]));
    }
    if skipped.files > 0 {
        parts.push(lang.count(
            skipped.files,
            ["ruta ilegible", "rutas ilegibles"],
            ["unreadable path", "unreadable paths"],
        ));
    }
    if !parts.is_empty() {
        let parts = parts.join(lang.pick(" y ", " and "));
        warnings.push(tr!(
            lang,
            "Sin contar: {parts}. Las cifras pueden quedarse cortas.",
            "Skipped {parts}, so the figures may be too low."
        ));
    }
    if skipped.has_damaged_ledger {
        warnings.push(tr!(
            lang,
            "El libro de cuentas sufrió daños, y pueden faltar peticiones antiguas.",
            "The ledger was damaged, and old requests may be missing."
        ));
    }
    warnings
}
