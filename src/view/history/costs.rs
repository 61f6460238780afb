//! Why it cost what it did: each prompt, the cache's misses, and what fills the context.

use std::collections::BTreeSet;

use super::Page;
use super::block::Phrase::{Code, Foreign};
use super::block::{Block, Phrase, left, right, section, table};
use super::words;
use crate::model::books::timeline::Reason;
use crate::model::conversation::insight::{ContextSum, SessionMiss, Turn};
use crate::text::{Lang, UNKNOWN, duration, money, number, percent_of};

/// Of the tools' results in the context. The JSON has them all.
const MOST_ITEMS: usize = 10;

pub fn prompts(page: &Page) -> Vec<Block> {
    let lang = page.lang;
    let headers = [
        right(lang.pick("N.º", "No."), 0),
        left(lang.pick("Inicio", "Start"), 1),
        right(lang.pick("Tiempo", "Time"), 2),
        right(lang.pick("Peticiones", "Requests"), 3),
        right(lang.pick("Coste", "Cost"), 0),
        left(lang.pick("Mensaje", "Prompt"), 0),
    ];
    let row = |(index, turn): (usize, &Turn)| {
        let prompt = index.checked_sub(1).map(|index| &page.session.prompts[index]);
        let text = match prompt {
            Some(prompt) if page.session.is_rewound(prompt.order) => {
                tr!(lang, "(deshecho) {}", "(rewound) {}", prompt.text)
            }
            Some(prompt) => prompt.text.clone(),
            None if turn.requests == 0 => return None,
            None => tr!(lang, "(antes del primer mensaje)", "(before the first prompt)"),
        };
        let time = prompt.zip(turn.replied_at).map(|(prompt, replied_at)| duration(replied_at - prompt.at));
        Some([
            number(index as u64, lang).into(),
            page.time(prompt.map(|prompt| prompt.at)),
            time.unwrap_or_else(|| UNKNOWN.to_owned()).into(),
            number(turn.requests as u64, lang).into(),
            cost(turn.usd(), lang),
            Foreign(text),
        ])
    };
    let rows = page.insight.turns.iter().enumerate().filter_map(row);
    section(2, lang.pick("Mensajes", "Prompts"), table(headers, rows).into_iter().chain(split(page)))
}

/// Where the dollars went, by kind of token.
fn split(page: &Page) -> Option<Block> {
    let (lang, missed) = (page.lang, page.insight.misses_usd);
    let all = page.session.bill().dollars(page.prices).filter(|all| all.total() > 0.0)?;
    let [reads, writes, misses, output] =
        [all.read, (all.write + all.input - missed).max(0.0), missed, all.output + all.searches]
            .map(|usd| percent_of(usd, all.total()));
    Some(Block::Paragraph(tr!(
        lang,
        "Del coste, releer el contexto fue el {reads}; escribirlo, el {writes}; los fallos de caché, el {misses}, y la salida, el {output}. El coste de un mensaje incluye el de sus agentes.",
        "Of the cost, re-reading the context was {reads}, writing it {writes}, cache misses {misses} and output {output}. A prompt's cost includes its agents'."
    )))
}

pub fn misses(page: &Page) -> Vec<Block> {
    let lang = page.lang;
    let headers = [
        left(lang.pick("Hora", "Time"), 1),
        right(lang.pick("Mensaje", "Prompt"), 0),
        left(lang.pick("Hilo", "Thread"), 2),
        left(lang.pick("Causa", "Cause"), 0),
        right("Tokens", 0),
        right(lang.pick("Coste", "Cost"), 0),
    ];
    let row = |turn: usize, SessionMiss { miss, thread, usd }: &SessionMiss| {
        let agent = page.session.agents.of_thread(*thread);
        let pause = (miss.reason == Reason::Expired).then(|| tr!(lang, " tras {}", " after {}", duration(miss.pause)));
        [
            page.time(Some(miss.at)),
            number(turn as u64, lang).into(),
            Foreign(agent.map_or_else(|| tr!(lang, "principal", "main"), words::agent_name)),
            Foreign(format!("{}{}", miss.name(lang), pause.unwrap_or_default())),
            number(miss.tokens, lang).into(),
            cost(*usd, lang),
        ]
    };
    let turns = page.insight.turns.iter().enumerate();
    let rows = turns.flat_map(|(number, turn)| turn.misses.iter().map(move |miss| row(number, miss)));
    let reasons: BTreeSet<Reason> = page.insight.misses().map(|one| one.miss.reason).collect();
    let remedy = |reason: &Reason| format!("{}: {}", reason.name(lang), reason.remedy(lang)).into();
    let remedies = (!reasons.is_empty()).then(|| Block::List(reasons.iter().map(remedy).collect()));
    section(2, lang.pick("Fallos de caché", "Cache misses"), table(headers, rows).into_iter().chain(remedies))
}

pub fn context(page: &Page) -> Vec<Block> {
    let (lang, parts) = (page.lang, page.insight.context_parts());
    let whole: u64 = parts.iter().map(|part| part.tokens).sum();
    let so_far = right(lang.pick("Coste acumulado", "Cost so far"), 0);
    let headers = [left(lang.pick("Origen", "Source"), 0), right("Tokens", 0), right("%", 1), so_far];
    let part = |part: &ContextSum| {
        let share = percent_of(part.tokens as f64, whole as f64);
        [Foreign(part.source.name(lang)), size(part, lang), share.into(), cost(part.usd, lang)]
    };
    let mut blocks = Vec::from_iter(table(headers, parts.iter().map(part)));
    let headers =
        [left(lang.pick("Herramienta", "Tool"), 0), left(lang.pick("Sobre", "Target"), 0), headers[1], so_far];
    let item = |item: &ContextSum| {
        let times = if item.count > 1 { format!(" ×{}", item.count) } else { String::new() };
        let target = item.target.as_deref().map_or(UNKNOWN, |target| page.within_project(target));
        [Foreign(item.source.name(lang) + &times), Foreign(target.to_owned()), size(item, lang), cost(item.usd, lang)]
    };
    let listed = table(headers, page.insight.context_items().iter().take(MOST_ITEMS).map(item));
    blocks.extend(section(3, lang.pick("Los resultados más caros", "The most expensive results"), listed));
    section(2, lang.pick("Qué llena el contexto", "What fills the context"), blocks)
}

pub fn files(page: &Page) -> Vec<Block> {
    let paths =
        Vec::from_iter(page.session.files_changed.iter().map(|path| Code(page.within_project(path).to_owned())));
    section(
        2,
        page.lang.pick("Archivos modificados", "Files changed"),
        (!paths.is_empty()).then_some(Block::List(paths)),
    )
}

fn cost(usd: Option<f64>, lang: Lang) -> Phrase {
    usd.map_or_else(|| UNKNOWN.to_owned(), |usd| money(usd, lang)).into()
}

fn size(sum: &ContextSum, lang: Lang) -> Phrase {
    format!("{}{}", if sum.is_estimate { "≈" } else { "" }, number(sum.tokens, lang)).into()
}
