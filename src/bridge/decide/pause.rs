//! Following a pause: showing what will happen in it, and giving the order for a break or for the keeper when it is due.

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::{Kept, Order};
use crate::model::books::timeline::CompactionReason;
use crate::model::conversation::event::Event;
use crate::model::conversation::session::Session;
use crate::model::live::card::State;
use crate::model::saving::breaks::{self, LEAST_CACHE_LEFT};
use crate::model::saving::keeper::{self, Intent};
use crate::model::saving::pause::{Pause, Rules};
use crate::model::{Millis, SECOND};
use crate::view::notice::ways;

const READING_COMES_WITHIN: Millis = 10 * SECOND;

/// What the plugin has seen of the prompt box. It looks only while a break may come.
#[derive(Default)]
pub struct Typing {
    is_watched: bool,
    pub last_at: Millis,
}

impl Bridge {
    pub(super) fn follow_pause(&mut self, session: &Session, seen: &Snapshot) {
        let rules = Rules::new(&seen.context.settings, self.readings.idle_compaction_from());
        self.card.is_compacting = self.is_compacting();
        self.plan_keeper(session, &rules, seen);
        let open = self.pause_open_to_a_break(session, &rules, seen);
        self.card.break_due = open.and_then(|pause| breaks::due_at(&pause, &rules));

        // The watch goes on during an order, which may yet be put off.
        let wants_watch = open.is_some() || (self.typing.is_watched && self.card.is_compacting);
        if std::mem::replace(&mut self.typing.is_watched, wants_watch) != wants_watch {
            self.order(Order::WatchDraft { is_on: wants_watch });
        }
        // Claude Code's own compaction would come before pw's plan, or spend past a cap.
        let is_held = self.card.keeper.takes_over_pauses() || self.card.break_due.is_some() || self.card.is_stopped;
        self.effects.extend(self.keeper.hold_idle_compaction(is_held).map(Effect::Order));
        if let Some(left) = self.card.break_due.map(|due| due - seen.now).filter(|left| *left > 0) {
            self.timers.set_by(Timer::Wake, seen.now + breaks::countdown_changes_in(left));
        }
        match self.keeper.due_at(self.next_step_at(), self.card.cache) {
            Some(at) if at > seen.now => self.timers.set_by(Timer::Wake, at),
            Some(_) if self.shutdown.is_none() => self.emit(Effect::LookForTwin),
            _ => {}
        }
    }

    /// A reading follows the end of each turn. Until it comes, the cache's expiry may be the one from before that turn.
    fn next_step_at(&self) -> Option<Millis> {
        let planned = self.card.break_due.or(self.card.keeper.due_at())?;
        let awaits_reading = self.readings.taken_at() < self.card.since;
        Some(if awaits_reading { planned.max(self.card.since + READING_COMES_WITHIN) } else { planned })
    }

    /// Whether the plugin has yet to report on a compaction that pw ordered.
    pub(super) fn is_compacting(&self) -> bool {
        self.keeper.is_compacting() || self.is_compacting_by_hand
    }

    fn plan_keeper(&mut self, session: &Session, rules: &Rules, seen: &Snapshot) {
        let (card, settings) = (&mut self.card, &seen.context.settings);
        let is_idle = card.state == State::Idle && !self.is_compacting_by_hand;
        card.keeper = if settings.keep_cache && (card.read_only || !card.interactive) {
            Intent::Unavailable
        } else if settings.keep_cache && self.budget.is_exhausted {
            Intent::Stopped
        } else {
            keeper::intent(session, card.cache, settings, is_idle, seen.now)
        };
        let cache = card.cache.filter(|_| card.interactive && is_idle);
        let pause = cache.and_then(|cache| keeper::pause_of(session, cache, &settings.prices));
        card.idle_compaction_at = pause.and_then(|pause| pause.idle_compaction_at(rules));
    }

