//! Carrying out what the bridge decides.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::thread;

use super::{Runtime, Wakeup};
use crate::bridge::presence::worker::TmuxRequest;
use crate::bridge::protocol::{Audience, Effect, Input};
use crate::claude::cli;
use crate::claude::wire::Order;
use crate::control::screen::band::Scene;
use crate::control::screen::notice;
use crate::control::sessions::interrupted;
use crate::control::sessions::sweep;
use crate::control::sessions::tools;
use crate::model::Millis;
use crate::model::conversation::event::{Compacted, Event};
use crate::model::limits::Limits;
use crate::model::settings::threshold::SHIPPED;
use crate::os::system::now;
use crate::records::conversation::Conversation;
use crate::store::documents::{self, SUMMARY};
use crate::store::{live, settings, shared};
use crate::text::{number, one_line};

impl Runtime {
    pub(super) fn carry_out(&mut self, effect: Effect) {
        match effect {
            Effect::Order(order) => self.outbox.add(order),
            Effect::Acknowledge(seq) => self.outbox.acknowledge(seq),
            Effect::Answer(seq, answer) => self.outbox.add(Order::Ack { seq, answer }),
            Effect::Flush => self.flush(),

            Effect::SwitchTo { id, transcript } => self.switch_to(&id, transcript),
            Effect::ReadPast => {
                self.read_transcripts(None);
                self.feed(Input::PastRead { has_twin: self.has_twin() });
            }
            Effect::CatchUp => _ = self.read_transcripts(None),
            Effect::Record { session, record } => self.conversation(&session).record(&record),
            Effect::SaveSummary { session, at, compacted, text } => self.save_summary(&session, at, compacted, &text),
            Effect::WriteHistories => self.write_histories(now()),
            Effect::Forget(id) => {
                let is_done = |left: &mut Conversation| left.session.id == id && left.journal.save().is_ok();
                let done: Vec<_> = self.earlier.extract_if(.., is_done).collect();
                sweep::enter_in_ledger(done.iter().map(|left| &left.session));
            }
            Effect::LookForTwin => self.feed(Input::TwinLookedFor { has_twin: self.has_twin() }),
            Effect::FitTools { seq, session, begun_at, last_reply, placement } => {
                self.fit_tools(seq, session, begun_at, last_reply, placement)
            }
            Effect::NoteShortSkills { session, begun_at, skills } => {
                self.report(tools::note_short_skills(&self.context.paths, &session, begun_at, skills));
            }

            Effect::ReloadSettings => self.reload_settings(),
            Effect::RunCommand { seq, request, columns } => self.run_command(seq, request, columns),
            Effect::StartFresh => self.start_fresh(),
            Effect::ShareLimits(readings) => self.share_limits(&readings),
            Effect::CountPoints => sweep::in_background(["--points"], || {}),
            Effect::KeepModelWeeks(listed) => self.surroundings.limits.update(|all| all.keep_model_weeks(&listed)),
            Effect::ShareDayCost { session, own } => self.day.update(|day| day.put([(&*session, &own)], now(), now())),
            Effect::CountDay => {
                self.day.update(|day| day.counted_at = now());
                let wakeups = self.wakeups.clone();
                sweep::in_background(["--day"], move || _ = wakeups.send(Wakeup::Input(Input::DayCounted.into())));
            }
            Effect::AskUsage => self.ask_usage(),
            Effect::ClaimSample => self.claim_sample(),
            Effect::Sample => self.sample(),

            Effect::Introduce => self.introduce(),
            Effect::Publish => self.publish(),
            Effect::FindPane => self.find_pane(None),
            Effect::Attach => self.ask_tmux(TmuxRequest::Attach),
            Effect::MarkUsed(at) => self.ask_tmux(TmuxRequest::Used(at)),
            Effect::CheckSight => self.ask_tmux(TmuxRequest::CheckSight),
            Effect::Notify(audience, text) => self.notify(audience, text),
            Effect::NotifyOnceToday { key, audience, text } => {
                if self.day.update(|day| day.claim_notice(&key, now())) {
                    self.notify(audience, text);
                }
            }
            Effect::AnnounceEconomy { is_on, text } => {
                let is_news = |limits: &mut Limits| std::mem::replace(&mut limits.is_economy_announced, is_on) != is_on;
                if self.surroundings.limits.update(is_news) {
                    self.notify(Audience::None, text);
                }
            }
            Effect::Log(text) => self.log(&text),

            Effect::Close(at) => {
                self.close(at);
                self.leave();
            }
            Effect::StandDown => self.stand_down(),
        }
    }

    fn switch_to(&mut self, id: &str, transcript: Option<PathBuf>) {
        if self.current.as_ref().is_none_or(|current| current.session.id != id) {
            self.earlier.extract_if(.., |left| left.session.id == id).for_each(|mut left| _ = left.journal.save());
            self.earlier.extend(self.current.replace(Conversation::open(&self.context.paths, id, transcript)));
        }
        self.feed(Input::JournalRead);
    }

    /// Whether another process has the same conversation open.
    pub(super) fn has_twin(&self) -> bool {
        let own = &self.bridge.card;
        live::cards(&self.context.paths)
            .iter()
            .any(|other| other.host != own.host && other.session_id == own.session_id)
    }

