//! What the bridge does with each fact from the plugin.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Shutdown, Snapshot};
use crate::claude::plan;
use crate::claude::wire::{Answer, Envelope, Fact, Measure};
use crate::model::Millis;
use crate::model::books::timeline::CompactionReason;
use crate::model::conversation::event::{Compacted, Event};
use crate::model::conversation::session::Session;
use crate::model::live::card::{PermissionWait, State};
use crate::model::saving::keeper;
use crate::model::saving::tools::Placement;
use crate::view::budget;
use crate::view::notice::ways;

/// A turn's last reply reaches the transcript a little after the turn ends.
const HISTORY_AFTER: Millis = 300;

impl Bridge {
    pub(super) fn on_line(&mut self, envelope: Envelope, fact: Result<Fact, String>, seen: &Snapshot) {
        let Envelope { ref session, at, seq, ack, .. } = envelope;
        let reply = match fact {
            Ok(Fact::Hello(hello)) => return self.greet(envelope, *hello, seen),
            Ok(Fact::Command { command, args, columns }) => {
                return self.on_command(seq, &command, &args, columns, seen);
            }
            Ok(Fact::Plan { call }) => {
                Effect::Answer(seq, Answer { error: self.on_plan(session, at, &call).err(), ..Answer::default() })
            }
            Ok(Fact::Tools { front, behind, last_reply }) => {
                return self.on_tools(seq, session, Placement { front, behind }, last_reply, seen);
            }
            Ok(Fact::Skills(told)) => Effect::Answer(seq, self.answer_skills(session, &told, seen)),
            Ok(Fact::Route(launch)) => Effect::Answer(seq, self.answer_launch(&launch, seen)),
            Ok(Fact::MayStart) => return self.budget.on_question(seq, seen.now),
            Ok(Fact::End { reason }) => {
                self.on_end(session, at, &reason);
                Effect::Answer(seq, Answer::default())
            }
            Ok(fact) => {
                self.record_fact(session, at, &fact, seen);
                self.on_fact(session, at, fact, seen);
                Effect::Acknowledge(seq)
            }
            Err(fault) => {
                self.emit(Effect::Log(format!("skipped a fact: {fault}")));
                Effect::Answer(seq, Answer::default())
            }
        };
        self.effects.extend(ack.then_some(reply));
    }

    fn record_fact(&mut self, id: &str, at: Millis, fact: &Fact, seen: &Snapshot) {
        let began_before = |agent: &str| {
            seen.session(id).is_some_and(|session| {
                session.agents.get(agent).is_some_and(|agent| Some(agent.started_at()) < session.started_at)
            })
        };
        for record in fact.records(at, self.card.model.as_deref().unwrap_or_default()) {
            if let Event::AgentEnded { id: ended, .. } = &record.event {
                let had_it = |left: &&&Session| left.agents.running().any(|agent| agent.id == *ended);
                seen.earlier.iter().filter(had_it).for_each(|left| self.record(&left.id, record.clone()));
            }
            // The total of an agent that outlived `/clear` includes what it spent in the conversation before.
            if !matches!(&record.event, Event::TurnTotal(total) if total.agent.as_deref().is_some_and(began_before)) {
                self.record(id, record);
            }
        }
    }

