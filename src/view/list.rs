//! The selection in a list, for agents, routes, sessions and the picker.

use std::ops::Range;

use crossterm::event::{Event, KeyCode, KeyEventKind, MouseEventKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

impl Move {
    /// The move of an arrow, a paging key or the wheel. Letters are left alone, for lists that are searched by typing.
    pub fn of_event(event: &Event) -> Option<Self> {
        match event {
            Event::Key(key) if key.kind == KeyEventKind::Release || matches!(key.code, KeyCode::Char(_)) => None,
            Event::Key(key) => Self::of_key(key.code),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollUp => Some(Self::Up),
            Event::Mouse(mouse) if mouse.kind == MouseEventKind::ScrollDown => Some(Self::Down),
            _ => None,
        }
    }

    /// The move of a key, `j` and `k` included.
    pub fn of_key(code: KeyCode) -> Option<Self> {
        Some(match code {
            KeyCode::Up | KeyCode::Char('k') => Self::Up,
            KeyCode::Down | KeyCode::Char('j') => Self::Down,
            KeyCode::PageUp => Self::PageUp,
            KeyCode::PageDown => Self::PageDown,
            KeyCode::Home => Self::First,
            KeyCode::End => Self::Last,
            _ => return None,
        })
    }
}

/// A list of items, known by their ids, of which one is selected unless there are none.
#[derive(Debug)]
pub struct SelectList<Id> {
    ids: Vec<Id>,
    index: usize,
    in_sight: Range<usize>,
}

impl<Id> Default for SelectList<Id> {
    fn default() -> Self {
        Self { ids: Vec::new(), index: 0, in_sight: 0..0 }
    }
}

impl<Id: PartialEq> SelectList<Id> {
    /// The selection stays on its item wherever that has moved, or at its place if the item is gone.
    pub fn set_items(&mut self, ids: impl IntoIterator<Item = Id>) {
        let before = std::mem::replace(&mut self.ids, ids.into_iter().collect());
        if !before.get(self.index).is_some_and(|id| self.select(id)) {
            self.index = self.index.min(self.last());
        }
    }

    pub fn items(&self) -> &[Id] {
        &self.ids
    }

    pub fn selected(&self) -> Option<&Id> {
        self.ids.get(self.index)
    }

    pub fn index(&self) -> Option<usize> {
        self.selected().map(|_| self.index)
    }

    /// Says whether the list has this item.
    pub fn select(&mut self, id: &Id) -> bool {
        self.ids.iter().position(|known| known == id).inspect(|index| self.index = *index).is_some()
    }

    /// Says whether the selection moved. A page is what was last in sight.
    pub fn go(&mut self, step: Move) -> bool {
        let (from, page) = (self.index, self.in_sight.len().max(1));
        let to = match step {
            Move::Up => from.saturating_sub(1),
            Move::Down => from + 1,
            Move::PageUp => from.saturating_sub(page),
            Move::PageDown => from + page,
            Move::First => 0,
            Move::Last => self.last(),
        };
        self.index = to.min(self.last());
        self.index != from
    }

    /// The items to draw where `room` of them fit. It scrolls only as far as the selection needs.
    pub fn window(&mut self, room: usize) -> Range<usize> {
        let least = (self.index + 1).saturating_sub(room.max(1));
        let first = self.in_sight.start.min(self.ids.len().saturating_sub(room)).clamp(least, self.index);
        self.in_sight = first..self.ids.len().min(first + room);
        self.in_sight.clone()
    }

    /// Selects the item at this place in the last window, and says whether there is one.
    pub fn click(&mut self, place: usize) -> bool {
        let clicked = self.in_sight.clone().nth(place).filter(|index| *index < self.ids.len());
        clicked.inspect(|index| self.index = *index).is_some()
    }

    fn last(&self) -> usize {
        self.ids.len().saturating_sub(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_selection_follows_its_item_and_keeps_its_place_when_that_goes() {
        let mut list = SelectList::default();
        assert_eq!((list.go(Move::Down), list.index(), list.window(3)), (false, None, 0..0));
        list.set_items(['a', 'b', 'c']);
        list.go(Move::Down);
        list.set_items(['c', 'a', 'b']);
        assert_eq!((list.selected(), list.index()), (Some(&'b'), Some(2)));
        list.set_items(['c', 'a']);
        assert_eq!(list.selected(), Some(&'a'));
    }

    #[test]
    fn the_window_moves_only_when_the_selection_leaves_it() {
        let mut list = SelectList::default();
        list.set_items(0..10);
        let windows = [Move::Down, Move::PageDown, Move::Up, Move::Last, Move::PageUp].map(|step| {
            list.go(step);
            list.window(4)
        });
        assert_eq!(windows, [0..4, 2..6, 2..6, 6..10, 5..9]);
        assert_eq!((list.click(4), list.click(2), list.selected()), (false, true, Some(&7)));
    }
}
