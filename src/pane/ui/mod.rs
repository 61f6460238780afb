//! The keys and clicks that every tab shares, and passing on the others. Whatever reaches beyond the screen is handed
//! back as an [`Effect`].

mod stray;
#[cfg(test)]
mod tests;

use std::borrow::Cow;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::buffer::Buffer;

use crate::model::Millis;
use crate::model::conversation::activity::Interest;
use crate::model::live::slash::Tab;
use crate::model::settings::Settings;
use crate::view::tabs::{Drawn, Effect, Question, Response, Scene, Scroll, Target, View};
use stray::StrayGuard;

const WHEEL_ROWS: isize = 3;

#[derive(Default)]
pub struct Ui {
    pub tab: Tab,
    view: View,
    /// The last frame, which is what a click lands on.
    drawn: Drawn,
    guard: StrayGuard,
    /// The tab to go back to if the latest keys turn out to be text.
    tab_before_keys: Tab,
}

impl Ui {
    /// Draws, and returns how long until time alone changes what is shown, so that an idle pane sleeps.
    pub fn draw(&mut self, buffer: &mut Buffer, scene: &Scene) -> Option<Millis> {
        let (settings, text_ends_in) = (self.with_held_changes(scene.settings), self.guard.text_ends_in(scene.now));
        self.view.is_ignoring_text = text_ends_in.is_some();
        self.drawn = self.view.draw(buffer, self.tab, &Scene { settings: &settings, ..*scene });
        [self.drawn.changes_in, text_ends_in, self.guard.due_in(scene.now)].into_iter().flatten().min()
    }

