//! Keeping one session's band up to date in tmux, with as little work for the server as it allows.
//!
//! Setting any option makes tmux redraw every client in full and adds a line to `show-messages`. So the rows live in
//! hidden variables of the server's environment, which do neither, and only what themes read is set as options.
//! A push holds no `if-shell`, because tmux never frees the commands of one that is true.

use anyhow::Result;

use super::band::{THEME, Values, mark_window};
use super::panes::{IN_SIGHT, Panes};
use super::{Scope, Script, Tmux, is_at_least};
use crate::model::{Millis, digest};

/// The rows of the pane `%5` are in `PW_ROW_5_top_80` and the like.
const ROW_VARIABLE: &str = "PW_ROW_";
/// Each takes a kilobyte.
const SESSIONS_IN_A_COMMAND_LINE: usize = 8;

/// What one bridge has put in tmux for its pane.
pub struct PaneBand {
    tmux: Tmux,
    pane: String,
    /// The tmux sessions that have the pane's window: more than one if they are grouped, or it is linked.
    sessions: Vec<String>,
    /// tmux 3.2a leaks memory for each command of a script, and 3.3a for each on its command line.
    sets_by_arguments: bool,
    rows: Values,
    options: Values,
}

/// What the next push should bring tmux to.
pub struct Update<'u> {
    pub rows: &'u Values,
    /// `None` leaves the options as they are, and so redraws no unrelated client.
    pub options: Option<&'u Values>,
    /// Makes the session the latest of its tmux sessions.
    pub used_at: Option<Millis>,
}

impl PaneBand {
    /// Finds where the pane is now. The first push then sets everything. `None` if the pane is gone.
    pub fn start(tmux: &Tmux, pane: &str) -> Result<Option<Self>> {
        let mut note = Script::default();
        note.set_expanded(Scope::Pane(pane), "@pw_noted_place", "#{E:@pw_place}");
        let listed = tmux.panes_after(note)?.1.all.into_iter().filter(|listed| listed.id == pane);
        let sessions: Vec<String> = listed.map(|listed| listed.session).collect();
        let is_oldest = !is_at_least(
            tmux.run(Script::default().words(&["display-message", "-p", "#{version}"]))?.trim(),
            (3, 3, ' '),
        );
        let sets_by_arguments = is_oldest && sessions.len() <= SESSIONS_IN_A_COMMAND_LINE;
        let (tmux, pane, rows, options) = (tmux.clone(), pane.to_owned(), Values::new(), Values::new());
        Ok((!sessions.is_empty()).then_some(Self { tmux, pane, sessions, sets_by_arguments, rows, options }))
    }

    pub fn has_rows(&self, rows: &Values) -> bool {
        self.rows == *rows
    }

    pub fn has_options(&self, options: &Values) -> bool {
        self.options == *options
    }

    /// Sends what differs, in one call. It is false if the pane or one of its tmux sessions has gone since `start`.
    pub fn push(&mut self, update: &Update) -> Result<bool> {
        let mut script = Script::default();
        let variable = format!("{ROW_VARIABLE}{}_", self.pane.trim_start_matches('%'));
        changes(&self.rows, update.rows).for_each(|(name, row)| _ = script.hidden(&format!("{variable}{name}"), row));
        if self.options.is_empty() {
            // The pane gets its own copy of the formats that choose a width, which reads its variables.
            for row in ["top", "low"] {
                let own_copy = format!("#{{s/@pw_top_/{variable}{row}_/:@pw_by_width}}");
                script.set_expanded(Scope::Pane(&self.pane), &format!("@pw_{row}_sized"), &own_copy);
            }
        }
        match update.options {
            Some(options) => self.set_options(&mut script, options, update.used_at),
            None => self.redraw_status_lines(&mut script),
        }
        let is_whole = self.tmux.attempt(&script)?.succeeded;
        self.rows.clone_from(update.rows);
        update.options.into_iter().for_each(|options| self.options.clone_from(options));
        Ok(is_whole)
    }

