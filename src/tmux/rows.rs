//! Adding the band's rows under a tmux session's own status line, and taking them away without a trace.
//!
//! A session's `status-format` hides the whole global array, so the user's rows are copied into it. Whatever the
//! session had of its own is kept in `@pw_own_*` options until it is given back.

use std::collections::BTreeSet;

use anyhow::Result;

use super::band::{copy_theme, mark_window, unset_theme};
use super::panes::Panes;
use super::push::is_in_use;
use super::{Scope, Script, Tmux};
use crate::os::system;

/// tmux's limit.
const MOST_ROWS: u8 = 5;

#[derive(Clone, Copy)]
pub struct Wanted {
    pub rows: u8,
    /// Also in tmux sessions that have no Claude Code.
    pub always: bool,
}

/// A tmux session's status line as the user has it.
struct Own {
    /// The session's own value of `status`.
    status: Option<String>,
    /// The indexes in the session's own `status-format`.
    formats: BTreeSet<String>,
    /// Those of them that pw has no copy of yet.
    fresh: Vec<String>,
    /// How many rows the user's status line has.
    height: u8,
    /// The user has unset the whole `status-format`, and the band's rows with it.
    is_unset: bool,
}

impl Tmux {
    /// Brings every tmux session and window into line with the panes that have a Claude Code. With `None`, takes
    /// everything away. Returns the panes as it found them.
    pub fn arrange(&self, wanted: Option<Wanted>) -> Result<Panes> {
        let (mut first, mut script) = (Script::default(), Script::default());
        first.unset_hidden("PW_DUE_SYNC");
        // Listed before the panes, so that the rows of a session that arrives meanwhile are not taken for leftovers.
        let variables = self.row_variables(first)?;
        let panes = self.panes()?;
        for variable in variables.iter().filter(|variable| wanted.is_none() || !is_in_use(variable, &panes)) {
            script.unset_hidden(variable);
        }
        let (mut sessions, mut windows) = (BTreeSet::new(), BTreeSet::new());
        for pane in &panes.all {
            if windows.insert(&pane.window) {
                let window = Scope::Window(&pane.window);
                match panes.in_window(pane).find(|pane| pane.host.is_some()).filter(|_| wanted.is_some()) {
                    Some(first) => mark_window(copy_theme(&mut script, Scope::Window(&first.id)), &first.id),
                    None if pane.is_window_marked => {
                        _ = unset_theme(&mut script, window).unset(window, "@pw_mark").unset(window, "@pw_marked")
                    }
                    None => {}
                }
            }
            if sessions.insert(&pane.session) {
                self.arrange_session(&mut script, &panes, &pane.session, pane.has_rows, wanted)?;
            }
        }
        // A window or a session may have closed since it was listed.
        self.attempt(&script.unwatched()).map(|_| panes)
    }

    fn arrange_session(
        &self,
        script: &mut Script,
        panes: &Panes,
        id: &str,
        has_rows: bool,
        wanted: Option<Wanted>,
    ) -> Result<()> {
        let (session, latest) = (Scope::Session(id), panes.latest(id).filter(|_| wanted.is_some()));
        let is_asked = panes.all.iter().any(|pane| pane.session == id && pane.is_wanted);
        let wanted = wanted.filter(|wanted| wanted.always || is_asked || latest.is_some());
        if wanted.is_none() && !has_rows {
            return Ok(());
        }
        match latest {
            Some(pane) => copy_theme(script, Scope::Session(&format!("{id}:{}.{}", pane.window, pane.id))).set(
                session,
                "@pw_latest",
                &pane.id,
            ),
            None => unset_theme(script, session).unset(session, "@pw_latest"),
        };
        let own = self.own_status(id)?;
        own.keep(script, session);
        // The signs by which `tmux/hooks.conf` knows a configuration that moves the user's rows twice.
        script.unset(session, "@pw_overwritten").unset(session, "@pw_repeated");
        own.restore_formats(script.unset(session, "@pw_status"), session);
        let rows = wanted.map_or(0, |wanted| wanted.rows.min(MOST_ROWS - own.height));
        match (rows, &own.status) {
            (0, Some(status)) => _ = script.set(session, "status", status),
            (0, None) => _ = script.unset(session, "status"),
            _ => own.add_rows(script, session, rows),
        }
        match wanted {
            Some(_) => {
                _ = script.set(session, "@pw_rows", &rows.to_string()).set(
                    session,
                    "@pw_first_row",
                    &own.height.to_string(),
                )
            }
            None => {
                let copies = own.fresh.iter().map(|index| format!("@pw_own_{index}"));
                self.own_options(session)?.into_iter().chain(copies).for_each(|name| _ = script.unset(session, &name))
            }
        }
        Ok(())
    }

