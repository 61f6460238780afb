//! What the side pane shows, kept in step with the files that it comes from.

use std::path::{Path, PathBuf};

use super::terminal::has_colour;
use crate::model::Millis;
use crate::model::card::Card;
use crate::model::limits::Limits;
use crate::model::session::Session;
use crate::store::context::Context;
use crate::store::journal::Journal;
use crate::store::live::Seat;
use crate::store::place::Spot;
use crate::store::settings;
use crate::store::shared::{self, Shared};
use crate::view::tabs::Scene;
use crate::watch::Aim;

struct Followed {
    session: Session,
    journal: Journal,
    seat: Seat,
    card: Option<Card>,
    fault: Option<String>,
}

pub struct Watched {
    pub context: Context,
    pub spot: Spot,
    settings_files: [PathBuf; 2],
    followed: Option<Followed>,
    limits: Shared<Limits>,
    /// Why the last thing that the user asked for was not done.
    pub failure: Option<String>,
    faults: Vec<String>,
}

impl Watched {
    pub fn new(context: Context, spot: Spot) -> Self {
        let limits = shared::limits(&context.paths, &context.paths.account());
        let settings_files = settings::files(&context.paths);
        let mut watched =
            Self { context, spot, settings_files, followed: None, limits, failure: None, faults: Vec::new() };
        watched.changed(None);
        watched
    }

    pub fn aims(&self) -> Vec<Aim> {
        let paths = &self.context.paths;
        let settings = self.settings_files.each_ref().map(|file| file.parent().map(Path::to_owned));
        let followed = self.followed.iter().flat_map(|one| [one.journal.path.clone(), one.seat.folder.clone()]);
        let all = [self.spot.folder.clone(), paths.shared()]
            .into_iter()
            .chain(settings.into_iter().flatten())
            .chain(followed);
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
        if let Some(occupant) = is_in(&self.spot.folder).then(|| self.spot.occupant()).flatten() {
            let id = &occupant.session_id;
            if self.followed.as_ref().is_none_or(|one| (&one.session.id, one.seat.host) != (id, occupant.host)) {
                let (journal, seat) = (Journal::of(&paths, id), Seat::of(&paths, occupant.host));
                self.followed = Some(Followed { session: Session::new(id), journal, seat, card: None, fault: None });
                self.limits = shared::limits(&paths, &occupant.account);
                return self.changed(None);
            }
        }
        if is_in(&self.limits.path) {
            self.limits.reload();
            is_ours = true;
        }
        if let Some(one) = self.followed.as_mut().filter(|one| is_in(&one.journal.path) || is_in(&one.seat.folder)) {
            one.card = one.seat.card();
            one.fault =
                one.journal.read(&mut |record| _ = one.session.apply(&record)).err().map(|error| format!("{error:#}"));
            is_ours = true;
        }
        is_ours || is_in(&self.spot.folder)
    }

    pub fn session_id(&self) -> Option<&str> {
        self.followed.as_ref().map(|one| one.session.id.as_str())
    }

    /// Whether the session's bridge was killed before it could clear up.
    pub fn is_abandoned(&self) -> bool {
        self.followed.as_ref().is_some_and(|one| one.seat.folder.exists() && !one.seat.is_taken())
    }

    pub fn scene(&mut self, now: Millis) -> Scene<'_> {
        let followed = self.followed.as_ref();
        let own = followed.and_then(|one| one.fault.as_ref());
        self.faults = self.context.faults.iter().chain(own).chain(&self.failure).cloned().collect();
        Scene {
            session: followed.map(|one| &one.session),
            card: followed.and_then(|one| one.card.as_ref()),
            limits: &self.limits.value,
            settings: &self.context.settings,
            faults: &self.faults,
            colour: has_colour(),
            lang: self.context.lang,
            now,
        }
    }
}
