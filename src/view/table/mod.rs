//! The one table of reports and lists. It fits any width by giving up detail in the order of its columns' ranks.

mod column;
pub mod markdown;

use ratatui::style::Stylize;
use ratatui::text::{Line, Span};

pub use self::column::Column;
use self::column::Kind;
use crate::model::sorting::Sorting;
use crate::text::pad_right;

const GAP: &str = "  ";

pub struct Table {
    /// From left to right, all with as many rows.
    columns: Vec<Column>,
    selected: Option<usize>,
    has_total: bool,
}

impl Table {
    /// A column with neither a heading nor any text is left out.
    pub fn new(columns: impl IntoIterator<Item = Column>) -> Self {
        let columns = columns.into_iter().filter(|column| column.most > 0).collect();
        Self { columns, selected: None, has_total: false }
    }

    /// Marks a row. With a selection, every line starts with room for the pointer.
    pub fn selected(self, row: Option<usize>) -> Self {
        Self { selected: row, ..self }
    }

    /// The last row is a total: it is bold, and rules set it and the heading apart.
    pub fn with_total(self) -> Self {
        Self { has_total: true, ..self }
    }

    /// The heading, then a line for each row. Where not even the columns of rank 0 fit, a row takes two lines.
    pub fn lines(mut self, width: usize) -> Vec<Line<'static>> {
        let gutter = self.selected.map_or(0, |_| width.min(2));
        let room = width - gutter;
        self.give_up_until_it_fits(room);
        let widths = self.widths(room);
        let count = self.columns.first().map_or(0, Column::lines);
        let rule = || Line::from("─".repeat(across(widths.iter().copied()).min(room))).dim();
        let mut lines = Vec::new();
        for index in 0..count {
            let is_total = self.has_total && index == count - 1;
            let is_selected = index > 0 && self.selected == Some(index - 1);
            lines.extend((self.has_total && index == 1 || is_total).then(rule));
            for cells in self.cells(index, &widths, room) {
                let line = joined(cells, gutter, is_selected);
                lines.push(if is_total { line.bold() } else { line });
            }
        }
        lines
    }

    fn give_up_until_it_fits(&mut self, room: usize) {
        while across(self.columns.iter().map(|column| column.least)) > room {
            let next_step = |column: &Column| column.rank.max(column.brief.as_ref().map_or(0, |(rank, _)| *rank));
            let Some(step) = self.columns.iter().map(next_step).max().filter(|step| *step > 0) else { return };
            self.columns.retain(|column| column.rank != step);
            for column in &mut self.columns {
                if let Some((_, brief)) = column.brief.take_if(|(rank, _)| *rank == step) {
                    *column = brief.rank(column.rank);
                }
            }
        }
    }

    /// Spare room goes to the columns that matter most, and last to bars. Room that is lacking comes from the widest text.
    fn widths(&self, room: usize) -> Vec<usize> {
        let mut widths: Vec<usize> = self.columns.iter().map(|column| column.least).collect();
        let needed = across(widths.iter().copied());
        for _ in room..needed {
            let texts = widths.iter_mut().zip(&self.columns).filter(|(_, column)| !matches!(column.kind, Kind::Figure));
            if let Some(widest) = texts.map(|(width, _)| width).max().filter(|width| **width > 1) {
                *widest -= 1;
            }
        }
        let mut by_claim: Vec<_> = widths.iter_mut().zip(&self.columns).collect();
        by_claim.sort_on(|(_, column)| (matches!(column.kind, Kind::Bars(_)), column.rank));
        let mut spare = room.saturating_sub(needed);
        for (width, column) in by_claim {
            let more = (column.most - *width).min(spare);
            (*width, spare) = (*width + more, spare - more);
        }
        widths
    }

    /// The cells of a row, on one line if they fit. If not, its first cell has a line and its last another.
    fn cells(&self, index: usize, widths: &[usize], room: usize) -> Vec<Vec<Span<'static>>> {
        if across(widths.iter().copied()) <= room {
            return vec![self.columns.iter().zip(widths).map(|(column, width)| column.cell(index, *width)).collect()];
        }
        let ends = self.columns.first().into_iter().chain(self.columns[1..].last());
        ends.map(|column| vec![column.cell(index, room)]).collect()
    }
}

fn across(widths: impl Iterator<Item = usize>) -> usize {
    widths.map(|width| width + GAP.len()).sum::<usize>().saturating_sub(GAP.len())
}

fn joined(cells: Vec<Span<'static>>, gutter: usize, is_selected: bool) -> Line<'static> {
    let mut line = Line::from(pad_right(if is_selected && gutter > 0 { "›" } else { "" }, gutter));
    for (index, cell) in cells.into_iter().enumerate() {
        let text = format!("{}{}", if index == 0 { "" } else { GAP }, cell.content);
        // Reversed colours would make a patchwork of the selected line.
        line.push_span(if is_selected { Span::raw(text) } else { Span::styled(text, cell.style) });
    }
    if is_selected { line.reversed() } else { trimmed(line) }
}

fn trimmed(mut line: Line<'static>) -> Line<'static> {
    while let Some(last) = line.spans.pop() {
        let kept = last.content.trim_end();
        if !kept.is_empty() {
            line.push_span(Span::styled(kept.to_owned(), last.style));
            break;
        }
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(columns: impl IntoIterator<Item = Column>, width: usize) -> Vec<String> {
        Table::new(columns).lines(width).iter().map(Line::to_string).collect()
    }

    #[test]
    fn wide_text_is_cut_between_characters_at_the_end_that_matters_less() {
        assert_eq!(shown([Column::text("", ["一二三四五六"])], 9)[1], "一二三四…");
        assert_eq!(shown([Column::path("", ["一二三四五六"])], 9)[1], "…三四五六");
    }

    #[test]
    fn a_narrowing_table_spells_briefly_and_drops_columns_by_rank() {
        let row = |width| {
            let tokens = Column::figure("", ["1,200,000"]).rank(1).or_briefly(3, Column::figure("", ["1.2M"]));
            let bars = Column::bars("", [5.0]).rank(2);
            shown([Column::text("", ["shop"]), tokens, Column::figure("", ["$4"]), bars], width).pop().unwrap()
        };
        let expected = ["shop  1,200,000  $4  ███████", "shop  1.2M  $4  ██████", "shop  1.2M  $4", "sh…  $4", "  $4"];
        assert_eq!([28, 22, 21, 7, 4].map(row), expected);
    }
}
