//! Warning at caps and stopping at them. `docs/budget.md` has what a stop does to each way of starting work.
//!
//! Each refresh works out afresh whether a cap holds the session back. The journal remembers what was said, and the
//! plugin is told whenever the answer changes, so the words and the stop cannot come apart.

use std::collections::BTreeSet;

use super::Bridge;
use super::cap_uses::{Spending, as_it_was};
use super::timers::Timer;
use crate::bridge::protocol::{Audience, Effect, Snapshot};
use crate::claude::wire::{Answer, Hello, Order};
use crate::model::budget::caps::{BudgetAction, CapAction};
use crate::model::budget::day::start_of_day;
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::limits::Window;
use crate::model::live::card::State;
use crate::model::settings::budget::{CapScope, parse_cap};
use crate::model::{DAY, HOUR, Millis, SECOND};
use crate::view::budget as words;

/// How often Claude Code is asked for its total while it works with no transcript, which alone tells of each request.
const POLL_EVERY: Millis = 100;
/// How long the first work of a session waits for the day to be counted.
const COUNT_PATIENCE: Millis = 5 * SECOND;
/// A limit's reading comes with a reply, and is asked for a little after it.
const READING_COMES_IN: Millis = 5 * SECOND;

#[derive(Default)]
pub struct CapWatch {
    /// An older plugin cannot, and its caps only warn.
    can_stop: bool,
    /// An older plugin only says whether a turn began with a prompt.
    pub tells_of_typing: bool,
    /// The plugin was last told to halt.
    is_halted: bool,
    /// Work has begun since the last refresh, so a halt must be given again.
    has_new_work: bool,
    is_in_turn: bool,
    /// The answer that passed the cap, while its turn is left to end by itself.
    ending_reply: Option<u64>,
    /// The runs that this bridge has stopped: each agent, and when its run began.
    stopped_runs: BTreeSet<(String, Millis)>,
    /// The latest typed prompt, until it has had a reply and the day is counted.
    typed: Option<TypedPrompt>,
    /// The day was being counted at the last refresh.
    was_counting: bool,
    /// When the account is taken to have no weekly limit, unless a reading of it has come.
    week_is_due_at: Option<Millis>,
    /// The plugin's question whether work may begin, and until when it can wait.
    question: Option<(u64, Millis)>,
    /// A session or day cap that stops is spent, so nothing is spent in a pause, even after a typed prompt.
    pub is_exhausted: bool,
}

#[derive(Clone, Copy)]
struct TypedPrompt {
    at: Millis,
    /// It has lifted the caps that were known to be spent.
    is_weighed: bool,
}

impl CapWatch {
    pub fn greet(&mut self, hello: &Hello) {
        (self.can_stop, self.tells_of_typing, self.is_halted) =
            (hello.can_stop, hello.tells_of_typing, hello.is_halted);
        self.is_in_turn = hello.state.as_ref().is_some_and(|activity| activity.state() != State::Idle);
        self.has_new_work = true;
    }

    pub fn on_typed(&mut self, at: Millis) {
        self.typed = Some(TypedPrompt { at, is_weighed: false });
        self.has_new_work = true;
    }

    pub fn on_turn_start(&mut self, is_main: bool) {
        self.is_in_turn |= is_main;
        self.has_new_work = true;
    }

    pub fn on_main_turn_end(&mut self) {
        self.is_in_turn = false;
        self.typed = self.typed.filter(|typed| !typed.is_weighed);
    }

    pub fn on_question(&mut self, seq: u64, now: Millis) {
        self.question = Some((seq, now + COUNT_PATIENCE));
    }
}

impl Bridge {
    /// Whether a cap may stop work in this conversation.
    pub(super) fn has_stopping_caps(&self, session: &Session, seen: &Snapshot) -> bool {
        seen.context.settings.budget.stops && self.budget.can_stop && has_caps(session, seen)
    }

