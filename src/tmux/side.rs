//! Opening and closing the side pane.

use anyhow::{Result, ensure};
use tmux_interface::{KillPane, TmuxCommand};

use super::fit::{SHAPE, note_fitted, width_within};
use super::panes::Pane;
use super::{Launcher, Scope, Script, Tmux};

/// Half of this, less the border, is the least that either pane is of use in.
pub const NARROWEST_OWNER: u16 = 41;

/// Where keys go, as a side pane sees it.
pub struct Keyboard {
    pub is_here: bool,
    /// The prefix and the key that enter pw's table, if one is bound.
    pub table_keys: Option<String>,
}

impl Tmux {
    pub fn keyboard(&self, side: &str) -> Result<Keyboard> {
        let format = "#{pane_active} #{?@pw_bound,#{prefix} #{@pw_bound},}";
        let told = self.run(Script::default().words(&["display-message", "-p", "-t", side, format]))?;
        let (active, keys) = told.trim().split_once(' ').unwrap_or((told.trim(), ""));
        Ok(Keyboard { is_here: active == "1", table_keys: (!keys.is_empty()).then(|| keys.to_owned()) })
    }

    /// Splits `owner`, and leaves the focus where it is.
    pub fn open_side(&self, launcher: &Launcher, owner: &Pane, keep_zoom: bool) -> Result<()> {
        let columns = owner.width;
        ensure!(
            columns >= NARROWEST_OWNER,
            say!(
                "el panel no cabe en {columns} columnas: ensancha la ventana a {NARROWEST_OWNER} o más",
                "the pane does not fit in {columns} columns: widen the window to {NARROWEST_OWNER} or more"
            )
        );
        let mut split = TmuxCommand::with_name("split-window");
        split.push_flag("-hdP").push_option("-F", "#{pane_id}").push_option("-t", owner.id.as_str());
        split.push_option("-l", width_within(columns - 1, None).to_string());
        if keep_zoom && owner.is_zoomed {
            split.push_flag("-Z");
        }
        launcher
            .words()
            .into_iter()
            .chain(["pane".to_owned(), owner.id.clone()])
            .for_each(|word| _ = split.param(word));
        let opened = self.run(Script::default().add(&split))?;
        let (mut script, side) = (Script::default(), Scope::Pane(opened.trim()));
        script.set(side, "@pw_owner", &owner.id).set(side, "remain-on-exit", "off");
        self.run(note_fitted(&mut script, opened.trim(), SHAPE)).map(drop)
    }

    /// tmux ends a zoom when any pane of the window closes, so it is put back.
    pub fn close_pane(&self, pane: &Pane) -> Result<()> {
        self.run(Script::default().add(&KillPane::new().target_pane(&pane.id).build()))?;
        if pane.is_behind_a_zoom() { self.toggle_zoom(pane) } else { Ok(()) }
    }

    pub fn toggle_zoom(&self, in_window_of: &Pane) -> Result<()> {
        self.run(Script::default().words(&["resize-pane", "-Z", "-t", &in_window_of.window])).map(drop)
    }

    /// Notes that the side pane is not to open by itself again while this Claude Code runs.
    pub fn settle_side(&self, owner: &str, host: u32) -> Result<()> {
        self.run(Script::default().set(Scope::Pane(owner), "@pw_settled", &host.to_string())).map(drop)
    }
}