    fn on_fact(&mut self, session: &str, at: Millis, fact: Fact, seen: &Snapshot) {
        match fact {
            Fact::State { state } => self.set_state(state.state(), state.waiting_for(), at),
            Fact::Measure { reading } if session == self.card.session_id => self.on_measure(at, &reading, seen),
            Fact::Prompt { origin, .. } if origin == "composer" => self.emit(Effect::MarkUsed(at)),
            Fact::Columns { columns } => self.prompt_columns = Some(columns),
            Fact::Typed => self.budget.on_typed(at),
            Fact::TurnStart { agent_id, is_typed } => {
                if is_typed && self.card.interactive && !self.budget.tells_of_typing {
                    self.budget.on_typed(at);
                }
                if agent_id.is_none() {
                    (self.card.is_in_turn, self.card.is_break_skipped) = (true, false);
                }
                self.budget.on_turn_start(agent_id.is_none());
            }
            Fact::Denied { variable, reason } => {
                self.trouble(&budget::variable_is_denied(&variable, &reason, seen.context.lang))
            }
            Fact::Permission(asked) => {
                let target = asked.target();
                let wait = PermissionWait { agent: asked.agent_id, tool: asked.tool, target, since: at };
                // A thread asks for one permission at a time.
                self.card.permissions.retain(|earlier| earlier.agent != wait.agent);
                self.card.permissions.push(wait);
            }
            Fact::TurnEnd { agent_id, .. } => {
                self.write_history_soon(seen);
                self.card.permissions.retain(|wait| wait.agent != agent_id);
                if agent_id.is_none() {
                    (self.has_answered, self.card.is_in_turn) = (true, false);
                    self.budget.on_main_turn_end();
                }
                // The end of a turn and the change of state come in either order.
                if self.card.state == State::Idle {
                    self.check_sight();
                }
            }
            // One that is worked out ahead of time may never be used; if it is, it is told of again.
            Fact::Compacted { trigger, agent_id: None, tokens_before, tokens_after, summary, reason, .. }
                if trigger != "precompute" =>
            {
                let reason = reason.or_else(|| self.reason_of(&trigger));
                if reason == Some(CompactionReason::Break) {
                    self.notice(&ways::compacted_at_a_break(tokens_before, seen.context.lang));
                }
                let compacted = Compacted {
                    from_wire: true,
                    before: tokens_before,
                    after: tokens_after,
                    reason,
                    summary_path: None,
                };
                self.on_compacted(session, at, compacted, summary.as_deref(), seen);
            }
            Fact::Pinged { usage } if !keeper::is_hit(usage.tokens()) => {
                self.record(session, Event::KeeperStopped.at(at))
            }
            Fact::Kept(kept) => self.on_kept(session, at, kept, seen),
            Fact::DraftChanged => self.typing.last_at = at,
            Fact::Fresh { left, is_done, failure } => self.on_fresh(&left, is_done, failure.as_deref(), seen),
            _ => {}
        }
    }

    pub(super) fn on_measure(&mut self, at: Millis, measure: &Measure, seen: &Snapshot) {
        let Some(current) = seen.current else { return };
        let limits = self.readings.limits(at, measure, current.active_at);
        let gauges = self.readings.fold(at, measure, self.card.override_percent);
        self.record(&current.id, gauges);
        let context = measure.tokens.filter(|tokens| *tokens > 0 && !seen.has_transcript);
        // First, or the figure below would pass for the conversation's own, though a fork's is its parent's.
        self.follow_meter(at, measure, current);
        // Once there is a transcript, that tells of each move.
        let new_root = measure
            .root
            .clone()
            .filter(|root| !seen.has_transcript && current.project.as_ref().is_some_and(|old| old != root));
        let events = [
            new_root.map(|project| Event::Moved { project }),
            measure.cost().map(Event::Cost),
            measure.agent_types.clone().map(Event::AgentTypes),
            context.map(Event::Context),
            measure.starting_parts().map(Event::StartingContext),
        ];
        events.into_iter().flatten().for_each(|event| self.record(&current.id, event.at(at)));
        self.explain_miss(at, measure, current, seen);
        self.effects.extend((!limits.is_empty()).then_some(Effect::ShareLimits(limits)));
    }

    pub(super) fn write_history_soon(&mut self, seen: &Snapshot) {
        self.timers.set_by(Timer::History, seen.now + HISTORY_AFTER);
    }

    fn on_plan(&mut self, session: &str, at: Millis, call: &serde_json::Value) -> Result<(), String> {
        let change = plan::from_own_tool(call)?;
        if let Some(id) = call["tool_use_id"].as_str().filter(|_| call["agentId"].is_null()) {
            self.record(session, Event::Plan { id: id.to_owned(), change }.at(at));
        }
        Ok(())
    }

    /// Claude Code may end its children as soon as this is answered, so everything is done first.
    fn on_end(&mut self, id: &str, at: Millis, reason: &str) {
        match reason {
            "unload" => self.shutdown = Some(Shutdown::PluginUnloaded),
            "clear" | "resume" => {
                self.emit(Effect::CatchUp);
                self.record(id, Event::Closed.at(at));
                self.emit(Effect::WriteHistories);
            }
            _ => {
                let has_quit = matches!(reason, "prompt_input_exit" | "logout");
                self.shutdown = Some(Shutdown::HostEnded { has_quit });
                self.emit(Effect::Close(at));
            }
        }
    }
}
