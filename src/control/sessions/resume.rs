//! Opening a past conversation again, in its own folder, and never while it is open.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::claude::registry;
use crate::control::sessions::launch;
use crate::model::live::card::PaneRef;
use crate::model::{Millis, SECOND};
use crate::os::system;
use crate::store::paths::Paths;
use crate::store::reopening::{self, Launch};
use crate::store::{files, live};
use crate::text::one_line;
use crate::tmux::windows::{Destination, NewWindow};
use crate::tmux::{Launcher, Tmux};

/// By then a Claude Code that has said that it runs has also said which conversation it resumed.
const RESUMES_IN: Millis = 30 * SECOND;

pub struct Reopening<'r> {
    pub session_id: &'r str,
    pub project: &'r str,
    pub tmux: &'r Tmux,
    pub destination: Destination<'r>,
    pub window_name: &'r str,
}

pub enum Reopened {
    InNewWindow(PaneRef),
    /// With its pane, if it is in tmux.
    AlreadyOpen(Option<PaneRef>),
}

/// Starts `claude --resume` in a new window. No prompt is sent.
pub fn open(paths: &Paths, launcher: &Launcher, wanted: &Reopening) -> Result<Reopened> {
    let _turn = files::lock(&paths.state.join("resume.lock"), Duration::from_secs(40))?;
    let mut launches = reopening::launches(paths);
    launches.retain(|_, launch| is_starting(paths, launch));
    let starting = || launches.get(wanted.session_id).map(|launch| Some(launch.place.clone()));
    if let Some(place) = open_at(paths, wanted.tmux, wanted.session_id).or_else(starting) {
        return Ok(Reopened::AlreadyOpen(place));
    }
    let folder = one_line(wanted.project);
    ensure!(
        Path::new(wanted.project).is_dir(),
        say!(
            "su carpeta ya no existe: {folder}. Créala de nuevo para reanudarla",
            "its folder is gone: {folder}. Make it again to resume the conversation"
        )
    );
    // The folder is an argument of pw's own: tmux would read a format in it.
    let argv =
        launch::as_this_account([&launcher.program, "resume", "--launch-in", wanted.project, "--", wanted.session_id]);
    let destination = wanted.destination;
    let window = NewWindow { destination, name: wanted.window_name, environment: &launch::environment(), argv: &argv };
    let opened = wanted.tmux.new_window(&window)?;
    let launch = Launch { place: opened.place.clone(), pid: opened.pid, at: system::now() };
    launches.insert(wanted.session_id.to_owned(), launch);
    reopening::save_launches(paths, &launches)?;
    Ok(Reopened::InNewWindow(opened.place))
}

pub fn transcript_deleted() -> String {
    say!("su transcripción se ha borrado", "its transcript has been deleted")
}

/// `Some` if a Claude Code has the conversation open, with its pane if that can be found.
fn open_at(paths: &Paths, tmux: &Tmux, session_id: &str) -> Option<Option<PaneRef>> {
    if let Some(card) = live::cards(paths).into_iter().find(|card| card.session_id == session_id) {
        return Some(card.place);
    }
    let entry = registry::running(&paths.claude).find(|entry| entry.session_id == session_id)?;
    let lineage: Vec<u32> = system::lineage(entry.pid).collect();
    let panes = tmux.panes().ok();
    Some(panes.and_then(|panes| Some(panes.place(panes.all.iter().find(|pane| lineage.contains(&pane.pid))?))))
}

/// Claude Code may wait for any time at a question of its own before it says that it runs.
fn is_starting(paths: &Paths, launch: &Launch) -> bool {
    let has_registered =
        || registry::running(&paths.claude).any(|entry| system::lineage(entry.pid).any(|pid| pid == launch.pid));
    system::has_run_since(launch.pid, launch.at) && (system::now() - launch.at < RESUMES_IN || !has_registered())
}
