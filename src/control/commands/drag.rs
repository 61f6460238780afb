//! Dragging the threshold's mark along the band. Each mouse event is a process of its own.

use anyhow::Result;

use crate::control::screen::band::{Surroundings, label};
use crate::control::screen::subject::Origin;
use crate::model::live::card::Card;
use crate::model::settings::threshold;
use crate::os::system;
use crate::store::context::Context;
use crate::text::{as_drawn, width};
use crate::tmux::band::width_for;
use crate::tmux::{literal, styled};
use crate::view::band::{self, Band, Facts};

/// How many cells from the mark a press still takes hold of it.
const REACH: usize = 2;

/// The band that one client has in sight.
struct Shown {
    card: Card,
    surroundings: Surroundings,
    /// What stands before the row, for a session of another window.
    label: String,
    width: usize,
}

impl Shown {
    fn to(context: &Context, origin: &Origin, client: &str) -> Result<Option<Self>> {
        let Some(card) = origin.card(&context.paths) else { return Ok(None) };
        let label = if origin.subject().host.is_some() { String::new() } else { label(&card) };
        let room = origin.tmux.drag(client)?.client_width.saturating_sub(width(&label));
        let surroundings = Surroundings::read(context, &card.account, card.host);
        Ok(Some(Self { card, surroundings, label, width: width_for(room) }))
    }

    fn draw(&self, context: &Context, dragged: Option<u64>) -> Band {
        band::draw(&Facts { dragged, ..self.surroundings.facts(context, Some(&self.card), system::now()) }, self.width)
    }

    fn first_row(&self, band: &Band) -> String {
        format!("#[bold]{}#[none]{}", literal(&as_drawn(&self.label)), styled(&band.rows[0]))
    }

    fn column(&self, x: usize) -> usize {
        x.saturating_sub(width(&self.label))
    }
}

/// A press at column `x` of the first row, which starts a drag if it is on a mark that can move.
pub fn grab(context: &Context, origin: &Origin, client: &str, x: usize) -> Result<()> {
    let Some(shown) = Shown::to(context, origin, client)? else { return Ok(()) };
    let band = shown.draw(context, None);
    let is_on_mark = band.bar.and_then(|bar| bar.mark).is_some_and(|mark| mark.abs_diff(shown.column(x)) <= REACH);
    let can_move = shown.card.window.and_then(|window| threshold::dragged(0.0, window)).is_some();
    if is_on_mark && can_move { origin.tmux.show_drag(Some(client), &shown.first_row(&band), None) } else { Ok(()) }
}

pub fn move_to(context: &Context, origin: &Origin, client: &str, x: usize) -> Result<()> {
    let Some(shown) = Shown::to(context, origin, client)? else { return Ok(()) };
    let (Some(bar), Some(window)) = (shown.draw(context, None).bar, shown.card.window) else { return Ok(()) };
    let share = (shown.column(x) as f64 - bar.start as f64 + 0.5) / bar.cells as f64;
    let tokens = threshold::dragged(share, window);
    origin.tmux.show_drag(None, &shown.first_row(&shown.draw(context, tokens)), tokens)
}

/// Saves the figure that is shown, if the mark has moved. Returns what to tell the user.
pub fn release(context: &Context, origin: &Origin, client: &str) -> Result<Option<String>> {
    let save =
        |tokens| crate::control::commands::threshold::change(context, origin.card(&context.paths).as_ref(), |_| tokens);
    origin.tmux.drag(client)?.threshold.map(save).transpose()
}