    /// Lets the work go on past the caps that were spent when a person typed a prompt. It is a step of its own, so
    /// that the refresh after it sees what it records.
    pub(super) fn follow_typed_prompt(&mut self, seen: &Snapshot) {
        let (Some(session), Some(TypedPrompt { at, is_weighed })) = (seen.current, self.budget.typed) else { return };
        self.card.today_usd = self.day_usd(session, seen);
        let is_counting = !self.is_day_counted();
        let is_answered = session.main().replied_at > Some(at);
        self.budget.typed = (is_counting || !is_answered).then_some(TypedPrompt { at, is_weighed: true });
        // What a count of the day finds was spent before the prompt, though it is known only after it.
        if is_weighed && !is_counting && !self.budget.was_counting {
            return;
        }
        // A stop that is dated ahead of the clock is from before the clock was set back.
        let is_later = |stopped_at: Millis| (at..=seen.now).contains(&stopped_at);
        let stops = session.budget.open_stops();
        let is_stopped_since = session.budget.stopped_at().is_some_and(is_later);
        if !self.has_stopping_caps(session, seen) || is_stopped_since {
            return;
        }

        let mut spendings = self.whole_spendings(session, seen);
        if !is_weighed {
            for (_, stop) in stops.iter().filter(|(_, stop)| stop.used.scope == CapScope::Agent) {
                spendings.extend(self.spendings(CapScope::Agent, &stop.subject, session, seen));
            }
        } else {
            spendings.retain(|spending| spending.used.scope == CapScope::Day);
        }
        let mut has_lifted = false;
        for Spending { used, subject, .. } in spendings {
            let stop = session.budget.open_stop(used, &subject).map(|(_, stop)| stop);
            let reached = CapAction::new(as_it_was(used, at, session, seen), &subject, false);
            if stop.is_none() && !reached.used.holds_work_back() {
                continue;
            }
            has_lifted = true;
            if stop.is_none_or(|stop| stop.times < reached.times) {
                self.say(&reached, session, seen);
            }
        }
        if has_lifted {
            self.record(&session.id, Event::Budget(BudgetAction::WentOn).at(seen.now));
        }
    }

    pub(super) fn follow_caps(&mut self, session: &Session, seen: &Snapshot) {
        self.card.today_usd = self.day_usd(session, seen);
        self.budget.was_counting = !self.is_day_counted();
        let stops = self.has_stopping_caps(session, seen);
        let whole = self.whole_spendings(session, seen);
        let mut of_agents = Vec::new();
        for agent in session.agents.running() {
            of_agents.extend(self.spendings(CapScope::Agent, &agent.id, session, seen));
        }

        self.card.can_stop = Some(self.budget.can_stop);
        self.card.own_cap = session.budget.own_cap();
        self.card.caps = whole.iter().map(|spending| spending.used).collect();
        let near = whole.iter().chain(&of_agents).map(|spending| spending.used).filter(|used| used.is_near());
        self.card.near_cap = near.max_by(|one, other| one.share_in_force().total_cmp(&other.share_in_force()));
        self.budget.is_exhausted = stops && whole.iter().any(|spending| spending.used.is_past());

        for Spending { used, subject, .. } in whole.iter().chain(&of_agents) {
            if let Some(warning) = session.budget.warning(*used, subject)
                && !(stops && used.is_past())
            {
                self.say(&warning, session, seen);
            }
        }
        let holds = |spending: &&Spending| stops && holds_work_back(spending, session);
        self.follow_halt(&whole.iter().filter(holds).collect::<Vec<_>>(), session, seen);
        for spending in of_agents.iter().filter(holds) {
            self.stop_agent(spending, session, seen);
        }
        let is_in_doubt = |spending: &Spending| spending.used.holds_work_back() && !holds_work_back(spending, session);
        if stops && self.card.state != State::Idle && whole.iter().chain(&of_agents).any(is_in_doubt) {
            self.trouble(&words::points_are_not_firm(seen.context.lang));
        }
        self.watch_what_is_unknown(session, seen);
        self.answer_question(seen);
    }

    pub(super) fn set_own_cap(&mut self, typed: &str, seen: &Snapshot) {
        if let (Some(session), Ok(cap)) = (seen.current, parse_cap(typed)) {
            self.record(&session.id, Event::Budget(BudgetAction::OwnCap(cap)).at(seen.now));
        }
    }

