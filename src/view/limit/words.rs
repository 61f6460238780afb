//! The sentences about a limit, for the terminal, the page and the warning.

use std::collections::HashMap;

use crate::model::Millis;
use crate::model::limits::Window;
use crate::model::limits::fit::{ENOUGH_POINTS, Estimate};
use crate::model::limits::work::FAMILIES;
use crate::model::report::last_part;
use crate::model::report::limit::{ConversationPoints, LONG_CONTEXT, LimitReport};
use crate::text::{Lang, cut, date_and_time, estimated, moment, money, number, one_line, percent};

/// To a tenth, and never nothing for what is something.
pub fn points(points: f64, lang: Lang) -> String {
    let figure = if points > 0.0 && points < 0.05 { "<0.1".to_owned() } else { format!("{:.1}", points.max(0.0)) };
    figure.replace('.', lang.pick(",", "."))
}

/// `≈21.3 points of this week`
pub fn of_this_week(used: f64, lang: Lang) -> String {
    tr!(lang, "{} puntos de esta semana", "{} points of this week", estimated(points(used, lang)))
}

pub fn name(window: &Window, lang: Lang) -> String {
    match window {
        Window::FiveHours => tr!(lang, "5 horas", "5 hours"),
        Window::Week => tr!(lang, "Semana", "Week"),
        Window::ModelWeek(model) => tr!(lang, "Semana de {}", "Week of {}", one_line(model)),
    }
}

/// `Week 62% used · renews Fri 9, 22:00 · at this pace it runs out Thu 8, 14:00`
pub fn headline(report: &LimitReport, lang: Lang, now: Millis) -> String {
    let (name, used) = (name(&report.window, lang), percent(report.period.used));
    let mut parts = vec![tr!(lang, "{name}: {used} usado", "{name} {used} used")];
    if report.is_present {
        let renewal = report.period.resets_at.map(|at| moment(at, now, lang));
        parts.extend(renewal.map(|when| tr!(lang, "se renueva {when}", "renews {when}")));
        let runs_out = report.runs_out_at.map(|at| moment(at, now, lang));
        parts.extend(runs_out.map(|when| tr!(lang, "a este ritmo se agota {when}", "at this pace it runs out {when}")));
    } else {
        let when = date_and_time(report.period.last_read_at);
        parts.push(tr!(lang, "ya renovado; última lectura: {when}", "since renewed; last read {when}"));
    }
    parts.join(" · ")
}

/// What a point buys, how the limit weighs work, and how sure that is.
pub fn findings(report: &LimitReport, lang: Lang, now: Millis) -> Vec<String> {
    let mut sentences = Vec::from_iter(worth(report, lang));
    sentences.push(reading_weight(report, lang));
    for (family, weight) in report.fit.families.iter().filter(|(_, weight)| !holds_one(weight)) {
        let label = |family: usize| match FAMILIES[family] {
            "other" => lang.pick("otros modelos", "other models"),
            name => name,
        };
        let (family, main, weight) = (label(*family), label(report.fit.main_family), times(weight, lang));
        sentences.push(tr!(
            lang,
            "Frente a {main}, un dólar de {family} pesa {weight}.",
            "Against {main}, a dollar of {family} weighs {weight}."
        ));
    }
    if let Some(shift) = report.fit.shift {
        let (since, change) = (date_and_time(shift.at), percent((shift.factor.recip() - 1.0).abs() * 100.0));
        let way = if shift.factor > 1.0 { lang.pick("menos", "less") } else { lang.pick("más", "more") };
        sentences.push(tr!(
            lang,
            "Desde {since}, más o menos, un punto rinde ≈{change} {way} que antes.",
            "Since about {since}, a point buys ≈{change} {way} than before."
        ));
    }
    if let Some(before) = report.period.fell_from {
        let (when, before) = (moment(report.period.first_read_at, now, lang), percent(before));
        sentences.push(tr!(
            lang,
            "La cifra bajó del {before} antes de tiempo ({when}), y se cuenta desde entonces.",
            "The figure fell from {before} ahead of time ({when}), and is counted from then."
        ));
    }
    if report.has_unpriced {
        sentences.push(tr!(
            lang,
            "Un modelo no tiene precio, así que su parte es más dudosa.",
            "A model has no price, so its share is less sure."
        ));
    }
    sentences
}

fn worth(report: &LimitReport, lang: Lang) -> Option<String> {
    let usd = money(report.usd_per_point?, lang);
    let when = match (&report.window, report.is_present) {
        (Window::FiveHours, _) => lang.pick("las 5 horas anteriores", "the 5 hours before"),
        (_, true) => lang.pick("la semana pasada", "last week"),
        (_, false) => lang.pick("la semana anterior", "the week before"),
    };
    let before = report.usd_per_point_before.map(|usd| format!("; {when} ≈{}", money(usd, lang))).unwrap_or_default();
    Some(tr!(lang, "Un punto rinde ≈{usd} de trabajo{before}.", "A point buys ≈{usd} of work{before}."))
}

fn reading_weight(report: &LimitReport, lang: Lang) -> String {
    let Some(read) = &report.fit.read else {
        let seen = report.fit.evidence as u64;
        return if report.fit.evidence < ENOUGH_POINTS {
            tr!(
                lang,
                "Aún hay pocos datos ({seen} de {ENOUGH_POINTS} puntos): el reparto sigue los precios de API y es aproximado.",
                "There is little to go on yet ({seen} of {ENOUGH_POINTS} points), so the shares follow API prices and are rough."
            )
        } else {
            tr!(
                lang,
                "Este trabajo no deja ver cuánto pesa releer: el reparto sigue los precios de API.",
                "This work does not show what re-reading weighs, so the shares follow API prices."
            )
        };
    };
    let weight = times(read, lang);
    if report.fit.are_reads_nearly_free() {
        tr!(
            lang,
            "Releer sale casi gratis: {weight} su precio. Compactar ahorra dólares, pero poco límite.",
            "Re-reading is nearly free: {weight} its price. Compacting saves dollars, but little of the limit."
        )
    } else if holds_one(read) {
        tr!(
            lang,
            "Releer pesa más o menos como su precio: {weight}.",
            "Re-reading weighs about as its price does: {weight}."
        )
    } else {
        tr!(lang, "Releer pesa {weight} su precio.", "Re-reading weighs {weight} its price.")
    }
}

