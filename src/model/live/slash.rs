//! What `/pw` can be asked, in either language and from any of the three places.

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

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    /// On this tab, or on the last one.
    Open(Option<Tab>),
    Close,
    Clear,
    /// Turn the keeper on or off, or say which it is.
    Cache(Option<bool>),
    Economy(Option<bool>),
    /// With the value as it was typed. With none, it says which is in force.
    Threshold(String),
    /// This conversation's own cap, as it was typed. With none, it says which is in force.
    Cap(String),
    Compact,
    Fresh,
    SkipBreak,
    Help,
    /// What pw prints for these arguments is the answer.
    Subcommand(Vec<String>),
}

/// A word that follows `/pw`. Texts are in Spanish and in English, and either is understood.
struct Word {
    names: [&'static str; 2],
    /// What may follow the word, as hints show it.
    value: [&'static str; 2],
    does: [&'static str; 2],
    /// Reads what did follow it, which is as it was typed.
    read: fn(&str) -> Option<Request>,
}

const NO_VALUE: [&str; 2] = ["", ""];
const A_NUMBER: [&str; 2] = [" N", " N"];
const ON_OR_OFF: [&str; 2] = [" si/no", " on/off"];

/// Every word but the tabs'. Help, hints and messages all come from here.
#[rustfmt::skip]
const WORDS: &[Word] = &[
    Word { names: ["consejos", "advise"], value: NO_VALUE, read: |rest| subcommand("advise", rest),
        does: ["cómo gastar menos, y qué se ha ahorrado", "how to spend less, and what was saved"] },
    Word { names: ["limite", "limit"], value: NO_VALUE, read: |rest| subcommand("limit", rest),
        does: ["en qué se ha ido el límite del plan", "what used up the plan's limit"] },
    Word { names: ["compactar", "compact"], value: NO_VALUE, read: |rest| alone(rest, Request::Compact),
        does: ["compactar ahora", "compact now"] },
    Word { names: ["nueva", "fresh"], value: NO_VALUE, read: |rest| alone(rest, Request::Fresh),
        does: ["empezar de nuevo, con una nota de dónde estabas", "start again, with a note of where you were"] },
    Word { names: ["saltar", "skip"], value: NO_VALUE, read: |rest| alone(rest, Request::SkipBreak),
        does: ["no compactar en este descanso", "do not compact at this break"] },
    Word { names: ["umbral", "threshold"], value: A_NUMBER, read: |rest| Some(Request::Threshold(rest.into())),
        does: ["compactar al llegar a N tokens, como 400k", "compact on reaching N tokens, such as 400k"] },
    Word { names: ["tope", "cap"], value: A_NUMBER, read: |rest| Some(Request::Cap(rest.into())),
        does: ["un tope para esta conversación: 20 (dólares) o 5%", "cap this conversation: 20 (dollars) or 5%"] },
    Word { names: ["presupuesto", "budget"], value: NO_VALUE, read: |rest| subcommand("budget", rest),
        does: ["todos los topes, y lo gastado hoy", "every cap, and today's cost"] },
    Word { names: ["cache", "cache"], value: ON_OR_OFF, read: |rest| switch(rest).map(Request::Cache),
        does: ["mantener la caché en las pausas", "keep the cache warm in a pause"] },
    Word { names: ["ahorro", "economy"], value: ON_OR_OFF, read: |rest| switch(rest).map(Request::Economy),
        does: ["agentes más baratos, cerca de un límite", "cheaper agents, for when a limit is near"] },
    Word { names: ["cerrar", "close"], value: NO_VALUE, read: |rest| alone(rest, Request::Close),
        does: ["cerrar el panel", "close the pane"] },
    Word { names: ["limpiar", "clear"], value: NO_VALUE, read: |rest| alone(rest, Request::Clear),
        does: ["quitar de él los agentes terminados y el plan", "take ended agents and the plan off it"] },
    Word { names: ["ayuda", "help"], value: NO_VALUE, read: |rest| alone(rest, Request::Help),
        does: ["esta lista", "this list"] },
];

fn alone(rest: &str, request: Request) -> Option<Request> {
    rest.is_empty().then_some(request)
}

/// `Some(None)` if nothing was typed.
fn switch(rest: &str) -> Option<Option<bool>> {
    match fold(rest).as_str() {
        "" => Some(None),
        "si" | "on" | "yes" => Some(Some(true)),
        "no" | "off" => Some(Some(false)),
        _ => None,
    }
}

/// Quotes group words as in a shell, and nothing is expanded.
fn subcommand(name: &str, rest: &str) -> Option<Request> {
    Some(Request::Subcommand([vec![name.to_owned()], shlex::split(rest)?].concat()))
}

impl Request {
    /// `/agentes` is another name for `/pw`, and `/tokens-compact` for `/pw threshold`.
    pub fn of_command(name: &str, typed: &str) -> Result<Self, String> {
        if name == "tokens-compact" { Ok(Self::Threshold(typed.to_owned())) } else { Self::parse(typed) }
    }

    pub fn parse(typed: &str) -> Result<Self, String> {
        let (first, rest) = typed.trim().split_once(char::is_whitespace).unwrap_or((typed, ""));
        let (first, rest) = (fold(first), rest.trim());
        let request = if first.is_empty() {
            Some(Self::Open(None))
        } else if first == "?" {
            Some(Self::Help)
        } else if let Some(tab) = Tab::of_word(&first) {
            alone(rest, Self::Open(Some(tab)))
        } else {
            WORDS.iter().find(|word| word.names.contains(&first.as_str())).and_then(|word| (word.read)(rest))
        };
        request.ok_or_else(|| {
            let (typed, valid) = (one_line(typed), Self::words(Lang::current()).join(", "));
            say!("no entiendo «{typed}»; valen: {valid}", "\"{typed}\" is not known; valid: {valid}")
        })
    }

    /// All that can follow the command, for its help and its hint.
    pub fn words(lang: Lang) -> Vec<String> {
        let tabs = Tab::ALL.into_iter().map(|tab| tab.word(lang).to_owned());
        tabs.chain(Self::described_words(lang).map(|(word, _)| word)).collect()
    }

    /// Those but the tabs', each with what it does.
    pub fn described_words(lang: Lang) -> impl Iterator<Item = (String, &'static str)> {
        let column = lang.pick(0, 1);
        WORDS.iter().map(move |word| ([word.names[column], word.value[column]].concat(), word.does[column]))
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
            for listed in Request::words(lang) {
                assert!(Request::parse(listed.split(' ').next().unwrap()).is_ok(), "{listed}");
            }
            for tab in Tab::ALL {
                for typed in [tab.word(lang), tab.name(lang), &tab.key().to_string()] {
                    assert_eq!(Request::parse(typed), Ok(Request::Open(Some(tab))));
                }
            }
        }
    }

    #[test]
    fn what_follows_a_word_is_passed_on_as_it_was_typed() {
        let args = ["advise", "--project", "My App", "$5"].map(str::to_owned).into();
        assert_eq!(Request::parse(" Advise --project 'My App' $5"), Ok(Request::Subcommand(args)));
        assert_eq!(Request::parse("UMBRAL  850 K "), Request::of_command("tokens-compact", "850 K"));
    }

    #[test]
    fn an_unknown_word_gets_the_valid_ones() {
        for typed in ["abrir", "cache maybe", "close now", "fresh start", "advise '"] {
            assert!(Request::parse(typed).unwrap_err().contains("valid: agents, tasks, routes"), "{typed}");
        }
    }
}
