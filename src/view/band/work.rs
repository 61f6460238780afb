//! What a wide band has room for: the model, the running agents and the current step.

use ratatui::text::Span;

use super::Facts;
use super::part::{BOTTOM_FIRST, Part, Slot, TOP_FIRST, part};
use crate::model::pricing::prices::short_name;
use crate::text::{cut, one_line};

/// A narrower band stays calm without them.
const SHOWN_FROM: usize = 140;
const MODEL_CELLS: usize = 20;
/// The step is given the most of these that fits.
const STEP_CELLS: [usize; 4] = [16, 24, 40, 60];

/// The most useful first.
pub fn parts(facts: &Facts, width: usize) -> Vec<Option<Part>> {
    let Some(card) = facts.card.filter(|_| width >= SHOWN_FROM) else { return Vec::new() };
    let model = card.model.as_deref().map(|model| cut(&one_line(&short_name(model)), MODEL_CELLS));
    let agents = (card.running_agents > 0)
        .then(|| facts.lang.count(card.running_agents, ["agente", "agentes"], ["agent", "agents"]));
    let step = card.step.as_deref().map(one_line).filter(|step| !step.is_empty());
    let figures = [(Slot::Model, TOP_FIRST, model), (Slot::Agents, TOP_FIRST, agents)];
    let figures = figures.map(|(slot, rows, text)| part(slot, rows, [Span::raw(text?)]));
    let step_in = |cells| part(Slot::Step, BOTTOM_FIRST, [Span::raw(format!("▸ {}", cut(step.as_deref()?, cells)))]);
    figures.into_iter().chain(STEP_CELLS.map(step_in)).collect()
}
