//! Bringing the world into line with the bridge's state: the journal, the card, the band and the history.

use super::Bridge;
use super::presence::Shown;
use super::timers::Timer;
use crate::control::{band, notice};
use crate::model::card::State;
use crate::model::event::Event;
use crate::model::keeper::{self, Intent};
use crate::model::{Millis, pace};
use crate::view;

impl Bridge {
    pub(super) fn save(&mut self) {
        let saved: Vec<_> = self.current.iter_mut().chain(&mut self.earlier).map(|one| one.journal.save()).collect();
        saved.into_iter().for_each(|outcome| _ = self.report(outcome));
    }

    pub(super) fn publish(&mut self, now: Millis) {
        if self.current.is_none() || self.farewell == Some(false) || self.is_relieved {
            return;
        }
        self.fill_card(now);
        self.run_keeper(now);
        self.write_card();
        self.show_band(now);
    }

    fn fill_card(&mut self, now: Millis) {
        let (Some(current), card, settings) = (&self.current, &mut self.card, &self.context.settings) else { return };
        let session = &current.session;
        card.project = session.project.clone().unwrap_or_default();
        card.place = self.presence.as_ref().map(|presence| presence.place.clone());
        card.attached = self.presence.as_ref().is_some_and(|presence| presence.is_attached);
        (card.model, card.context, card.window) =
            (session.model().map(str::to_owned), session.context(), session.window());
        card.compacts_at = session.compacts_at();
        card.compaction_due = card.compacts_at.and_then(|point| pace::context_reaches(&session.trail, point, now));
        (card.spend, card.cost) = (session.total_spend(), session.cost(&settings.prices));
        card.running_agents = session.agents.running().count();
        card.step = session.current_step().map(|step| step.title.clone());
        card.cache = session.gauges.cache;
        card.keeper = match settings.keep_cache && (card.read_only || !card.interactive) {
            true => Intent::Unavailable,
            false => keeper::intent(session, settings, card.state == State::Idle, now),
        };
    }

    fn run_keeper(&mut self, now: Millis) {
        let (intent, Some(cache)) = (self.card.keeper, self.card.cache) else { return };
        if let Some(at) = self.keeper.due_at(intent).filter(|at| *at > now) {
            self.timers.by(Timer::Wake, at);
        }
        if !self.keeper.is_due(intent, now) || self.farewell.is_some() {
            return;
        }
        // Two processes on one conversation would each pay to keep it, or compact it under the other.
        if self.has_twin() {
            self.current.iter_mut().for_each(|current| current.record(&Event::KeeperStopped.at(now)));
            self.timers.by(Timer::Wake, now);
        } else {
            self.orders.push(self.keeper.order(intent, cache));
        }
    }

    fn write_card(&mut self) {
        if self.lock.is_none() || !self.live_dir.folder.exists() {
            (self.lock, self.published) = (self.report(self.live_dir.take()), None);
        }
        if self.published.as_ref() != Some(&self.card) && self.report(self.live_dir.publish(&self.card)).is_some() {
            self.published = Some(self.card.clone());
        }
        let occupied = self.presence.as_mut().map(|presence| presence.occupy(&self.context, &self.card));
        self.report(occupied.transpose());
    }

    fn show_band(&mut self, now: Millis) {
        let Self { context, launcher, card, surroundings, presence: Some(presence), timers, .. } = self else { return };
        if !presence.is_attached {
            return;
        }
        let options =
            || band::of_session(&surroundings.facts(context, Some(card), now), card, context.settings.band_rows > 0);
        let shown = presence.show(context, launcher, card, options, now);
        match shown {
            Ok(Shown::Later(at)) => timers.by(Timer::Wake, at),
            Ok(Shown::OutOfSight) if card.is_waiting() => {
                notice::send(context, [&presence.place.server], &view::notice::waits(card, context.lang))
            }
            Ok(Shown::OutOfSight) => {
                card.unseen = card.state == State::Idle;
                timers.by(Timer::Wake, now);
            }
            Ok(Shown::Done) | Err(_) => {}
        }
        let outcome = shown.and_then(|_| presence.meet_agents(context, launcher, card));
        self.report(outcome);
    }

    pub(super) fn write_histories(&mut self, now: Millis) {
        if !self.card.interactive || self.card.read_only {
            return;
        }
        let conversations = self.current.iter_mut().chain(&mut self.earlier);
        let written: Vec<_> =
            conversations.map(|conversation| conversation.write_history(&self.context, now)).collect();
        for outcome in written {
            if let Some(path) =
                self.report(outcome).flatten().filter(|path| path.starts_with(&self.context.paths.state))
            {
                let path = path.display();
                self.notice(&say!(
                    "El proyecto no admite escritura: el histórico está en {path}",
                    "The project cannot be written: the history is in {path}"
                ));
            }
        }
    }
}
