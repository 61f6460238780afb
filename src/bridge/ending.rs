//! A bridge's end: closing the record and leaving tmux, or handing both to a process that outlasts it.

use std::os::unix::process::CommandExt;
use std::process::{self, Command, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result};

use super::Bridge;
use crate::model::Millis;
use crate::os::system::{self, now};

/// From the wire's end until Claude Code signals the bridge, replaces it or is gone.
const HOST_ACTS_IN: Duration = Duration::from_secs(1);

impl Bridge {
    pub(super) fn finish(&mut self, is_signalled: impl Fn() -> bool) {
        let (host, is_over) = (self.card.host, self.farewell == Some(false));
        let has_successor = || self.live_dir.has_successor_to(process::id());
        system::wait_until(HOST_ACTS_IN, || is_over || is_signalled() || has_successor() || system::has_ended(host));
        if has_successor() {
            return;
        }
        if is_over || system::has_ended(host) {
            self.close(now());
        } else if !self.card.read_only && self.hand_over().is_ok() {
            return;
        }
        self.leave();
    }

    /// Whether it exits or only reloads the plugin, Claude Code 2.1.358 closes the wire with no last word, lists the
    /// bridge's children, signals them all, and waits half a second before it kills them. So a process that starts
    /// after the signal stays to see which it was.
    fn hand_over(&mut self) -> Result<()> {
        self.changed(None, now());
        self.write_histories(now());
        self.save();
        let mut command = Command::new(&self.launcher.program);
        command.args(["bridge", "--host", &self.card.host.to_string(), "--after", &process::id().to_string(), "--"]);
        command.args(self.current.iter().chain(&self.earlier).map(|conversation| &conversation.session.id));
        // The lock goes along, so that the live folder is never free.
        let lock = self.lock.as_ref().context("no lock on the live folder")?.try_clone()?;
        Ok(command.stdin(lock).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0).spawn().map(drop)?)
    }

    /// Claude Code has ended, and its agents with it.
    pub(super) fn close(&mut self, at: Millis) {
        let goes_on_elsewhere = self.has_twin();
        self.current.iter_mut().chain(&mut self.earlier).for_each(|conversation| conversation.catch_up(None));
        let current = self.current.iter_mut().filter(|_| !goes_on_elsewhere);
        current.chain(&mut self.earlier).for_each(|conversation| conversation.end(at));
        self.write_histories(at);
        self.save();
    }

    /// Takes the session off the list and out of tmux.
    pub(super) fn leave(&mut self) {
        if self.lock.is_some() && self.live_dir.has_successor_to(process::id()) {
            return;
        }
        if let Some(presence) = self.presence.take() {
            // The server may have gone first.
            presence.leave(&self.context, self.card.host).ok();
        }
        if self.lock.is_some() {
            self.live_dir.remove();
        }
        self.lock = None;
    }
}
