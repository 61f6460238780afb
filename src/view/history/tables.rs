//! Every step, agent and compaction.

use super::block::Phrase::{Code, Foreign, Own};
use super::block::{Block, Phrase, left, right, section, table};
use super::{Page, words};
use crate::model::conversation::agents::Agent;
use crate::model::conversation::compaction_size::SizeAfter;
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::plan::Step;
use crate::model::conversation::session::Group;
use crate::model::pricing::prices::short_name;
use crate::text::{UNKNOWN, duration, number, number_or_unknown};

/// Agents that are nested deeper are indented no further.
const DEEPEST: usize = 6;

pub fn plan(page: &Page) -> Vec<Block> {
    let (lang, plan, mut blocks) = (page.lang, &page.session.plan, Vec::new());
    if !plan.steps().is_empty() {
        let (done, all, time) = (plan.count(StepStatus::Done), plan.steps().len(), duration(plan.duration(page.now)));
        let progress = tr!(lang, "Pasos hechos: {done} de {all} · {time}", "Steps done: {done} of {all} · {time}");
        blocks.push(Block::Paragraph(progress));
        blocks.extend(steps(page, plan.steps().iter()));
    }
    let earlier = lang.pick("Pasos de planes anteriores", "Steps of earlier plans");
    blocks.extend(section(3, earlier, steps(page, plan.earlier())));
    section(2, "Plan", blocks)
}

pub fn groups(page: &Page) -> Vec<Block> {
    section(2, page.lang.pick("Agentes", "Agents"), page.session.groups().iter().flat_map(|one| group(page, one)))
}

pub fn compactions(page: &Page) -> Vec<Block> {
    let lang = page.lang;
    let headers = [
        left(lang.pick("Hora", "Time"), 0),
        right(lang.pick("Antes", "Before"), 0),
        right(lang.pick("Después", "After"), 0),
        left(lang.pick("Resumen", "Summary"), 1),
    ];
    let rows = page.session.compactions.iter().map(|one| {
        let path = one.summary_path.clone().map_or_else(|| Own(UNKNOWN.to_owned()), Code);
        let before = Own(number_or_unknown(one.before, lang));
        let after = Own(SizeAfter::of(one, page.session).written(|tokens| number(tokens, lang)));
        [page.time(Some(one.at)), before, after, path]
    });
    section(2, lang.pick("Compactaciones", "Compactions"), table(headers, rows))
}

pub fn budget(page: &Page) -> Vec<Block> {
    let Page { session, lang, .. } = *page;
    let headers = [left(lang.pick("Hora", "Time"), 0), left(lang.pick("Qué pasó", "What happened"), 0)];
    let row = |(at, action): &_| [page.time(Some(*at)), Foreign(crate::view::budget::action(action, session, lang))];
    section(2, lang.pick("Presupuesto", "Budget"), table(headers, session.budget.0.iter().map(row)))
}

fn steps<'s>(page: &Page, steps: impl Iterator<Item = &'s Step>) -> Option<Block> {
    let lang = page.lang;
    let headers = [
        left(lang.pick("Estado", "Status"), 0),
        left(lang.pick("Paso", "Step"), 0),
        left(lang.pick("Inicio", "Start"), 1),
        left(lang.pick("Fin", "End"), 2),
        right(lang.pick("Tiempo", "Time"), 0),
    ];
    let row = |step: &Step| {
        let (sign, status) = words::step_status(step.status, lang);
        let time = step.started_at.map_or_else(|| UNKNOWN.to_owned(), |_| duration(step.duration(page.now)));
        let [start, end] = [step.started_at, step.ended_at].map(|at| page.time(at));
        [Own(format!("{sign} {status}")), Foreign(step.title.clone()), start, end, Own(time)]
    };
    table(headers, steps.map(row))
}

fn group(page: &Page, group: &Group) -> Vec<Block> {
    let lang = page.lang;
    let title = format!(
        "{} · {} · {} · {} tokens",
        words::group_name(group, lang),
        page.moment(group.at()),
        lang.count(group.agents.len(), ["agente", "agentes"], ["agent", "agents"]),
        number_or_unknown(known_tokens(page, group), lang),
    );
    // The quotation mark keeps the prompt from starting a list or a rule.
    let prompt = group.prompt.map(|prompt| Block::Quote(Foreign(tr!(lang, "«{}»", "“{}”", prompt.text))));
    let headers = [
        left(lang.pick("Estado", "Status"), 0),
        left(lang.pick("Agente", "Agent"), 0),
        left(lang.pick("Encargo", "Task"), 0),
        left(lang.pick("Inicio", "Start"), 4),
        left(lang.pick("Fin", "End"), 6),
        right(lang.pick("Tiempo", "Time"), 1),
        right("Tokens", 2),
        left(lang.pick("Modelo", "Model"), 3),
        left(lang.pick("Esfuerzo", "Effort"), 5),
    ];
    let rows = group.agents.iter().map(|(depth, one)| agent(page, one, *depth));
    section(3, &title, prompt.into_iter().chain(table(headers, rows)))
}

/// `None` if no agent's tokens are known.
fn known_tokens(page: &Page, group: &Group) -> Option<u64> {
    group.agents.iter().filter_map(|(_, agent)| page.session.known_new_tokens_of(agent)).reduce(u64::saturating_add)
}

fn agent(page: &Page, agent: &Agent, depth: usize) -> [Phrase; 9] {
    let (sign, status) = words::agent_status(agent.status, page.lang);
    let (model, effort) = page.session.ran_on(agent);
    let known = |text: Option<&str>| Foreign(text.unwrap_or(UNKNOWN).to_owned());
    [
        Own(format!("{sign} {status}")),
        Foreign("↳ ".repeat(depth.min(DEEPEST)) + &words::agent_name(agent)),
        known(agent.facts.description.as_deref()),
        page.time(Some(agent.started_at())),
        page.time(agent.ended_at),
        Own(duration(agent.duration(page.now))),
        Own(number_or_unknown(page.session.known_new_tokens_of(agent), page.lang)),
        known(model.map(short_name).as_deref()),
        known(effort),
    ]
}
