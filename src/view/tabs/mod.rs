//! The side pane's tabs, a file each, and the frame around them.

mod agent_detail;
mod agent_row;
mod agents;
mod budget;
mod cache;
mod colours;
mod context;
mod foot;
mod layout;
mod routes;
mod saving;
mod scroll;
mod session;
mod sheet;
mod tab;
mod tasks;
#[cfg(test)]
pub mod tests;
mod turn_detail;
mod turns;
mod ways;
mod wrap;

pub use layout::{Drawn, View};
pub use scroll::Scroll;
pub use tab::{Effect, Question, Response, Target};

use std::path::Path;

use crossterm::event::KeyCode;
use ratatui::style::Stylize;
use ratatui::text::Span;

use crate::model::Millis;
use crate::model::advice::MonthsSaving;
use crate::model::conversation::activity::Activities;
use crate::model::conversation::agents::{Agent, Status};
use crate::model::conversation::session::Session;
use crate::model::limits::Limits;
use crate::model::limits::counted::{CountedPoints, Spender};
use crate::model::live::card::Card;
use crate::model::live::slash::Tab;
use crate::model::settings::Settings;
use crate::text::{Lang, cut, one_line, width};
use tab::TabView;

fn view_of(tab: Tab) -> Box<dyn TabView> {
    match tab {
        Tab::Agents => Box::<agents::AgentsTab>::default(),
        Tab::Tasks => Box::new(tasks::TasksTab),
        Tab::Routes => Box::<routes::RoutesTab>::default(),
        Tab::Session => Box::new(session::SessionTab),
        Tab::Context => Box::<context::ContextTab>::default(),
        Tab::Turns => Box::<turns::TurnsTab>::default(),
    }
}

/// What a conversation has used of this week's limit, once it has been given any of it.
fn points_of(scene: &Scene, session: &Session) -> Option<String> {
    let used = scene.points.of(Spender::Conversation(&session.id), scene.now).filter(|used| *used > 0.0)?;
    Some(super::limit::words::of_this_week(used, scene.lang))
}

/// A path as the project's folder sees it, if it lies there.
fn in_project(path: &str, session: &Session) -> String {
    let inside = session.project.as_ref().and_then(|project| Path::new(path).strip_prefix(project).ok());
    one_line(inside.and_then(Path::to_str).filter(|inside| !inside.is_empty()).unwrap_or(path))
}

/// A call's tool and what it is about, in at most `cells`. A path loses its start and a command its end.
fn call_in_brief(tool: &str, target: Option<&str>, cells: usize, session: &Session) -> [Span<'static>; 2] {
    let tool = cut(&one_line(tool), cells);
    let (target, room) = (in_project(target.unwrap_or_default(), session), cells.saturating_sub(width(&tool) + 1));
    let ends = target.match_indices('/').map(|(slash, _)| format!("…{}", &target[slash..]));
    let is_long_path = width(&target) > room && !target.contains(' ');
    let target = ends.filter(|_| is_long_path).find(|end| width(end) <= room).unwrap_or_else(|| cut(&target, room));
    [tool.cyan(), if target.is_empty() { "".into() } else { format!(" {target}").into() }]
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
    /// Of the agents that earlier frames showed.
    pub activities: &'a Activities,
    pub limits: &'a Limits,
    pub points: &'a CountedPoints,
    pub months_saving: Option<MonthsSaving>,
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

    /// Only the plugin can stop one.
    fn can_stop(&self, agent: &Agent) -> bool {
        agent.status == Status::Running && self.card.is_some_and(|card| !card.read_only)
    }

    fn is_live(&self) -> bool {
        self.card.is_some()
    }

    /// The session's own clock, which stops when it ends.
    fn clock(&self, session: &Session) -> Millis {
        if self.is_live() { self.now } else { session.closed_at.unwrap_or_default().max(session.active_at) }
    }
}
