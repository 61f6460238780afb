//! The two bars.

use ratatui::style::{Style, Stylize};
use ratatui::text::Span;

use super::Facts;

/// The bar that spans the model's window, and the cell of its mark. It has no cells, or at least two.
pub fn context(facts: &Facts, cells: usize, style: Style) -> (Vec<Span<'static>>, Option<usize>) {
    if cells == 0 {
        return (Vec::new(), None);
    }
    let last = cells - 1;
    let cell_of = |tokens: Option<u64>| {
        Some((u128::from(tokens?) * cells as u128 / u128::from(facts.window()?)).min(last as u128) as usize)
    };
    let point = facts.dragged.or(facts.card.and_then(|card| card.compacts_at));
    let mark = cell_of(point);
    // The mark keeps its cell, as that is where it is grabbed. The dot steps to its own side of it.
    let dot = cell_of(facts.context()).map(|cell| match cell {
        _ if Some(cell) != mark => cell,
        0 => 1,
        _ if cell == last || facts.context() < point => cell - 1,
        _ => cell + 1,
    });
    let draw = |cell| match Some(cell) {
        here if here == mark => "┃".bold(),
        here if here == dot => Span::styled("●", style),
        here if here < dot => Span::styled("█", style),
        _ => Span::styled("░", style),
    };
    ((0..cells).map(draw).collect(), mark)
}

/// A limit's bar, which is full only when the limit is.
pub fn share(percent: f64, cells: usize, style: Style) -> Span<'static> {
    let most = if percent < 100.0 { cells - 1 } else { cells };
    let filled = ((percent * cells as f64 / 100.0).round() as usize).min(most);
    Span::styled("█".repeat(filled) + &"░".repeat(cells - filled), style)
}
