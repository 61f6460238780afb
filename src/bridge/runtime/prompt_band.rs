//! The band above Claude Code's prompt, for a session outside tmux.

use super::Runtime;
use crate::claude::wire::{Order, Piece};
use crate::model::Millis;
use crate::view::band;

impl Runtime {
    /// Sends the rows only when they have changed, since Claude Code redraws for each.
    pub(super) fn show_band_above_prompt(&mut self, now: Millis) {
        let card = &self.bridge.card;
        let is_wanted = self.bridge.is_outside_tmux && card.place.is_none() && self.context.settings.band_rows > 0;
        let mut rows = Vec::new();
        if let Some(columns) = self.bridge.prompt_columns.filter(|_| is_wanted) {
            let facts = self.surroundings.facts(&self.context, Some(card), now);
            rows = band::draw(&facts, columns.into()).rows.iter().map(Piece::all_of).collect();
        }
        if rows != self.band_above_prompt {
            self.band_above_prompt.clone_from(&rows);
            self.outbox.add(Order::Band { rows });
        }
    }
}