fn holds_one(weight: &Estimate) -> bool {
    (weight.low..=weight.high).contains(&1.0)
}

/// `≈0.40× (0.31 to 0.52)`
fn times(weight: &Estimate, lang: Lang) -> String {
    let decimals = if weight.high < 3.0 { 2 } else { 1 };
    let [value, low, high] =
        [weight.value, weight.low, weight.high].map(|n| format!("{n:.decimals$}").replace('.', lang.pick(",", ".")));
    tr!(lang, "≈{value}× (de {low} a {high})", "≈{value}× ({low} to {high})")
}

/// `Of those: agents 14.0 · cache misses 9.2`
pub fn parts(report: &LimitReport, lang: Lang) -> Option<String> {
    let (parts, long) = (&report.parts, number(LONG_CONTEXT, lang));
    let named = [
        (tr!(lang, "agentes", "agents"), parts.agents),
        (tr!(lang, "fallos de caché", "cache misses"), parts.misses),
        (tr!(lang, "contexto de más de {long}:", "context above {long}:"), parts.long_context),
        (tr!(lang, "mensajes programados", "scheduled prompts"), parts.scheduled),
    ];
    let shown =
        named.iter().filter(|(_, used)| *used >= 0.05).map(|(name, used)| format!("{name} {}", points(*used, lang)));
    let list = shown.collect::<Vec<_>>().join(" · ");
    (!list.is_empty()).then(|| tr!(lang, "De ellos: {list}", "Of those: {list}"))
}

pub fn avoidable(report: &LimitReport, lang: Lang) -> Option<String> {
    let saved = points(report.avoidable.filter(|saved| *saved >= 0.5)?, lang);
    Some(tr!(lang, "`pw advise` habría ahorrado ≈{saved} puntos.", "`pw advise` would have saved ≈{saved} points."))
}

pub fn elsewhere(lang: Lang) -> &'static str {
    lang.pick("Fuera: la web, otra máquina", "Elsewhere: the web, another machine")
}

/// A row of the table: what used the limit, its project if it is a conversation, and its points.
pub type Row = (String, String, f64);

/// The largest conversations, then the others together, elsewhere and unseen. They add up to the limit's figure.
pub fn rows(report: &LimitReport, titles: &HashMap<String, String>, most: usize, lang: Lang) -> Vec<Row> {
    // One conversation takes no more room than a row that says "1 more".
    let shown = if report.conversations.len() <= most.saturating_add(1) { report.conversations.len() } else { most };
    let (largest, rest) = report.conversations.split_at(shown);
    let mut rows: Vec<Row> =
        largest.iter().map(|one| (title(one, titles), one_line(last_part(&one.project)), one.points)).collect();
    let others = [
        (tr!(lang, "{} más", "{} more", rest.len()), rest.iter().map(|one| one.points).sum()),
        (elsewhere(lang).to_owned(), report.elsewhere),
        (tr!(lang, "Antes de que pw mirara", "Before pw was watching"), report.period.unseen),
    ];
    rows.extend(others.into_iter().filter(|(_, used)| *used > 1e-9).map(|(name, used)| (name, String::new(), used)));
    rows
}

/// One whose transcript is gone has no title, and goes by the start of its id.
fn title(conversation: &ConversationPoints, titles: &HashMap<String, String>) -> String {
    let id = || conversation.session.chars().take(8).collect::<String>();
    one_line(&titles.get(&conversation.session).cloned().unwrap_or_else(id))
}

/// For the warning near the limit: what has used the most of it, if that is known.
pub fn largest_user(report: &LimitReport, titles: &HashMap<String, String>, lang: Lang) -> Option<String> {
    let largest = report.conversations.first().filter(|largest| largest.points >= report.elsewhere);
    let (name, used) = match largest {
        Some(one) => {
            let (title, project) = (cut(&title(one, titles), 40), cut(&one_line(last_part(&one.project)), 20));
            (tr!(lang, "«{title}» en {project}", "\"{title}\" in {project}"), one.points)
        }
        None => (tr!(lang, "el uso fuera de aquí", "use elsewhere"), report.elsewhere),
    };
    let figure = points(used, lang);
    (used >= 1.0).then(|| {
        tr!(
            lang,
            "Lo que más ha usado de lo visto: {name}, ≈{figure} puntos",
            "The largest user that pw saw: {name}, ≈{figure} points"
        )
    })
}

/// What to do near the limit.
pub fn next_step(is_in_economy: bool, lang: Lang) -> String {
    if is_in_economy {
        tr!(lang, "/pw limite da el detalle", "/pw limit has the details")
    } else {
        tr!(lang, "/pw ahorro si estira lo que queda", "/pw economy on stretches the rest")
    }
}

/// For an account of which pw has no reading.
pub fn no_limits(lang: Lang) -> String {
    tr!(
        lang,
        "Ninguna sesión con pw ha informado de un límite en esta cuenta: con una clave de API no lo hay, y una suscripción lo da con su próxima respuesta.",
        "No session with pw has reported a limit for this account: an API key has none, and a subscription reports its own with the next reply."
    )
}
