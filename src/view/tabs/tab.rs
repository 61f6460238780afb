//! What a tab is, and what it can ask of the pane.

use crossterm::event::KeyCode;

use super::Scene;
use super::scroll::{Page, Scroll};
use crate::model::conversation::activity::Interest;
use crate::model::settings::Settings;
use crate::model::settings::routes::{Route, Routes};
use crate::text::Lang;

/// A key, and what it does in Spanish and in English.
pub type Hint = (&'static str, &'static str, &'static str);

/// A tab with its own state and keys. To add one, give it a row in [`crate::model::live::slash::Tab`]'s table, a file, and
/// a line in `view_of`.
pub trait TabView {
    fn page<'a>(&'a mut self, scene: &'a Scene, scroll: &mut Scroll) -> Page<'a>;

    /// Its own keys, the most useful first.
    fn hints(&self, _scene: &Scene) -> Vec<Hint> {
        Vec::new()
    }

    fn key(&mut self, _code: KeyCode, _scene: &Scene, _scroll: &mut Scroll) -> Response {
        Response::NotMine
    }

    /// A click on a [`Target::Item`].
    fn click(
        &mut self,
        _id: &str,
        _column: Option<usize>,
        _is_left: bool,
        _scene: &Scene,
        _scroll: &mut Scroll,
    ) -> Response {
        Response::NotMine
    }

    /// The agents whose transcripts its last frame would have liked to show.
    fn interests(&self) -> Vec<Interest> {
        Vec::new()
    }
}

/// Something on screen that takes a click.
#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    /// Does what this key does.
    Key(KeyCode),
    /// An item of the tab's list by its id, or one of that item's columns.
    Item(String, Option<usize>),
    Answer(bool),
}

/// What comes of a key or a click.
pub enum Response {
    NotMine,
    /// It changed only the screen.
    Done,
    Do(Effect),
    Ask(Question),
}

/// A change beyond the screen.
#[derive(Clone, Debug, PartialEq)]
pub enum Effect {
    Close,
    Clear,
    KeepCache(bool),
    /// Sets an agent type's row, or with `None` has it follow `*` again.
    Route(String, Option<Route>),
    Routes(Routes),
    StopAgent(String),
    /// Each with the conversation that was asked about.
    Compact(String),
    StartFresh(String),
    /// Says why a key does nothing now.
    Refuse(String),
}

impl Effect {
    /// Makes its change in a copy of the settings, to be shown until it is saved.
    pub fn preview(&self, settings: &mut Settings) {
        match self {
            Self::KeepCache(keep) => settings.keep_cache = *keep,
            Self::Route(kind, route) => {
                settings.routes.0.retain(|(name, _)| !name.eq_ignore_ascii_case(kind));
                settings.routes.0.extend(route.map(|route| (kind.clone(), route)));
            }
            Self::Routes(routes) => settings.routes = routes.clone(),
            Self::Close
            | Self::Clear
            | Self::StopAgent(_)
            | Self::Compact(_)
            | Self::StartFresh(_)
            | Self::Refuse(_) => {}
        }
    }
}

pub struct Question {
    pub text: String,
    /// What a yes does.
    pub effect: Effect,
    /// Something would be lost, so neither Enter nor a hasty key is a yes.
    pub is_grave: bool,
}

impl Question {
    pub fn of_clearing(lang: Lang) -> Self {
        let text = tr!(lang, "¿Ocultar los agentes terminados y el plan?", "Hide the ended agents and the plan?");
        Self { text, effect: Effect::Clear, is_grave: false }
    }
}
