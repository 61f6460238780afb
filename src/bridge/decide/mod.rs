//! The bridge's decisions. Nothing here reads a file, a process or a clock.

mod budget;
mod cap_uses;
mod caps;
mod chores;
mod commands;
mod day;
mod facts;
mod gauges;
mod greeting;
mod keeper;
mod meter;
mod misses;
mod pause;
mod points;
mod refresh;
mod summaries;
#[cfg(test)]
mod tests;
mod timers;
mod tools;
mod troubles;
mod ways;

use super::presence::worker::TmuxNews;
use super::protocol::{Audience, Effect, Input, Shutdown, Snapshot};
use crate::claude::wire::{Answer, Order};
use crate::model::Millis;
use crate::model::conversation::event::Record;
use crate::model::live::card::{Card, State};
use crate::store::live::InboxMessage;
use crate::text::one_line;
use crate::view::notice;
use caps::CapWatch;
use commands::SlowCommands;
use day::DayWatch;
use gauges::Readings;
use greeting::Greeting;
use keeper::Keeper;
use meter::Meter;
use misses::MissWatch;
use pause::Typing;
use timers::{Timer, Timers};
use troubles::Troubles;

/// An editor that saves in place leaves the file empty for a moment, and that must not pass for the settings.
const SETTINGS_SETTLE_IN: Millis = 30;

#[derive(Default)]
pub struct Bridge {
    pub card: Card,
    pub shutdown: Option<Shutdown>,
    /// The width above Claude Code's prompt, once a plugin that can draw there has told it.
    pub prompt_columns: Option<u16>,
    /// Its tmux pane was looked for, and it has none.
    pub is_outside_tmux: bool,
    /// When Claude Code's process began.
    host_started_at: Option<Millis>,
    /// The conversation that is being taken up.
    greeting: Option<Greeting>,
    readings: Readings,
    keeper: Keeper,
    typing: Typing,
    /// The plugin has yet to report on `/pw compact`.
    is_compacting_by_hand: bool,
    slow_commands: SlowCommands,
    budget: CapWatch,
    day: DayWatch,
    meter: Meter,
    last_count: Option<points::Count>,
    misses: MissWatch,
    /// A summary from the transcript that waits for the plugin's word: its conversation, time and message.
    read_summary: Option<(String, Millis, String)>,
    timers: Timers,
    troubles: Troubles,
    /// The `settings` order that the plugin has.
    applied: Option<Order>,
    /// When this session last ran `/usage`, or found that another just had.
    asked_usage_at: Option<Millis>,
    /// A turn of the main thread has ended, and Claude Code has not been idle since.
    has_answered: bool,
    effects: Vec<Effect>,
}

impl Bridge {
    /// `last` is the card that an earlier bridge left under the same process id.
    pub fn new(mut card: Card, last: Option<Card>, host_started_at: Option<Millis>) -> Self {
        if let Some(last) = last.filter(|last| Some(last.opened_at) >= host_started_at) {
            let Card { opened_at, state, since, unseen, permissions, is_break_skipped, .. } = last;
            card = Card { opened_at, state, since, unseen, permissions, is_break_skipped, ..card };
        }
        Self { card, host_started_at, ..Self::default() }
    }

    pub fn decide(&mut self, input: Input, seen: &Snapshot) -> Vec<Effect> {
        if let Some(step) = self.timers.follow_clock(seen.now) {
            self.on_clock_set_back(step, seen);
        }
        match input {
            // An older plugin would start another bridge if this one ended, so it stays and does nothing.
            Input::Fact(envelope, _) if self.shutdown == Some(Shutdown::StoodDown) => {
                self.effects.extend(envelope.ack.then(|| Effect::Answer(envelope.seq, Answer::default())))
            }
            _ if self.shutdown == Some(Shutdown::StoodDown) => {}
            Input::Fact(envelope, fact) => self.on_line(envelope, *fact, seen),
            Input::Registry(entry) => self.on_registry(entry, seen),
            Input::Inbox(message) => self.on_message(message, seen),
            Input::Tmux(news) => self.on_tmux(news, seen),
            Input::SettingsFileTouched => self.timers.set(Timer::Settings, seen.now + SETTINGS_SETTLE_IN),
            Input::Worked => self.on_work(seen),
            Input::SummaryRead { at, message } => self.on_summary_read(at, message, seen),
            Input::LastChance => {
                self.save_read_summary(seen);
                seen.current.and_then(|current| self.day_usd(current, seen));
            }
            Input::LinesSkipped(count) => self.trouble(&notice::lines_skipped(count, seen.context.lang)),
            Input::Trouble(text) => self.trouble(&text),
            Input::Time => {
                self.run_timers(seen);
                self.follow_typed_prompt(seen);
            }
            Input::DayCounted => self.day.on_counted(),
            Input::Refresh => self.refresh(seen),
            Input::JournalRead => self.on_journal_read(seen),
            Input::PastRead { has_twin } => self.on_past_read(has_twin, seen),
            Input::TwinLookedFor { has_twin } => self.give_pause_order(has_twin, seen),
            Input::SettingsChanged => self.apply_policy(seen),
            Input::CommandDone { seq, outcome } => self.on_command_done(seq, outcome),
            Input::WeekMoved { percent } => self.on_week_moved(percent, seen),
            Input::ToolsFitted { seq, fit } => self.emit(Effect::Answer(seq, fit.into())),
            Input::Usage(text) => self.on_usage(text, seen),
            Input::SampleUnsettled => self.sample_again(seen),
        }
        std::mem::take(&mut self.effects)
    }

