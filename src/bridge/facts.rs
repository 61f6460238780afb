//! What the bridge does with each fact from the plugin.

use anyhow::{Error, Result};

use super::Bridge;
use super::timers::Timer;
use crate::claude::wire::{self, Answer, Envelope, Fact, Measure, Order};
use crate::claude::{plan, summary};
use crate::control::agentes::{self, Target};
use crate::control::threshold;
use crate::model::agentes::Request;
use crate::model::card::State;
use crate::model::event::{Compacted, Event};
use crate::model::{Millis, SECOND, keeper};
use crate::records::conversation::Conversation;
use crate::store::documents::{self, SUMMARY};

/// A turn's last reply reaches the transcript a little after the turn ends.
const HISTORY_AFTER: Millis = 300;
/// Claude Code tells its cost and limits only at the end of a turn, so in a long one they are asked for.
const MEASURE_AFTER: Millis = 2 * SECOND;

impl Bridge {
    /// Takes one line of the wire. `answer` sends the orders so far without waiting for the rest of the work.
    pub(super) fn on_line(&mut self, line: &[u8], now: Millis, answer: &mut dyn FnMut(&mut Self)) {
        let (envelope, fact) = match wire::parse(line) {
            Ok(parsed) => parsed,
            Err(fault) => return self.log(&format!("skipped a line of the wire: {fault}")),
        };
        let acknowledge = |bridge: &mut Self, answer| {
            bridge.orders.extend(envelope.ack.then_some(Order::Ack { seq: envelope.seq, answer }))
        };
        match fact {
            Ok(Fact::Hello(hello)) => {
                let greeting = self.greet(&envelope.session, &hello, now);
                acknowledge(self, greeting);
                answer(self);
                self.welcome(envelope.at, &hello, now);
            }
            Ok(fact) => {
                let reply = self.on_fact(&envelope, fact, now);
                acknowledge(self, reply);
            }
            Err(fault) => {
                self.log(&format!("skipped a fact: {fault}"));
                acknowledge(self, Answer::default());
            }
        }
    }

    fn on_fact(&mut self, &Envelope { ref session, at, .. }: &Envelope, fact: Fact, now: Millis) -> Answer {
        let is_current = *session == self.card.session_id;
        self.record_fact(session, at, &fact);
        match fact {
            Fact::State { state } => self.set_state(state.state(), state.waiting_for(), at),
            Fact::Measure { reading } if is_current => self.measured(at, &reading),
            Fact::Prompt { origin, .. } if origin == "composer" => {
                self.presence.iter_mut().for_each(|presence| presence.use_at(at))
            }
            Fact::TurnEnd { agent_id, .. } => {
                self.timers.by(Timer::History, now + HISTORY_AFTER);
                self.has_answered |= agent_id.is_none();
                // The end of a turn and the change of state come in either order.
                if self.card.state == State::Idle {
                    self.check_sight();
                }
            }
            // One that is worked out ahead of time may never be used; if it is, it is told of again.
            Fact::Compacted { trigger, agent_id: None, tokens_before, tokens_after, summary, .. }
                if trigger != "precompute" =>
            {
                let told =
                    Compacted { from_wire: true, before: tokens_before, after: tokens_after, summary_path: None };
                self.compacted(session, at, told, summary.as_deref());
                self.timers.by(Timer::History, now + HISTORY_AFTER);
            }
            Fact::Pinged { usage } if !keeper::is_hit(usage.tokens()) => {
                self.conversation(session).record(&Event::KeeperStopped.at(at))
            }
            Fact::Kept { is_put_off: true, .. } => self.keeper.put_off(now),
            Fact::Kept { is_done, .. } => {
                let cache = self.conversation(session).session.gauges.cache;
                if !self.keeper.goes_on(is_done, cache) {
                    self.conversation(session).record(&Event::KeeperStopped.at(at));
                }
            }
            Fact::Plan { call } => match (plan::from_own_tool(&call), call["tool_use_id"].as_str()) {
                (Err(error), _) => return Answer { error: Some(error), ..Answer::default() },
                (Ok(change), Some(id)) if call["agentId"].is_null() => {
                    self.conversation(session).record(&Event::Plan { id: id.to_owned(), change }.at(at))
                }
                _ => {}
            },
            Fact::Command { command, args } => {
                return match self.command(&command, &args) {
                    Ok(text) => Answer { text: Some(text), ..Answer::default() },
                    Err(error) => {
                        Answer { error: Some(crate::text::one_line(&format!("{error:#}"))), ..Answer::default() }
                    }
                };
            }
            Fact::End { reason } => self.ended(session, at, &reason, now),
            _ => {}
        }
        Answer::default()
    }

