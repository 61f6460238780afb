//! What the side pane shows, kept in step with the files that it comes from.

mod agents;
mod saving;

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::terminal::has_colour;
use crate::model::Millis;
use crate::model::conversation::activity::{Activities, Interest};
use crate::model::conversation::session::Session;
use crate::model::limits::Limits;
use crate::model::limits::counted::CountedPoints;
use crate::model::live::card::Card;
use crate::os::watch::WatchTarget;
use crate::records::recall;
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::live::LiveSessionDir;
use crate::store::pane_state::PaneStateDir;
use crate::store::readings;
use crate::store::settings;
use crate::store::shared::{self, Shared};
use crate::view::tabs::{Focus, Scene};
use agents::AgentFiles;
use saving::WatchedSaving;

struct Followed {
    session: Session,
    journal: Journal,
    live_dir: LiveSessionDir,
    card: Option<Card>,
    fault: Option<String>,
    agents: AgentFiles,
}

pub struct Watched {
    pub context: Context,
    pub pane_dir: PaneStateDir,
    /// Of the pane whose session is shown.
    shown_dir: PaneStateDir,
    settings_files: [PathBuf; 2],
    followed: Option<Followed>,
    limits: Shared<Limits>,
    saving: WatchedSaving,
    points: Shared<CountedPoints>,
    /// Why the last thing that the user asked for was not done.
    pub failure: Option<String>,
    faults: Vec<String>,
    no_activities: Activities,
    pub focus: Focus,
}

impl Watched {
    pub fn new(context: Context, pane_dir: PaneStateDir, focus: Focus) -> Self {
        let limits = shared::limits(&context.paths, &context.paths.account());
        let points = readings::counted_points(&context.paths, &context.paths.account());
        settings::make_folder(&context.paths);
        let settings_files = settings::files(&context.paths);
        let mut watched = Self {
            shown_dir: pane_dir.shown(&context.paths),
            saving: WatchedSaving::of(&context.paths, &context.paths.account()),
            context,
            pane_dir,
            settings_files,
            followed: None,
            limits,
            points,
            failure: None,
            faults: Vec::new(),
            no_activities: Activities::new(),
            focus,
        };
        watched.changed(None);
        watched
    }

    pub fn watch_targets(&self) -> Vec<WatchTarget> {
        let paths = &self.context.paths;
        let settings = settings::to_watch(&self.settings_files);
        let followed = self.followed.iter().flat_map(|one| [one.journal.path.clone(), one.live_dir.folder.clone()]);
        let folders = [self.pane_dir.folder.clone(), self.shown_dir.folder.clone(), paths.shared()];
        let all = folders.into_iter().chain(settings).chain(followed);
        all.map(|path| (path, false)).collect()
    }

    /// Reads what is at a path that has changed, or with `None` everything. Says whether it was any of the pane's.
    pub fn changed(&mut self, path: Option<&Path>) -> bool {
        let is_in = |place: &Path| path.is_none_or(|path| path.starts_with(place));
        let paths = self.context.paths.clone();
        let mut is_ours = false;
        if self.settings_files.iter().any(|file| is_in(file)) {
            self.settings_files = settings::files(&paths);
            is_ours |= self.context.reload();
        }
        let mut occupant = None;
        if is_in(&self.pane_dir.folder) || is_in(&self.shown_dir.folder) {
            self.shown_dir = self.pane_dir.shown(&paths);
            occupant = self.shown_dir.occupant();
        }
        if let Some(occupant) = occupant {
            let id = &occupant.session_id;
            if self.followed.as_ref().is_none_or(|one| (&one.session.id, one.live_dir.host) != (id, occupant.host)) {
                let (journal, live_dir) = (Journal::of(&paths, id), LiveSessionDir::of(&paths, occupant.host));
                let agents = AgentFiles::new(occupant.claude.as_ref().unwrap_or(&paths.claude), id);
                self.followed =
                    Some(Followed { session: Session::new(id), journal, live_dir, card: None, fault: None, agents });
                self.limits = shared::limits(&paths, &occupant.account);
                self.points = readings::counted_points(&paths, &occupant.account);
                self.saving = WatchedSaving::of(&paths, &occupant.account);
                return self.changed(None);
            }
        }
        if is_in(&self.points.path) {
            self.points.reload();
            is_ours = true;
        }
        if is_in(&self.saving.file.path) {
            self.saving.file.reload();
            is_ours = true;
        }
        if is_in(&self.limits.path) {
            self.limits.reload();
            is_ours = true;
        }
        if let Some(one) = self.followed.as_mut().filter(|one| is_in(&one.journal.path) || is_in(&one.live_dir.folder))
        {
            let state = one.card.as_ref().map(|card| card.state);
            one.card = one.live_dir.card();
            if state != one.card.as_ref().map(|card| card.state) {
                // A refusal speaks of how the session stood.
                self.failure = None;
            }
            one.fault =
                one.journal.read(&mut |record| _ = one.session.apply(&record)).err().map(|error| format!("{error:#}"));
            is_ours = true;
        }
        is_ours || is_in(&self.pane_dir.folder)
    }

    /// Says whether it read anything, in which case there may be more.
    pub fn read_agents(&mut self, interests: Vec<Interest>, now: Millis) -> bool {
        self.followed.as_mut().is_some_and(|one| one.agents.follow(interests, now))
    }

    pub fn keep_saving_current(&mut self, is_shown: bool, now: Millis) {
        let new_tokens = self.new_tokens();
        self.saving.keep_current(&self.context.paths, is_shown, new_tokens, now);
    }

    pub fn session_id(&self) -> Option<&str> {
        self.followed.as_ref().map(|one| one.session.id.as_str())
    }

    pub fn card_of(&self, session_id: &str) -> Result<&Card> {
        let card = self.followed.as_ref().and_then(|one| one.card.as_ref());
        card.filter(|card| card.session_id == session_id)
            .with_context(|| say!("esa conversación ya ha terminado", "that conversation has ended"))
    }

    /// What a fresh start would hand to the model.
    pub fn note(&self) -> String {
        self.followed
            .as_ref()
            .map_or_else(String::new, |one| recall::fresh_note(&self.context.paths, &one.session, self.context.lang))
    }

    pub fn new_tokens(&self) -> u64 {
        self.followed.as_ref().map_or(0, |one| one.session.new_tokens())
    }

    pub fn live_dir(&self) -> Option<&LiveSessionDir> {
        self.followed.as_ref().map(|one| &one.live_dir)
    }

    /// Whether the session's bridge was killed before it could clear up.
    pub fn is_abandoned(&self) -> bool {
        self.followed.as_ref().is_some_and(|one| one.live_dir.folder.exists() && !one.live_dir.is_taken())
    }

    pub fn scene(&mut self, now: Millis) -> Scene<'_> {
        let followed = self.followed.as_ref();
        let own = followed.and_then(|one| one.fault.as_ref());
        self.faults = self.context.faults.iter().chain(own).chain(&self.failure).cloned().collect();
        Scene {
            session: followed.map(|one| &one.session),
            card: followed.and_then(|one| one.card.as_ref()),
            activities: followed.map_or(&self.no_activities, |one| &one.agents.activities),
            limits: &self.limits.value,
            months_saving: self.saving.file.value,
            points: &self.points.value,
            settings: &self.context.settings,
            faults: &self.faults,
            focus: &self.focus,
            colour: has_colour(),
            lang: self.context.lang,
            now,
        }
    }
}
