//! A table's column: what it says, how it is cut, and how much it matters.

use ratatui::style::Stylize;
use ratatui::text::Span;
use unicode_segmentation::UnicodeSegmentation;

use crate::text::{cut, pad_left, pad_right, width};

/// Unless a column says otherwise, its text is cut to this before any column is given up.
const READABLE: usize = 16;
const SHORTEST_BAR: usize = 6;
const LONGEST_BAR: usize = 24;

pub(super) enum Kind {
    Text,
    /// Text whose end says the most.
    Path,
    Figure,
    /// Each row's share of the longest bar.
    Bars(Vec<f64>),
}

/// Its cells must be safe to show: foreign text goes through `one_line` first.
pub struct Column {
    pub(super) kind: Kind,
    pub(super) rank: u8,
    /// The heading, then one for each row.
    cells: Vec<Span<'static>>,
    /// A shorter spelling of the cells, and the rank of the columns that go when it is taken.
    pub(super) brief: Option<(u8, Box<Column>)>,
    /// How narrow it may be cut, and how wide it may grow.
    pub(super) least: usize,
    pub(super) most: usize,
}

impl Column {
    fn new(kind: Kind, heading: &str, rows: impl IntoIterator<Item = impl Into<Span<'static>>>) -> Self {
        let cells: Vec<_> = [heading.to_owned().bold()].into_iter().chain(rows.into_iter().map(Into::into)).collect();
        let most = cells.iter().map(|cell| width(&cell.content)).max().unwrap_or_default();
        Self { kind, rank: 0, cells, brief: None, least: most, most }
    }

    /// Aligned left, and cut at its end.
    pub fn text(heading: &str, rows: impl IntoIterator<Item = impl Into<Span<'static>>>) -> Self {
        Self::new(Kind::Text, heading, rows).within(READABLE, usize::MAX)
    }

    /// Aligned left, and cut at its start.
    pub fn path(heading: &str, rows: impl IntoIterator<Item = impl Into<Span<'static>>>) -> Self {
        Self { kind: Kind::Path, ..Self::text(heading, rows) }
    }

    /// Aligned right, and never cut.
    pub fn figure(heading: &str, rows: impl IntoIterator<Item = impl Into<Span<'static>>>) -> Self {
        Self::new(Kind::Figure, heading, rows)
    }

    /// Bars in proportion to these sizes, in the room that the other columns leave.
    pub fn bars(heading: &str, sizes: impl IntoIterator<Item = f64>) -> Self {
        let sizes: Vec<f64> = sizes.into_iter().collect();
        let largest = sizes.iter().copied().fold(f64::MIN_POSITIVE, f64::max);
        let cells = [heading.to_owned().dim()].into_iter().chain(sizes.iter().map(|_| "".cyan())).collect();
        let kind = Kind::Bars(sizes.iter().map(|size| size / largest).collect());
        Self { kind, rank: 0, cells, brief: None, least: SHORTEST_BAR, most: LONGEST_BAR }
    }

    /// A narrow table gives up the highest rank first, all its columns together. Rank 0, the default, always stays.
    pub fn rank(self, rank: u8) -> Self {
        Self { rank, ..self }
    }

    /// Text may be cut down to `least` cells to keep other columns, and never takes more than `most`.
    pub fn within(self, least: usize, most: usize) -> Self {
        let most = self.most.min(most);
        Self { least: least.min(most), most, ..self }
    }

    /// It becomes `brief` at the step at which the columns of `rank` go.
    pub fn or_briefly(self, rank: u8, brief: Self) -> Self {
        Self { brief: Some((rank, Box::new(brief))), ..self }
    }

    pub(super) fn lines(&self) -> usize {
        self.cells.len()
    }

    pub(super) fn content(&self, line: usize) -> &str {
        &self.cells[line].content
    }

    /// The cell of a line, 0 being the heading's, in exactly this width.
    pub(super) fn cell(&self, line: usize, cells: usize) -> Span<'static> {
        let Span { content, style } = &self.cells[line];
        let text = match &self.kind {
            Kind::Bars(shares) if line > 0 => pad_right(&blocks(shares[line - 1], cells), cells),
            Kind::Text | Kind::Bars(_) => pad_right(&cut(content, cells), cells),
            Kind::Path => pad_right(&cut_start(content, cells), cells),
            Kind::Figure => pad_left(&cut(content, cells), cells),
        };
        Span::styled(text, *style)
    }
}

fn cut_start(text: &str, cells: usize) -> String {
    if width(text) <= cells || cells == 0 {
        return cut(text, cells);
    }
    let ends = text.grapheme_indices(true).rev().map(|(start, _)| &text[start..]);
    format!("…{}", ends.take_while(|end| width(end) < cells).last().unwrap_or_default())
}

/// To an eighth of a cell, and never nothing for a share that is something.
fn blocks(share: f64, cells: usize) -> String {
    let eighths = (share * (cells * 8) as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