    /// Why an agent may not start or be resumed, if it may not.
    pub(super) fn refuse_launch(&mut self, resumes: Option<&str>, seen: &Snapshot) -> Option<String> {
        let session = seen.current.filter(|session| self.has_stopping_caps(session, seen))?;
        // The prompt's fact came in the same batch as this one, and the next refresh weighs it.
        if self.budget.typed.is_some_and(|typed| !typed.is_weighed) {
            return None;
        }
        let mut spendings = if self.card.is_stopped { self.whole_spendings(session, seen) } else { Vec::new() };
        if let Some(agent) = resumes {
            spendings.extend(self.spendings(CapScope::Agent, agent, session, seen));
        }
        let spending = spendings.iter().find(|spending| holds_work_back(spending, session))?;
        self.say_stop(spending, session, seen);
        Some(words::reason_for_model(spending.used))
    }

    /// Stops the whole session while any of these caps holds it back, and lets it go on when none does.
    fn follow_halt(&mut self, holding: &[&Spending], session: &Session, seen: &Snapshot) {
        let has_new_work = std::mem::take(&mut self.budget.has_new_work);
        let Some(first) = holding.first() else {
            // Until the day is counted, its figure may be short of the one that stopped the session.
            if self.is_day_counted() {
                self.end_halt(session, seen);
            }
            self.card.is_stopped = self.budget.is_halted;
            return;
        };
        // A script whose last reply passes the cap has finished, and is stopped only if it goes on.
        let has_agents = session.agents.running().next().is_some();
        let lets_turn_end = !self.card.interactive && !has_new_work && !has_agents && self.is_turn_ending(session);
        let has_work = has_new_work || has_agents || (self.budget.is_in_turn && !lets_turn_end);
        let has_gone_on = !lets_turn_end && self.budget.ending_reply.take().is_some();
        let mut since = None;
        if self.card.interactive || has_work {
            for spending in holding {
                since = since.max(Some(self.say_stop(spending, session, seen)));
            }
        }
        let since = since.unwrap_or(seen.now).min(seen.now);
        if !self.budget.is_halted || has_new_work || has_gone_on {
            let stop = CapAction::new(first.used, &first.subject, true);
            let notice = words::cap_notice(&stop, session, self.card.interactive, seen.context.lang);
            let (refusal, parting) = if self.card.interactive { (Some(notice), None) } else { (None, Some(notice)) };
            self.order(Order::Halt {
                since,
                reason: words::reason_for_model(first.used),
                refusal,
                parting,
                lets_turn_end,
            });
        }
        (self.budget.is_halted, self.card.is_stopped) = (true, true);
        // A day's cap ends at midnight. A day can have 25 hours.
        self.timers.set_by(Timer::Wake, start_of_day(start_of_day(seen.now) + DAY + 2 * HOUR));
    }

    /// Whether the reply that passed the cap is the latest, and calls no tool. A hook may yet continue the turn.
    fn is_turn_ending(&mut self, session: &Session) -> bool {
        let Some(last) = session.main().timeline().iter().rfind(|request| request.is_reply()) else { return false };
        if !self.budget.is_halted && !last.calls_tools {
            self.budget.ending_reply = Some(last.id);
        }
        !last.calls_tools && self.budget.ending_reply == Some(last.id)
    }

    fn end_halt(&mut self, session: &Session, seen: &Snapshot) {
        if std::mem::take(&mut self.budget.is_halted) {
            self.order(Order::GoOn);
        }
        if session.budget.stopped_at().is_some() {
            self.record(&session.id, Event::Budget(BudgetAction::StopEnded).at(seen.now));
            self.notice(&words::action(&BudgetAction::StopEnded, session, seen.context.lang));
        }
    }

    fn stop_agent(&mut self, spending: &Spending, session: &Session, seen: &Snapshot) {
        let Some(agent) = session.agents.get(&spending.subject) else { return };
        self.say_stop(spending, session, seen);
        if self.budget.stopped_runs.insert((agent.id.clone(), agent.ran_at())) {
            let reason = Some(words::reason_for_model(spending.used));
            self.order(Order::StopAgent { agent_id: agent.id.clone(), reason });
        }
    }