    /// When `Input::Time` is next needed.
    pub fn next_timer(&self) -> Option<Millis> {
        self.timers.next()
    }

    fn on_clock_set_back(&mut self, step: Millis, seen: &Snapshot) {
        self.card.since = (self.card.since - step).min(seen.now);
        self.asked_usage_at = self.asked_usage_at.map(|at| at - step);
        self.typing.last_at -= step;
        self.readings.forget_times();
        self.keeper.set_back(step, seen.current);
    }

    fn on_message(&mut self, message: InboxMessage, seen: &Snapshot) {
        match message {
            InboxMessage::Look => self.card.unseen = false,
            InboxMessage::Attach => self.attach(),
            InboxMessage::Detach => self.card.attached = false,
            InboxMessage::StopAgent(agent_id) => self.order(Order::StopAgent { agent_id, reason: None }),
            InboxMessage::Compact(id) => self.compact_by_hand(&id, seen),
            InboxMessage::Fresh(id) => self.start_fresh(&id, seen),
            InboxMessage::Cap(typed) => self.set_own_cap(&typed, seen),
            InboxMessage::SkipBreak => self.card.is_break_skipped = true,
            InboxMessage::StandDown => {
                self.shutdown = Some(Shutdown::StoodDown);
                self.timers = Timers::default();
                // The first is all that an older plugin understands.
                self.order(Order::Settings(Default::default()));
                self.order(Order::StandDown);
                self.effects.extend([Effect::Flush, Effect::StandDown]);
            }
        }
    }

    fn on_tmux(&mut self, news: TmuxNews, seen: &Snapshot) {
        let lang = seen.context.lang;
        match news {
            TmuxNews::PaneFound { place, is_attached } => {
                (self.card.place, self.card.attached) = (Some(place), is_attached)
            }
            TmuxNews::NoPane => self.is_outside_tmux = true,
            TmuxNews::OutOfSight => match self.card.state {
                State::Waiting => self.emit(Effect::Notify(Audience::ThisSession, notice::waits(&self.card, lang))),
                State::Idle => {
                    self.card.unseen = true;
                    // The band shows it, which disturbs less than a message.
                    self.emit(Effect::Notify(Audience::None, notice::has_finished(&self.card, lang)));
                }
                State::Working => {}
            },
            TmuxNews::Failed(text) => self.trouble(&text),
        }
    }

    fn attach(&mut self) {
        if self.card.place.is_some() {
            self.card.attached = true;
            self.emit(Effect::Attach);
        }
    }

    fn set_state(&mut self, state: State, waiting_for: Option<String>, at: Millis) {
        let was = std::mem::replace(&mut self.card.state, state);
        self.card.waiting_for = waiting_for;
        self.card.is_in_turn &= state != State::Idle;
        if was == state {
            return;
        }
        if was == State::Waiting || state == State::Idle {
            self.card.permissions.clear();
        }
        self.card.since = at;
        self.card.unseen &= state == State::Idle;
        self.check_sight();
    }

    /// Has tmux asked whether anyone is looking, if the session has come to need its user.
    fn check_sight(&mut self) {
        let needs_the_user = match self.card.state {
            State::Waiting => true,
            // With the plugin, the end of a turn is told apart from that of a slash command.
            State::Idle => std::mem::take(&mut self.has_answered) || self.card.read_only,
            State::Working => false,
        };
        self.effects.extend(needs_the_user.then_some(Effect::CheckSight));
    }

    /// Whatever it was, the bridge goes on.
    fn trouble(&mut self, text: &str) {
        if self.troubles.is_new(text) {
            self.emit(Effect::Log(text.to_owned()));
        }
        if self.troubles.is_new_kind(text) {
            self.notice(text);
        }
    }

    /// Shows a line in the conversation, which the model does not read.
    fn notice(&mut self, text: &str) {
        self.order(Order::Notice { text: one_line(text) });
    }

    fn record(&mut self, session: &str, record: Record) {
        self.emit(Effect::Record { session: session.to_owned(), record });
    }

    fn order(&mut self, order: Order) {
        self.emit(Effect::Order(order));
    }

    fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }
}
