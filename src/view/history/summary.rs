//! The conversation's totals.

use super::Page;
use super::markdown::Heading::{Left, Right};
use super::markdown::{code, literal, table};
use crate::model::prices::short_name;
use crate::text::{UNKNOWN, date_and_time, duration, local, money, number, number_or_unknown};

pub fn overview(page: &Page) -> Vec<String> {
    let Page { session, lang, until, .. } = *page;
    let known = |value: Option<String>| value.unwrap_or_else(|| UNKNOWN.to_owned());
    let (project, start) = (session.project.as_deref(), session.started_at);
    let name = project.and_then(|path| path.rsplit('/').find(|part| !part.is_empty()));
    let title = [Some(tr!(lang, "# Sesión", "# Session")), name.map(literal), start.map(date_and_time)];
    let zoned = |at| local(at).format("%Y-%m-%d %H:%M:%S (UTC%:z)").to_string();
    let [total, main, agents] =
        [session.total_spend(), session.main_spend(), session.agents_spend()].map(|tokens| number(tokens, lang));
    let spend = tr!(
        lang,
        "{total} tokens (principal {main}, agentes {agents})",
        "{total} tokens (main {main}, agents {agents})"
    );
    let cost = session.cost(page.prices).map(|cost| {
        money(cost.usd, lang) + if cost.is_estimate { lang.pick(" (estimado)", " (estimated)") } else { "" }
    });
    let context = session.context().map(|tokens| {
        let (tokens, window) = (number(tokens, lang), number_or_unknown(session.window(), lang));
        tr!(lang, "{tokens} de {window} tokens", "{tokens} of {window} tokens")
    });
    let facts = [
        ("Proyecto", "Project", known(project.map(code))),
        ("Conversación", "Conversation", code(&session.id)),
        ("Inicio", "Start", known(start.map(zoned))),
        ("Duración", "Duration", known(start.map(|start| duration(until - start)))),
        ("Modelo", "Model", known(session.model().map(|model| literal(&short_name(model))))),
        ("Turnos", "Turns", number(session.turns() as u64, lang)),
        ("Contexto", "Context", known(context)),
        ("Gasto", "Spend", spend),
        ("Coste API", "API cost", known(cost)),
    ];
    vec![
        title.into_iter().flatten().collect::<Vec<_>>().join(" · "),
        facts.map(|(es, en, value)| format!("- **{}:** {value}", lang.pick(es, en))).join("\n"),
    ]
}

pub fn models(page: &Page) -> Vec<String> {
    let (lang, models) = (page.lang, page.session.spend.bill.by_model(page.prices));
    if models.is_empty() {
        return Vec::new();
    }
    let headings = [
        Left(lang.pick("Modelo", "Model")),
        Right(lang.pick("Gasto", "Spend")),
        Right(lang.pick("Lectura de caché", "Cache reads")),
        Right(lang.pick("Coste estimado", "Estimated cost")),
    ];
    let rows = models.iter().map(|(name, (usage, cost))| {
        let cost = cost.map_or_else(|| tr!(lang, "sin precio", "no price"), |usd| money(usd, lang));
        [literal(name), number(usage.spend(), lang), number(usage.read, lang), cost]
    });
    let note = tr!(
        lang,
        "El gasto suma los tokens de entrada, de salida y de escritura en caché; las lecturas de caché no cuentan.",
        "Spend adds up input, output and cache write tokens; cache reads do not count."
    );
    vec![tr!(lang, "## Modelos", "## Models"), table(headings, rows), note]
}