    /// Says that work has stopped at this cap, unless that has been said. Returns when it was.
    fn say_stop(&mut self, spending: &Spending, session: &Session, seen: &Snapshot) -> Millis {
        if let Some((at, _)) = session.budget.open_stop(spending.used, &spending.subject) {
            return at;
        }
        self.say(&CapAction::new(spending.used, &spending.subject, true), session, seen);
        seen.now
    }

    /// A line in the conversation, a row in the history, and a call of `notify_command`.
    fn say(&mut self, done: &CapAction, session: &Session, seen: &Snapshot) {
        let lang = seen.context.lang;
        let is_lifted = done.times > 0 && !done.is_stop && self.has_stopping_caps(session, seen);
        let text = if is_lifted {
            words::lift_notice(done, session, lang)
        } else {
            words::cap_notice(done, session, self.card.interactive, lang)
        };
        self.record(&session.id, Event::Budget(BudgetAction::Cap(done.clone())).at(seen.now));
        self.write_history_soon(seen);
        self.notice(&text);
        let audience = if done.times == 0 { Audience::None } else { Audience::ThisSession };
        self.emit(match done.used.scope {
            CapScope::Day => {
                let key = format!("{:?} {} {} {}", done.used.unit, done.used.cap, done.times, done.is_stop);
                Effect::NotifyOnceToday { key, audience, text }
            }
            _ => Effect::Notify(audience, format!("{text} ({})", self.card.name())),
        });
    }

    /// Says what the caps cannot count or do, and asks for the figures that no transcript brings.
    fn watch_what_is_unknown(&mut self, session: &Session, seen: &Snapshot) {
        let (settings, lang) = (&seen.context.settings, seen.context.lang);
        if !has_caps(session, seen) {
            return;
        }
        for (model, (_, cost)) in session.book.bill.by_model(&settings.prices) {
            if cost.is_none() {
                self.trouble(&words::has_no_price(&model, lang));
            }
        }
        if settings.budget.stops && !self.budget.can_stop && !self.card.read_only {
            self.trouble(&words::plugin_cannot_stop(lang));
        }
        let has_replied = session.main().replied_at > Some(self.card.opened_at);
        let lacks_week = seen.limits.standing(Window::Week, seen.now).is_none();
        if has_replied && lacks_week && settings.budget.has_caps_in_points(session.budget.own_cap()) {
            let due = *self.budget.week_is_due_at.get_or_insert(seen.now + READING_COMES_IN);
            if seen.now < due {
                self.timers.set_by(Timer::Wake, due);
            } else {
                self.trouble(&words::week_is_unknown(lang));
            }
        }
        let has_agents = session.agents.running().next().is_some();
        if !seen.has_transcript && (self.budget.is_in_turn || has_agents) {
            self.timers.set_by(Timer::Measure, seen.now + POLL_EVERY);
            if has_agents && !settings.budget.caps(CapScope::Agent).is_empty() {
                self.trouble(&words::agents_are_not_counted(lang));
            }
        }
    }

    /// The answer follows any halt on the wire, so the plugin has that before it lets work begin.
    fn answer_question(&mut self, seen: &Snapshot) {
        let Some((seq, until)) = self.budget.question else { return };
        if self.is_day_counted() || self.budget.is_halted || seen.now >= until {
            self.budget.question = None;
            self.emit(Effect::Answer(seq, Answer::default()));
        } else {
            self.timers.set_by(Timer::Wake, until);
        }
    }
}

fn has_caps(session: &Session, seen: &Snapshot) -> bool {
    seen.context.settings.budget.has_caps() || session.budget.own_cap().is_some()
}

/// A figure that is not firm begins no stop, but does not end one either.
fn holds_work_back(spending: &Spending, session: &Session) -> bool {
    let Spending { used, subject, is_firm } = spending;
    used.holds_work_back() && (*is_firm || session.budget.open_stop(*used, subject).is_some())
}
