//! The side pane's four tabs.

mod agents;
mod cache;
mod colours;
mod layout;
mod routes;
mod scroll;
mod session;
mod sheet;
mod tasks;
#[cfg(test)]
pub mod tests;
mod wrap;

pub use layout::{Drawn, View};
pub use routes::Cursor;

use crate::model::Millis;
use crate::model::agentes::Tab;
use crate::model::card::Card;
use crate::model::limits::Limits;
use crate::model::routes::Column;
use crate::model::session::Session;
use crate::model::settings::Settings;
use crate::text::Lang;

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
    pub colour: bool,
    pub lang: Lang,
    pub now: Millis,
}

impl Scene<'_> {
    /// The rows of the routing table.
    pub fn agent_types(&self) -> Vec<String> {
        let offered: Vec<String> = self.session.iter().flat_map(|session| &session.agent_types).cloned().collect();
        self.settings.routes.types(&offered)
    }

    fn is_live(&self) -> bool {
        self.card.is_some()
    }

    /// The session's own clock, which stops when it ends.
    fn clock(&self, session: &Session) -> Millis {
        if self.is_live() { self.now } else { session.closed_at.unwrap_or_default().max(session.active_at) }
    }
}

/// Something on screen that takes a click.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    Tab(Tab),
    /// An agent type's name, or one of its two values.
    Route(String, Option<Column>),
    Recommended,
    InheritAll,
    Keeper,
    /// To the question of whether to clear.
    Answer(bool),
}
