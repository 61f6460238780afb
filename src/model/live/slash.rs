//! What `/agentes` can be asked, in either language and from any of the three places.

use serde::{Deserialize, Serialize};

use crate::text::{Lang, fold, one_line};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tab {
    #[default]
    Agents,
    Tasks,
    Routes,
    Session,
    Context,
    Turns,
}

/// A tab with its name and the word that opens it, each in Spanish and in English.
type TabRow = (Tab, [&'static str; 2], [&'static str; 2]);

/// In the order of their keys, from `1`. Help, hints and tmux's bindings all come from here.
const TABS: [TabRow; 6] = [
    (Tab::Agents, ["Agentes", "Agents"], ["agentes", "agents"]),
    (Tab::Tasks, ["Tareas", "Tasks"], ["tareas", "tasks"]),
    (Tab::Routes, ["Enrutadores", "Routes"], ["rutas", "routes"]),
    (Tab::Session, ["Sesión", "Session"], ["sesion", "session"]),
    (Tab::Context, ["Contexto", "Context"], ["contexto", "context"]),
    (Tab::Turns, ["Turnos", "Turns"], ["turnos", "turns"]),
];

impl Tab {
    pub const ALL: [Self; TABS.len()] = {
        let (mut all, mut index) = ([Self::Agents; TABS.len()], 0);
        while index < all.len() {
            all[index] = TABS[index].0;
            index += 1;
        }
        all
    };

    /// Every tab's key, as hints name them: `1-6`.
    pub const KEYS: &str = match str::from_utf8(&[b'1', b'-', b'0' + TABS.len() as u8]) {
        Ok(keys) => keys,
        Err(_) => unreachable!(),
    };

    pub fn of_key(key: char) -> Option<Self> {
        Self::ALL.into_iter().find(|tab| tab.key() == key)
    }

    /// The tab that a folded word opens: its word or its name in either language, or its key.
    fn of_word(word: &str) -> Option<Self> {
        let is_meant = |(tab, names, words): &&TabRow| {
            words.contains(&word) || names.iter().any(|name| fold(name) == word) || word.chars().eq([tab.key()])
        };
        TABS.iter().find(is_meant).map(|(tab, ..)| *tab)
    }

    pub fn key(self) -> char {
        char::from(b'1' + self as u8)
    }

    pub fn name(self, lang: Lang) -> &'static str {
        TABS[self as usize].1[lang.pick(0, 1)]
    }

    pub fn word(self, lang: Lang) -> &'static str {
        TABS[self as usize].2[lang.pick(0, 1)]
    }

    /// The next tab in the ring, or the one before.
    pub fn beside(self, forwards: bool) -> Self {
        Self::ALL[(self as usize + if forwards { 1 } else { TABS.len() - 1 }) % TABS.len()]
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
    Economy(Option<bool>),
}

impl Request {
    pub fn parse(typed: &str) -> Result<Self, String> {
        let folded = fold(typed);
        let words: Vec<&str> = folded.split_whitespace().collect();
        match words[..] {
            [] => Ok(Self::Open(None)),
            [word] if let Some(tab) = Tab::of_word(word) => Ok(Self::Open(Some(tab))),
            ["cerrar" | "close"] => Ok(Self::Close),
            ["limpiar" | "clear"] => Ok(Self::Clear),
            ["cache"] => Ok(Self::Cache(None)),
            ["cache", "si" | "on" | "yes"] => Ok(Self::Cache(Some(true))),
            ["cache", "no" | "off"] => Ok(Self::Cache(Some(false))),
            ["ahorro" | "economy"] => Ok(Self::Economy(None)),
            ["ahorro" | "economy", "si" | "on" | "yes"] => Ok(Self::Economy(Some(true))),
            ["ahorro" | "economy", "no" | "off"] => Ok(Self::Economy(Some(false))),
            _ => Err(say!(
                "no entiendo «{}»; valen: {}",
                "\"{}\" is not known; valid: {}",
                one_line(typed),
                Self::words(Lang::current()).join(", ")
            )),
        }
    }

    /// All that can follow the command, for its help and its hint.
    pub fn words(lang: Lang) -> Vec<&'static str> {
        let others = lang.pick(
            ["cerrar", "limpiar", "cache si", "cache no", "ahorro si", "ahorro no"],
            ["close", "clear", "cache on", "cache off", "economy on", "economy off"],
        );
        Tab::ALL.into_iter().map(|tab| tab.word(lang)).chain(others).collect()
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
    fn every_listed_word_is_understood_and_each_tab_has_its_own_row() {
        for lang in [Lang::Es, Lang::En] {
            assert!(Request::words(lang).into_iter().all(|word| Request::parse(word).is_ok()));
            for tab in Tab::ALL {
                for typed in [tab.word(lang), tab.name(lang), &tab.key().to_string()] {
                    assert_eq!(Request::parse(typed), Ok(Request::Open(Some(tab))));
                }
            }
        }
    }

    #[test]
    fn an_unknown_word_gets_the_valid_ones() {
        for typed in ["abrir", "cache maybe", "close now"] {
            assert!(Request::parse(typed).unwrap_err().contains("valid: agents, tasks, routes"), "{typed}");
        }
    }
}
