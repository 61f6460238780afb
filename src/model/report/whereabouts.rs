//! Where a conversation was: its last folder, and the repository that it was in at each moment.

use crate::model::Millis;
use crate::model::books::usage_log::repos::Repos;
use crate::model::books::usage_log::{ThreadLog, filed_folder, project_folder};

pub struct Whereabouts {
    /// The folder where it last was.
    pub project: String,
    /// Claude Code's folder for that project.
    pub folder: String,
    /// In order, and never empty.
    pub stays: Vec<Stay>,
}

/// A time in one folder.
pub struct Stay {
    /// It has the requests whose order is later than this.
    after: Millis,
    pub folder: String,
    pub repo: String,
}

impl Whereabouts {
    pub fn of(threads: &[ThreadLog], repos: &Repos) -> Option<Self> {
        let opener = threads.iter().min_by_key(|thread| (thread.agent.is_some(), thread.first, &thread.agent))?;
        let start = opener.cwd.as_deref().unwrap_or(&opener.folder);
        let (project, folder) = match opener.moves.last() {
            Some(last) => (last, project_folder(last)),
            None => (filed_folder(start, &opener.folder).unwrap_or(start), opener.folder.clone()),
        };
        let stay =
            |after, folder: &str| Stay { after, folder: folder.to_owned(), repo: repos.root_of(folder).to_owned() };
        let mut stays = vec![stay(Millis::MIN, start)];
        stays.extend(opener.moves.0.iter().map(|(after, folder)| stay(*after, folder)));
        Some(Self { project: project.to_owned(), folder, stays })
    }

    /// The index in [`Self::stays`] of what has this order.
    #[inline]
    pub fn stay_at(&self, order: Millis) -> usize {
        self.stays[1..].partition_point(|stay| stay.after < order)
    }

    pub fn repo_at(&self, order: Millis) -> &str {
        &self.stays[self.stay_at(order)].repo
    }
}
