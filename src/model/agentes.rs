//! What `/agentes` can be asked, in either language and from any of the three places.

use serde::{Deserialize, Serialize};

use crate::text::{fold, one_line};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    Agents,
    Tasks,
    Routes,
    Session,
}

impl Tab {
    pub const ALL: [Self; 4] = [Self::Agents, Self::Tasks, Self::Routes, Self::Session];

    /// The tab of a key from `1` to `4`.
    pub fn of_key(key: char) -> Option<Self> {
        Self::ALL.get((key.to_digit(10)? as usize).checked_sub(1)?).copied()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// On this tab, or on the last one.
    Open(Option<Tab>),
    Close,
    Clear,
    /// Turn the keeper on or off, or say which it is.
    Cache(Option<bool>),
}

impl Request {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let folded = fold(typed);
        let tab = |tab| Ok(Self::Open(Some(tab)));
        match folded.split_whitespace().collect::<Vec<_>>()[..] {
            [] => Ok(Self::Open(None)),
            ["agentes" | "agents" | "1"] => tab(Tab::Agents),
            ["tareas" | "tasks" | "2"] => tab(Tab::Tasks),
            ["rutas" | "enrutadores" | "routes" | "3"] => tab(Tab::Routes),
            ["sesion" | "session" | "4"] => tab(Tab::Session),
            ["cerrar" | "close"] => Ok(Self::Close),
            ["limpiar" | "clear"] => Ok(Self::Clear),
            ["cache"] => Ok(Self::Cache(None)),
            ["cache", "si" | "on" | "yes"] => Ok(Self::Cache(Some(true))),
            ["cache", "no" | "off"] => Ok(Self::Cache(Some(false))),
            _ => Err(say!(
                "no entiendo «{}»; valen: agentes, tareas, rutas, sesion, cerrar, limpiar, cache si, cache no",
                "\"{}\" is not known; valid: agents, tasks, routes, session, close, clear, cache on, cache off",
                one_line(typed)
            )),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_accents_and_spaces_do_not_matter() {
        assert_eq!(Request::parse("  SESIÓN "), Ok(Request::Open(Some(Tab::Session))));
        assert_eq!(Request::parse("Caché   Sí"), Ok(Request::Cache(Some(true))));
        assert_eq!(Request::parse(""), Ok(Request::Open(None)));
    }

    #[test]
    fn an_unknown_word_gets_the_valid_ones() {
        for typed in ["abrir", "cache maybe", "close now"] {
            assert!(Request::parse(typed).unwrap_err().contains("valid: agents, tasks, routes"), "{typed}");
        }
    }
}
