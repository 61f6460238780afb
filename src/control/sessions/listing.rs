//! The live sessions with what their cards leave out: the tmux window, and what exactly each waits for.

use std::collections::BTreeMap;

use crate::claude::transcript::pending;
use crate::model::Millis;
use crate::model::live::card::{Card, ListedSession, Server};
use crate::store::live;
use crate::store::paths::Paths;
use crate::text::{fold, one_line};
use crate::tmux::Tmux;
use crate::tmux::windows::PaneWindow;

/// Remembers what is expensive to find out, for a list that is drawn again and again.
#[derive(Default)]
pub struct Lister {
    windows: BTreeMap<Server, Vec<PaneWindow>>,
    /// By Claude Code's process and the start of the wait.
    awaited: BTreeMap<(u32, Millis), String>,
}

impl Lister {
    /// Those that need the user first.
    pub fn sessions(&mut self, paths: &Paths) -> Vec<ListedSession> {
        let cards = live::cards(paths);
        self.awaited.retain(|wait, _| cards.iter().any(|card| (card.host, card.since) == *wait));
        let listed =
            |card: Card| ListedSession { window: self.window(&card), awaited: self.awaited(paths, &card), card };
        cards.into_iter().map(listed).collect()
    }

    /// Has tmux asked again the next time.
    pub fn forget_windows(&mut self) {
        self.windows.clear();
    }

    fn window(&mut self, card: &Card) -> Option<String> {
        let place = card.place.as_ref()?;
        let ask = || Tmux::of(&place.server).windows().unwrap_or_default();
        let window =
            self.windows.entry(place.server.clone()).or_insert_with(ask).iter().find(|one| one.pane == place.pane)?;
        Some(one_line(&format!("{}:{}", window.session_name, window.index)))
    }

    /// The plugin tells of a permission, except on Team accounts. For those and for questions the transcripts do.
    fn awaited(&mut self, paths: &Paths, card: &Card) -> Option<String> {
        let described = |tool: &str, target: Option<&str>| one_line(&format!("{tool} {}", target.unwrap_or_default()));
        if !card.is_waiting() || card.waiting_for.as_deref().is_some_and(|reason| fold(reason) == "dialog open") {
            return None;
        }
        let told = card.permissions.first();
        if let Some(wait) = told.filter(|wait| wait.target.is_some()) {
            return Some(described(&wait.tool, wait.target.as_deref()));
        }
        let wait = (card.host, card.since);
        if !self.awaited.contains_key(&wait) {
            let call = pending::awaited(&paths.claude, &card.session_id, card.since);
            let call = call.filter(|call| told.is_none_or(|wait| wait.tool == call.tool));
            self.awaited.extend(call.map(|call| (wait, described(&call.tool, call.target.as_deref()))));
        }
        self.awaited.get(&wait).cloned().or_else(|| Some(described(&told?.tool, None)))
    }
}
