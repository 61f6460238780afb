//! The widths at which the band is drawn, and the options that pw keeps on panes, windows and tmux sessions.

use std::collections::BTreeMap;

use anyhow::Result;
use ratatui::text::Line;

use super::{Scope, Script, Tmux, styled};

/// The widths that `tmux/band.conf` chooses from.
pub const WIDTHS: [usize; 8] = [40, 50, 64, 80, 100, 120, 140, 180];
/// Set on the pane, and copied to its window and tmux session for when another pane is active.
pub(super) const THEME: [&str; 9] =
    ["context", "context_percent", "spend", "cost", "week", "five_hours", "cache", "agents", "waiting"];

/// Rows or options, each by its name less the `@pw_`.
pub type Values = BTreeMap<String, String>;

/// The width that a client with this much room is shown.
pub fn width_for(room: usize) -> usize {
    WIDTHS.into_iter().rfind(|width| *width <= room).unwrap_or(WIDTHS[0])
}

/// Rows with these names, such as `top` and `low`, drawn at every width.
pub fn drawn<'l>(names: &[&str], draw: impl Fn(usize) -> Vec<Line<'l>>) -> Values {
    let at = |width| names.iter().zip(draw(width)).map(move |(name, row)| (format!("{name}_{width}"), styled(&row)));
    WIDTHS.into_iter().flat_map(at).collect()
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
