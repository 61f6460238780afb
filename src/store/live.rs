//! The sessions that run now: a folder for each Claude Code process, with its card and its bridge's inbox.
//!
//! A bridge holds a shared lock in its folder for as long as it lives, so a folder that outlasts a crash or a
//! restart of the machine is never taken for a live one.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::files::{self, cannot_write};
use super::paths::Paths;
use crate::model::live::card::Card;
use crate::model::sorting::Sorting;

/// How the names of a session's marks start. Bridges look again whenever a file named `waiting…` changes.
const WAITING: &str = "waiting-";
const UNSEEN: &str = "waiting-unseen-";

/// What another process can ask of a bridge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum InboxMessage {
    Attach,
    Detach,
    /// The user has the session in sight.
    Look,
    /// Give Claude Code its own settings back, write nothing more, and end. The plugin starts no other bridge.
    StandDown,
    /// Stop the agent with this id.
    StopAgent(String),
    /// Compact, or start fresh from, the conversation with this id.
    Compact(String),
    Fresh(String),
    SkipBreak,
    /// Give the conversation this cap of its own, spelled as a user would type it.
    Cap(String),
}

impl InboxMessage {
    /// A message is an empty file of this name.
    fn file_name(&self) -> String {
        match self {
            Self::Attach => "attach".to_owned(),
            Self::Detach => "detach".to_owned(),
            Self::Look => "look".to_owned(),
            Self::StandDown => "stand-down".to_owned(),
            Self::SkipBreak => "skip-break".to_owned(),
            Self::Cap(typed) => format!("cap-{typed}"),
            Self::Compact(id) => format!("compact-{}", id.replace('/', "")),
            Self::Fresh(id) => format!("fresh-{}", id.replace('/', "")),
            Self::StopAgent(id) => format!("stop-{}", id.replace('/', "")),
        }
    }

    fn named(name: &str) -> Option<Self> {
        match name.split_once('-') {
            Some(("stop", id)) => Some(Self::StopAgent(id.to_owned())),
            Some(("compact", id)) => Some(Self::Compact(id.to_owned())),
            Some(("cap", typed)) => Some(Self::Cap(typed.to_owned())),
            Some(("fresh", id)) => Some(Self::Fresh(id.to_owned())),
            _ => {
                let plain = [Self::Attach, Self::Detach, Self::Look, Self::StandDown, Self::SkipBreak];
                plain.into_iter().find(|one| one.file_name() == name)
            }
        }
    }
}

/// The folder of one Claude Code process.
#[derive(Clone, Debug)]
pub struct LiveSessionDir {
    pub host: u32,
    pub folder: PathBuf,
    /// Exists while the session waits for the user, in the one folder that every bridge watches.
    waiting: PathBuf,
    /// The same, while it has ended a turn that nobody has seen.
    unseen: PathBuf,
}

impl LiveSessionDir {
    pub fn of(paths: &Paths, host: u32) -> Self {
        let [waiting, unseen] = [WAITING, UNSEEN].map(|mark| paths.shared().join(format!("{mark}{host}")));
        Self { host, folder: paths.state.join("live").join(host.to_string()), waiting, unseen }
    }

    pub fn all(paths: &Paths) -> impl Iterator<Item = Self> {
        let hosts =
            files::entries(&paths.state.join("live")).filter_map(|path| path.file_name()?.to_str()?.parse().ok());
        hosts.map(|host| Self::of(paths, host))
    }

    /// Names this process as the live folder's bridge. The live folder is taken until the returned file is dropped.
    pub fn take(&self) -> Result<File> {
        let path = self.folder.join("lock");
        let lock = || {
            files::appendable(&path)
                .and_then(|file| file.lock_shared().map(|()| file).with_context(|| cannot_write(&path)))
        };
        // A sweep that had the lock first has removed the file.
        let held = lock().and_then(|file| if path.exists() { Ok(file) } else { lock() })?;
        files::private_folder(&self.inbox())?;
        files::write_json(&self.inbox().join("bridge"), &std::process::id())?;
        Ok(held)
    }

    /// The process that took the live folder last. Any other must leave it alone.
    pub fn bridge(&self) -> Option<u32> {
        files::read_json(&self.inbox().join("bridge"))
    }

    /// Whether another bridge has taken the live folder since this one.
    pub fn has_successor_to(&self, bridge: u32) -> bool {
        self.bridge().is_some_and(|pid| pid != bridge)
    }

