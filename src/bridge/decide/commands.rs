//! Answering `/pw`. Claude Code waits only a few seconds for a command, so a slow word answers later, in notices.

use std::collections::BTreeMap;

use super::Bridge;
use super::timers::Timer;
use crate::bridge::protocol::{Effect, Snapshot};
use crate::claude::wire::Order;
use crate::model::live::slash::Request;
use crate::model::{Millis, SECOND};

/// Less than the plugin waits for an answer.
const PATIENCE: Millis = 2 * SECOND;

/// By the `seq` of each subcommand that runs: until when its answer is waited for, or `None` once it is late.
#[derive(Default)]
pub struct SlowCommands(BTreeMap<u64, Option<Millis>>);

impl Bridge {
    pub(super) fn on_command(&mut self, seq: u64, name: &str, args: &str, columns: Option<usize>, seen: &Snapshot) {
        let request = match Request::of_command(name, args) {
            Ok(request) => request,
            Err(fault) => return self.emit(Effect::Answer(seq, Err(fault).into())),
        };
        match request {
            Request::Open(_) => {
                self.attach();
                self.refresh(seen);
            }
            Request::Subcommand(_) => {
                self.slow_commands.0.insert(seq, Some(seen.now + PATIENCE));
                self.timers.set_by(Timer::Command, seen.now + PATIENCE);
            }
            _ => {}
        }
        self.emit(Effect::RunCommand { seq, request, columns });
    }

    pub(super) fn on_command_timer(&mut self, seen: &Snapshot) {
        for (seq, deadline) in &mut self.slow_commands.0 {
            match *deadline {
                Some(at) if at > seen.now => self.timers.set_by(Timer::Command, at),
                Some(_) => {
                    let text = tr!(
                        seen.context.lang,
                        "Tarda un poco. Puedes seguir: la respuesta aparecerá aquí.",
                        "This takes a moment. You can go on: the answer will appear here."
                    );
                    self.effects.push(Effect::Answer(*seq, Ok(text).into()));
                    *deadline = None;
                }
                None => {}
            }
        }
    }

    pub(super) fn on_command_done(&mut self, seq: u64, outcome: Result<String, String>) {
        let is_late = self.slow_commands.0.remove(&seq) == Some(None);
        if !is_late {
            return self.emit(Effect::Answer(seq, outcome.into()));
        }
        // A notice holds one line.
        for line in outcome.unwrap_or_else(|fault| fault).lines().filter(|line| !line.is_empty()) {
            self.order(Order::Notice { text: line.to_owned() });
        }
    }
}