    fn set_options(&self, script: &mut Script, options: &Values, used_at: Option<Millis>) {
        if self.sets_by_arguments {
            script.go_on_in_arguments();
        }
        let pane = self.pane.as_str();
        let changed: Vec<(&str, &str)> = changes(&self.options, options).collect();
        changed.iter().for_each(|(name, value)| _ = script.set(Scope::Pane(pane), &format!("@pw_{name}"), value));
        if changed.iter().any(|(name, _)| ["state", "unseen"].contains(name)) {
            mark_window(script, pane);
        }
        if let Some(at) = used_at {
            script.set(Scope::Pane(pane), "@pw_used", &at.to_string());
            self.sessions.iter().for_each(|session| _ = script.set(Scope::Session(session), "@pw_latest", pane));
        }
        let (leads_window, is_latest) =
            (format!("#{{==:#{{E:@pw_first}},{pane}}}"), format!("#{{==:#{{@pw_latest}},{pane}}}"));
        for (name, value) in options.iter().filter(|(name, _)| THEME.contains(&name.as_str())) {
            let (option, is_changed) = (format!("@pw_{name}"), self.options.get(name) != Some(value));
            if is_changed {
                script.set_if(&leads_window, Scope::Window(pane), &option, value);
            }
            for session in self.sessions.iter().filter(|_| is_changed || used_at.is_some()) {
                script.set_if(&is_latest, Scope::Session(session), &option, value);
            }
        }
    }

    /// Setting a pane's input to what it already is redraws the status line of just the clients that have its window.
    /// `refresh-client -S` would need their names, and would kill and restart the `#()` jobs in their status lines.
    fn redraw_status_lines(&self, script: &mut Script) {
        let pane = &self.pane;
        let is_off = format!("#{{S:#{{W:#{{P:#{{?pane_input_off,#{{?#{{==:#{{pane_id}},{pane}}},x,}},}}}}}}}}");
        script.source(&format!("%if \"{is_off}\"")).words(&["select-pane", "-d", "-t", pane]);
        script.source("%else").words(&["select-pane", "-e", "-t", pane]).source("%endif");
    }
}

fn changes<'v>(before: &'v Values, after: &'v Values) -> impl Iterator<Item = (&'v str, &'v str)> {
    let changed = after.iter().filter(|(name, value)| before.get(*name) != Some(value));
    changed.map(|(name, value)| (name.as_str(), value.as_str()))
}

impl Tmux {
    pub fn is_in_sight(&self, pane: &str) -> Result<bool> {
        Ok(self.run(Script::default().print(pane, IN_SIGHT))?.trim() == "1")
    }

    /// A digest of what a pane's band rests on. Hooks report most changes to it, but tmux runs none for a change
    /// made by another hook, and the hooks themselves can be removed.
    pub fn foundations(&self, pane: &str) -> Result<u64> {
        let mut script = Script::default();
        script.print(pane, "#{@pw_host} #{E:@pw_place}").source("show-hooks -g");
        script.source("show-options -g status").source("show-options -g status-format");
        Ok(digest(&self.attempt(&script)?.text))
    }

    /// The variables that hold the rows of any pane.
    pub(super) fn row_variables(&self, mut first: Script) -> Result<Vec<String>> {
        let shown = self.attempt(first.source("show-environment -gh"))?.text;
        let names = shown.lines().filter_map(|line| Some(line.split_once('=')?.0));
        Ok(names.filter(|name| name.starts_with(ROW_VARIABLE)).map(str::to_owned).collect())
    }
}

/// Whether a variable of `row_variables` belongs to a pane that has a session.
pub(super) fn is_in_use(variable: &str, panes: &Panes) -> bool {
    let number = variable[ROW_VARIABLE.len()..].split('_').next().unwrap_or_default();
    panes.get(&format!("%{number}")).is_some_and(|pane| pane.host.is_some())
}
