//! Lays columns out in a given width, giving up detail in a set order until they fit.

use unicode_segmentation::UnicodeSegmentation;

use crate::text::{cut, pad_left, pad_right, width};

pub const GAP: &str = "  ";
/// Text is cut to this before a column is given up, and further only when none is left to give up.
const READABLE: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    /// Text whose end says the most.
    Path,
    /// Text that is spelled briefly sooner than cut.
    Id,
    Figure,
}

pub struct Column {
    kind: Kind,
    /// Columns go from the lowest rank up, those of one rank together. One without a rank stays.
    rank: Option<u8>,
    /// From the heading down.
    pub cells: Vec<String>,
    /// A shorter spelling of every cell, if there is one.
    brief: Option<Vec<String>>,
    width: usize,
}

/// One thing to give up.
#[derive(Clone, Copy)]
pub enum Saving {
    Rank(u8),
    Spelling,
}

fn widest(cells: &[String]) -> usize {
    cells.iter().map(|cell| width(cell)).max().unwrap_or_default()
}

impl Column {
    pub fn new(kind: Kind, rank: Option<u8>, cells: Vec<String>) -> Self {
        Self { kind, rank, width: widest(&cells), cells, brief: None }
    }

    pub fn or_briefly(self, brief: Vec<String>) -> Self {
        Self { brief: Some(brief), ..self }
    }

    pub fn kept(self) -> Self {
        Self { rank: None, ..self }
    }

    fn least(&self) -> usize {
        match self.kind {
            Kind::Id if self.brief.is_some() => self.width,
            Kind::Figure => self.width,
            Kind::Text | Kind::Path | Kind::Id => self.width.min(READABLE),
        }
    }

    fn cell(&self, line: usize) -> String {
        let text = &self.cells[line];
        match self.kind {
            Kind::Figure => pad_left(text, self.width),
            Kind::Text | Kind::Id => pad_right(&cut(text, self.width), self.width),
            Kind::Path => pad_right(&cut_start(text, self.width), self.width),
        }
    }
}

fn cut_start(text: &str, cells: usize) -> String {
    if width(text) <= cells {
        return text.to_owned();
    }
    let ends = text.grapheme_indices(true).rev().map(|(start, _)| &text[start..]);
    format!("…{}", ends.take_while(|end| width(end) < cells).last().unwrap_or_default())
}

pub struct Grid(pub Vec<Column>);

impl Grid {
    pub fn width(&self) -> usize {
        self.measure(|column| column.width)
    }

    fn measure(&self, each: impl Fn(&Column) -> usize) -> usize {
        self.0.iter().map(each).sum::<usize>() + GAP.len() * self.0.len().saturating_sub(1)
    }

    /// Whether it would fit with its text cut, but still readable.
    pub fn can_fit(&self, room: usize) -> bool {
        self.measure(Column::least) <= room
    }

    pub fn give_up(&mut self, saving: Saving) {
        match saving {
            Saving::Rank(rank) => self.0.retain(|column| column.rank != Some(rank)),
            Saving::Spelling => {
                for column in &mut self.0 {
                    if let Some(brief) = column.brief.take() {
                        (column.width, column.cells) = (widest(&brief), brief);
                    }
                }
            }
        }
    }

    /// Narrows the widest text until all fits, or no text is left to narrow. Figures are never cut.
    pub fn squeeze(&mut self, room: usize) {
        for _ in room..self.width() {
            let texts = self.0.iter_mut().filter(|column| column.kind != Kind::Figure && column.width > 1);
            match texts.max_by_key(|column| (column.width > column.least(), column.width)) {
                Some(column) => column.width -= 1,
                None => break,
            }
        }
    }

    pub fn cells(&self, line: usize) -> Vec<String> {
        self.0.iter().map(|column| column.cell(line)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wide_text_is_cut_between_characters_at_the_end_that_matters_less() {
        for (kind, expected) in [(Kind::Text, "一二三四…"), (Kind::Path, "…三四五六")] {
            let mut grid = Grid(vec![Column::new(kind, None, vec!["一二三四五六".into()])]);
            grid.squeeze(9);
            assert_eq!(grid.cells(0), [expected]);
        }
    }
}
