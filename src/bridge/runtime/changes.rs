//! The files that a bridge watches, and what a change to each means.

use std::path::Path;

use super::Runtime;
use crate::bridge::protocol::Input;
use crate::claude::registry;
use crate::os::watch::WatchTarget;
use crate::store::live;
use crate::store::settings;

impl Runtime {
    pub(super) fn watch_targets(&self) -> Vec<WatchTarget> {
        if self.has_stood_down() {
            return Vec::new();
        }
        let paths = &self.context.paths;
        let settings = settings::to_watch(&self.settings_files);
        let registry = self.bridge.card.read_only.then(|| registry::folder(&paths.claude));
        let own = [paths.shared(), self.live_dir.inbox()].into_iter().chain(settings).chain(registry);
        let conversations = self.current.iter().chain(&self.earlier).flat_map(|one| one.transcripts.folders());
        own.map(|folder| (folder, false)).chain(conversations).collect()
    }

    /// Looks at a path that has changed, or with `None` at everything. Says whether there may be news: most lines
    /// of a transcript are none, and the project's other sessions write theirs in the same folder.
    pub(super) fn on_change(&mut self, path: Option<&Path>) -> bool {
        let is_in = |folder: &Path| path.is_none_or(|path| path.starts_with(folder));
        // Each reading of a limit changes these two, and mostly the band has nothing new to show for either.
        if path == Some(&self.surroundings.limits.path) {
            return self.surroundings.limits.reload();
        }
        if path == Some(&self.points.path) {
            return self.points.reload() && self.context.settings.budget.has_caps_in_points(self.bridge.card.own_cap);
        }
        if is_in(&self.context.paths.shared()) {
            self.read_shared(path);
        }
        if is_in(&self.live_dir.inbox()) {
            self.read_inbox();
        }
        let (claude, card) = (&self.context.paths.claude, &self.bridge.card);
        if card.read_only
            && is_in(&registry::folder(claude))
            && let Some(entry) = registry::entry(claude, card.host)
        {
            self.feed(Input::Registry(entry));
        }
        if path.is_none_or(|path| self.settings_files.iter().any(|file| file == path)) {
            self.feed(Input::SettingsFileTouched);
        }
        let is_transcript = path.is_some_and(|path| path.extension().is_some_and(|extension| extension == "jsonl"));
        self.read_transcripts(path) || !is_transcript
    }

    fn read_shared(&mut self, path: Option<&Path>) {
        let is_named = |start: &str| {
            path.is_none_or(|path| {
                path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(start.as_bytes()))
            })
        };
        if path.is_none() {
            self.surroundings.limits.reload();
            self.points.reload();
        }
        if is_named("recent") {
            self.day.reload();
        }
        if is_named("machine") {
            self.surroundings.machine.reload();
        }
        // A session that was killed leaves its mark, so they are counted again with each sample.
        if is_named("waiting") || is_named("machine") {
            self.surroundings.others_waiting = live::others_waiting(&self.context.paths, self.bridge.card.host);
            self.surroundings.others_finished = live::others_finished(&self.context.paths, self.bridge.card.host);
        }
    }

    fn read_inbox(&mut self) {
        self.is_relieved |= self.lock.is_some() && self.live_dir.has_successor_to(std::process::id());
        if !self.is_relieved {
            self.live_dir.take_messages().into_iter().for_each(|message| self.feed(Input::Inbox(message)));
        }
    }

    /// Says whether they had any news.
    pub(super) fn read_transcripts(&mut self, path: Option<&Path>) -> bool {
        let (mut has_news, mut skipped) = (false, 0);
        for conversation in self.conversations() {
            let before = (conversation.session.revision, conversation.transcripts.skipped);
            conversation.catch_up(path);
            has_news |= conversation.session.revision != before.0;
            skipped += conversation.transcripts.skipped - before.1;
        }
        if has_news {
            self.feed(Input::Worked);
        }
        if let Some((at, message)) = self.current.as_mut().and_then(|current| current.transcripts.take_summary()) {
            self.feed(Input::SummaryRead { at, message });
            has_news = true;
        }
        if skipped > 0 {
            self.feed(Input::LinesSkipped(skipped));
        }
        has_news || skipped > 0
    }
}
