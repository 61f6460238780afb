//! A bridge's end: closing the record and leaving tmux, or handing both to a process that outlasts it.

use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::Runtime;
use crate::bridge::presence::worker::TmuxWorker;
use crate::bridge::protocol::{Input, Shutdown};
use crate::control::sessions::interrupted;
use crate::control::sessions::sweep;
use crate::model::Millis;
use crate::os::system::{self, now};
use crate::tmux::Launcher;

/// From the wire's end until Claude Code signals the bridge, replaces it or is gone.
const HOST_ACTS_IN: Duration = Duration::from_secs(1);

impl Runtime {
    pub(super) fn finish(&mut self, is_signalled: impl Fn() -> bool) {
        if self.has_stood_down() {
            return;
        }
        let (host, is_over) = (self.bridge.card.host, matches!(self.bridge.shutdown, Some(Shutdown::HostEnded { .. })));
        let has_successor = || self.live_dir.has_successor_to(process::id());
        system::wait_until(HOST_ACTS_IN, || is_over || is_signalled() || has_successor() || system::has_ended(host));
        if has_successor() {
            return;
        }
        if is_over || system::has_ended(host) {
            self.close(now());
            self.leave();
            sweep::enter_in_ledger(self.conversations().map(|one| &one.session));
            let has_quit = self.bridge.shutdown == Some(Shutdown::HostEnded { has_quit: true });
            interrupted::note_end(&self.context.paths, &self.bridge.card, has_quit);
        } else if !self.bridge.card.read_only && self.hand_over().is_ok() {
            self.tmux.take().into_iter().for_each(TmuxWorker::stop);
        } else {
            self.leave();
        }
    }

    /// Whether it exits or only reloads the plugin, Claude Code 2.1.358 closes the wire with no last word, lists the
    /// bridge's children, signals them all, and waits half a second before it kills them. So a process that starts
    /// after the signal stays to see which it was.
    fn hand_over(&mut self) -> Result<()> {
        self.read_transcripts(None);
        self.feed(Input::LastChance);
        self.write_histories(now());
        self.flush();
        let mut command = Command::new(Launcher::from_env().program);
        let host = self.bridge.card.host.to_string();
        command.args(["bridge", "--host", &host, "--after", &process::id().to_string(), "--"]);
        command.args(self.conversations().map(|conversation| &conversation.session.id));
        // The lock goes along, so that the live folder is never free.
        let lock = self.lock.as_ref().context("no lock on the live folder")?.try_clone()?;
        Ok(command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().map(drop)?)
    }

    /// Claude Code has ended, and its agents with it.
    pub(super) fn close(&mut self, at: Millis) {
        let goes_on_elsewhere = self.has_twin();
        self.read_transcripts(None);
        self.feed(Input::LastChance);
        let current = self.current.iter_mut().filter(|_| !goes_on_elsewhere);
        current.chain(&mut self.earlier).for_each(|conversation| conversation.end(at));
        self.write_histories(at);
        self.flush();
    }

    /// Takes the session off the list and out of tmux.
    pub(super) fn leave(&mut self) {
        if self.lock.is_some() && self.live_dir.has_successor_to(process::id()) {
            return;
        }
        if let Some(tmux) = self.tmux.take() {
            tmux.leave(&self.context);
        }
        if self.lock.is_some() {
            self.live_dir.remove();
        }
        self.lock = None;
    }

    /// Whoever asked waits for the lock, so that goes last.
    pub(super) fn stand_down(&mut self) {
        (self.current, self.earlier) = (None, Vec::new());
        self.tmux.take().into_iter().for_each(|tmux| tmux.leave(&self.context));
        interrupted::note_end(&self.context.paths, &self.bridge.card, true);
        self.leave();
    }
}
