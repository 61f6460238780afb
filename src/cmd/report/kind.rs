//! Which report is asked for, and words that are taken in either language.

use anyhow::{Context, Result};
use chrono::Weekday;

use crate::model::report::Grouping;
use crate::model::report::calendar::Period;
use crate::text::{Lang, fold};

/// A value, with its names: Spanish, English, then any others that people type.
pub type Choice<T> = (T, &'static [&'static str]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ReportKind {
    Groups(Grouping),
    Branches,
    Blocks,
    Cache,
    Tools,
}

impl ReportKind {
    pub fn parse(typed: &str, first_day: Weekday) -> Result<Self> {
        let dated = |period| Self::Groups(Grouping::Period(period));
        let kinds: [Choice<Self>; 12] = [
            (dated(Period::Day), &["diario", "daily", "dia", "dias", "day", "days"]),
            (dated(Period::Week(first_day)), &["semanal", "weekly", "semana", "semanas", "week", "weeks"]),
            (dated(Period::Month), &["mensual", "monthly", "mes", "meses", "month", "months"]),
            (Self::Groups(Grouping::Session), &["sesión", "session", "sesiones", "sessions"]),
            (Self::Groups(Grouping::Project), &["proyecto", "project", "proyectos", "projects"]),
            (Self::Groups(Grouping::Model), &["modelo", "model", "modelos", "models"]),
            (Self::Groups(Grouping::Agent), &["agente", "agent", "agentes", "agents"]),
            (
                Self::Groups(Grouping::Repo),
                &["repo", "repo", "repos", "repositorio", "repositorios", "repository", "repositories"],
            ),
            (Self::Branches, &["rama", "branch", "ramas", "branches"]),
            (Self::Blocks, &["bloques", "blocks", "bloque", "block"]),
            (Self::Cache, &["caché", "cache", "fallos", "misses"]),
            (Self::Tools, &["herramienta", "tool", "herramientas", "tools"]),
        ];
        choose(typed, &kinds)
    }
}

pub fn choose<T: Copy>(typed: &str, choices: &[Choice<T>]) -> Result<T> {
    let word = fold(typed);
    let chosen = choices.iter().find(|(_, names)| names.iter().any(|name| fold(name) == word));
    chosen.map(|(value, _)| *value).with_context(|| {
        let valid: Vec<&str> = choices.iter().map(|(_, names)| Lang::current().pick(names[0], names[1])).collect();
        say!("no conozco «{typed}»; valen: {}", "unknown word \"{typed}\"; use one of: {}", valid.join(", "))
    })
}