    pub fn is_taken(&self) -> bool {
        File::open(self.folder.join("lock")).is_ok_and(|lock| matches!(lock.try_lock(), Err(TryLockError::WouldBlock)))
    }

    /// Keeps every bridge out of a live folder that none has, until the returned file is dropped.
    pub fn hold_if_abandoned(&self) -> Option<File> {
        File::open(self.folder.join("lock")).ok().filter(|lock| lock.try_lock().is_ok())
    }

    pub fn card(&self) -> Option<Card> {
        self.last_card().filter(|_| self.is_taken())
    }

    /// The card, even if its bridge is gone.
    pub fn last_card(&self) -> Option<Card> {
        files::read_json::<Card>(&self.folder.join("card.json")).filter(|card| card.host == self.host)
    }

    pub fn publish(&self, card: &Card) -> Result<()> {
        files::write_json(&self.folder.join("card.json"), card)?;
        let marks = [(&self.waiting, card.is_waiting()), (&self.unseen, card.unseen)];
        marks.into_iter().try_for_each(|(mark, is_wanted)| match (is_wanted, mark.exists()) {
            (true, false) => files::appendable(mark).map(drop),
            (false, true) => fs::remove_file(mark).with_context(|| cannot_write(mark)),
            _ => Ok(()),
        })
    }

    pub fn remove(&self) {
        // What cannot be removed is not live, and the next sweep tries again.
        fs::remove_file(&self.waiting).ok();
        fs::remove_file(&self.unseen).ok();
        fs::remove_dir_all(&self.folder).ok();
    }

    pub fn inbox(&self) -> PathBuf {
        self.folder.join("inbox")
    }

    pub fn post(&self, message: InboxMessage) -> Result<()> {
        files::appendable(&self.inbox().join(message.file_name())).map(drop)
    }

    /// Empties the inbox.
    pub fn take_messages(&self) -> Vec<InboxMessage> {
        let mut files: Vec<PathBuf> = files::entries(&self.inbox()).collect();
        files.sort_with(Ord::cmp);
        let take =
            |path: &PathBuf| InboxMessage::named(path.file_name()?.to_str()?).filter(|_| fs::remove_file(path).is_ok());
        files.iter().filter_map(take).collect()
    }
}

/// Every live session, those that need the user first.
pub fn cards(paths: &Paths) -> Vec<Card> {
    let mut cards: Vec<Card> = LiveSessionDir::all(paths).filter_map(|live_dir| live_dir.card()).collect();
    cards.sort_on(Card::urgency);
    cards
}

/// Whether a live session has this conversation open.
pub fn is_open(paths: &Paths, session_id: &str) -> bool {
    cards(paths).iter().any(|card| card.session_id == session_id)
}

/// How many live sessions but this one wait for the user. It reads no card.
pub fn others_waiting(paths: &Paths, host: u32) -> usize {
    others_marked(paths, host, WAITING)
}

/// How many live sessions but this one have ended a turn that nobody has seen.
pub fn others_finished(paths: &Paths, host: u32) -> usize {
    others_marked(paths, host, UNSEEN)
}

fn others_marked(paths: &Paths, host: u32, mark: &str) -> usize {
    let names =
        files::entries(&paths.shared()).filter_map(|path| path.file_name()?.to_str()?.strip_prefix(mark)?.parse().ok());
    names.filter(|other| *other != host && LiveSessionDir::of(paths, *other).is_taken()).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::live::card::State;

    #[test]
    fn a_damaged_card_hides_only_its_own_session() {
        let home = tempfile::tempdir().unwrap();
        let paths = Paths::under(home.path());
        let _held = [(1, State::Idle), (2, State::Waiting), (3, State::Idle)].map(|(host, state)| {
            let live_dir = LiveSessionDir::of(&paths, host);
            live_dir.publish(&Card { host, state, ..Card::default() }).unwrap();
            live_dir.take().unwrap()
        });
        fs::write(LiveSessionDir::of(&paths, 3).folder.join("card.json"), "{\"host\":3,\"sta").unwrap();
        LiveSessionDir::of(&paths, 4).publish(&Card { host: 4, state: State::Waiting, ..Card::default() }).unwrap();

        assert_eq!(cards(&paths).iter().map(|card| card.host).collect::<Vec<_>>(), [2, 1]);
        assert_eq!((others_waiting(&paths, 1), others_waiting(&paths, 2)), (1, 0));
    }
}
