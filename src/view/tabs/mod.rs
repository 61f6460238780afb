//! The side pane's tabs, a file each, and the frame around them.

mod agents;
mod cache;
mod colours;
mod foot;
mod layout;
mod routes;
mod scroll;
mod session;
mod sheet;
mod tab;
mod tasks;
#[cfg(test)]
pub mod tests;
mod wrap;

pub use layout::{Drawn, View};
pub use tab::{Effect, Question, Response, Target};

use std::path::Path;

use crossterm::event::KeyCode;
use ratatui::text::Span;

use crate::model::Millis;
use crate::model::agentes::Tab;
use crate::model::card::Card;
use crate::model::limits::Limits;
use crate::model::session::Session;
use crate::model::settings::Settings;
use crate::text::{Lang, one_line};
use tab::TabView;

fn view_of(tab: Tab) -> Box<dyn TabView> {
    match tab {
        Tab::Agents => Box::<agents::AgentsTab>::default(),
        Tab::Tasks => Box::new(tasks::TasksTab),
        Tab::Routes => Box::<routes::RoutesTab>::default(),
        Tab::Session => Box::new(session::SessionTab),
    }
}

/// A path as the project's folder sees it, if it lies there.
fn in_project(path: &str, session: &Session) -> String {
    let inside = session.project.as_ref().and_then(|project| Path::new(path).strip_prefix(project).ok());
    one_line(inside.and_then(Path::to_str).filter(|inside| !inside.is_empty()).unwrap_or(path))
}

/// Which pane has the keyboard.
#[derive(Clone, Debug, PartialEq)]
pub enum Focus {
    Here,
    /// With the keys that enter pw's table in tmux, such as `C-b a`, if any do.
    Elsewhere(Option<String>),
}

/// Everything that a frame is drawn from.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// `None` while the pane has had no conversation.
    pub session: Option<&'a Session>,
    /// `None` when no Claude Code runs there: the session, if any, has ended.
    pub card: Option<&'a Card>,
    pub limits: &'a Limits,
    pub settings: &'a Settings,
    /// Trouble to show on every tab.
    pub faults: &'a [String],
    pub focus: &'a Focus,
    pub colour: bool,
    pub lang: Lang,
    pub now: Millis,
}

impl Scene<'_> {
    fn has_focus(&self) -> bool {
        *self.focus == Focus::Here
    }

    /// A button that does what `key` does. The key is named only while it would reach the pane.
    fn button(&self, label: Span<'static>, key: char) -> (Span<'static>, Option<char>, Target) {
        (label, self.has_focus().then_some(key), Target::Key(KeyCode::Char(key)))
    }

    fn is_live(&self) -> bool {
        self.card.is_some()
    }

    /// The session's own clock, which stops when it ends.
    fn clock(&self, session: &Session) -> Millis {
        if self.is_live() { self.now } else { session.closed_at.unwrap_or_default().max(session.active_at) }
    }
}
