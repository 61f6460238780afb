//! Acting on the budget: telling of economy, warning at caps and stopping at them.

use std::collections::BTreeSet;

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Audience, Effect, Snapshot};
use crate::claude::wire::{Answer, Launch, Order};
use crate::model::budget::caps::CapUse;
use crate::model::budget::caps::{BudgetAction, CapAction};
use crate::model::budget::day::{priced, start_of_day};
use crate::model::budget::economy::{AgentStart, Economy};
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::live::card::State;
use crate::model::pricing::prices::Prices;
use crate::model::saving::policy::Policy;
use crate::model::settings::budget::CapScope;
use crate::model::{MINUTE, Millis};
use crate::view::budget as words;

/// How often the transcripts are counted during work, for the sessions that have no plugin.
const COUNT_EVERY: Millis = 10 * MINUTE;

#[derive(Default)]
pub struct BudgetWatch {
    /// An older plugin cannot, and its caps only warn.
    pub can_stop: bool,
    /// The stops that this bridge has ordered, by subject and time.
    ordered: BTreeSet<(String, Millis)>,
    /// The start of the conversation's part in today, and its cost before that.
    before_today: Option<(Millis, f64)>,
    has_asked_for_count: bool,
    has_seen_a_turn: bool,
    /// A session or day cap that stops is spent, so the keeper rests.
    pub is_exhausted: bool,
}

impl BudgetWatch {
    pub fn new(can_stop: bool) -> Self {
        Self { can_stop, ..Self::default() }
    }

    /// After prices may have changed.
    pub fn forget_costs(&mut self) {
        self.before_today = None;
    }
}

impl Bridge {
    pub(super) fn answer_launch(&self, launch: &Launch, seen: &Snapshot) -> Answer {
        let start = AgentStart {
            agent_type: &launch.agent_type,
            asked: [launch.model.as_deref(), launch.effort.as_deref()],
            parent: [launch.parent_model.as_deref(), seen.current.and_then(|session| session.main().effort.as_deref())],
        };
        let route = Policy::at(&seen.context.settings, seen.limits, seen.now).route(&start);
        let error = self.halt(seen).map(|(_, stop)| words::reason_for_model(stop.used));
        Answer { route: Some(route.into()), error, ..Answer::default() }
    }

    /// After a stop, a turn that the user typed goes through and any other is stopped too.
    pub(super) fn on_main_turn(&mut self, at: Millis, is_typed: bool, seen: &Snapshot) {
        let Some(session) = seen.current else { return };
        // The prompt that `claude -p` starts with may come from a script, which would lift each stop by trying again.
        let is_scripted = !std::mem::replace(&mut self.budget.has_seen_a_turn, true) && !self.card.interactive;
        match (is_typed && !is_scripted, self.halt(seen)) {
            (true, _) if session.budget.halt().is_some_and(|(stopped_at, _)| stopped_at <= at) => {
                self.record(&session.id, Event::Budget(BudgetAction::WentOn).at(at))
            }
            (false, Some((_, stop))) if is_scripted => self.order_stop(at, stop, session, seen),
            (false, Some((since, stop))) => self.order_stop(since, stop, session, seen),
            _ => {}
        }
    }

