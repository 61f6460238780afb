//! The conversation's totals.

use super::block::Phrase::{Code, Foreign, Own};
use super::block::{Block, Phrase, left, right, section, table};
use super::{Page, resume_command};
use crate::model::pricing::prices::short_name;
use crate::text::{UNKNOWN, date_and_time, duration, estimated, local, money, number, number_or_unknown};

pub fn overview(page: &Page) -> Vec<Block> {
    let Page { session, lang, until, .. } = *page;
    let known = |value: Option<Phrase>| value.unwrap_or_else(|| Own(UNKNOWN.to_owned()));
    let (project, start) = (session.project.as_deref(), session.started_at);
    let name = project.and_then(|path| path.rsplit('/').find(|part| !part.is_empty()));
    let title = [Some(tr!(lang, "Sesión", "Session")), name.map(str::to_owned), start.map(date_and_time)];
    let zoned = |at| local(at).format("%Y-%m-%d %H:%M:%S (UTC%:z)").to_string();
    let [total, main, agents] = [session.new_tokens(), session.main_new_tokens(), session.agents_new_tokens()]
        .map(|tokens| number(tokens, lang));
    let new_tokens = tr!(
        lang,
        "{total} tokens (principal {main}, agentes {agents})",
        "{total} tokens (main {main}, agents {agents})"
    );
    let cost = session
        .cost(page.prices)
        .map(|cost| if cost.is_estimate { estimated(money(cost.usd, lang)) } else { money(cost.usd, lang) });
    let context = session.context().map(|tokens| {
        let (tokens, window) = (number(tokens, lang), number_or_unknown(session.window(), lang));
        tr!(lang, "{tokens} de {window} tokens", "{tokens} of {window} tokens")
    });
    let facts = [
        ("Título", "Title", known(session.title().map(str::to_owned).map(Foreign))),
        ("Proyecto", "Project", known(session.project.clone().map(Code))),
        ("Conversación", "Conversation", Code(session.id.clone())),
        ("Inicio", "Start", known(start.map(zoned).map(Own))),
        ("Duración", "Duration", known(start.map(|start| Own(duration(until - start))))),
        ("Modelo", "Model", known(session.model().map(short_name).map(Foreign))),
        ("Turnos", "Turns", Own(number(session.turns() as u64, lang))),
        ("Contexto", "Context", known(context.map(Own))),
        ("Tokens nuevos", "New tokens", Own(new_tokens)),
        ("Coste API", "API cost", known(cost.map(Own))),
        ("Para reanudarla", "To resume", known(resume_command(session).map(Code))),
    ];
    vec![
        Block::Heading(1, Foreign(title.into_iter().flatten().collect::<Vec<_>>().join(" · "))),
        Block::Facts(facts.map(|(es, en, value)| (lang.pick(es, en), value)).into()),
    ]
}

pub fn models(page: &Page) -> Vec<Block> {
    let (lang, models) = (page.lang, page.session.bill().by_model(page.prices));
    if models.is_empty() {
        return Vec::new();
    }
    let headers = [
        left(lang.pick("Modelo", "Model"), 0),
        right(lang.pick("Tokens nuevos", "New tokens"), 1),
        right(lang.pick("Lectura de caché", "Cache reads"), 2),
        right(lang.pick("Coste estimado", "Estimated cost"), 0),
    ];
    let rows = models.iter().map(|(name, (usage, cost))| {
        let cost = cost.map_or_else(|| tr!(lang, "sin precio", "no price"), |usd| money(usd, lang));
        [Foreign(name.clone()), Own(number(usage.new_tokens(), lang)), Own(number(usage.read, lang)), Own(cost)]
    });
    let note = tr!(
        lang,
        "Los tokens nuevos son los de entrada, de salida y de escritura en caché; las lecturas de caché no cuentan.",
        "New tokens are input, output and cache writes; cache reads do not count."
    );
    section(2, lang.pick("Modelos", "Models"), table(headers, rows).into_iter().chain([Block::Paragraph(note)]))
}
