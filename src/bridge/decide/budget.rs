//! Economy: telling of it, and what each new agent runs on.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::{Answer, Launch};
use crate::model::budget::caps::BudgetAction;
use crate::model::budget::economy::{AgentStart, Economy};
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::saving::policy::Policy;
use crate::view::budget as words;

impl Bridge {
    pub(super) fn answer_launch(&mut self, launch: &Launch, seen: &Snapshot) -> Answer {
        let start = AgentStart {
            agent_type: &launch.agent_type,
            asked: [launch.model.as_deref(), launch.effort.as_deref()],
            parent: [launch.parent_model.as_deref(), seen.current.and_then(|session| session.main().effort.as_deref())],
        };
        let route = Policy::at(&seen.context.settings, seen.limits, seen.now).route(&start);
        let error = self.refuse_launch(launch.resumes.as_deref(), seen);
        Answer { route: Some(route.into()), error, ..Answer::default() }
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
}