    fn record_fact(&mut self, id: &str, at: Millis, fact: &Fact) {
        let records = fact.records(at, self.card.model.as_deref().unwrap_or_default());
        for record in records {
            let conversation = self.conversation(id);
            let session = &conversation.session;
            let began_before = |agent: &str| {
                session.agents.get(agent).is_some_and(|agent| Some(agent.started_at()) < session.started_at)
            };
            // The total of an agent that outlived `/clear` includes what it spent in the conversation before.
            if !matches!(&record.event, Event::TurnTotal(total) if total.agent.as_deref().is_some_and(began_before)) {
                conversation.record(&record);
            }
            if let Event::AgentEnded { id, .. } = &record.event {
                let had_it = |left: &&mut Conversation| left.session.agents.running().any(|agent| agent.id == *id);
                self.earlier.iter_mut().filter(had_it).for_each(|left| left.record(&record));
            }
        }
    }

    /// The conversation with this id. A fact that is sent again may be of one that this bridge never had.
    fn conversation(&mut self, id: &str) -> &mut Conversation {
        if let Some(current) = self.current.as_mut().filter(|current| current.session.id == id) {
            return current;
        }
        let index = self.earlier.iter().position(|left| left.session.id == id).unwrap_or_else(|| {
            self.earlier.push(Conversation::open(&self.context.paths, id, None));
            self.earlier.len() - 1
        });
        &mut self.earlier[index]
    }

    pub(super) fn worked(&mut self, now: Millis) {
        self.timers.by(Timer::Measure, now + MEASURE_AFTER);
    }

    pub(super) fn measured(&mut self, at: Millis, measure: &Measure) {
        let Some(current) = &mut self.current else { return };
        let limits = self.readings.limits(at, measure, current.session.active_at);
        current.record(&self.readings.fold(at, measure, self.card.override_percent));
        let context = measure.tokens.filter(|tokens| *tokens > 0 && !current.transcripts.exists());
        let events = [
            measure.cost().map(Event::Cost),
            measure.agent_types.clone().map(Event::AgentTypes),
            context.map(Event::Context),
        ];
        events.into_iter().flatten().for_each(|event| current.record(&event.at(at)));
        self.share_limits(&limits);
    }

    fn compacted(&mut self, id: &str, at: Millis, mut told: Compacted, summary: Option<&str>) {
        let session = &self.conversation(id).session;
        if session.has_seen(&Event::Compacted(told.clone()).at(at)) {
            return;
        }
        let project = session.project.clone().unwrap_or_default();
        if let Some(raw) = summary.filter(|_| self.context.settings.summaries) {
            let saved = documents::create(&self.context.paths, SUMMARY, &project, at, &summary::clean(raw));
            told.summary_path = self.report(saved).map(|path| path.to_string_lossy().into_owned());
        }
        if let Some(path) = &told.summary_path {
            self.notice(&say!("Resumen guardado en {path}", "Summary saved to {path}"));
        }
        self.conversation(id).record(&Event::Compacted(told).at(at));
    }

    fn command(&mut self, name: &str, args: &str) -> Result<String> {
        let text = if name == "agentes" {
            let request = Request::parse(args).map_err(Error::msg)?;
            if let (Request::Open(_), Some(presence)) = (request, &mut self.presence) {
                presence.attach();
                self.publish(crate::os::system::now());
            }
            let target = Target { place: self.card.place.clone(), session_id: Some(self.card.session_id.clone()) };
            agentes::run(&self.context, &self.launcher, &target, request)?
        } else {
            threshold::run(&self.context, args, Some(&self.card))?
        };
        // A new threshold is in force before the command returns.
        self.reload_settings();
        Ok(text)
    }

    /// Claude Code may end its children as soon as this is acknowledged, so everything is done first.
    fn ended(&mut self, id: &str, at: Millis, reason: &str, now: Millis) {
        match reason {
            "unload" => self.farewell = Some(true),
            "clear" | "resume" => {
                self.conversation(id).catch_up(None);
                self.conversation(id).record(&Event::Closed.at(at));
                self.write_histories(now);
            }
            _ => {
                self.farewell = Some(false);
                self.close(at);
                self.leave();
            }
        }
    }
}
