//! Taking a conversation up: at the start, after `/clear` or a resume, and when a bridge takes over from another.

use std::path::PathBuf;
use std::time::Duration;

use super::Bridge;
use super::presence::Presence;
use super::timers::Timer;
use crate::claude::wire::{Answer, Hello};
use crate::claude::{plan, registry};
use crate::model::agents::Agent;
use crate::model::card::State;
use crate::model::event::Event;
use crate::model::session::Session;
use crate::model::threshold::{self, SHIPPED};
use crate::model::{HOUR, Millis};
use crate::os::system;
use crate::records::conversation::Conversation;
use crate::store::{live, shared};
use crate::text::number;

/// How long the bridge before this one is given to notice that it is relieved.
const HANDOVER: Duration = Duration::from_millis(300);

impl Bridge {
    pub(super) fn take_live_dir(&mut self) {
        let predecessor = self.live_dir.bridge().filter(|_| self.live_dir.is_taken());
        if let Some(last) =
            self.live_dir.last_card().filter(|last| Some(last.opened_at) >= system::started_at(self.card.host))
        {
            (self.card.opened_at, self.card.state, self.card.since, self.card.unseen) =
                (last.opened_at, last.state, last.since, last.unseen);
        }
        self.lock = self.report(self.live_dir.take());
        predecessor.into_iter().for_each(|pid| _ = system::wait_for_end(pid, HANDOVER));
    }

    /// Gives what the plugin waits for. Reading a long transcript is left to `welcome` wherever it can be.
    pub(super) fn greet(&mut self, id: &str, hello: &Hello, now: Millis) -> Answer {
        self.card.interactive = hello.interactive;
        self.card.override_percent = hello.reading.percent_override.as_deref().and_then(threshold::override_percent);
        self.send_settings();
        self.switch_to(id, hello.transcript_path.clone());
        let Self { current: Some(current), earlier, context, .. } = self else { return Answer::default() };
        let is_wanted = hello.interactive && context.settings.plan_tool && !plan::has_own_list(&hello.tools);
        if is_wanted != current.session.has_plan_tool {
            current.catch_up(None);
        }
        let (session, replied_at) = (&current.session, current.session.main().replied_at);
        // A branch starts with the history, and so with the cache and the tools, of the conversation that it left.
        let had_it = session.has_plan_tool
            || earlier.iter().any(|left| left.session.has_plan_tool && left.session.main().replied_at == replied_at);
        let last_request = session.pings.last().map(|(at, _)| *at).max(replied_at);
        let is_warm = last_request.is_some_and(|at| now < at + HOUR);
        Answer { offer_plan: Some(if is_warm { had_it && hello.interactive } else { is_wanted }), ..Answer::default() }
    }

    pub(super) fn welcome(&mut self, at: Millis, hello: &Hello, now: Millis) {
        if let Some(activity) = &hello.state {
            self.set_state(activity.state(), activity.waiting_for(), at);
        }
        let listed: Vec<&str> = hello.agents.iter().map(|agent| agent.agent_id.as_str()).collect();
        self.open(at, &hello.cwd, &listed, now);
        let Some(current) = &mut self.current else { return };
        for agent in &hello.agents {
            let is_running = current.session.agents.running().any(|known| known.id == agent.agent_id);
            match agent.outcome() {
                None => current.record(&agent.record(at)),
                Some(failed) if is_running => {
                    current.record(&Event::AgentEnded { id: agent.agent_id.clone(), failed }.at(at))
                }
                Some(_) => {}
            }
        }
        self.measured(at, &hello.reading);
        if self.presence.is_none() && hello.interactive {
            self.presence = Presence::find(&self.context, self.card.host, None);
        }
        // After `pw attach` or an installation from a marketplace, nothing on the screen has said so.
        if hello.interactive && self.context.settings.threshold == SHIPPED && shared::introduce(&self.context.paths) {
            self.notice(&say!(
                "Las sesiones compactan en {} tokens. Cámbialo con /tokens-compact N; /tokens-compact 0 se lo deja a Claude Code.",
                "Sessions compact at {} tokens. Change that with /tokens-compact N; /tokens-compact 0 leaves it to Claude Code.",
                number(SHIPPED, self.context.lang)
            ));
        }
    }

    /// With no plugin, Claude Code's own registry says which conversation is open and what it is doing.
    pub(super) fn read_registry(&mut self, now: Millis) {
        let Some(entry) = registry::entry(&self.context.paths.claude, self.card.host) else { return };
        self.card.interactive = true;
        self.set_state(entry.activity.state(), entry.activity.waiting_for(), now);
        if self.card.session_id != entry.session_id {
            self.current.iter_mut().for_each(|left| left.record(&Event::Closed.at(now)));
            self.switch_to(&entry.session_id, None);
            self.open(now, &entry.cwd, &[], now);
        }
    }

    fn switch_to(&mut self, id: &str, transcript: Option<PathBuf>) {
        if self.current.as_ref().is_some_and(|current| current.session.id == id) {
            return;
        }
        self.earlier.iter_mut().filter(|left| left.session.id == id).for_each(|left| _ = left.journal.save());
        self.earlier.retain(|left| left.session.id != id);
        self.earlier.extend(self.current.replace(Conversation::open(&self.context.paths, id, transcript)));
        self.card.session_id = id.to_owned();
        self.presence.iter_mut().for_each(Presence::begin_conversation);
    }

    /// Reads the conversation's past, ends what a process before this one left running, and opens it.
    fn open(&mut self, at: Millis, folder: &str, listed: &[&str], now: Millis) {
        let is_alone = !self.has_twin();
        let Some(current) = &mut self.current else { return };
        current.catch_up(None);
        let session = &current.session;
        let is_this_process = |then: Millis| Some(then) >= system::started_at(self.card.host);
        let is_over = |agent: &&Agent| {
            // With the plugin, an idle Claude Code lists every agent that it runs.
            let is_unlisted = !self.card.read_only && self.card.state == State::Idle && !listed.contains(&&*agent.id);
            is_unlisted || !is_this_process(last_sign_of(session, agent))
        };
        let ends = session.agents.running().filter(is_over).filter(|agent| !listed.contains(&&*agent.id));
        let mut records: Vec<_> = ends
            .map(|agent| Event::AgentEnded { id: agent.id.clone(), failed: true }.at(last_sign_of(session, agent)))
            .collect();
        if session.has_worked() && session.closed_at.is_none() && !is_this_process(session.active_at) {
            records.push(Event::Closed.at(session.active_at.max(session.opened_at.unwrap_or_default())));
        }
        records.retain(|_| is_alone);
        records.extend([
            Event::Began { project: folder.to_owned() }.at(at),
            Event::Opened { interactive: self.card.interactive }.at(at),
        ]);
        records.iter().for_each(|record| current.record(record));
        self.timers.by(Timer::Tick, now);
    }

    /// Whether another process has the same conversation open.
    pub(super) fn has_twin(&self) -> bool {
        live::cards(&self.context.paths)
            .iter()
            .any(|other| other.host != self.card.host && other.session_id == self.card.session_id)
    }
}

fn last_sign_of(session: &Session, agent: &Agent) -> Millis {
    agent.ran_at().max(session.spend.thread(agent.thread).replied_at.unwrap_or_default())
}
