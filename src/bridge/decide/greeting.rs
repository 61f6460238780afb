//! Taking a conversation up: at the start, after `/clear` or a resume, and when a bridge takes over from another.
//!
//! It goes in three steps, so that the plugin does not wait for a long transcript: `greet` asks for the journal,
//! `on_journal_read` answers the plugin, and `on_past_read` opens the conversation.

use super::Bridge;
use super::meter::Meter;
use super::misses::MissWatch;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::{Answer, Envelope, Hello};
use crate::claude::{plan, registry};
use crate::model::conversation::agents::Agent;
use crate::model::conversation::event::{Event, Record};
use crate::model::conversation::session::Session;
use crate::model::live::card::State;
use crate::model::settings::threshold;
use crate::model::{HOUR, Millis};

pub struct Greeting {
    at: Millis,
    hello: Hello,
    /// The plugin's question, until it is answered.
    seq: Option<u64>,
}

impl Bridge {
    pub(super) fn greet(&mut self, envelope: Envelope, hello: Hello, seen: &Snapshot) {
        (self.card.interactive, self.card.has_pw_command) = (hello.interactive, hello.has_pw_command);
        self.card.override_percent = hello.reading.percent_override.as_deref().and_then(threshold::override_percent);
        self.prompt_columns = hello.columns.or(self.prompt_columns);
        self.applied = None;
        self.apply_policy(seen);
        self.switch_to(
            envelope.session,
            Greeting { at: envelope.at, hello, seq: envelope.ack.then_some(envelope.seq) },
        );
    }

    /// With no plugin, Claude Code's own registry says which conversation is open and what it is doing.
    pub(super) fn on_registry(&mut self, entry: registry::Entry, seen: &Snapshot) {
        self.card.interactive = true;
        self.set_state(entry.activity.state(), entry.activity.waiting_for(), seen.now);
        if self.card.session_id != entry.session_id {
            seen.current.iter().for_each(|left| self.record(&left.id, Event::Closed.at(seen.now)));
            let hello = Hello { interactive: true, cwd: entry.cwd, ..Hello::default() };
            self.switch_to(entry.session_id, Greeting { at: seen.now, hello, seq: None });
        }
    }

    fn switch_to(&mut self, id: String, greeting: Greeting) {
        self.card.session_id.clone_from(&id);
        self.budget.greet(&greeting.hello);
        self.day.forget_own_part();
        self.meter = Meter::default();
        self.emit(Effect::SwitchTo { id, transcript: greeting.hello.transcript_path.clone() });
        (self.greeting, self.misses) = (Some(greeting), MissWatch::default());
    }

    pub(super) fn on_journal_read(&mut self, seen: &Snapshot) {
        let (Some(greeting), Some(current)) = (&self.greeting, seen.current) else { return };
        // Only a change of tools depends on whether the cache is warm, which takes the transcript to know.
        if wants_plan_tool(&greeting.hello, seen) == current.has_plan_tool {
            self.answer_hello(current, seen);
        }
        self.emit(Effect::ReadPast);
    }

    fn answer_hello(&mut self, session: &Session, seen: &Snapshot) {
        let Some(Greeting { hello, seq, .. }) = &mut self.greeting else { return };
        let Some(seq) = seq.take() else { return };
        let replied_at = session.main().replied_at;
        // A branch starts with the history, and so with the cache and the tools, of the conversation that it left.
        let had_it = session.has_plan_tool
            || seen.earlier.iter().any(|left| left.has_plan_tool && left.main().replied_at == replied_at);
        let last_request = session.pings.last().map(|(at, _)| *at).max(replied_at);
        let is_warm = last_request.is_some_and(|at| seen.now < at + HOUR);
        let offer_plan = Some(if is_warm { had_it && hello.interactive } else { wants_plan_tool(hello, seen) });
        let has_caps = self.has_stopping_caps(session, seen).then_some(true);
        let stops_at_caps = seen.context.settings.budget.stops.then_some(true);
        let fits_tools = seen.context.settings.saving.fit_tools.then_some(true);
        self.effects.extend([
            Effect::Answer(seq, Answer { offer_plan, has_caps, stops_at_caps, fits_tools, ..Answer::default() }),
            Effect::Flush,
        ]);
    }

    pub(super) fn on_past_read(&mut self, has_twin: bool, seen: &Snapshot) {
        let Some(current) = seen.current else { return };
        self.answer_hello(current, seen);
        let Some(Greeting { at, hello, .. }) = self.greeting.take() else { return };
        if let Some(activity) = &hello.state {
            self.set_state(activity.state(), activity.waiting_for(), at);
            // A bridge that takes over cannot tell what Claude Code is busy with.
            self.card.is_in_turn = self.card.state != State::Idle;
        }
        let mut records = if has_twin { Vec::new() } else { self.loose_ends(current, &hello) };
        records.extend([
            Event::Began { project: hello.cwd.clone() }.at(at),
            Event::Opened { interactive: hello.interactive }.at(at),
        ]);
        records.extend(hello.agents.iter().filter_map(|agent| {
            let is_running = current.agents.running().any(|known| known.id == agent.agent_id);
            match agent.outcome() {
                None => Some(agent.record(at)),
                Some(failed) => is_running.then(|| Event::AgentEnded { id: agent.agent_id.clone(), failed }.at(at)),
            }
        }));
        records.into_iter().for_each(|record| self.record(&current.id, record));
        self.misses = MissWatch::from_now_on(current);
        self.timers.set_by(Timer::Tick, seen.now);
        if !self.card.read_only {
            self.on_measure(at, &hello.reading, seen);
        }
        if hello.interactive && !self.card.read_only {
            self.effects.extend(self.card.place.is_none().then_some(Effect::FindPane));
            self.emit(Effect::Introduce);
        }
    }

    /// Ends what a process before this one left running or open.
    fn loose_ends(&self, session: &Session, hello: &Hello) -> Vec<Record> {
        let is_this_process = |then: Millis| Some(then) >= self.host_started_at;
        // With the plugin, an idle Claude Code lists every agent that it runs.
        let lists_all = !self.card.read_only && self.card.state == State::Idle;
        let is_over = |agent: &&Agent| {
            !hello.agents.iter().any(|listed| listed.agent_id == agent.id)
                && (lists_all || !is_this_process(last_sign_of(session, agent)))
        };
        let end =
            |agent: &Agent| Event::AgentEnded { id: agent.id.clone(), failed: true }.at(last_sign_of(session, agent));
        let was_left_open = session.has_worked() && session.closed_at.is_none() && !is_this_process(session.active_at);
        let closed = Event::Closed.at(session.active_at.max(session.opened_at.unwrap_or_default()));
        session.agents.running().filter(is_over).map(end).chain(was_left_open.then_some(closed)).collect()
    }
}

fn wants_plan_tool(hello: &Hello, seen: &Snapshot) -> bool {
    hello.interactive && seen.context.settings.plan_tool && !plan::has_own_list(&hello.tools)
}

fn last_sign_of(session: &Session, agent: &Agent) -> Millis {
    agent.ran_at().max(session.book.thread(agent.thread).replied_at.unwrap_or_default())
}