    /// The stop that is in force: no prompt has followed it, and its cap and its day are still the same.
    fn halt<'a>(&self, seen: &Snapshot<'a>) -> Option<(Millis, &'a CapAction)> {
        let budget = &seen.context.settings.budget;
        seen.current?.budget.halt().filter(|(at, stop)| {
            let is_today = stop.used.scope != CapScope::Day || start_of_day(*at) == start_of_day(seen.now);
            budget.stops && budget.cap(stop.used.scope) == Some(stop.used.cap_usd) && is_today
        })
    }

    pub(super) fn follow_economy(&mut self, session: &Session, seen: &Snapshot) {
        let (lang, now) = (seen.context.lang, seen.now);
        let economy = Economy::at(&seen.context.settings.budget, seen.limits, now).filter(|_| !self.card.read_only);
        self.card.in_economy = economy.is_some();
        economy.iter().filter_map(|economy| economy.until).for_each(|end| self.timers.set_by(Timer::Wake, end));
        if economy.is_some() == session.budget.is_in_economy() {
            return;
        }
        let (action, text) = match economy {
            Some(economy) => {
                (BudgetAction::EconomyBegan { until: economy.until }, words::economy_began(&economy, lang, now))
            }
            None => (BudgetAction::EconomyEnded, words::action(&BudgetAction::EconomyEnded, session, lang)),
        };
        self.record(&session.id, Event::Budget(action).at(now));
        self.write_history_soon(seen);
        if self.card.interactive {
            self.notice(&text);
        }
        if !self.card.read_only {
            self.emit(Effect::AnnounceEconomy { is_on: self.card.in_economy, text });
        }
    }

    pub(super) fn follow_caps(&mut self, session: &Session, seen: &Snapshot) {
        self.card.today_usd = self.share_day(session, seen);
        let uses = self.cap_uses(session, seen);
        let stops = seen.context.settings.budget.stops && self.budget.can_stop;
        let near = uses.iter().map(|(used, _)| *used).filter(|used| used.is_near());
        self.card.near_cap = near.max_by(|one, other| one.share().total_cmp(&other.share()));
        self.budget.is_exhausted =
            stops && uses.iter().any(|(used, _)| used.scope != CapScope::Agent && used.is_past());
        // With nobody at the prompt, a stop can only be told as the end of a turn.
        if !self.card.interactive && self.card.state == State::Idle {
            return;
        }
        for due in uses.iter().filter_map(|(used, subject)| session.budget.due(*used, subject, stops)) {
            self.act(due, session, seen);
        }
        // The bridge before this one may have died between recording a stop and ordering it.
        let of_agents = session
            .agents
            .running()
            .filter_map(|agent| session.budget.last_stop_of(&agent.id).filter(|(at, _)| *at >= agent.ran_at()));
        for (at, stop) in of_agents.chain(self.halt(seen)).filter(|_| stops) {
            if !self.budget.ordered.contains(&(stop.subject.clone(), at)) {
                self.order_stop(at, stop, session, seen);
            }
        }
    }

    /// Each cap that applies, with its subject. What has no price is left out, so no figure is above the truth.
    fn cap_uses(&mut self, session: &Session, seen: &Snapshot) -> Vec<(CapUse, String)> {
        let (budget, prices) = (&seen.context.settings.budget, &seen.context.settings.prices);
        if budget.agent_usd.or(budget.session_usd).or(budget.day_usd).is_none() {
            return Vec::new();
        }
        let models = session.spend.bill.by_model(prices);
        let unpriced: Vec<_> = models.iter().filter(|(_, (_, cost))| cost.is_none()).map(|(model, _)| model).collect();
        unpriced.iter().for_each(|model| self.trouble(&words::has_no_price(model, seen.context.lang)));
        // Claude Code's figure comes later than pw's, but has requests that no transcript holds.
        let reported = session.cost(prices).filter(|_| unpriced.is_empty()).map_or(0.0, |cost| cost.usd);
        let mut spent = vec![(CapScope::Session, priced_total(session, prices).max(reported), String::new())];
        spent.extend(self.card.today_usd.map(|usd| (CapScope::Day, usd, start_of_day(seen.now).to_string())));
        for agent in session.agents.running() {
            // One that outlived `/clear` began its spending in the conversation before.
            let parts = seen.earlier.iter().copied().chain([session]);
            let usd = parts.filter_map(|part| part.cost_of(part.agents.get(&agent.id)?, prices)).sum();
            spent.push((CapScope::Agent, usd, agent.id.clone()));
        }
        let against_cap =
            |(scope, spent_usd, subject)| Some((CapUse { scope, spent_usd, cap_usd: budget.cap(scope)? }, subject));
        spent.into_iter().filter_map(against_cap).collect()
    }

    /// Adds this conversation to the account's day, and returns that day's total. `None` without a cap on it.
    pub(super) fn share_day(&mut self, session: &Session, seen: &Snapshot) -> Option<f64> {
        let (prices, now) = (&seen.context.settings.prices, seen.now);
        seen.context.settings.budget.day_usd?;
        let is_stale = self.card.state == State::Working && !(0..COUNT_EVERY).contains(&(now - seen.day.counted_at));
        if !std::mem::replace(&mut self.budget.has_asked_for_count, true) || is_stale {
            self.emit(Effect::CountDay);
        }
        // What a fork copied from its parent is older than its first opening.
        let from = start_of_day(now).max(session.first_opened_at.unwrap_or(now));
        let before = self.budget.before_today.filter(|(then, _)| *then == from).map_or_else(
            || {
                let requests = session.spend.threads().iter().flat_map(|thread| thread.timeline());
                priced(requests.filter(|request| request.at < from), prices)
            },
            |(_, usd)| usd,
        );
        self.budget.before_today = Some((from, before));
        let (own, shared) = (priced_total(session, prices) - before, seen.day.of(&session.id, now));
        if own > shared + 1e-6 {
            self.emit(Effect::ShareDaySpend { session: session.id.clone(), usd: own });
        }
        Some(seen.day.total(now) + (own - shared).max(0.0))
    }

    fn act(&mut self, due: CapAction, session: &Session, seen: &Snapshot) {
        let (now, scope) = (seen.now, due.used.scope);
        let text = words::cap_notice(&due, session, self.card.interactive, seen.context.lang);
        self.record(&session.id, Event::Budget(BudgetAction::Cap(due.clone())).at(now));
        self.write_history_soon(seen);
        // The cap was spent before this process sent anything, so the turn under way is a prompt typed after it.
        let is_first_prompt = self.card.interactive
            && self.card.state == State::Working
            && session.main().replied_at < Some(self.card.opened_at);
        if due.is_stop && is_first_prompt && scope != CapScope::Agent {
            self.record(&session.id, Event::Budget(BudgetAction::WentOn).at(now));
        } else if due.is_stop {
            self.order_stop(now, &due, session, seen);
        }
        self.notice(&text);
        let audience = if due.times == 0 { Audience::None } else { Audience::ThisSession };
        self.emit(match scope {
            CapScope::Day => {
                let key = format!("{} {} {}", due.used.cap_usd, due.times, due.is_stop);
                Effect::NotifyOnceToday { key, audience, text }
            }
            _ => Effect::Notify(audience, format!("{text} ({})", self.card.name())),
        });
    }

    fn order_stop(&mut self, at: Millis, stop: &CapAction, session: &Session, seen: &Snapshot) {
        let parting = (!self.card.interactive).then(|| words::cap_notice(stop, session, false, seen.context.lang));
        self.budget.ordered.insert((stop.subject.clone(), at));
        let reason = words::reason_for_model(stop.used);
        self.order(match stop.used.scope {
            CapScope::Agent => Order::StopAgent { agent_id: stop.subject.clone(), reason: Some(reason) },
            CapScope::Session | CapScope::Day => Order::Halt { since: at, reason, parting },
        });
    }
}

fn priced_total(session: &Session, prices: &Prices) -> f64 {
    session.spend.bill.by_model(prices).values().filter_map(|(_, cost)| *cost).fold(0.0, |sum, usd| sum + usd)
}
