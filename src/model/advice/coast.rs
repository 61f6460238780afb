//! Most requests follow a tool's result with a warm cache, and no setting changes anything in them but the size of what
//! they read. A replay passes a whole run of those at once.

use super::step::{Arrival, Model, Step};

pub struct Run {
    /// The places of its first step, and of the step after its last.
    pub start: u32,
    pub end: u32,
    pub usd: f64,
}

/// A thread's runs, in order.
pub fn runs(models: &[Model], steps: &[Step]) -> Vec<Run> {
    let mut runs: Vec<Run> = Vec::new();
    for ((before, step), index) in steps.iter().zip(&steps[1..]).zip(1..) {
        if !is_plain(before, step) {
            continue;
        }
        let usd = models[usize::from(step.model)].prices(step.lifetime()).cost(step.last_pass());
        match runs.last_mut().filter(|run| run.end == index) {
            Some(run) => (run.end, run.usd) = (index + 1, run.usd + usd),
            None => runs.push(Run { start: index, end: index + 1, usd }),
        }
    }
    // One step is as quick to replay as to pass.
    runs.retain(|run| run.end - run.start > 1);
    runs.shrink_to_fit();
    runs
}

fn is_plain(before: &Step, step: &Step) -> bool {
    let follows_at_once = !before.ends_turn && before.eventful_pause.is_none();
    let is_alike = step.model == before.model && step.lifetime() == before.lifetime();
    let only_adds = step.arrival == Arrival::Hit && step.context() >= before.context() && step.last_pass().write > 0;
    follows_at_once
        && is_alike
        && only_adds
        && step.excess == 0
        && step.read_again_percent == 0
        && step.read_earlier() == 0
}