    fn pause_open_to_a_break(&self, session: &Session, rules: &Rules, seen: &Snapshot) -> Option<Pause> {
        let card = &self.card;
        let is_at_rest = card.state == State::Idle && !card.is_in_turn && !card.is_compacting;
        // An older plugin cannot tell whether the user is typing.
        let is_able = rules.breaks.is_some() && card.interactive && card.has_pw_command;
        if !is_able || !is_at_rest || card.is_break_skipped || card.is_stopped || self.budget.is_exhausted {
            return None;
        }
        let prices = &seen.context.settings.prices;
        let pause = breaks::open_pause(session, card.cache?, prices, self.quiet_since(), seen.now)?;
        pause.is_worth_a_break(rules).then_some(pause)
    }

    fn quiet_since(&self) -> Millis {
        self.card.since.max(self.typing.last_at)
    }

    /// Two processes on one conversation would each pay to keep it, or compact it under the other.
    pub(super) fn give_pause_order(&mut self, has_twin: bool, seen: &Snapshot) {
        let (Some(current), Some(cache)) = (seen.current, self.card.cache) else { return };
        self.timers.set_by(Timer::Wake, seen.now);
        if has_twin {
            self.keeper.pass_over(cache);
            return self.record(&current.id, Event::KeeperStopped.at(seen.now));
        }
        let before = cache.expires_at;
        let order = if self.card.break_due.is_some() {
            let quiet_since = Some(self.quiet_since());
            Order::Compact { before: before - LEAST_CACHE_LEFT, reason: CompactionReason::Break, quiet_since }
        } else if matches!(self.card.keeper, Intent::Compact { .. }) {
            Order::Compact { before, reason: CompactionReason::Keeper, quiet_since: None }
        } else {
            Order::Ping { before }
        };
        self.keeper.note_order(&order, cache);
        self.order(order);
    }

    /// Anything but a ping that found the cache ends what pw does in this pause.
    pub(super) fn on_kept(&mut self, id: &str, at: Millis, kept: Kept, seen: &Snapshot) {
        let (reason, lang) = (kept.reason.unwrap_or(CompactionReason::Keeper), seen.context.lang);
        let is_by_hand = reason == CompactionReason::ByHand;
        if kept.failure.is_some() || (is_by_hand && !kept.is_done) {
            self.notice(&ways::compaction_failed(reason, kept.failure.as_deref(), lang));
        }
        if is_by_hand {
            self.is_compacting_by_hand = false;
            self.card.is_break_skipped |= kept.failure.is_some();
        } else if kept.is_put_off {
            self.keeper.put_off(seen.now);
        } else {
            let cache = seen.session(id).and_then(|session| self.keeper.cache(session));
            if !self.keeper.goes_on(kept.is_done, cache) {
                self.record(id, Event::KeeperStopped.at(at));
            }
        }
    }

