//! Scrolling through entries whose heights are not known, so that only those near the screen are ever written.

use std::ops::Range;

use super::sheet::{Sheet, SheetRow};

type Writer<'a> = dyn Fn(usize, &mut Sheet) + 'a;

/// A tab's content: at least one entry, each written on demand.
pub struct Page<'a> {
    pub entries: usize,
    pub write: Box<Writer<'a>>,
}

impl<'a> Page<'a> {
    pub fn new(entries: usize, write: impl Fn(usize, &mut Sheet) + 'a) -> Self {
        Self { entries, write: Box::new(write) }
    }

    /// What a tab says while it has nothing to show.
    pub fn empty(message: &'static str) -> Self {
        Self::new(1, move |_, sheet| sheet.text(message))
    }
}

/// An entry, and a row within it.
type Place = (usize, usize);

/// Moves are noted here and carried out by the next frame, which knows the page and its size.
#[derive(Default)]
pub struct Scroll {
    pub(super) top: Place,
    moved: isize,
    wanted: Option<usize>,
    /// The first entry that started below the last frame.
    end_of_sight: usize,
}

pub struct Visible {
    pub rows: Vec<SheetRow>,
    pub more_above: bool,
    pub more_below: bool,
}

impl Scroll {
    pub fn by(&mut self, rows: isize) {
        self.moved += rows;
    }

    pub fn home(&mut self) {
        *self = Self::default();
    }

    pub fn end(&mut self) {
        *self = Self { top: (usize::MAX, 0), ..Self::default() };
    }

    /// Brings an entry into view.
    pub fn reveal(&mut self, entry: usize) {
        (self.wanted, self.moved) = (Some(entry), 0);
    }

    /// The entries that started within the last frame.
    pub fn in_sight(&self) -> Range<usize> {
        self.top.0 + usize::from(self.top.1 > 0)..self.end_of_sight
    }

    pub(super) fn show(&mut self, page: &Page, width: usize, height: usize) -> Visible {
        let port = Port { page, width, height };
        if let Some(entry) = self.wanted.take().filter(|entry| *entry < page.entries) {
            self.top = self.top.max(port.up((entry + 1, 0), height)).min((entry, 0));
        }
        let moved = std::mem::take(&mut self.moved);
        if moved != 0 {
            let (from, _) = port.fill(self.top);
            self.top = if moved < 0 { port.up(from, moved.unsigned_abs()) } else { port.down(from, moved as usize) };
        }
        let (top, mut rows) = port.fill(self.top);
        self.top = top;
        let more_below = rows.len() > height;
        rows.truncate(height);
        self.end_of_sight = rows.last().map_or(top.0, |(entry, _)| entry + 1);
        Visible { rows: rows.into_iter().map(|(_, row)| row).collect(), more_above: top > (0, 0), more_below }
    }
}

/// A page at one size.
struct Port<'p> {
    page: &'p Page<'p>,
    width: usize,
    height: usize,
}

impl Port<'_> {
    fn rows(&self, entry: usize) -> Vec<SheetRow> {
        let mut sheet = Sheet::new(self.width);
        (self.page.write)(entry, &mut sheet);
        sheet.rows
    }

    fn up(&self, (mut entry, mut row): Place, mut rows: usize) -> Place {
        while rows > row && entry > 0 {
            (rows, entry) = (rows - row, entry - 1);
            row = self.rows(entry).len();
        }
        (entry, row.saturating_sub(rows))
    }

    fn down(&self, (mut entry, row): Place, rows: usize) -> Place {
        let mut row = row + rows;
        while entry < self.page.entries
            && let Some(rest) = row.checked_sub(self.rows(entry).len())
        {
            (entry, row) = (entry + 1, rest);
        }
        (entry, row)
    }

    /// The rows from `top`, or from higher up if they would not fill the height, and one more if there is one. Each
    /// comes with its entry.
    fn fill(&self, top: Place) -> (Place, Vec<(usize, SheetRow)>) {
        let rows_of = |entry: usize| self.rows(entry).into_iter().map(move |row| (entry, row));
        let from = |(entry, row): Place| -> Vec<_> {
            (entry..self.page.entries).flat_map(rows_of).skip(row).take(self.height + 1).collect()
        };
        let rows = from(top);
        if rows.len() >= self.height.max(1) || top == (0, 0) {
            return (top, rows);
        }
        let top = self.up((self.page.entries, 0), self.height);
        (top, from(top))
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn a_frame_writes_as_many_entries_of_a_long_page_as_of_a_short_one() {
        let written = |entries| {
            let count = Cell::new(0);
            let page = Page::new(entries, |_, sheet| {
                count.set(count.get() + 1);
                sheet.text("one two");
            });
            let mut scroll = Scroll::default();
            assert!(scroll.show(&page, 3, 10).more_below);
            scroll.end();
            scroll.by(-3);
            scroll.show(&page, 3, 10);
            assert_eq!(scroll.top, (entries - 7, 1));
            count.get()
        };
        assert_eq!(written(100), written(100_000));
    }
}
