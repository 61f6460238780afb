//! Choosing the keeper, the cache's lifetimes, the tools, the routes and a smaller start.

use std::collections::BTreeMap;

use super::chooser::Chooser;
use super::replay::Outcome;
use super::scenario::{Change, Scenario};
use super::start::ProjectStart;
use super::suggestion::{Finding, Suggestion};
use super::thread::ReplayThread;
use crate::model::HOUR;
use crate::model::parallel;
use crate::model::pricing::usage::SHORT_LIFETIME;
use crate::model::settings::routes::Routes;
use crate::text::fold;

/// A starting context above the first is worth trimming to the second, which is usual.
const LARGE_START: u64 = 50_000;
const USUAL_START: u64 = 35_000;

/// `switched` has the keeper the other way.
pub fn keeper(chooser: &mut Chooser, mut switched: Suggestion) {
    let period = chooser.period;
    let is_on = period.known.settings.keep_cache;
    // Without the keeper Claude Code may compact by itself. No advice rests on that unless the record shows it.
    if is_on && period.habits.pauses.is_idle_compaction_assumed {
        let without = Scenario { keeper: Some(false), idle_compaction: Some(false), ..chooser.today.clone() };
        let saves_usd = chooser.current.usd - period.replay(&without).usd;
        if !chooser.is_worthwhile(saves_usd) {
            switched.saves_usd = saves_usd;
        }
    }
    let saves_usd = switched.saves_usd;
    if !chooser.offer(switched) {
        let has_an_hour = chooser.today.main_lifetime >= Some(HOUR);
        let finding = if has_an_hour { Finding::KeeperIsFine { is_on, saves_usd } } else { Finding::KeeperNeedsAnHour };
        chooser.findings.push(finding);
    }
}

pub fn lifetimes(chooser: &mut Chooser) {
    let mut is_offered = false;
    for (of_agents, today) in [(false, chooser.today.main_lifetime), (true, chooser.today.agent_lifetime)] {
        let lifetime = if today == Some(HOUR) { SHORT_LIFETIME } else { HOUR };
        is_offered |= chooser.offer(chooser.try_out(Change::CacheLifetime { of_agents, lifetime }));
    }
    if !is_offered {
        chooser.findings.push(Finding::LifetimesAreFine);
    }
}

pub fn tools(chooser: &mut Chooser) {
    let period = chooser.period;
    if period.threads.iter().any(|thread| thread.tools.switch_usd != 0.0) {
        chooser.offer(chooser.try_out(Change::Tools(!period.known.settings.saving.fit_tools)));
    }
}

/// A type goes no lower than the recommended table puts it, and one that is not in that table no lower than sonnet.
pub fn routes(chooser: &mut Chooser) {
    let period = chooser.period;
    let mut by_type = BTreeMap::<String, (&str, Vec<&ReplayThread>)>::new();
    for thread in &period.threads {
        if let Some(kind) = thread.routable_type() {
            by_type.entry(fold(kind)).or_insert((kind, Vec::new())).1.push(thread);
        }
    }
    let (mut cheapest, mut has_others, mut is_offered) = (Vec::new(), false, false);
    for (kind, threads) in by_type.into_values() {
        let model = Routes::recommended().effective(kind).model.unwrap_or("sonnet");
        let change = Change::Route { agent_type: kind.to_owned(), model };
        let (today, routed) = (period.plan(chooser.today.clone()), period.plan(chooser.today.with(&change)));
        let saving = |thread: &&ReplayThread| period.thread_usd(thread, &today) - period.thread_usd(thread, &routed);
        let saves_usd = parallel::map(threads.iter(), saving).iter().sum();
        let outcome = Outcome { usd: chooser.current.usd - saves_usd, ..chooser.current };
        is_offered |= chooser.offer(Suggestion { change, saves_usd, outcome });

        let in_the_table = period.known.settings.routes.effective(kind).model;
        if threads.iter().all(|thread| in_the_table.or(unrouted_family(thread)) == Some("haiku")) {
            cheapest.push(kind.to_owned());
        } else {
            has_others = true;
        }
    }
    if !cheapest.is_empty() {
        chooser.findings.push(Finding::AlreadyCheapest(cheapest));
    }
    if has_others && !is_offered {
        chooser.findings.push(Finding::RoutesAreFine);
    }
}

fn unrouted_family(thread: &ReplayThread) -> Option<&'static str> {
    thread.agent.as_ref()?.unrouted.as_ref().unwrap_or(&thread.models[0]).family
}

pub fn trimming(chooser: &Chooser, start: &ProjectStart) -> Option<Suggestion> {
    let tokens = Some(start.tokens.min(start.latest_tokens)).filter(|tokens| *tokens > LARGE_START)?;
    let saves_usd = start.usd * (tokens - USUAL_START) as f64 / start.tokens as f64;
    let change = Change::Start { project: start.project.clone(), tokens: USUAL_START };
    let outcome = Outcome { usd: chooser.current.usd - saves_usd, ..chooser.current };
    chooser.is_worthwhile(saves_usd).then_some(Suggestion { change, saves_usd, outcome })
}
