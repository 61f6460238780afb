//! What pw adds to a whole server: the band's formats, the keys, the slash commands and the hooks.

use anyhow::Result;

use super::band::Values;
use super::bindings::{Binding, Bindings, ENTER_TABLE, PRESS};
use super::escape::quoted;
use super::panes::Panes;
use super::{Launcher, Scope, Script, Tmux};
use crate::model::live::slash::Tab;
use crate::text::Lang;

const BAND: &str = include_str!("../../tmux/band.conf");
const KEYS: &str = include_str!("../../tmux/keys.conf");
const HOOKS: &str = include_str!("../../tmux/hooks.conf");
/// tmux stays in a table for ever, and would take what is typed much later for one of pw's keys.
const LEAVE_TABLE_LATER: &str =
    "run-shell -b -d 6 '#{@pw_run} tmux --client=#{q:client_name} leave-table #{client_activity}'";
const ON_FIRST_ROW: &str = "#{&&:#{@pw_rows},#{==:#{mouse_y},#{@pw_first_row}}}";
const GRAB: &str = "run-shell '#{@pw_run} tmux --pane=#{pane_id} --client=#{q:client_name} drag grab #{mouse_x}'";

pub struct Wiring<'w> {
    pub launcher: &'w Launcher,
    /// The key after the prefix; empty for none.
    pub key: &'w str,
    pub always: bool,
    /// The rows for no session, and the list of keys.
    pub rows: Values,
    pub lang: Lang,
}

impl Tmux {
    /// Wiring a server again changes only what differs. Returns the key that enters pw's table.
    pub fn wire(&self, wiring: &Wiring) -> Result<Option<String>> {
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
        variables.iter().for_each(|(name, value)| _ = script.hidden(name, value));
        script.source(BAND).source(KEYS).source(HOOKS);
        for key in Tab::ALL.map(Tab::key) {
            script.source(&format!(r#"bind -T pw {key} run-shell -b "$PW_DO key {key}""#));
        }
        for name in variables.iter().map(|(name, _)| *name).chain(named_after("%hidden ", '=')) {
            script.unset_hidden(name);
        }
        // Any output or failure of `run-shell` would cover the user's pane.
        script.set(Scope::Global, "@pw_run", &format!("exec >/dev/null 2>&1; trap 'exit 0' EXIT; {shell}"));
        script.set(Scope::Global, "@pw_always", if wiring.always { "1" } else { "" });
        wiring.rows.iter().for_each(|(name, value)| _ = script.set(Scope::Global, &format!("@pw_{name}"), value));
        self.run(Script::default().unset_hidden("PW_DUE_WIRE").unset_hidden("PW_DUE_FIT"))?;
        let bindings = self.bindings(wiring.key)?;
        if bindings.of_press() != Binding::TheUsers {
            script.words(&["bind-key", "-n", PRESS, "if-shell", "-F", ON_FIRST_ROW, GRAB]);
        }
        let chosen = bindings.choose();
        let key = chosen.as_ref().ok().copied().flatten();
        // A key that the user has bound to pw's table is theirs to keep.
        let is_theirs = key.is_some_and(|key| bindings.of_key(key) == Binding::Ours && bindings.held() != Some(key));
        release_key(&mut script, &bindings);
        if let Some(key) = key.filter(|_| !is_theirs) {
            let enter = format!("{ENTER_TABLE} ; {LEAVE_TABLE_LATER}");
            script.set(Scope::Global, "@pw_bound", key).words(&["bind-key", "-N", "pw", "--", key, &enter]);
        }
        self.run(&script.unwatched())?;
        Ok(chosen?.map(str::to_owned))
    }

    /// Leaves keys, aliases, hooks and options as they were before pw, once its rows are gone.
    pub fn unwire(&self, panes: &Panes) -> Result<()> {
        let (mut script, bindings) = (Script::default(), self.bindings("")?);
        release_key(&mut script, &bindings);
        if bindings.of_press() == Binding::Ours {
            script.words(&["unbind-key", "-n", PRESS]);
        }
        ["pw", "pw-drag", "pw-pause"].iter().for_each(|table| _ = script.words(&["unbind-key", "-a", "-T", table]));
        named_after("set -s ", ' ').for_each(|alias| _ = script.words(&["set-option", "-su", alias]));
        named_after("set-hook -g ", ' ').for_each(|hook| _ = script.words(&["set-hook", "-gu", hook]));
        ["PW_DUE_WIRE", "PW_DUE_FIT", "PW_RELAID"].iter().for_each(|name| _ = script.unset_hidden(name));
        let noted = panes.all.iter().flat_map(|pane| {
            let is_noted = pane.host.is_some() || pane.settled_for.is_some() || pane.owner.is_some();
            [is_noted.then_some(Scope::Pane(&pane.id)), pane.is_wanted.then_some(Scope::Window(&pane.window))]
        });
        for scope in noted.flatten().chain([Scope::Global]) {
            self.own_options(scope)?.iter().for_each(|name| _ = script.unset(scope, name));
        }
        // Removing a table that is not there is an error, and harmless.
        self.attempt(&script.unwatched()).map(drop)
    }

    pub fn is_wired(&self) -> Result<bool> {
        Ok(!self.run(Script::default().words(&["show-options", "-gqv", "@pw_run"]))?.trim().is_empty())
    }
}

/// Unbinds the key that pw bound, unless the user has bound it since.
fn release_key(script: &mut Script, bindings: &Bindings) {
    bindings.held().into_iter().for_each(|key| _ = script.words(&["unbind-key", "--", key]));
    script.unset(Scope::Global, "@pw_bound");
}

/// The names that lines of the files in `tmux/` define, so that what is undone is always what was done.
fn named_after(start: &'static str, end: char) -> impl Iterator<Item = &'static str> {
    KEYS.lines().chain(HOOKS.lines()).filter_map(move |line| line.strip_prefix(start)?.split(end).next())
}
