//! `pw bridge`: one for each Claude Code process. It hears the plugin, tails the transcripts, keeps the record and
//! pushes the band. Inputs only change its state and set timers; `settle` then brings the world into line.

mod chores;
mod ending;
mod facts;
mod gauges;
mod hello;
mod keeper;
mod presence;
mod publish;
mod runtime;
mod timers;

use std::collections::BTreeSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
pub use runtime::run;

use crate::claude::registry;
use crate::claude::wire::Order;
use crate::control::band::Surroundings;
use crate::model::Millis;
use crate::model::card::{Card, State};
use crate::os::system::Sampler;
use crate::os::watch::WatchTarget;
use crate::records::conversation::Conversation;
use crate::store::context::Context;
use crate::store::live::{self, InboxMessage, LiveSessionDir};
use crate::store::{log, settings};
use crate::tmux::Launcher;
use gauges::Readings;
use keeper::Keeper;
use presence::Presence;
use timers::{Timer, Timers};

/// An editor that saves in place leaves the file empty for a moment, and that must not pass for the settings.
const SETTINGS_SETTLE_IN: Millis = 30;

pub struct Options {
    /// Claude Code's process id.
    pub host: u32,
    /// For a session with no plugin: the tmux pane in which it runs. There is then no wire.
    pub follow: Option<String>,
}

struct Bridge {
    context: Context,
    /// The settings file, and where its links ended when it was last read.
    settings_files: [PathBuf; 2],
    launcher: Launcher,
    live_dir: LiveSessionDir,
    /// Held for as long as the session is to count as live.
    lock: Option<File>,
    card: Card,
    published: Option<Card>,
    current: Option<Conversation>,
    /// Left by `/clear` or a resume, and kept while their agents run.
    earlier: Vec<Conversation>,
    surroundings: Surroundings,
    presence: Option<Presence>,
    readings: Readings,
    keeper: Keeper,
    sampler: Sampler,
    asking: chores::Asking,
    timers: Timers,
    /// For the plugin, in order.
    orders: Vec<Order>,
    /// Troubles that the user has been told of.
    told: BTreeSet<String>,
    /// A turn of the main thread has ended, and Claude Code has not been idle since.
    has_answered: bool,
    /// The plugin's last word: whether it was only unloaded, and Claude Code goes on.
    farewell: Option<bool>,
    /// A newer bridge has taken the live folder.
    is_relieved: bool,
}

impl Bridge {
    fn new(context: Context, options: &Options, now: Millis) -> Self {
        let (host, account) = (options.host, context.paths.account());
        Self {
            settings_files: settings::files(&context.paths),
            launcher: Launcher::from_env(),
            live_dir: LiveSessionDir::of(&context.paths, host),
            lock: None,
            surroundings: Surroundings::read(&context, &account, host),
            card: Card {
                host,
                account,
                read_only: options.follow.is_some(),
                opened_at: now,
                since: now,
                ..Card::default()
            },
            published: None,
            current: None,
            earlier: Vec::new(),
            presence: None,
            readings: Readings::default(),
            keeper: Keeper::default(),
            sampler: Sampler::default(),
            asking: chores::Asking::default(),
            timers: Timers::default(),
            orders: Vec::new(),
            told: BTreeSet::new(),
            has_answered: false,
            farewell: None,
            is_relieved: false,
            context,
        }
    }

    fn watch_targets(&self) -> Vec<WatchTarget> {
        let paths = &self.context.paths;
        let settings = self.settings_files.iter().filter_map(|file| file.parent().map(Path::to_owned));
        let registry = self.card.read_only.then(|| registry::folder(&paths.claude));
        let own = [paths.shared(), self.live_dir.inbox()].into_iter().chain(settings).chain(registry);
        let conversations = self.current.iter().chain(&self.earlier).flat_map(|one| one.transcripts.folders());
        own.map(|folder| (folder, false)).chain(conversations).collect()
    }

