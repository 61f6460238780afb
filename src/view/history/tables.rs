//! Every step, agent and compaction.

use super::markdown::Heading::{Left, Right};
use super::markdown::{code, literal, table};
use super::{Page, words};
use crate::model::agents::Agent;
use crate::model::event::StepStatus;
use crate::model::plan::Step;
use crate::model::prices::short_name;
use crate::model::session::Group;
use crate::text::{UNKNOWN, duration, number, number_or_unknown};

/// Agents that are nested deeper are indented no further.
const DEEPEST: usize = 6;

pub fn plan(page: &Page) -> Vec<String> {
    let (lang, plan, mut blocks) = (page.lang, &page.session.plan, Vec::new());
    if !plan.steps().is_empty() {
        let (done, all, time) = (plan.count(StepStatus::Done), plan.steps().len(), duration(plan.duration(page.now)));
        blocks.push(tr!(lang, "Pasos hechos: {done} de {all} · {time}", "Steps done: {done} of {all} · {time}"));
        blocks.push(steps(page, plan.steps().iter()));
    }
    if plan.earlier().next().is_some() {
        blocks.extend([
            tr!(lang, "### Pasos de planes anteriores", "### Steps of earlier plans"),
            steps(page, plan.earlier()),
        ]);
    }
    titled("## Plan", blocks)
}

pub fn groups(page: &Page) -> Vec<String> {
    let blocks = page.session.groups().iter().flat_map(|one| group(page, one)).collect();
    titled(page.lang.pick("## Agentes", "## Agents"), blocks)
}

pub fn compactions(page: &Page) -> Vec<String> {
    let (lang, all) = (page.lang, &page.session.compactions);
    let headings = [
        Left(lang.pick("Hora", "Time")),
        Right(lang.pick("Antes", "Before")),
        Right(lang.pick("Después", "After")),
        Left(lang.pick("Resumen", "Summary")),
    ];
    let rows = all.iter().map(|one| {
        let path = one.summary_path.as_deref().map_or_else(|| UNKNOWN.to_owned(), code);
        [page.time(Some(one.at)), number_or_unknown(one.before, lang), number_or_unknown(one.after, lang), path]
    });
    let blocks = Vec::from_iter((!all.is_empty()).then(|| table(headings, rows)));
    titled(lang.pick("## Compactaciones", "## Compactions"), blocks)
}

fn titled(title: &str, mut blocks: Vec<String>) -> Vec<String> {
    if !blocks.is_empty() {
        blocks.insert(0, title.to_owned());
    }
    blocks
}

fn steps<'s>(page: &Page, steps: impl Iterator<Item = &'s Step>) -> String {
    let lang = page.lang;
    let headings = [
        Left(lang.pick("Estado", "Status")),
        Left(lang.pick("Paso", "Step")),
        Left(lang.pick("Inicio", "Start")),
        Left(lang.pick("Fin", "End")),
        Right(lang.pick("Tiempo", "Time")),
    ];
    let row = |step: &Step| {
        let (sign, status) = words::step_status(step.status, lang);
        let time = step.started_at.map_or_else(|| UNKNOWN.to_owned(), |_| duration(step.duration(page.now)));
        [format!("{sign} {status}"), literal(&step.title), page.time(step.started_at), page.time(step.ended_at), time]
    };
    table(headings, steps.map(row))
}

fn group(page: &Page, group: &Group) -> Vec<String> {
    let lang = page.lang;
    let title = format!(
        "### {} · {} · {} · {} tokens",
        words::group_name(group, lang),
        page.time(Some(group.at())),
        lang.count(group.agents.len(), ["agente", "agentes"], ["agent", "agents"]),
        number(page.session.spend_of_all(group.agents.iter().map(|(_, agent)| *agent)), lang),
    );
    // The quotation mark keeps the prompt from starting a list or a rule.
    let prompt = group.prompt.map(|prompt| tr!(lang, "> «{}»", "> “{}”", literal(&prompt.text)));
    let headings = [
        Left(lang.pick("Estado", "Status")),
        Left(lang.pick("Agente", "Agent")),
        Left(lang.pick("Encargo", "Task")),
        Left(lang.pick("Inicio", "Start")),
        Left(lang.pick("Fin", "End")),
        Right(lang.pick("Tiempo", "Time")),
        Right("Tokens"),
        Left(lang.pick("Modelo", "Model")),
        Left(lang.pick("Esfuerzo", "Effort")),
    ];
    let rows = group.agents.iter().map(|(depth, one)| agent(page, one, *depth));
    [Some(title), prompt, Some(table(headings, rows))].into_iter().flatten().collect()
}

fn agent(page: &Page, agent: &Agent, depth: usize) -> [String; 9] {
    let (sign, status) = words::agent_status(agent.status, page.lang);
    let (model, effort) = page.session.ran_on(agent);
    let known = |text: Option<&str>| literal(text.unwrap_or(UNKNOWN));
    [
        format!("{sign} {status}"),
        "↳ ".repeat(depth.min(DEEPEST)) + &literal(&words::agent_name(agent)),
        known(agent.facts.description.as_deref()),
        page.time(Some(agent.started_at())),
        page.time(agent.ended_at),
        duration(agent.duration(page.now)),
        number(page.session.spend_of(agent), page.lang),
        known(model.map(short_name).as_deref()),
        known(effort),
    ]
}
