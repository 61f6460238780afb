//! The side pane's width. tmux shares a change in a window's width equally among its panes, which leaves a narrow
//! one with nothing, or with far too much.

use anyhow::Result;

use super::{Scope, Script, Tmux};

const USUAL_WIDTH: u16 = 48;
/// What a width of the user's own choosing leaves to Claude Code when the window shrinks.
const OWNER_KEEPS: u16 = 40;

/// The side pane's share of the columns that it and its owner have between them.
pub(super) fn width_within(columns: u16, chosen: Option<u16>) -> u16 {
    let half = columns / 2;
    chosen.map_or(USUAL_WIDTH.min(half), |chosen| chosen.min(half.max(columns.saturating_sub(OWNER_KEEPS))))
}

/// Notes the pane's width and its window's shape, with which `tmux/hooks.conf` compares them.
pub(super) fn note_fitted<'s>(script: &'s mut Script, side: &str, shape: &str) -> &'s mut Script {
    script.set_expanded(Scope::Pane(side), "@pw_fitted", &format!("#{{pane_width}} {shape}"))
}

pub(super) const SHAPE: &str = "#{window_width} #{window_panes}";

impl Tmux {
    /// Gives each side pane its width back after a change of layout. A width that changed while the window kept
    /// its shape is the user's doing, and is the one to keep from then on.
    pub fn fit_sides(&self) -> Result<()> {
        let format = format!("#{{pane_id}}|#{{@pw_fitted}}|{SHAPE}|#{{@pw_chosen_width}}|#{{PW_RELAID}}");
        let mut first = Script::default();
        first.unset_hidden("PW_DUE_FIT");
        first.words(&["list-panes", "-a", "-f", "#{@pw_owner}", "-F", &format]).unset_hidden("PW_RELAID");
        let (printed, panes) = self.panes_after(first)?;
        let mut script = Script::default();
        for line in printed.lines() {
            let [id, fitted, shape, chosen, relaid] = line.split('|').collect::<Vec<_>>()[..] else { continue };
            let Some(side) = panes.get(id).filter(|side| !side.is_zoomed) else { continue };
            if fitted == format!("{} {shape}", side.width) {
                continue;
            }
            let owner = panes.in_window(side).find(|pane| Some(&pane.id) == side.owner.as_ref());
            // One above the other, they have no columns to share.
            if let Some(owner) = owner.filter(|owner| owner.width + side.width < side.window_width) {
                if relaid.is_empty() && fitted.split_once(' ').is_some_and(|(_, before)| before == shape) {
                    script.set(Scope::Pane(id), "@pw_chosen_width", &side.width.to_string());
                } else {
                    let width = width_within(owner.width + side.width, chosen.parse().ok());
                    script.words(&["resize-pane", "-t", id, "-x", &width.to_string()]);
                }
            }
            note_fitted(&mut script, id, shape);
        }
        // A pane may have closed since it was listed.
        self.attempt(&script).map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pane_has_its_width_where_that_leaves_room_for_claude_code() {
        assert_eq!([199, 119, 79, 40].map(|columns| width_within(columns, None)), [48, 48, 39, 20]);
        assert_eq!([199, 119, 99, 59].map(|columns| width_within(columns, Some(70))), [70, 70, 59, 29]);
    }
}
