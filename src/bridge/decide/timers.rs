//! What the bridge has to do later. Times are on the wall clock, so that a machine that slept catches up at once.

use std::collections::BTreeMap;

use crate::model::{Millis, SECOND};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Timer {
    Settings,
    Measure,
    History,
    Summary,
    Points,
    Sample,
    Command,
    Tick,
    /// Nothing but the refresh that follows every timer.
    Wake,
}

#[derive(Default)]
pub struct Timers {
    due: BTreeMap<Timer, Millis>,
    last_seen: Millis,
}

impl Timers {
    /// Sets a timer, unless it is due sooner already.
    pub fn set_by(&mut self, timer: Timer, at: Millis) {
        self.due.entry(timer).and_modify(|due| *due = at.min(*due)).or_insert(at);
    }

    pub fn set(&mut self, timer: Timer, at: Millis) {
        self.due.insert(timer, at);
    }

    pub fn next(&self) -> Option<Millis> {
        self.due.values().copied().min()
    }

    pub fn take_due(&mut self, now: Millis) -> Vec<Timer> {
        self.due.extract_if(.., |_, due| *due <= now).map(|(timer, _)| timer).collect()
    }

    /// If the clock has been set back, moves the timers with it and says by how much.
    pub fn follow_clock(&mut self, now: Millis) -> Option<Millis> {
        let step = Some(std::mem::replace(&mut self.last_seen, now) - now).filter(|step| *step > SECOND)?;
        self.due.values_mut().for_each(|due| *due -= step);
        Some(step)
    }
}
