//! Which keys are the user's, and which one pw takes.

use anyhow::{Result, ensure};

use super::{Script, Tmux};

/// Tried in order when the key of the settings is the user's. As shipped, tmux binds none of them.
const SPARE_KEYS: [&str; 11] = ["g", "e", "u", "y", "v", "b", "h", "j", "k", "A", "G"];
pub(super) const ENTER_TABLE: &str = "switch-client -T pw";
pub(super) const PRESS: &str = "MouseDown1StatusDefault";
/// Tables that exist for a moment, to learn how tmux spells a key: `^g` is listed as `C-g`.
const PROBES: [&str; 2] = ["pw-asked", "pw-bound"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Free,
    Ours,
    TheUsers,
}

/// A server's keys at one moment.
pub struct Bindings {
    /// As `list-keys` prints them.
    listed: String,
    /// The key of the settings.
    asked: String,
    /// The key that pw bound last, if any.
    bound: String,
}

impl Tmux {
    /// The key after the prefix that pw has bound, which is not the settings' if the user has that one.
    pub fn bound_key(&self) -> Result<Option<String>> {
        let shown = self.run(Script::default().words(&["show-options", "-gqv", "@pw_bound"]))?;
        Ok(Some(shown.trim_end_matches('\n').to_owned()).filter(|key| !key.is_empty()))
    }

    pub fn bindings(&self, asked: &str) -> Result<Bindings> {
        let (bound, mut script) = (self.bound_key()?.unwrap_or_default(), Script::default());
        let probes = PROBES.into_iter().zip([asked, &bound]).filter(|(_, key)| !key.is_empty());
        probes.clone().for_each(|(table, key)| _ = script.words(&["bind-key", "-T", table, "--", key, "list-keys"]));
        // All of them, because tmux 3.7 shows a single match on the status line instead of printing it.
        script.source("list-keys");
        probes.for_each(|(table, _)| _ = script.words(&["unbind-key", "-aq", "-T", table]));
        Ok(Bindings { listed: self.attempt(&script.unwatched())?.text, asked: asked.to_owned(), bound })
    }
}

impl Bindings {
    /// The key that should enter pw's table: the settings', else the spare one in use, else the first that is free.
    pub fn choose(&self) -> Result<Option<&str>> {
        let key = self.asked.as_str();
        if key.is_empty() {
            return Ok(None);
        }
        ensure!(
            self.table(PROBES[0]).next().is_some(),
            say!(
                "tmux no conoce la tecla «{key}»: en los ajustes, escríbela como key = \"C-g\"",
                "tmux does not know the key \"{key}\": in the settings, write it like key = \"C-g\""
            )
        );
        let in_use = self.held().filter(|held| SPARE_KEYS.contains(held));
        Ok([key].into_iter().chain(in_use).chain(SPARE_KEYS).find(|key| self.of_key(key) != Binding::TheUsers))
    }

    /// The key that pw bound, unless the user has bound it since.
    pub(super) fn held(&self) -> Option<&str> {
        Some(self.bound.as_str()).filter(|key| !key.is_empty() && self.of_key(key) == Binding::Ours)
    }

    pub(super) fn of_key(&self, key: &str) -> Binding {
        let probe = PROBES.into_iter().zip([&self.asked, &self.bound]).find(|(_, probed)| *probed == key);
        let spelt = probe.and_then(|(table, _)| self.table(table).next()).map_or(key, |(spelt, _)| spelt);
        self.find("prefix", spelt, |command| {
            command == ENTER_TABLE || (command.starts_with(ENTER_TABLE) && command.contains("@pw_run"))
        })
    }

    /// Of the press that starts a drag.
    pub fn of_press(&self) -> Binding {
        self.find("root", PRESS, |command| command.contains("@pw_run"))
    }

    fn find(&self, table: &str, key: &str, is_ours: fn(&str) -> bool) -> Binding {
        match self.table(table).find(|(listed, _)| *listed == key) {
            Some((_, command)) if is_ours(command) => Binding::Ours,
            Some(_) => Binding::TheUsers,
            None => Binding::Free,
        }
    }

    /// A table's keys, each with its command.
    fn table(&self, name: &str) -> impl Iterator<Item = (&str, &str)> {
        self.listed.lines().filter_map(move |line| {
            let (table, rest) = line.strip_prefix("bind-key")?.split_once("-T ")?.1.split_once(' ')?;
            let (key, command) = rest.trim_start().split_once(' ')?;
            (table == name).then_some((key, command.trim()))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(asked: &str, bound: &str, prefix_table: &[&str]) -> Option<String> {
        let own = prefix_table.iter().map(|line| format!("bind-key -r -T prefix   {line}\n"));
        let listed = own.collect::<String>() + &format!("bind-key    -T pw-asked {} x", asked.replace('^', "C-"));
        Bindings { listed, asked: asked.into(), bound: bound.into() }.choose().unwrap().map(str::to_owned)
    }

    #[test]
    fn a_taken_key_gives_way_to_a_spare_one_which_then_stays() {
        assert_eq!(chosen("a", "", &["b   last-window"]).unwrap(), "a");
        assert_eq!(chosen("a", "a", &["a  last-window", "g  switch-client -T pwd"]).unwrap(), "e");
        assert_eq!(chosen("a", "e", &["a  last-window", "e  switch-client -T pw"]).unwrap(), "e");
        assert_eq!(chosen("^g", "", &["C-g  last-window"]).unwrap(), "g");
        assert_eq!(chosen("", "a", &[]), None);
    }
}