    /// What was kept, under whatever the session has that pw did not put there.
    fn own_status(&self, session: &str) -> Result<Own> {
        let is_copy = |index| format!("#{{?#{{==:#{{status-format[{index}]}},#{{@pw_own_{index}}}}},{index},}}");
        let copies: String = (0..MOST_ROWS).map(is_copy).collect();
        let mut script = Script::default();
        script.words(&["show-options", "-gv", "status"]);
        script.print(
            session,
            &format!("#{{@pw_own_status}}|#{{@pw_own_formats}}|#{{@pw_status}}|#{{?@pw_status,{copies},}}"),
        );
        for option in ["status", "status-format"] {
            script.words(&["show-options", "-t", session, option]);
        }
        let printed = self.attempt(&script)?.text;
        let mut lines = printed.lines();
        let global = lines.next().unwrap_or_default();
        let mut notes = lines.next().unwrap_or_default().split('|');
        let [kept_status, kept_formats, pws_status, copies] = [(); 4].map(|()| notes.next().unwrap_or_default());
        let status = lines.clone().find_map(|line| line.strip_prefix("status "));
        let status =
            if status == Some(pws_status) { Some(kept_status).filter(|kept| !kept.is_empty()) } else { status };
        let is_unset = !pws_status.is_empty() && !lines.clone().any(|line| line.starts_with("status-format"));
        let kept_formats = if is_unset { "" } else { kept_formats };
        let indexes = lines
            .filter(|line| !line.contains("@pw_row_"))
            .filter_map(|line| Some(line.strip_prefix("status-format[")?.split_once(']')?.0));
        let fresh: Vec<String> = indexes.filter(|index| !copies.contains(index)).map(str::to_owned).collect();
        let formats = kept_formats.split_whitespace().map(str::to_owned).chain(fresh.clone()).collect();
        let height = match status.unwrap_or(global) {
            "off" => 0,
            other => other.parse().unwrap_or(1).min(MOST_ROWS),
        };
        Ok(Own { status: status.map(str::to_owned), formats, fresh, height, is_unset })
    }
}

impl Own {
    fn keep(&self, script: &mut Script, session: Scope) {
        script.set(session, "@pw_own_status", self.status.as_deref().unwrap_or_default());
        script.set(session, "@pw_own_formats", &Vec::from_iter(self.formats.clone()).join(" "));
        self.fresh.iter().for_each(|index| copy_out(script, session, index));
    }

    fn restore_formats(&self, script: &mut Script, session: Scope) {
        script.unset(session, "status-format");
        self.formats.iter().for_each(|index| copy_in(script, session, index));
    }

    fn add_rows(&self, script: &mut Script, session: Scope, rows: u8) {
        if self.formats.is_empty() {
            // All are read before any is written, as the first write hides the global array.
            let indexes: Vec<String> = (0..self.height).map(|index| index.to_string()).collect();
            indexes.iter().for_each(|index| copy_out(script, session, index));
            indexes.iter().for_each(|index| copy_in(script, session, index));
        }
        let names: &[&str] = if rows == 1 { &["only"] } else { &["first", "second"] };
        // tmux leaves a row blank if it comes back with the text that it had. This colour, which the row overrides,
        // makes it another text.
        let fresh = if self.is_unset { format!("#[fg=colour{}]", system::now() % 256) } else { String::new() };
        for (index, name) in (self.height..).zip(names) {
            script.set(session, &format!("status-format[{index}]"), &format!("{fresh}#{{E:@pw_row_{name}}}"));
        }
        let height = self.height + rows;
        let status = if height == 1 { "on".to_owned() } else { height.to_string() };
        script.set(session, "status", &status).set(session, "@pw_status", &status);
    }
}

fn copy_out(script: &mut Script, session: Scope, index: &str) {
    script.set_expanded(session, &format!("@pw_own_{index}"), &format!("#{{status-format[{index}]}}"));
}

fn copy_in(script: &mut Script, session: Scope, index: &str) {
    script.set_expanded(session, &format!("status-format[{index}]"), &format!("#{{@pw_own_{index}}}"));
}
