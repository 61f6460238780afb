//! The names that the tables and the timeline share. Foreign text in them is not escaped yet.

use crate::model::conversation::agents::{Agent, Status};
use crate::model::conversation::event::StepStatus;
use crate::model::conversation::session::Group;
use crate::text::{Lang, UNKNOWN};

pub fn step_status(status: StepStatus, lang: Lang) -> (char, &'static str) {
    match status {
        StepStatus::Pending => ('○', lang.pick("pendiente", "pending")),
        StepStatus::Running => ('●', lang.pick("en curso", "running")),
        StepStatus::Done => ('✓', lang.pick("hecho", "done")),
    }
}

pub fn agent_status(status: Status, lang: Lang) -> (char, &'static str) {
    match status {
        Status::Running => step_status(StepStatus::Running, lang),
        Status::Done => step_status(StepStatus::Done, lang),
        Status::Failed => ('✗', lang.pick("fallido", "failed")),
    }
}

pub fn agent_name(agent: &Agent) -> String {
    match (&agent.facts.name, &agent.facts.kind) {
        (Some(name), Some(kind)) if name != kind => format!("{name} ({kind})"),
        (Some(only), _) | (None, Some(only)) => only.clone(),
        (None, None) => UNKNOWN.to_owned(),
    }
}

pub fn group_name(group: &Group, lang: Lang) -> String {
    tr!(lang, "Mensaje {}", "Prompt {}", group.turn)
}
