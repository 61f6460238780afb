//! When the side pane draws: at once for the user, at the band's cadence for news, and when time changes a figure.

use std::time::Instant;

use crate::model::Millis;
use crate::model::time::cadence::Cadence;
use crate::os::system::now;

pub struct Frames {
    draw_at: Option<Millis>,
    cadence: Cadence,
    has_unshown_news: bool,
}

impl Frames {
    pub fn new() -> Self {
        Self { draw_at: Some(0), cadence: Cadence::new(Instant::now()), has_unshown_news: false }
    }

    pub fn draw_at_once(&mut self) {
        self.draw_at = Some(0);
    }

    /// `changes_at` is when time alone will outdate that frame.
    pub fn drawn(&mut self, changes_at: Option<Millis>) {
        self.draw_at = changes_at;
    }

    pub fn note_news(&mut self, tokens: u64) {
        self.cadence.changed(Instant::now(), tokens);
        self.has_unshown_news = true;
    }

    /// If it says yes, the news so far counts as shown.
    pub fn is_due(&mut self) -> bool {
        if self.news_at().is_some_and(|at| at <= now()) {
            self.cadence.pushed(Instant::now(), false);
            (self.draw_at, self.has_unshown_news) = (Some(0), false);
        }
        self.draw_at.is_some_and(|at| at <= now())
    }

    pub fn next_at(&self) -> Option<Millis> {
        self.draw_at.into_iter().chain(self.news_at()).min()
    }

    fn news_at(&self) -> Option<Millis> {
        let wait = self.cadence.next_push().saturating_duration_since(Instant::now());
        self.has_unshown_news.then(|| now() + wait.as_millis() as Millis)
    }
}
