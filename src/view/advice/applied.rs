//! What `--apply` and `--undo` say, and the commands that take a change back.

use crate::model::advice::{Change, Lever, Levers};
use crate::model::settings::Settings;
use crate::model::settings::routes::{INHERIT, Route};
use crate::text::{Lang, number, one_line};

/// A change of `--apply`'s that `--undo` came to.
pub struct Undone {
    pub lever: Lever,
    pub agent_type: Option<String>,
    /// If not, the user had changed it since.
    pub is_restored: bool,
    /// The settings afterwards.
    pub now: Settings,
}

pub fn undone(all: &[Undone], lang: Lang) -> String {
    if all.is_empty() {
        return tr!(
            lang,
            "No hay nada que deshacer: --undo solo devuelve lo que cambió --apply.",
            "There is nothing to undo: --undo only puts back what --apply changed."
        );
    }
    let line = |one: &Undone| {
        let value = value(one, lang);
        match one.is_restored {
            true => tr!(lang, "✓ Vuelve a ser así: {value}", "✓ Back to {value}"),
            false => tr!(
                lang,
                "○ Lo cambiaste después, y se queda así: {value}",
                "○ You have changed it since, so it stays: {value}"
            ),
        }
    };
    let mut lines = Vec::from_iter(all.iter().map(line));
    if !all.iter().any(|one| one.is_restored) {
        lines.push(tr!(lang, "No hay nada que deshacer.", "There is nothing to undo."));
    }
    lines.join("\n")
}

fn value(undone: &Undone, lang: Lang) -> String {
    let now = &undone.now;
    match undone.lever {
        Lever::Threshold => tr!(lang, "umbral {}", "threshold {}", number(now.threshold, lang)),
        Lever::Breaks => match now.saving.break_at {
            Some(tokens) => tr!(lang, "descansos desde {}", "breaks from {}", number(tokens, lang)),
            None => tr!(lang, "sin compactar en los descansos", "no compacting at breaks"),
        },
        Lever::Tools if now.saving.fit_tools => tr!(lang, "herramientas ajustadas", "fitted tools"),
        Lever::Tools => tr!(lang, "las herramientas de siempre", "the usual tools"),
        Lever::Keeper if now.keep_cache => tr!(lang, "manteniendo la caché", "the keeper on"),
        Lever::Keeper => tr!(lang, "sin mantener la caché", "the keeper off"),
        Lever::Routes => {
            let kind = undone.agent_type.as_deref().unwrap_or_default();
            tr!(lang, "{} con {}", "{} on {}", one_line(kind), now.routes.effective(kind).model.unwrap_or(INHERIT))
        }
    }
}

/// The command that takes back one change that `--apply` has made.
pub fn way_back_from(change: &Change, before: &Levers) -> Option<String> {
    match change {
        Change::Route { agent_type, .. } => route_command(agent_type, before.routes.own(agent_type)),
        _ => change.lever().map(|lever| command_for(lever, before).unwrap_or_else(|| undo_command(&[lever]))),
    }
}

pub fn undo_command(levers: &[Lever]) -> String {
    format!("pw advise --undo {}", names(levers.iter().copied()))
}

/// Each once, in the order given.
pub fn names(levers: impl Iterator<Item = Lever>) -> String {
    let mut names = Vec::new();
    for name in levers.map(Lever::name) {
        if !names.contains(&name) {
            names.push(name);
        }
    }
    names.join(" ")
}

/// The command that gives a setting this value, for those that have one.
pub fn command_for(lever: Lever, value: &Levers) -> Option<String> {
    match lever {
        Lever::Threshold => Some(format!("pw tokens-compact {}", value.threshold)),
        Lever::Keeper => Some(format!("pw agentes cache {}", if value.keep_cache { "on" } else { "off" })),
        Lever::Breaks | Lever::Tools | Lever::Routes => None,
    }
}

pub fn route_command(agent_type: &str, row: Option<Route>) -> Option<String> {
    let kind = one_line(agent_type);
    let kind = format!("{}{}", if kind.starts_with('-') { "-- " } else { "" }, shlex::try_quote(&kind).ok()?);
    Some(match row {
        Some(Route { model, effort }) => {
            format!("pw route {kind} {} {}", model.unwrap_or(INHERIT), effort.unwrap_or(INHERIT))
        }
        None => format!("pw route --unset {kind}"),
    })
}