    /// Looks at a path that has changed, or with `None` at everything. Says whether there may be news: most lines
    /// of a transcript are none, and the project's other sessions write theirs in the same folder.
    fn changed(&mut self, path: Option<&Path>, now: Millis) -> bool {
        let is_in = |folder: &Path| path.is_none_or(|path| path.starts_with(folder));
        let is_named = |start: &str| {
            path.is_none_or(|path| {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
            })
        };
        if is_in(&self.context.paths.shared()) {
            if is_named("limits") {
                self.surroundings.limits.reload();
            }
            if is_named("machine") {
                self.surroundings.machine.reload();
            }
            if is_named("waiting") {
                self.surroundings.others_waiting = live::others_waiting(&self.context.paths, self.card.host);
            }
        }
        if is_in(&self.live_dir.inbox()) {
            self.read_inbox();
        }
        if self.card.read_only && is_in(&registry::folder(&self.context.paths.claude)) {
            self.read_registry(now);
        }
        let is_transcript = path.is_some_and(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        if !is_transcript && path.is_none_or(|path| self.settings_files.iter().any(|file| file == path)) {
            self.timers.postpone(Timer::Settings, now + SETTINGS_SETTLE_IN);
        }
        let before = self.current.as_ref().map(|current| current.session.active_at);
        let mut is_news = !is_transcript;
        for conversation in self.current.iter_mut().chain(&mut self.earlier) {
            let revision = conversation.session.revision;
            conversation.catch_up(path);
            is_news |= conversation.session.revision != revision;
        }
        if self.current.as_ref().map(|current| current.session.active_at) != before {
            self.worked(now);
        }
        is_news
    }

    fn read_inbox(&mut self) {
        self.is_relieved |= self.lock.is_some() && self.live_dir.has_successor_to(std::process::id());
        if self.is_relieved {
            return;
        }
        for message in self.live_dir.take_messages() {
            match (message, &mut self.presence) {
                (InboxMessage::Look, _) => self.card.unseen = false,
                (InboxMessage::Attach, Some(presence)) => presence.attach(),
                (InboxMessage::Detach, Some(presence)) => presence.detach(),
                _ => {}
            }
        }
    }

    fn reload_settings(&mut self) {
        self.settings_files = settings::files(&self.context.paths);
        if !self.context.reload() {
            return;
        }
        // Only the fallback would be stale.
        settings::remember(&self.context.paths).ok();
        self.presence.iter_mut().for_each(|presence| presence.reconsider(&self.context));
        self.send_settings();
    }

    fn send_settings(&mut self) {
        self.orders.push(Order::settings(&self.context.settings, self.card.override_percent, self.context.lang));
        self.context.faults.clone().into_iter().for_each(|fault| self.tell_once(fault));
    }

    fn set_state(&mut self, state: State, waiting_for: Option<String>, at: Millis) {
        let was = std::mem::replace(&mut self.card.state, state);
        self.card.waiting_for = waiting_for;
        if was == state {
            return;
        }
        self.card.since = at;
        self.card.unseen &= state == State::Idle;
        self.check_sight();
    }

    /// Has tmux asked whether anyone is looking, if the session has come to need its user.
    fn check_sight(&mut self) {
        let needs_the_user = match self.card.state {
            State::Waiting => true,
            // With the plugin, the end of a turn is told apart from that of a slash command.
            State::Idle => std::mem::take(&mut self.has_answered) || self.card.read_only,
            State::Working => false,
        };
        self.presence.iter_mut().filter(|_| needs_the_user).for_each(Presence::check_sight);
    }

    /// Logs a failure, and tells the user the first time. Whatever it was, the bridge goes on.
    fn report<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|error| self.tell_once(format!("{error:#}"))).ok()
    }

    fn tell_once(&mut self, text: String) {
        // Names of temporary files differ each time, and come after the first colon.
        let kind = text.split(": ").next().unwrap_or_default().to_owned();
        if self.told.insert(kind) {
            self.log(&text);
            self.notice(&text);
        }
    }

    fn notice(&mut self, text: &str) {
        self.orders.push(Order::Notice { text: crate::text::one_line(text) });
    }

    fn log(&self, text: &str) {
        log::write(&self.context.paths, crate::os::system::now(), text);
    }
}
