//! Carrying out a slash command, each where it holds nothing else up.

use std::thread;

use super::{Runtime, Wakeup};
use crate::bridge::protocol::Input;
use crate::claude::wire::Order;
use crate::control::commands::slash::{self, Target};
use crate::model::live::slash::Request;
use crate::records::recall;
use crate::tmux::Launcher;

/// What Claude Code draws before each line of an answer.
const INDENT: usize = 10;

impl Runtime {
    pub(super) fn run_command(&mut self, seq: u64, request: Request, columns: Option<usize>) {
        let (context, card, wakeups) = (self.context.clone(), self.bridge.card.clone(), self.wakeups.clone());
        let target = Target {
            place: card.place.clone(),
            session_id: Some(card.session_id.clone()),
            card: Some(card),
            columns: columns.map(|columns| columns.saturating_sub(INDENT)),
        };
        let asked = request.clone();
        let run = move || {
            let outcome = slash::run(&context, &Launcher::from_env(), &target, asked);
            Input::CommandDone { seq, outcome: outcome.map_err(|error| format!("{error:#}")) }
        };
        match request {
            Request::Open(_) | Request::Close => {
                self.on_tmux_thread(move || _ = wakeups.send(Wakeup::Input(run().into())));
            }
            Request::Subcommand(_) => _ = thread::spawn(move || _ = wakeups.send(Wakeup::Input(run().into()))),
            _ => {
                let done = run();
                // A new setting is in force before the command returns.
                self.reload_settings();
                self.surroundings.limits.reload();
                self.feed(done);
            }
        }
    }

    pub(super) fn start_fresh(&mut self) {
        if let Some(current) = &self.current {
            self.outbox.add(Order::Fresh {
                note: recall::fresh_note(&self.context.paths, &current.session, self.context.lang),
            });
        }
    }
}
