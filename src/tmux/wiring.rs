//! What pw adds to a whole server: the band's formats, the keys, the slash commands and the hooks.

use anyhow::{Result, ensure};

use super::band::Options;
use super::escape::quoted;
use super::panes::Panes;
use super::{Launcher, Scope, Script, Tmux};
use crate::model::agentes::Tab;
use crate::text::Lang;

const BAND: &str = include_str!("../../tmux/band.conf");
const KEYS: &str = include_str!("../../tmux/keys.conf");
const ENTER_TABLE: &str = "switch-client -T pw";
const PRESS: &str = "MouseDown1StatusDefault";
const ON_FIRST_ROW: &str = "#{&&:#{@pw_rows},#{==:#{mouse_y},#{@pw_first_row}}}";
const GRAB: &str = "run-shell '#{@pw_run} tmux --pane=#{pane_id} --client=#{q:client_name} drag grab #{mouse_x}'";

pub struct Wiring<'w> {
    pub launcher: &'w Launcher,
    /// The key after the prefix; empty for none.
    pub key: &'w str,
    pub always: bool,
    /// The rows for no session, and the list of keys.
    pub rows: Options,
    pub lang: Lang,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Free,
    Ours,
    TheUsers,
}

impl Tmux {
    /// Wiring a server again changes only what differs.
    pub fn wire(&self, wiring: &Wiring) -> Result<()> {
        let (mut script, shell) = (Script::default(), wiring.launcher.shell());
        let words: Vec<String> = wiring.launcher.words().iter().map(|word| quoted(word)).collect();
        let variables = [
            ("PW_SHELL", shell.as_str()),
            ("PW_WORDS", &words.join(" ")),
            (
                "PW_ASK_CLEAR",
                wiring
                    .lang
                    .pick("¿Quitar los agentes terminados y el plan? (y/n)", "Clear ended agents and the plan? (y/n)"),
            ),
            ("PW_ASK_THRESHOLD", wiring.lang.pick("Compactar en (200k-950k o 0):", "Compact at (200k-950k or 0):")),
        ];
        for (name, value) in variables {
            script.source(&format!("%hidden {name}={}", quoted(value)));
        }
        script.source(BAND).source(KEYS);
        for key in Tab::ALL.map(Tab::key) {
            script.source(&format!(r#"bind -T pw {key} run-shell -b "$PW_DO key {key}""#));
        }
        for name in variables.iter().map(|(name, _)| *name).chain(named_after("%hidden ", '=')) {
            script.words(&["set-environment", "-gu", name]);
        }
        // Any output or failure of `run-shell` would cover the user's pane.
        script.set(Scope::Global, "@pw_run", &format!("exec >/dev/null 2>&1; trap 'exit 0' EXIT; {shell}"));
        script.set(Scope::Global, "@pw_always", if wiring.always { "1" } else { "" });
        wiring.rows.iter().for_each(|(name, value)| _ = script.set(Scope::Global, name, value));
        if self.press_binding()? != Binding::TheUsers {
            script.words(&["bind-key", "-n", PRESS, "if-shell", "-F", ON_FIRST_ROW, GRAB]);
        }
        self.release_key(&mut script, wiring.key)?;
        let binding = (!wiring.key.is_empty()).then(|| self.key_binding(wiring.key)).transpose();
        if let Ok(Some(Binding::Free)) = binding {
            script.set(Scope::Global, "@pw_bound", wiring.key).words(&[
                "bind-key",
                "-N",
                "pw",
                "--",
                wiring.key,
                ENTER_TABLE,
            ]);
        }
        self.run(&script).and(binding).map(drop)
    }

    /// Leaves keys, aliases, hooks and options as they were before pw, once its rows are gone.
    pub fn unwire(&self, panes: &Panes) -> Result<()> {
        let mut script = Script::default();
        self.release_key(&mut script, "")?;
        if self.press_binding()? == Binding::Ours {
            script.words(&["unbind-key", "-n", PRESS]);
        }
        ["pw", "pw-drag"].iter().for_each(|table| _ = script.words(&["unbind-key", "-a", "-T", table]));
        named_after("set -s ", ' ').for_each(|alias| _ = script.words(&["set-option", "-su", alias]));
        named_after("set-hook -g ", ' ').for_each(|hook| _ = script.words(&["set-hook", "-gu", hook]));
        let noted = panes.all.iter().flat_map(|pane| {
            let is_noted = pane.host.is_some() || pane.settled_for.is_some() || pane.owner.is_some();
            [is_noted.then_some(Scope::Pane(&pane.id)), pane.is_wanted.then_some(Scope::Window(&pane.window))]
        });
        for scope in noted.flatten().chain([Scope::Global]) {
            self.own_options(scope)?.iter().for_each(|name| _ = script.unset(scope, name));
        }
        // Removing a table that is not there is an error, and harmless.
        self.attempt(&script).map(drop)
    }

    pub fn is_wired(&self) -> Result<bool> {
        Ok(!self.run(Script::default().words(&["show-options", "-gqv", "@pw_run"]))?.trim().is_empty())
    }

    pub fn key_binding(&self, key: &str) -> Result<Binding> {
        self.binding("prefix", key, |command| command.ends_with(ENTER_TABLE))
    }

    pub fn press_binding(&self) -> Result<Binding> {
        self.binding("root", PRESS, |command| command.contains("@pw_run"))
    }

    fn binding(&self, table: &str, key: &str, is_ours: fn(&str) -> bool) -> Result<Binding> {
        let listed = self.attempt(Script::default().words(&["list-keys", "-T", table, "--", key]))?.text;
        ensure!(
            !listed.starts_with("invalid key"),
            say!(
                "tmux no conoce la tecla «{key}»: en los ajustes, escríbela como key = \"C-g\"",
                "tmux does not know the key \"{key}\": in the settings, write it like key = \"C-g\""
            )
        );
        Ok(match listed.lines().find(|line| line.starts_with("bind-key")) {
            Some(line) if is_ours(line.trim_end()) => Binding::Ours,
            Some(_) => Binding::TheUsers,
            None => Binding::Free,
        })
    }

    /// Unbinds the key that pw bound, unless it is the one to keep or the user has bound it since.
    fn release_key(&self, script: &mut Script, keep: &str) -> Result<()> {
        let bound = self.run(Script::default().words(&["show-options", "-gqv", "@pw_bound"]))?;
        let bound = bound.trim_end_matches('\n');
        if !bound.is_empty() && bound != keep && self.key_binding(bound)? == Binding::Ours {
            script.words(&["unbind-key", "--", bound]).unset(Scope::Global, "@pw_bound");
        }
        Ok(())
    }
}

/// The names that lines of `tmux/keys.conf` define, so that what is undone is always what was done.
fn named_after(start: &'static str, end: char) -> impl Iterator<Item = &'static str> {
    KEYS.lines().filter_map(move |line| line.strip_prefix(start)?.split(end).next())
}