    /// Returns what to carry out at once. What a key asks for comes later, from [`Self::due`].
    pub fn input(&mut self, event: &Event, scene: &Scene) -> Vec<Effect> {
        let settings = self.with_held_changes(scene.settings);
        let scene = &Scene { settings: &settings, ..*scene };
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.key(key, scene),
            Event::Mouse(mouse) => self.mouse(mouse, scene),
            Event::FocusLost => self.guard.trust(),
            Event::Paste(_) => {
                let meant = self.guard.trust();
                self.view.question = None;
                self.guard.reject(KeyCode::Null, scene.now);
                self.tab_before_keys = self.tab;
                meant
            }
            _ => Vec::new(),
        }
    }

    /// The agents whose transcripts the last frame would have liked to show.
    pub fn interests(&mut self) -> Vec<Interest> {
        self.view.tab(self.tab).0.interests()
    }

    /// Call it after each input. `write` gives the note of a fresh start, if that is what the pane now asks about.
    pub fn show_note(&mut self, write: impl FnOnce() -> String) {
        self.view.show_note(write);
    }

    pub fn due(&mut self, now: Millis) -> Vec<Effect> {
        self.guard.due(now)
    }

    fn with_held_changes<'s>(&self, saved: &'s Settings) -> Cow<'s, Settings> {
        let mut settings = Cow::Borrowed(saved);
        self.guard.held().iter().for_each(|effect| effect.preview(settings.to_mut()));
        settings
    }

    fn key(&mut self, key: &KeyEvent, scene: &Scene) -> Vec<Effect> {
        use KeyCode::{Backspace, Char, Enter};
        let (code, now) = (key.code, scene.now);
        if (key.modifiers, code) == (KeyModifiers::CONTROL, Char('c')) {
            return [self.guard.trust(), vec![Effect::Close]].concat();
        }
        let page = self.page_rows();
        if self.view.note_scroll().is_some_and(|scroll| move_by_key(scroll, code, page)) {
            return Vec::new();
        }
        let question = self.view.question.take();
        // No text holds an arrow or the like.
        if !matches!(code, Char(_) | Enter | Backspace | KeyCode::Tab) {
            let response = if question.is_some() { Response::Done } else { self.press(code, scene) };
            return self.guard.trust().into_iter().chain(self.follow(response)).collect();
        }
        if self.guard.has_paused(now) {
            self.tab_before_keys = self.tab;
        }
        let is_chord = key.modifiers.intersects(KeyModifiers::CONTROL | KeyModifiers::ALT);
        let response = match question {
            _ if is_chord || self.guard.continues_text(code, now) => None,
            Some(question) => self.answer(question, code, now),
            None => Some(self.press(code, scene)).filter(|response| !self.is_text(code, response, now)),
        };
        match response.map(|response| self.follow(response)) {
            Some(effect) => self.guard.accept(code, effect, now),
            None => {
                self.guard.reject(code, now);
                self.tab = self.tab_before_keys;
            }
        }
        Vec::new()
    }

    fn is_text(&self, code: KeyCode, response: &Response, now: Millis) -> bool {
        let could_harm = matches!(response, Response::Do(_) | Response::Ask(_)) || !self.guard.held().is_empty();
        matches!((code, response), (KeyCode::Char(_), Response::NotMine))
            || (could_harm && self.guard.reads_as_typing(code, now))
    }

    /// `None` if the key is text rather than an answer.
    fn answer(&self, question: Question, code: KeyCode, now: Millis) -> Option<Response> {
        match code {
            KeyCode::Char('s' | 'S' | 'y' | 'Y') if question.is_grave && self.guard.is_too_soon_to_answer(now) => None,
            KeyCode::Char('s' | 'S' | 'y' | 'Y') => Some(Response::Do(question.effect)),
            KeyCode::Enter if !question.is_grave => Some(Response::Do(question.effect)),
            KeyCode::Char('q') => Some(Response::Do(Effect::Close)),
            KeyCode::Char('n' | 'N') => Some(Response::Done),
            KeyCode::Char(_) => None,
            _ => Some(Response::Done),
        }
    }

    /// The tab has the first word on every key.
    fn press(&mut self, code: KeyCode, scene: &Scene) -> Response {
        let page = self.page_rows();
        let (tab, scroll) = self.view.tab(self.tab);
        match tab.key(code, scene, scroll) {
            Response::NotMine => {}
            response => return response,
        }
        if move_by_key(scroll, code, page) {
            return Response::Done;
        }
        match code {
            KeyCode::Char('q') => return Response::Do(Effect::Close),
            KeyCode::Char('c') => return Response::Do(Effect::KeepCache(!scene.settings.keep_cache)),
            KeyCode::Char('x') => return Response::Ask(Question::of_clearing(scene.lang)),
            KeyCode::Tab => self.tab = self.tab.beside(true),
            KeyCode::BackTab => self.tab = self.tab.beside(false),
            _ => match code.as_char().and_then(Tab::of_key) {
                Some(tab) => self.tab = tab,
                None => return Response::NotMine,
            },
        }
        Response::Done
    }

    /// A page keeps one row of the one before.
    fn page_rows(&self) -> isize {
        self.drawn.height.saturating_sub(1).max(1) as isize
    }

    fn turn_wheel(&mut self, rows: isize) {
        match self.view.note_scroll() {
            Some(scroll) => scroll.by(rows),
            None => self.view.tab(self.tab).1.by(rows),
        }
    }

    fn mouse(&mut self, mouse: &MouseEvent, scene: &Scene) -> Vec<Effect> {
        match mouse.kind {
            MouseEventKind::ScrollUp => self.turn_wheel(-WHEEL_ROWS),
            MouseEventKind::ScrollDown => self.turn_wheel(WHEEL_ROWS),
            MouseEventKind::Down(button @ (MouseButton::Left | MouseButton::Right)) => {
                let response = self.click(mouse, button == MouseButton::Left, scene);
                return self.guard.trust().into_iter().chain(self.follow(response)).collect();
            }
            _ => {}
        }
        Vec::new()
    }

    fn click(&mut self, mouse: &MouseEvent, is_left: bool, scene: &Scene) -> Response {
        let place = (mouse.column, mouse.row).into();
        let target = self.drawn.targets.iter().find(|(area, _)| area.contains(place)).map(|(_, target)| target.clone());
        match (self.view.question.take(), target) {
            (Some(question), Some(Target::Answer(true))) if is_left => Response::Do(question.effect),
            (None, Some(Target::Key(code))) if is_left => self.press(code, scene),
            (None, Some(Target::Item(id, column))) => {
                let (tab, scroll) = self.view.tab(self.tab);
                tab.click(&id, column, is_left, scene, scroll)
            }
            // While a question stands, any other click only withdraws it.
            _ => Response::Done,
        }
    }

    /// Puts the question that a response asks, or returns what it does.
    fn follow(&mut self, response: Response) -> Option<Effect> {
        match response {
            Response::Do(effect) => return Some(effect),
            Response::Ask(question) => self.view.question = Some(question),
            Response::Done | Response::NotMine => {}
        }
        None
    }
}

/// Says whether it is a key that scrolls.
fn move_by_key(scroll: &mut Scroll, code: KeyCode, page: isize) -> bool {
    match code {
        KeyCode::PageUp => scroll.by(-page),
        KeyCode::PageDown => scroll.by(page),
        KeyCode::Home => scroll.home(),
        KeyCode::End => scroll.end(),
        KeyCode::Up | KeyCode::Char('k') => scroll.by(-1),
        KeyCode::Down | KeyCode::Char('j') => scroll.by(1),
        _ => return false,
    }
    true
}