    /// Why a compaction that came with no reason happened, as far as Claude Code's `trigger` tells.
    pub(super) fn reason_of(&self, trigger: &str) -> Option<CompactionReason> {
        match trigger {
            "auto" => self.card.is_in_turn.then_some(CompactionReason::Threshold),
            "manual" => Some(CompactionReason::ByHand),
            // An older plugin does not say that it acts for the keeper.
            _ => self.keeper.is_compacting().then_some(CompactionReason::Keeper),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::super::tests::Rig;
    use super::*;
    use crate::bridge::protocol::Input;
    use crate::model::conversation::event::{Cache, Gauges};
    use crate::model::settings::Settings;
    use crate::model::settings::saving::Saving;
    use crate::model::{HOUR, MINUTE};
    use crate::store::live::InboxMessage;
    use crate::testing::reply;

    /// Idle, after a first request and a last one of these sizes.
    fn paused(hello: serde_json::Value, contexts: [u64; 2]) -> Rig {
        let saving = Saving { break_at: Some(150_000), ..Saving::default() };
        let mut rig = Rig::new(Settings { saving, ..Settings::default() });
        rig.tell(hello);
        rig.tell(json!({"type": "state", "state": {"status": "busy"}}));
        for (id, context) in ["first", "last"].into_iter().zip(contexts) {
            rig.now += 1;
            rig.session.apply(&reply(id, None, "claude-opus-5-5", [0, 5, context, 0]).at(rig.now));
        }
        let cache = Some(Cache { lifetime: HOUR, expires_at: rig.now + HOUR });
        rig.session.apply(&Event::Gauges(Gauges { cache, ..Gauges::default() }).at(rig.now));
        rig.tell(json!({"type": "state", "state": {"status": "idle"}}));
        rig
    }

    fn hello(interactive: bool, has_pw_command: bool) -> serde_json::Value {
        json!({"type": "hello", "interactive": interactive, "hasPwCommand": has_pw_command, "cwd": "/app"})
    }

    #[test]
    fn a_break_needs_a_person_a_current_plugin_and_half_the_context_to_free() {
        let is_coming = |hello, contexts| paused(hello, contexts).bridge.card.break_due.is_some();
        assert!(is_coming(hello(true, true), [30_000, 220_000]));
        assert!(is_coming(hello(true, true), [200_000, 220_000]), "a pasted text is no start");
        assert!(!is_coming(hello(true, true), [100_000, 220_000]));
        assert!(!is_coming(hello(false, true), [30_000, 220_000]));
        assert!(!is_coming(hello(true, false), [30_000, 220_000]));
    }

    #[test]
    fn no_ping_follows_a_turn_that_began_just_before_the_cache_would_have_expired() {
        let mut rig = Rig::new(Settings { keep_cache: true, ..Settings::default() });
        let read = |rig: &mut Rig| {
            let cache = json!({"ttl": "1h", "expiresAt": rig.now + HOUR});
            rig.tell(json!({"type": "measure", "reading": {"model": "claude-opus-5-5", "promptCache": cache}}));
        };
        let pings = |rig: &mut Rig| rig.orders().iter().filter(|order| matches!(order, Order::Ping { .. })).count();
        rig.read(reply("before", None, "claude-opus-5-5", [0, 5, 200_000, 0]));
        read(&mut rig);
        rig.tell(json!({"type": "state", "state": {"status": "busy"}}));
        rig.wait(57 * MINUTE);
        rig.read(reply("after", None, "claude-opus-5-5", [0, 5, 100, 200_000]));

        rig.tell(json!({"type": "state", "state": {"status": "idle"}}));
        rig.wait(SECOND);
        read(&mut rig);
        rig.wait(MINUTE);
        assert_eq!(pings(&mut rig), 0);

        rig.wait(55 * MINUTE);
        assert_eq!(pings(&mut rig), 1);
    }

    #[test]
    fn a_skip_outlasts_a_reply_that_reaches_the_transcript_late_and_ends_with_the_next_turn() {
        let mut rig = paused(hello(true, true), [30_000, 220_000]);
        rig.feed(Input::Inbox(InboxMessage::SkipBreak));
        rig.session.apply(&reply("late", None, "claude-opus-5-5", [0, 5, 221_000, 0]).at(rig.now + 1));
        rig.now += 100;
        rig.feed(Input::Time);
        assert_eq!(rig.bridge.card.break_due, None);

        rig.tell(json!({"type": "turn_start", "turnId": "next"}));
        rig.tell(json!({"type": "turn_end", "turnId": "next", "reason": "completed"}));
        assert!(rig.bridge.card.break_due.is_some());
    }

    #[test]
    fn a_break_that_typing_puts_off_waits_for_a_whole_quiet_again() {
        let mut rig = paused(hello(true, true), [30_000, 220_000]);
        rig.now += 3 * MINUTE;
        rig.feed(Input::Time);
        rig.feed(Input::Time);
        assert!(rig.bridge.card.is_compacting);

        rig.tell(json!({"type": "draft_changed"}));
        let typed_at = rig.now;
        rig.tell(json!({"type": "kept", "isDone": false, "isPutOff": true, "reason": "break"}));

        assert_eq!((rig.bridge.card.is_compacting, rig.bridge.card.break_due), (false, Some(typed_at + 3 * MINUTE)));
    }
}
