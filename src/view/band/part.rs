//! One thing that the band can say, and where it may go.

use ratatui::style::Style;
use ratatui::text::Span;

pub const TOP: &[usize] = &[0];
pub const BOTTOM: &[usize] = &[1];
pub const TOP_FIRST: &[usize] = &[0, 1];
pub const BOTTOM_FIRST: &[usize] = &[1, 0];

/// From left to right.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Slot {
    Dragged,
    Allowance,
    WeekRunsOut,
    Renewal,
    Cost,
    NewTokens,
    Compaction,
    Cpu,
    Ram,
    FiveHours,
    Break,
    Cache,
    Economy,
    Cap,
    Model,
    Agents,
    Step,
    ReadOnly,
    Fault,
    Finished,
    Waiting,
}

pub struct Part {
    pub slot: Slot,
    /// Where it may go, the best first.
    pub rows: &'static [usize],
    pub spans: Vec<Span<'static>>,
}

/// One thing to say, in few words and in full.
pub type Wordings = [Option<Part>; 2];

pub fn part(slot: Slot, rows: &'static [usize], spans: impl IntoIterator<Item = Span<'static>>) -> Option<Part> {
    Some(Part { slot, rows, spans: spans.into_iter().collect() })
}

pub fn worded(slot: Slot, rows: &'static [usize], style: Style, words: Option<[String; 2]>) -> Wordings {
    words.map_or([None, None], |words| words.map(|words| part(slot, rows, [Span::styled(words, style)])))
}
