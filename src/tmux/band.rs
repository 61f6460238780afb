//! A session's options on Claude Code's pane: its rows at each width, and its figures for themes.

use std::collections::BTreeMap;

use anyhow::Result;
use ratatui::text::Line;

use super::panes::IN_SIGHT;
use super::{Scope, Script, Tmux, styled};
use crate::model::{Millis, digest};

/// The widths that `tmux/band.conf` chooses from.
pub const WIDTHS: [usize; 8] = [40, 50, 64, 80, 100, 120, 140, 180];
/// Set on the pane, and copied to its window and tmux session for when another pane is active.
pub(super) const THEME: [&str; 9] =
    ["context", "context_percent", "spend", "cost", "week", "five_hours", "cache", "agents", "waiting"];

/// Values by option name.
pub type Options = BTreeMap<String, String>;

/// The width that a client with this much room is shown.
pub fn width_for(room: usize) -> usize {
    WIDTHS.into_iter().rfind(|width| *width <= room).unwrap_or(WIDTHS[0])
}

/// The options for rows with these names, such as `top` and `low`, drawn at every width.
pub fn drawn<'l>(names: &[&str], draw: impl Fn(usize) -> Vec<Line<'l>>) -> Options {
    let at =
        |width| names.iter().zip(draw(width)).map(move |(name, row)| (format!("@pw_{name}_{width}"), styled(&row)));
    WIDTHS.into_iter().flat_map(at).collect()
}

/// What a push learns in passing.
pub struct Seen {
    pub is_in_sight: bool,
    /// The pane is still marked as this session's.
    pub is_held: bool,
    /// Changes when the pane moves, or the user's configuration touches what pw builds on.
    pub surroundings: u64,
}

/// What one bridge has set on its pane.
#[derive(Default)]
pub struct Pushed(Options);

impl Pushed {
    pub fn differs_from(&self, options: &Options) -> bool {
        self.0 != *options
    }

    /// Sets the options that changed, in one call. `used_at` makes it the latest session of its tmux session.
    pub fn push(
        &mut self,
        tmux: &Tmux,
        pane: &str,
        options: Options,
        used_at: Option<Millis>,
        key: &str,
    ) -> Result<Seen> {
        let mut script = Script::default();
        script.print(pane, &format!("#{{?@pw_host,held,}} #{{?{IN_SIGHT},seen,}}"));
        let changed: Vec<(&String, &String)> =
            options.iter().filter(|(name, value)| self.0.get(*name) != Some(value)).collect();
        for (name, value) in &changed {
            script.set(Scope::Pane(pane), name, value);
        }
        let has_changed = |names: &[&str]| changed.iter().any(|(name, _)| names.contains(&&name["@pw_".len()..]));
        if let Some(at) = used_at {
            script.set(Scope::Pane(pane), "@pw_used", &at.to_string()).set(Scope::Session(pane), "@pw_latest", pane);
        }
        if has_changed(&["state", "unseen"]) {
            mark_window(&mut script, pane);
        }
        if used_at.is_some() || has_changed(&THEME) {
            for (leader, scope) in [("E:@pw_first", Scope::Window(pane)), ("@pw_latest", Scope::Session(pane))] {
                script.when(
                    pane,
                    &format!("#{{==:#{{pane_id}},#{{{leader}}}}}"),
                    copy_theme(&mut Script::default(), scope),
                );
            }
        }
        show_surroundings(&mut script, pane, key);
        let printed = tmux.attempt(&script).inspect_err(|_| self.0.clear())?.text;
        let (first, surroundings) = printed.split_once('\n').unwrap_or_default();
        self.0 = options;
        Ok(Seen {
            is_in_sight: first.ends_with("seen"),
            is_held: first.starts_with("held"),
            surroundings: digest(surroundings),
        })
    }
}

/// The script then fails for a key that is not bound, which is only one more thing to notice.
fn show_surroundings<'s>(script: &'s mut Script, pane: &str, key: &str) -> &'s mut Script {
    script.print(pane, "#{window_id} #{session_id}");
    for option in ["status", "status-format"] {
        script.words(&["show-options", "-g", option]).words(&["show-options", "-t", pane, option]);
    }
    if key.is_empty() { script } else { script.words(&["list-keys", "-T", "prefix", "--", key]) }
}

pub(super) fn mark_window(script: &mut Script, pane: &str) {
    script.set_expanded(Scope::Window(pane), "@pw_mark", "#{E:@pw_mark_rule}").set(
        Scope::Window(pane),
        "@pw_marked",
        "1",
    );
}

/// The scope's target must be the pane whose figures are copied.
pub(super) fn copy_theme<'s>(script: &'s mut Script, scope: Scope) -> &'s mut Script {
    THEME
        .iter()
        .fold(script, |script, name| script.set_expanded(scope, &format!("@pw_{name}"), &format!("#{{@pw_{name}}}")))
}

pub(super) fn unset_theme<'s>(script: &'s mut Script, scope: Scope) -> &'s mut Script {
    THEME.iter().fold(script, |script, name| script.unset(scope, &format!("@pw_{name}")))
}

impl Tmux {
    /// What the next push will see, if nothing changes.
    pub fn surroundings(&self, pane: &str, key: &str) -> Result<u64> {
        Ok(digest(&self.attempt(show_surroundings(&mut Script::default(), pane, key))?.text))
    }

    /// The names of the options that pw has set in a scope.
    pub(super) fn own_options(&self, scope: Scope) -> Result<Vec<String>> {
        let flags = match scope {
            Scope::Global => vec!["-g"],
            Scope::Session(target) => vec!["-t", target],
            Scope::Window(target) => vec!["-w", "-t", target],
            Scope::Pane(target) => vec!["-p", "-t", target],
        };
        let shown = self.attempt(Script::default().words(&[&["show-options"], &flags[..]].concat()))?.text;
        let names = shown.lines().filter_map(|line| line.split(' ').next()).filter(|name| name.starts_with("@pw_"));
        Ok(names.map(str::to_owned).collect())
    }

    /// Takes a session's options off its pane.
    pub fn withdraw(&self, pane: &str) -> Result<()> {
        let mut script = Script::default();
        let is_sessions = |name: &&String| !["@pw_settled", "@pw_owner"].contains(&name.as_str());
        for name in self.own_options(Scope::Pane(pane))?.iter().filter(is_sessions) {
            script.unset(Scope::Pane(pane), name);
        }
        // The pane may have gone with its session.
        self.attempt(&script).map(drop)
    }

    /// Notes, or forgets, that the next session in this pane's window is to be attached.
    pub fn want(&self, pane: &str, is_wanted: bool) -> Result<()> {
        let (mut script, window) = (Script::default(), Scope::Window(pane));
        self.run(if is_wanted { script.set(window, "@pw_wanted", "1") } else { script.unset(window, "@pw_wanted") })
            .map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_script_knows_every_width() {
        let script = include_str!("../../tmux/band.conf");
        assert!(WIDTHS.iter().all(|width| script.contains(&format!("#{{@pw_top_{width}}}"))));
        assert_eq!([10, 40, 143, 250].map(width_for), [40, 40, 140, 180]);
    }
}
