//! The folders that a conversation has gone to, with `/cd` or into and out of worktrees.

use crate::model::Millis;

/// Each folder, with the order of the last thing that happened before the move. They are in that order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moves(pub Vec<(Millis, String)>);

impl Moves {
    /// Claude Code repeats a move later on, so one that is known already changes nothing.
    pub fn add(&mut self, order: Millis, folder: &str) {
        let place = self.0.partition_point(|(then, _)| *then < order);
        match self.0.get_mut(place) {
            Some((then, known)) if *then == order => folder.clone_into(known),
            _ => self.0.insert(place, (order, folder.to_owned())),
        }
        self.0.dedup_by(|later, earlier| later.1 == earlier.1);
    }

    pub fn join(&mut self, other: &Self) {
        for (order, folder) in &other.0 {
            self.add(*order, folder);
        }
    }

    pub fn folders(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|(_, folder)| folder.as_str())
    }

    pub fn last(&self) -> Option<&str> {
        self.folders().next_back()
    }
}
