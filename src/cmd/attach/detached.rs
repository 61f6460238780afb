//! Offering to return to a session of this folder that goes on in tmux with nobody attached.

use std::env;
use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use crate::cmd::print;
use crate::control::sessions::listing::Lister;
use crate::model::live::card::{ListedSession, PaneRef};
use crate::os::system;
use crate::store::context::Context;
use crate::text::fold;
use crate::tmux::Tmux;
use crate::view::sessions;

#[derive(Debug, PartialEq)]
enum Answer {
    /// Counted from 0.
    ReturnTo(usize),
    StartAnother,
}

/// The pane that the user chooses, or `None` for a new session.
pub fn choose(context: &Context) -> Result<Option<PaneRef>> {
    let found = find(context);
    let describe = |session| sessions::in_brief(session, context.lang, system::now());
    let question = match &found[..] {
        [] => return Ok(None),
        [one] => {
            let one = describe(one);
            print(&say!(
                "Claude Code sigue abierto en esta carpeta: {one}.",
                "Claude Code is still open in this folder: {one}."
            ))?;
            say!("¿Volver a esa sesión? [S/n] ", "Return to it? [Y/n] ")
        }
        several => {
            print(&say!("Claude Code sigue abierto en esta carpeta:", "Claude Code is still open in this folder:"))?;
            several.iter().zip(1..).try_for_each(|(one, number)| print(&format!("  {number}  {}", describe(one))))?;
            say!(
                "¿A cuál vuelves? Su número, o n para abrir otra [1] ",
                "Return to which? Its number, or n for a new one [1] "
            )
        }
    };
    loop {
        write!(io::stdout(), "{question}").and_then(|()| io::stdout().flush())?;
        let mut typed = String::new();
        anyhow::ensure!(io::stdin().read_line(&mut typed)? > 0, say!("no has respondido", "no answer was given"));
        match answer(&typed, found.len()) {
            Some(Answer::ReturnTo(index)) => return Ok(found[index].card.place.clone()),
            Some(Answer::StartAnother) => return Ok(None),
            None => {}
        }
    }
}

/// Those that need the user first.
fn find(context: &Context) -> Vec<ListedSession> {
    let (here, account) = (env::current_dir().unwrap_or_default(), context.paths.account());
    let is_detached = |place: &PaneRef| {
        let mut windows = Tmux::of(&place.server).windows().unwrap_or_default();
        windows.retain(|window| window.pane == place.pane);
        !windows.is_empty() && windows.iter().all(|window| !window.is_attached)
    };
    let mut sessions = Lister::default().sessions(&context.paths);
    sessions.retain(|ListedSession { card, .. }| {
        Path::new(&card.project) == here && card.account == account && card.place.as_ref().is_some_and(is_detached)
    });
    sessions
}

fn answer(typed: &str, choices: usize) -> Option<Answer> {
    match fold(typed).as_str() {
        "" | "y" | "yes" | "s" | "si" => Some(Answer::ReturnTo(0)),
        "n" | "no" => Some(Answer::StartAnother),
        number => number.parse().ok().filter(|n| (1..=choices).contains(n)).map(|n| Answer::ReturnTo(n - 1)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_is_a_word_of_either_language_or_a_listed_number() {
        let expected = [Some(Answer::ReturnTo(0)), Some(Answer::ReturnTo(1)), Some(Answer::StartAnother), None, None];
        assert_eq!(["Sí\r\n", " 2\n", "NO\n", "3\n", "0\n"].map(|typed| answer(typed, 2)), expected);
    }
}