    fn save_summary(&mut self, id: &str, at: Millis, mut compacted: Compacted, text: &str) {
        let project = self.conversation(id).session.project.clone().unwrap_or_default();
        let saved = documents::create(&self.context.paths, SUMMARY, &project, at, text);
        if let Some(path) = self.report(saved) {
            let usual = || say!("Resumen guardado en {}", "Summary saved to {}", path.display());
            self.notice(&documents::diversion(&self.context.paths, &path).unwrap_or_else(usual));
            compacted.summary_path = Some(path.to_string_lossy().into_owned());
        }
        self.conversation(id).record(&Event::Compacted(compacted).at(at));
    }

    pub(super) fn write_histories(&mut self, at: Millis) {
        if !self.bridge.card.interactive || self.bridge.card.read_only {
            return;
        }
        let conversations = self.current.iter_mut().chain(&mut self.earlier);
        let written: Vec<_> = conversations.map(|conversation| conversation.write_history(&self.context, at)).collect();
        for outcome in written {
            let created = self.report(outcome).flatten();
            if let Some(text) = created.and_then(|path| documents::diversion(&self.context.paths, &path)) {
                self.notice(&text);
            }
        }
    }

    pub(super) fn reload_settings(&mut self) {
        self.settings_files = settings::files(&self.context.paths);
        if self.context.reload() {
            // Only the fallback would be stale.
            settings::remember(&self.context.paths).ok();
            self.feed(Input::SettingsChanged);
        }
    }

    fn ask_usage(&mut self) {
        if self.surroundings.limits.update(|limits| limits.claim_asking(now())) {
            self.is_asking = true;
            let wakeups = self.wakeups.clone();
            let usage = || Input::Usage(cli::usage().map_err(|error| format!("{error:#}")));
            thread::spawn(move || _ = wakeups.send(Wakeup::Input(usage().into())));
        }
    }

    fn claim_sample(&mut self) {
        if self.surroundings.machine.update(|machine| machine.claim(now())) {
            self.sample();
            let context = self.context.clone();
            self.on_tmux_thread(move || sweep::sweep(&context));
        }
    }

    fn sample(&mut self) {
        let at = now();
        match self.sampler.look(at) {
            Some(load) => self.surroundings.machine.update(|machine| machine.read(at, load)),
            None => self.feed(Input::SampleUnsettled),
        }
    }

    fn introduce(&mut self) {
        shared::take_lesson(&self.context.paths).iter().for_each(|line| self.notice(line));
        if self.context.settings.threshold == SHIPPED && shared::introduce(&self.context.paths) {
            self.notice(&say!(
                "Las sesiones compactan en {} tokens. Cámbialo con /tokens-compact N; /tokens-compact 0 se lo deja a Claude Code.",
                "Sessions compact at {} tokens. Change that with /pw threshold N; /pw threshold 0 leaves it to Claude Code.",
                number(SHIPPED, self.context.lang)
            ));
        }
    }

    fn publish(&mut self) {
        if self.is_relieved {
            return;
        }
        if self.lock.is_none() || !self.live_dir.folder.exists() {
            (self.lock, self.published) = (self.report(self.live_dir.take()), None);
        }
        let (card, now) = (self.bridge.card.clone(), now());
        if self.published.as_ref() != Some(&card) && self.report(self.live_dir.publish(&card)).is_some() {
            self.published = Some(card.clone());
        }
        let whereabouts = (card.session_id.clone(), card.project.clone(), card.place.clone());
        if self.noted_as.replace(whereabouts.clone()) != Some(whereabouts) {
            let (paths, card) = (self.context.paths.clone(), card.clone());
            self.on_tmux_thread(move || interrupted::note_open(&paths, &card));
        }
        self.show_band_above_prompt(now);
        if card.place.is_some() {
            self.ask_tmux(TmuxRequest::Show(Box::new(Scene {
                context: self.context.clone(),
                card,
                limits: self.surroundings.limits.value.clone(),
                load: self.surroundings.machine.value.mean(now),
                others_waiting: self.surroundings.others_waiting,
                others_finished: self.surroundings.others_finished,
                now,
            })));
        }
    }

    pub(super) fn find_pane(&self, asked_pane: Option<String>) {
        self.ask_tmux(TmuxRequest::FindPane { context: Box::new(self.context.clone()), asked_pane });
    }

    fn notify(&self, audience: Audience, text: String) {
        let (context, own) = (self.context.clone(), self.bridge.card.clone());
        self.on_tmux_thread(move || {
            let cards = match audience {
                Audience::None => Vec::new(),
                Audience::ThisSession => vec![own.clone()],
            };
            let showing = cards.iter().filter(|card| card.account == own.account && card.attached);
            let servers: BTreeSet<_> = showing.filter_map(|card| Some(&card.place.as_ref()?.server)).collect();
            notice::send(&context, servers, &text);
        });
    }

    fn notice(&mut self, text: &str) {
        self.outbox.add(Order::Notice { text: one_line(text) });
    }

    fn ask_tmux(&self, request: TmuxRequest) {
        if let Some(tmux) = &self.tmux {
            tmux.send(request);
        }
    }

    pub(super) fn on_tmux_thread(&self, job: impl FnOnce() + Send + 'static) {
        if let Some(tmux) = &self.tmux {
            tmux.run(job);
        }
    }
}
