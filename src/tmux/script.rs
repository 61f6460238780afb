//! Commands for tmux, with every word quoted.

use tmux_interface::{SetOption, TmuxCommand};

use super::escape::quoted;

/// Whose option it is, with the target that names it. A pane's id also stands for its window or session.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    Global,
    Session(&'a str),
    Window(&'a str),
    Pane(&'a str),
}

impl<'a> Scope<'a> {
    fn option(self, name: &'a str) -> SetOption<'a> {
        let set = SetOption::new().option(name);
        match self {
            Self::Global => set.global(),
            Self::Session(target) => set.target_pane(target),
            Self::Window(target) => set.window().target_pane(target),
            Self::Pane(target) => set.pane().target_pane(target),
        }
    }
}

#[derive(Default)]
pub struct Script(String);

impl Script {
    pub fn text(&self) -> &str {
        &self.0
    }

    pub fn words(&mut self, words: &[impl AsRef<str>]) -> &mut Self {
        let words: Vec<String> = words.iter().map(|word| quoted(word.as_ref())).collect();
        self.source(&words.join(" "))
    }

    pub fn add(&mut self, command: &TmuxCommand) -> &mut Self {
        self.words(&command.to_vec())
    }

    /// Lines of pw's own, in tmux's syntax.
    pub fn source(&mut self, lines: &str) -> &mut Self {
        self.0.extend([lines, "\n"]);
        self
    }

    pub fn set(&mut self, scope: Scope, name: &str, value: &str) -> &mut Self {
        self.add(&scope.option(name).value(value).build())
    }

    /// Sets an option to what a format of pw's own gives.
    pub fn set_expanded(&mut self, scope: Scope, name: &str, format: &str) -> &mut Self {
        self.add(&scope.option(name).format().value(format).build())
    }

    pub fn unset(&mut self, scope: Scope, name: &str) -> &mut Self {
        self.add(&scope.option(name).unset().quiet().build())
    }

    pub fn print(&mut self, target: &str, format: &str) -> &mut Self {
        self.words(&["display-message", "-p", "-t", target, format])
    }

    /// Runs another script if a format, seen from a pane, is true.
    pub fn when(&mut self, pane: &str, condition: &str, then: &Self) -> &mut Self {
        self.words(&["if-shell", "-F", "-t", pane, condition, &then.0.trim_end().replace('\n', " ; ")])
    }
}
