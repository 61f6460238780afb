//! The band: one or two rows for tmux's status line.

mod bars;
mod colours;
mod headline;
mod keys;
mod money;
mod part;
mod parts;
mod pause;
mod row;
#[cfg(test)]
mod tests;
mod theme;
mod work;

use ratatui::text::{Line, Span};

pub use colours::{GREEN, ORANGE, RED, YELLOW, context_colour, share_colour};
pub use headline::cost;
pub use keys::keys;
pub use theme::theme_values;

use crate::model::Millis;
use crate::model::limits::{Limits, Standing, Window};
use crate::model::live::card::Card;
use crate::model::live::machine::Load;
use crate::text::{self, Lang};
use headline::Headline;
use row::Row;

#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub card: Option<&'a Card>,
    pub limits: &'a Limits,
    pub load: Option<Load>,
    pub others_waiting: usize,
    /// Other sessions that ended a turn out of sight, and have not been looked at.
    pub others_finished: usize,
    /// The threshold under the pointer while the mark is dragged: the mark moves there and the figure shows.
    pub dragged: Option<u64>,
    pub has_settings_fault: bool,
    /// The key after tmux's prefix that enters pw's table, where one is known.
    pub key: Option<&'a str>,
    /// 1 or 2.
    pub rows: u8,
    pub lang: Lang,
    pub now: Millis,
}

/// Where the context bar lies, in columns from 0 of the first row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bar {
    pub start: usize,
    pub cells: usize,
    /// The column of `┃`, counted like `start`.
    pub mark: Option<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Band {
    pub rows: Vec<Line<'static>>,
    pub bar: Option<Bar>,
}

impl Facts<'_> {
    fn context(&self) -> Option<u64> {
        self.card?.context
    }

    fn window(&self) -> Option<u64> {
        self.card?.window.filter(|window| *window > 0)
    }

    fn week(&self) -> Option<Standing> {
        self.limits.week_for(self.card.and_then(|card| card.model.as_deref()), self.now)
    }

    fn five_hours(&self) -> Option<Standing> {
        self.limits.standing(Window::FiveHours, self.now)
    }

    /// Limits come with a reply, so until there is one nothing says that the account has none.
    fn pays_by_use(&self) -> bool {
        self.card.is_some_and(|card| card.new_tokens > 0)
            && !self.limits.are_in_force(self.now)
            && self.week().is_none()
    }
}

pub fn draw(facts: &Facts, width: usize) -> Band {
    let (start, cells) = geometry(facts, width);
    let (context, allowance) = (Headline::context(facts), Headline::allowance(facts));
    let before_bar = |headline: &Headline, bar: Vec<Span<'static>>| {
        if bar.is_empty() {
            return Row::new(headline.within(width));
        }
        let mut spans = headline.within(start - 1);
        spans.push(Span::styled(" ".repeat(start - row::width(&spans)), headline.style));
        Row::new([spans, bar].concat())
    };
    let (bar, mark) = bars::context(facts, cells, context.style);
    let mut rows = vec![before_bar(&context, bar)];
    if facts.rows > 1 {
        let bar = (cells > 0 && !facts.pays_by_use())
            .then(|| bars::share(facts.week().map_or(0.0, |week| week.percent), cells, allowance.style));
        rows.push(before_bar(&allowance.under(&context), Vec::from_iter(bar)));
    } else if cells == 0 {
        rows[0] = Row::new(context.within(width.min(start - 1)));
    }
    for part in parts::by_usefulness(facts, width) {
        row::offer(&mut rows, part, width);
    }
    let bar = (cells > 0).then(|| Bar { start, cells, mark: mark.map(|cell| start + cell) });
    Band { rows: rows.into_iter().map(Row::into_line).collect(), bar }
}

/// The bars' first column and their length. No figure has a say in them, so the bar stays put under the pointer.
fn geometry(facts: &Facts, width: usize) -> (usize, usize) {
    let (has_unit, cells) = match (facts.rows > 1, width) {
        (true, ..30) | (false, ..100) => (false, 0),
        (true, 30..64) => (false, 10),
        (true, 64..100) | (false, 100..120) => (true, 14),
        (false, 120..140) => (true, 20),
        (true, 100..113) | (false, 140..180) => (true, 22),
        _ => (true, 40),
    };
    let widest = tr!(facts.lang, "Contexto: 999.999{} ", "Context: 999,999{} ", if has_unit { " tokens" } else { "" });
    (text::width(&widest), cells)
}
