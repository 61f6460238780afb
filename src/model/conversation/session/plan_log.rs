//! The plan with every change that made it, so that a change can come late, and a rewind can take one back.

use std::ops::Deref;
use std::sync::OnceLock;

use crate::model::Millis;
use crate::model::conversation::event::PlanChange;
use crate::model::conversation::plan::Plan;

#[derive(Debug)]
pub enum PlanEntry {
    Change(PlanChange),
    Opened,
    Closed,
}

#[derive(Debug, Default)]
pub struct PlanLog {
    /// Each with its order and its time.
    entries: Vec<(Millis, Millis, PlanEntry)>,
    dropped: Vec<(Millis, Millis)>,
    /// Made again on the next look, once an entry has come out of order.
    plan: OnceLock<Plan>,
}

impl PlanLog {
    pub(super) fn add(&mut self, order: Millis, at: Millis, entry: PlanEntry) {
        let place = self.entries.partition_point(|(then, ..)| *then <= order);
        let is_next = place == self.entries.len() && self.stands(order, &entry);
        match self.plan.get_mut() {
            Some(plan) if is_next => apply(plan, at, &entry),
            _ => self.plan = OnceLock::new(),
        }
        self.entries.insert(place, (order, at, entry));
    }

    /// Takes back the changes after `kept`, up to `until`.
    pub(super) fn drop_changes(&mut self, kept: Millis, until: Millis) {
        self.dropped.push((kept, until));
        self.plan = OnceLock::new();
    }

    fn stands(&self, order: Millis, entry: &PlanEntry) -> bool {
        !matches!(entry, PlanEntry::Change(_))
            || !self.dropped.iter().any(|(kept, until)| *kept < order && order <= *until)
    }
}

impl Deref for PlanLog {
    type Target = Plan;

    fn deref(&self) -> &Plan {
        self.plan.get_or_init(|| {
            let mut plan = Plan::default();
            let standing = self.entries.iter().filter(|(order, _, entry)| self.stands(*order, entry));
            standing.for_each(|(_, at, entry)| apply(&mut plan, *at, entry));
            plan
        })
    }
}

fn apply(plan: &mut Plan, at: Millis, entry: &PlanEntry) {
    match entry {
        PlanEntry::Change(change) => plan.apply(at, change),
        PlanEntry::Opened => plan.reopen(at),
        PlanEntry::Closed => plan.close(at),
    }
}
