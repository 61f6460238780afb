//! Commands for tmux, with every word quoted.

use tmux_interface::{SetOption, TmuxCommand};

use super::escape::{as_argument, quoted};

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
pub struct Script {
    text: String,
    /// The commands that follow the text on tmux's command line, each after a `;`.
    arguments: Option<Vec<String>>,
}

impl Script {
    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn arguments(&self) -> &[String] {
        self.arguments.as_deref().unwrap_or_default()
    }

    /// Puts the next commands on the command line, which holds 16 KB and ends at the first that fails.
    pub fn go_on_in_arguments(&mut self) {
        self.arguments.get_or_insert_default();
    }

    pub fn words(&mut self, words: &[impl AsRef<str>]) -> &mut Self {
        let words = words.iter().map(AsRef::as_ref);
        match &mut self.arguments {
            Some(arguments) => arguments.extend([";".to_owned()].into_iter().chain(words.map(as_argument))),
            None => _ = self.source(&Vec::from_iter(words.map(quoted)).join(" ")),
        }
        self
    }

    pub fn add(&mut self, command: &TmuxCommand) -> &mut Self {
        self.words(&command.to_vec())
    }

    /// Lines of pw's own, in tmux's syntax.
    pub fn source(&mut self, lines: &str) -> &mut Self {
        self.text.extend([lines, "\n"]);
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

    /// Sets an option if a format, seen from the scope's target, is true. tmux expands the name, and with `-q` passes
    /// over one that it does not know.
    pub fn set_if(&mut self, condition: &str, scope: Scope, name: &str, value: &str) -> &mut Self {
        self.add(&scope.option(&format!("#{{?{condition},{name},nothing}}")).quiet().value(value).build())
    }

    /// Sets a variable of the server's environment that no program inherits, before any command of the script runs.
    pub fn hidden(&mut self, name: &str, value: &str) -> &mut Self {
        self.source(&format!("%hidden {name}={}", quoted(value)))
    }

    pub fn unset_hidden(&mut self, name: &str) -> &mut Self {
        self.words(&["set-environment", "-gu", name])
    }

    /// The same commands, marked as pw's own so that the hooks of `tmux/hooks.conf` let them pass.
    pub fn unwatched(&self) -> Self {
        let mut script = Self::default();
        script.source("set-environment -gh PW_BUSY 1").source(&self.text).unset_hidden("PW_BUSY");
        script
    }
}
