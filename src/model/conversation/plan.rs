//! The main thread's plan, and the time that each step has taken.

use std::collections::{HashMap, VecDeque};

use crate::model::Millis;
use crate::model::conversation::event::{PlanChange, StepStatus};

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub title: String,
    pub status: StepStatus,
    pub started_at: Option<Millis>,
    pub ended_at: Option<Millis>,
    task: Option<String>,
    /// The time of its finished spells in progress.
    worked: Millis,
    running_since: Option<Millis>,
}

impl Step {
    pub fn duration(&self, now: Millis) -> Millis {
        self.worked + self.running_since.map_or(0, |since| (now - since).max(0))
    }

    fn set(&mut self, at: Millis, status: StepStatus) {
        if status == StepStatus::Running {
            self.started_at.get_or_insert(at);
            self.running_since.get_or_insert(at);
        } else {
            self.rest(at);
        }
        self.ended_at = (status == StepStatus::Done).then(|| self.ended_at.unwrap_or(at));
        self.status = status;
    }

    fn rest(&mut self, at: Millis) {
        self.worked = self.duration(at);
        self.running_since = None;
    }
}

/// A model may keep a list, tasks or both. The plan is whichever it changed last.
#[derive(Debug, Default)]
pub struct Plan {
    list: Vec<Step>,
    tasks: Vec<Step>,
    shows_tasks: bool,
    /// Steps that were worked on and then left the plan.
    dropped: Vec<Step>,
    pub changed_at: Millis,
}

impl Plan {
    pub fn steps(&self) -> &[Step] {
        if self.shows_tasks { &self.tasks } else { &self.list }
    }

    /// Work that the plan no longer lists, for the record.
    pub fn earlier(&self) -> impl Iterator<Item = &Step> {
        let hidden = if self.shows_tasks { &self.list } else { &self.tasks };
        let is_listed = |step: &Step| self.steps().iter().any(|shown| shown.title == step.title);
        self.dropped.iter().chain(hidden.iter().filter(move |step| was_worked_on(step) && !is_listed(step)))
    }

    pub fn count(&self, status: StepStatus) -> usize {
        self.steps().iter().filter(|step| step.status == status).count()
    }

    pub fn duration(&self, now: Millis) -> Millis {
        self.steps().iter().map(|step| step.duration(now)).sum()
    }

    pub fn apply(&mut self, at: Millis, change: &PlanChange) {
        match change {
            PlanChange::List(items) => self.relist(at, items),
            PlanChange::Task { task, title, status } => {
                let known = self.tasks.iter().position(|step| step.task.as_ref() == Some(task));
                let index = match (known, title, status) {
                    // Task numbers start again once a finished list is gone, so a creation always makes a new step.
                    (_, Some(_), Some(StepStatus::Pending))
                        if known.is_none_or(|i| self.tasks[i].ended_at.is_some()) =>
                    {
                        self.drop_task(at, task);
                        self.tasks.push(Step { task: Some(task.clone()), ..Step::default() });
                        self.tasks.len() - 1
                    }
                    (Some(index), ..) => index,
                    (None, ..) => return,
                };
                let step = &mut self.tasks[index];
                step.title = title.clone().unwrap_or_else(|| step.title.clone());
                step.set(at, status.unwrap_or(step.status));
            }
            PlanChange::Deleted { task } => self.drop_task(at, task),
        }
        self.shows_tasks = !matches!(change, PlanChange::List(_));
        self.changed_at = self.changed_at.max(at);
    }

    /// Stops the clocks while no process has the conversation.
    pub fn close(&mut self, at: Millis) {
        self.list.iter_mut().chain(&mut self.tasks).for_each(|step| step.rest(at));
    }

    pub fn reopen(&mut self, at: Millis) {
        self.list.iter_mut().chain(&mut self.tasks).for_each(|step| step.set(at, step.status));
    }

