//! The recorded work replayed as if some changes had not been made.

use super::spans::Span;
use crate::model::advice::levers::{Lever, Levers};
use crate::model::advice::period::{Period, THREADS_IN_A_TASK};
use crate::model::advice::replay::{Purpose, Replay};
use crate::model::advice::rules::{Plan, ThreadRules};
use crate::model::advice::scenario::Scenario;
use crate::model::advice::thread::ReplayThread;
use crate::model::{Millis, parallel};

/// What the changes saved: the work without them, less the same work as it was lived. What the replay gets wrong of
/// both cancels, and work that they did not touch gives exactly nothing.
pub fn saving(period: &Period, undone: &[Span]) -> f64 {
    let saving = saving_if(period, undone, None);
    // Where the record does not show whether Claude Code compacts long pauses, the lesser saving holds.
    let pauses = &period.habits.pauses;
    let touches_pauses = undone.iter().any(|span| !matches!(span.lever, Lever::Tools | Lever::Routes));
    if touches_pauses && pauses.is_idle_compaction_assumed && period.known.claude.allows_idle_compaction {
        saving.min(saving_if(period, undone, Some(!pauses.compacts_when_idle)))
    } else {
        saving
    }
}

fn saving_if(period: &Period, undone: &[Span], idle_compaction: Option<bool>) -> f64 {
    let changes = period.known.history.changes();
    let plan_at =
        |(at, lived): &(Millis, Levers)| (*at, period.plan(scenario(period, undone, *at, lived, idle_compaction)));
    let plans: Vec<(Millis, Plan)> = changes.iter().map(plan_at).collect();
    let of_threads = |threads: &[ReplayThread]| {
        let touched = threads.iter().filter(|thread| undone.iter().any(|span| span.overlaps(thread)));
        touched.map(|thread| of_thread(period, thread, &plans)).sum::<f64>()
    };
    parallel::map(period.threads.chunks(THREADS_IN_A_TASK), of_threads).iter().sum()
}

/// From one change of settings to the next.
fn scenario(period: &Period, undone: &[Span], at: Millis, lived: &Levers, idle_compaction: Option<bool>) -> Scenario {
    let mut scenario = Scenario::default();
    for span in undone.iter().filter(|span| span.holds_at(at) && !span.before.agree_on(span.lever, lived)) {
        scenario.idle_compaction = idle_compaction;
        match span.lever {
            Lever::Breaks => scenario.breaks = Some(span.before.breaks),
            Lever::Threshold => scenario.threshold = Some(period.habits.point_of(span.before.threshold)),
            Lever::Tools => scenario.fit_tools = Some(span.before.fit_tools),
            Lever::Keeper => scenario.keeper = Some(span.before.keep_cache),
            Lever::Routes => scenario.routes = Some(span.before.routes.clone()),
        }
    }
    scenario
}

fn of_thread(period: &Period, thread: &ReplayThread, plans: &[(Millis, Plan)]) -> f64 {
    let history = &period.known.history;
    let (first_era, last_era) = (history.made_by(thread.steps[0].at), history.made_by(thread.ended_at()));
    let rules_in = |era: usize| match era.checked_sub(1) {
        Some(index) => plans[index].1.rules_for(thread),
        None => ThreadRules::default(),
    };
    // A model and a set of tools are chosen as a thread begins.
    let at_its_start = rules_in(history.made_by(thread.began_at));
    let route = at_its_start.route.filter(|(family, _)| is_route_changed(period, thread, family));
    let first = ThreadRules { route, switches_tools: at_its_start.switches_tools, ..rules_in(first_era) };
    let later: Vec<_> = (first_era + 1..=last_era).map(|era| (plans[era - 1].0, rules_in(era))).collect();
    if first == ThreadRules::default() && later.iter().all(|(_, rules)| *rules == first) {
        return 0.0;
    }
    let ground = period.ground(Purpose::Proof);
    Replay::run(thread, ground, first, &later).usd - Replay::run(thread, ground, ThreadRules::default(), &[]).usd
}

/// Whether the change to the table is why an agent did not run on this family. Economy may have chosen its model instead.
fn is_route_changed(period: &Period, thread: &ReplayThread, family: &str) -> bool {
    let (Some(agent), Some(kind)) = (&thread.agent, thread.routable_type()) else { return false };
    match period.known.history.at(thread.began_at).routes.effective(kind).model {
        Some(lived) => lived != family && thread.models[0].family == Some(lived),
        None => agent.unrouted.is_none(),
    }
}
