//! Bringing the card and the plugin's standing orders up to date.

use super::Bridge;
use crate::bridge::protocol::{Effect, Shutdown, Snapshot};
use crate::claude::wire::{Order, SettingsOrder};
use crate::model::conversation::session::Session;
use crate::model::pricing::prices;
use crate::model::saving::keeper;
use crate::model::saving::policy::Policy;
use crate::model::time::pace;
use crate::model::{Millis, SECOND};

/// The reply that makes a call may still be streaming when the call asks for permission.
const REPLY_DATED_WITHIN: Millis = 2 * SECOND;

impl Bridge {
    pub(super) fn refresh(&mut self, seen: &Snapshot) {
        let Some(current) = seen.current else { return };
        if matches!(self.shutdown, Some(Shutdown::HostEnded { .. })) {
            return;
        }
        self.fill_card(current, seen);
        self.follow_economy(current, seen);
        self.follow_caps(current, seen);
        self.fill_cache(current, seen);
        self.apply_policy(seen);
        self.follow_pause(current, seen);
        self.emit(Effect::Publish);
    }

    /// Sends the plugin what it should apply, if that has changed.
    pub(super) fn apply_policy(&mut self, seen: &Snapshot) {
        let context = seen.context;
        let policy = Policy::at(&context.settings, seen.limits, seen.now);
        let offered: Vec<_> = seen.current.iter().flat_map(|session| session.agent_types.iter().cloned()).collect();
        let order = Order::Settings(SettingsOrder::new(
            &policy,
            &offered,
            self.card.override_percent,
            self.card.has_pw_command,
            context.lang,
        ));
        if self.applied.as_ref() != Some(&order) {
            self.applied = Some(order.clone());
            self.order(order);
        }
        context.faults.iter().for_each(|fault| self.trouble(fault));
    }

    fn fill_card(&mut self, session: &Session, seen: &Snapshot) {
        let card = &mut self.card;
        card.project = session.project.clone().unwrap_or_default();
        card.title = session.title().map(str::to_owned);
        (card.model, card.context, card.window) =
            (session.model().map(str::to_owned), session.context(), session.window());
        card.compacts_at = session.compacts_at();
        card.compaction_due = card.compacts_at.and_then(|point| pace::context_reaches(&session.trail, point, seen.now));
        (card.new_tokens, card.cost) = (session.new_tokens(), session.cost(&seen.context.settings.prices));
        card.running_agents = session.agents.running().count();
        card.step = session.current_step().map(|step| step.title.clone());
        // While several threads wait, Claude Code's state does not change as each gets its answer.
        card.permissions.retain(|wait| {
            let thread = match &wait.agent {
                Some(id) => session.agents.get(id).map(|agent| session.book.thread(agent.thread)),
                None => Some(session.main()),
            };
            thread.is_none_or(|thread| thread.replied_at <= Some(wait.since + REPLY_DATED_WITHIN))
        });
    }

    fn fill_cache(&mut self, session: &Session, seen: &Snapshot) {
        let (card, settings) = (&mut self.card, &seen.context.settings);
        card.cache = self.keeper.cache(session).or_else(|| keeper::lapsed_cache(session, seen.now));
        // A gateway may name another model in every reply, which is no switch.
        card.has_switched_model = keeper::has_switched_model(session)
            && self.readings.cached_model().map(prices::short_name) != card.model.as_deref().map(prices::short_name);
        card.rewrite_usd = card.cache.and(session.rewrite_usd(&settings.prices));
    }
}
