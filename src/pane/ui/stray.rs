//! Telling keys that are meant for pw from text that has landed in its pane.
//!
//! Text can arrive as plain keys, and `continue` starts with the keeper's key. So what a key does is shown at once, but
//! carried out only after a pause in which nothing has shown that key to be the start of some text.

use crossterm::event::KeyCode;

use crate::model::Millis;
use crate::view::tabs::Effect;

/// Longer than the gap between two letters of a word.
const PAUSE: Millis = 800;
/// Closing loses nothing, so it waits less.
const PAUSE_TO_CLOSE: Millis = 350;
/// Text is over once nothing has been typed for this long.
const TEXT_ENDS_AFTER: Millis = 1500;
/// An answer that comes sooner was typed before its question could be read.
const TIME_TO_READ: Millis = 400;

#[derive(Default)]
pub struct StrayGuard {
    held: Vec<Effect>,
    last_key: Option<(Millis, KeyCode)>,
    /// Whether that key was text.
    was_text: bool,
}

impl StrayGuard {
    pub fn held(&self) -> &[Effect] {
        &self.held
    }

    /// Whether this key goes on with text that is under way. The Enter that sends a text may come at any time.
    pub fn continues_text(&self, code: KeyCode, now: Millis) -> bool {
        self.text_ends_in(now).is_some() || (self.was_text && is_word_end(code))
    }

    /// Whether this key and the one before read as typing, though each is a key of pw's: `hi`, `cd`, or `3` and Enter.
    pub fn reads_as_typing(&self, code: KeyCode, now: Millis) -> bool {
        let Some(KeyCode::Char(before)) = self.key_within(PAUSE, now) else { return false };
        match code {
            _ if is_word_end(code) => !"hjkl ".contains(before),
            KeyCode::Char(letter @ 'a'..='z') if !"hjklq".contains(letter) => {
                before.is_alphabetic() && !"jk".contains(before)
            }
            _ => false,
        }
    }

    pub fn is_too_soon_to_answer(&self, now: Millis) -> bool {
        self.key_within(TIME_TO_READ, now).is_some()
    }

    pub fn has_paused(&self, now: Millis) -> bool {
        self.key_within(PAUSE, now).is_none()
    }

    pub fn accept(&mut self, code: KeyCode, effect: Option<Effect>, now: Millis) {
        (self.last_key, self.was_text) = (Some((now, code)), false);
        self.held.extend(effect);
    }

    /// Takes a key as text, along with those that led up to it.
    pub fn reject(&mut self, code: KeyCode, now: Millis) {
        *self = Self { held: Vec::new(), last_key: Some((now, code)), was_text: true };
    }

    /// For a sign that the user means pw, such as a click or an arrow. Returns what was held.
    pub fn trust(&mut self) -> Vec<Effect> {
        std::mem::take(self).held
    }

    /// What has waited long enough.
    pub fn due(&mut self, now: Millis) -> Vec<Effect> {
        if self.due_in(now).is_some() { Vec::new() } else { std::mem::take(&mut self.held) }
    }

    pub fn due_in(&self, now: Millis) -> Option<Millis> {
        self.left_of(if *self.held.last()? == Effect::Close { PAUSE_TO_CLOSE } else { PAUSE }, now)
    }

    pub fn text_ends_in(&self, now: Millis) -> Option<Millis> {
        self.left_of(TEXT_ENDS_AFTER, now).filter(|_| self.was_text)
    }

    fn key_within(&self, time: Millis, now: Millis) -> Option<KeyCode> {
        self.left_of(time, now).and(self.last_key).map(|(_, code)| code)
    }

    /// How much of `time` is left since the last key. None is if the clock has stepped back.
    fn left_of(&self, time: Millis, now: Millis) -> Option<Millis> {
        Some(self.last_key?.0 + time - now).filter(|left| (1..=time).contains(left))
    }
}

fn is_word_end(code: KeyCode) -> bool {
    matches!(code, KeyCode::Enter | KeyCode::Char(' ') | KeyCode::Backspace)
}
