//! What the bridge has to do later, on the wall clock.

use std::collections::BTreeMap;

use crate::model::Millis;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Settings,
    Measure,
    History,
    Sample,
    Tick,
    /// Nothing but `settle`.
    Wake,
}

#[derive(Default)]
pub struct Timers(BTreeMap<Timer, Millis>);

impl Timers {
    /// Sets a timer, unless it is due sooner already.
    pub fn by(&mut self, timer: Timer, at: Millis) {
        self.0.entry(timer).and_modify(|due| *due = at.min(*due)).or_insert(at);
    }

    pub fn postpone(&mut self, timer: Timer, at: Millis) {
        self.0.insert(timer, at);
    }

    pub fn next(&self) -> Option<Millis> {
        self.0.values().copied().min()
    }

    pub fn take_due(&mut self, now: Millis) -> Vec<Timer> {
        self.0.extract_if(.., |_, due| *due <= now).map(|(timer, _)| timer).collect()
    }
}
