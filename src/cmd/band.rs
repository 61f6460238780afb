//! `pw band`

use anyhow::Result;
use clap::ValueEnum;

use super::{print, wants_colour, width};
use crate::control::screen::band::Surroundings;
use crate::control::screen::subject::Origin;
use crate::model::live::card::Card;
use crate::model::sorting::Sorting;
use crate::os::system;
use crate::store::context::Context;
use crate::store::live;
use crate::tmux::{self, Tmux};
use crate::view::{ansi, band};

/// For a pipe, when nothing names a width.
const USUAL_WIDTH: usize = 120;

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Tmux,
    Ansi,
    Plain,
}

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..), help = say!(
        "Columnas. Si no se indica, las del terminal", "Columns. The default is the terminal's"
    ))]
    width: Option<u16>,

    #[arg(short, long, ignore_case = true, value_name = say!("FORMATO", "FORMAT"), help = say!(
        "Si no se indica, ansi en un terminal y plain fuera de él", "The default is ansi on a terminal, else plain"
    ))]
    format: Option<Format>,

    #[arg(short, long, value_name = "%ID", help = say!(
        "El panel de tmux desde el que se mira. En #(…), pasa #{{pane_id}}",
        "The tmux pane from which it is seen. In #(…), pass #{{pane_id}}"
    ))]
    pane: Option<String>,

    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=2), help = say!(
        "Solo la fila 1 o la 2, ya que #(…) muestra una sola línea", "Only row 1 or 2, as #(…) shows a single line"
    ))]
    row: Option<u8>,
}

pub fn run(context: &Context, args: &Args) -> Result<()> {
    let (card, now) = (card(context, args.pane.clone().or_else(tmux::own_pane))?, system::now());
    let account = card.as_ref().map_or_else(|| context.paths.account(), |card| card.account.clone());
    let surroundings = Surroundings::read(context, &account, card.as_ref().map_or(0, |card| card.host));
    let columns = args.width.map(usize::from).or_else(width).unwrap_or(USUAL_WIDTH);
    let rows = band::draw(&surroundings.facts(context, card.as_ref(), now), columns).rows;
    let paint = match args.format.unwrap_or(if wants_colour() { Format::Ansi } else { Format::Plain }) {
        Format::Tmux => tmux::styled,
        Format::Ansi => ansi::coloured,
        Format::Plain => ansi::plain,
    };
    let wanted = rows.iter().zip(1..).filter(|(_, number)| args.row.is_none_or(|row| row == *number));
    print(&wanted.map(|(row, _)| paint(row)).collect::<Vec<_>>().join("\n"))
}

/// The session that the band would show. tmux is asked only when the cards leave room for doubt.
fn card(context: &Context, pane: Option<String>) -> Result<Option<Card>> {
    let Some(tmux) = Tmux::from_env() else {
        let account = context.paths.account();
        let own = live::cards(&context.paths).into_iter().filter(|card| card.interactive && card.account == account);
        return Ok(own.max_by_key(|card| card.since));
    };
    let mut here = live::cards(&context.paths);
    here.retain(|card| card.place.as_ref().is_some_and(|place| tmux.is(&place.server)));
    // A session that was suspended in a pane gives way to a later one.
    here.sort_on(|card| card.opened_at);
    let is_in_pane = |card: &Card| card.place.as_ref().map(|place| &place.pane) == pane.as_ref();
    if let Some(own) = here.iter().rposition(is_in_pane) {
        return Ok(Some(here.swap_remove(own)));
    }
    if here.len() < 2 {
        return Ok(here.pop());
    }
    let pane = pane.map_or_else(|| tmux.active_pane(), Ok)?;
    let origin = Origin::at(tmux, &pane)?;
    // One that is not attached has left no note in tmux.
    let is_in_window =
        |card: &Card| origin.panes.in_window(&origin.pane).any(|pane| card.place == Some(origin.panes.place(pane)));
    Ok(origin.card(&context.paths).or_else(|| here.into_iter().rfind(is_in_window)))
}