    /// A list names its steps only by title, so a step keeps its times under its title, wherever it moves.
    fn relist(&mut self, at: Millis, items: &[(String, StepStatus)]) {
        let mut old: Vec<Option<Step>> = std::mem::take(&mut self.list).into_iter().map(Some).collect();
        let mut places = HashMap::<String, VecDeque<usize>>::new();
        for (place, step) in old.iter().flatten().enumerate() {
            places.entry(step.title.clone()).or_default().push_back(place);
        }
        for (title, status) in items {
            let kept = places.get_mut(title).and_then(VecDeque::pop_front).and_then(|place| old[place].take());
            let mut step = kept.unwrap_or_else(|| {
                let unfinished = self.dropped.iter().position(|step| &step.title == title && step.ended_at.is_none());
                unfinished.map_or_else(|| Step { title: title.clone(), ..Step::default() }, |i| self.dropped.remove(i))
            });
            step.set(at, *status);
            self.list.push(step);
        }
        old.into_iter().flatten().for_each(|step| self.retire(at, step));
    }

    fn drop_task(&mut self, at: Millis, task: &str) {
        if let Some(index) = self.tasks.iter().position(|step| step.task.as_deref() == Some(task)) {
            let step = self.tasks.remove(index);
            self.retire(at, step);
        }
    }

    fn retire(&mut self, at: Millis, mut step: Step) {
        if step.status == StepStatus::Running {
            step.set(at, StepStatus::Pending);
        }
        if was_worked_on(&step) {
            self.dropped.push(step);
        }
    }
}

fn was_worked_on(step: &Step) -> bool {
    step.started_at.is_some() || step.ended_at.is_some()
}

#[cfg(test)]
mod tests {
    use super::StepStatus::*;
    use super::*;

    fn list(items: &[(&str, StepStatus)]) -> PlanChange {
        PlanChange::List(items.iter().map(|(title, status)| (title.to_string(), *status)).collect())
    }

    fn task(task: u32, title: Option<&str>, status: StepStatus) -> PlanChange {
        PlanChange::Task { task: task.to_string(), title: title.map(str::to_owned), status: Some(status) }
    }

    fn times(plan: &Plan, now: Millis) -> Vec<(&str, Millis)> {
        plan.steps().iter().map(|step| (step.title.as_str(), step.duration(now) / 1000)).collect()
    }

    #[test]
    fn a_step_that_runs_10_s_waits_and_runs_5_s_more_took_15_s() {
        let mut plan = Plan::default();
        for (second, status) in [(0, Running), (4, Running), (10, Pending), (60, Running), (65, Done), (90, Done)] {
            plan.apply(second * 1000, &list(&[("a", status)]));
        }
        assert_eq!(times(&plan, 500_000), [("a", 15)]);
        assert_eq!((plan.steps()[0].started_at, plan.steps()[0].ended_at), (Some(0), Some(65_000)));
    }

    #[test]
    fn steps_keep_their_times_when_reordered_extended_or_named_alike() {
        let mut plan = Plan::default();
        plan.apply(0, &list(&[("test", Running), ("b", Pending), ("test", Pending)]));
        plan.apply(7000, &list(&[("new", Pending), ("b", Running), ("test", Done), ("test", Pending)]));
        assert_eq!(times(&plan, 10_000), [("new", 0), ("b", 3), ("test", 7), ("test", 0)]);
    }

    #[test]
    fn task_updates_still_apply_after_a_list() {
        let mut plan = Plan::default();
        (1..=5).for_each(|n| plan.apply(0, &task(n, Some(&format!("t{n}")), Pending)));
        plan.apply(1, &list(&[("other", Pending)]));
        plan.apply(2, &task(1, None, Done));
        plan.apply(3, &task(2, None, Done));
        plan.apply(4, &PlanChange::Deleted { task: "5".into() });
        plan.apply(5, &task(9, None, Done));
        assert_eq!((plan.count(Done), plan.steps().len()), (2, 4));
    }

    #[test]
    fn a_new_plan_leaves_the_finished_one_on_record() {
        let mut plan = Plan::default();
        plan.apply(0, &list(&[("test", Running), ("never", Pending)]));
        plan.apply(5000, &list(&[("test", Done)]));
        plan.apply(6000, &list(&[("next", Pending)]));
        plan.apply(7000, &list(&[("next", Done), ("test", Pending)]));
        assert_eq!(times(&plan, 9000), [("next", 0), ("test", 0)]);
        assert_eq!(plan.earlier().map(|step| step.duration(9000)).collect::<Vec<_>>(), [5000]);
    }

    #[test]
    fn no_time_passes_while_the_conversation_is_closed() {
        let mut plan = Plan::default();
        plan.apply(0, &list(&[("a", Running)]));
        plan.close(10_000);
        plan.reopen(900_000);
        assert_eq!(times(&plan, 905_000), [("a", 15)]);
    }
}
