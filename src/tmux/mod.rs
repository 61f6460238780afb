//! The only caller of tmux. Every call is a script on tmux's standard input, so its length has no limit.

pub mod band;
pub mod bindings;
pub mod client;
mod escape;
mod fit;
mod launcher;
pub mod panes;
pub mod private;
pub mod push;
pub mod rows;
mod script;
pub mod side;
pub mod windows;
pub mod wiring;

use std::env;
use std::io::ErrorKind;
use std::process::Command;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
pub use escape::{literal, styled};
pub use launcher::Launcher;
use script::{Scope, Script};

use crate::model::live::card::Server;
use crate::os::child::{self, Finished};
use crate::os::system;
use crate::text::excerpt;

const PATIENCE: Duration = Duration::from_secs(2);
/// Starting a server runs the user's whole configuration.
const PATIENCE_AT_START: Duration = Duration::from_secs(30);

/// One tmux server.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tmux {
    /// With none, the user's default server.
    socket: Option<String>,
    /// Its process. Once that is gone, whatever listens on the socket is another server, and is never called.
    pid: Option<u32>,
}

impl Tmux {
    /// The server that this process runs in. A terminal that was started from tmux may outlive it.
    pub fn from_env() -> Option<Self> {
        let variable = env::var("TMUX").ok()?;
        let [_session, pid, socket] = variable.rsplitn(3, ',').collect::<Vec<_>>()[..] else { return None };
        Some(Self {
            socket: Some(socket.to_owned()),
            pid: Some(pid.parse().ok().filter(|pid| system::is_alive(*pid))?),
        })
    }

    pub fn of(server: &Server) -> Self {
        Self { socket: Some(server.socket.clone()), pid: Some(server.pid) }
    }

    pub fn at(socket: &str) -> Self {
        Self { socket: Some(socket.to_owned()), pid: None }
    }

    pub fn socket(&self) -> &str {
        self.socket.as_deref().unwrap_or("default")
    }

    pub fn is(&self, server: &Server) -> bool {
        *self == Self::of(server)
    }

    /// tmux with these arguments, for the caller to run.
    pub fn command(&self, args: &[&str]) -> Command {
        let tmux = tmux_interface::Tmux::new().force_utf8();
        let mut command =
            self.socket.iter().fold(tmux, |tmux, socket| tmux.socket_path(socket.as_str())).into_command();
        if self.socket.is_none() {
            command.env_remove("TMUX");
        }
        command.args(args);
        command
    }

    /// The pane that has the focus, for a caller that runs in none.
    pub fn active_pane(&self) -> Result<String> {
        Ok(self.run(Script::default().words(&["display-message", "-p", "#{pane_id}"]))?.trim().to_owned())
    }

    pub fn has_mouse(&self) -> Result<bool> {
        Ok(self.run(Script::default().words(&["display-message", "-p", "#{mouse}"]))?.trim() == "1")
    }

    /// What the script printed, if all its commands succeeded.
    fn run(&self, script: &Script) -> Result<String> {
        let finished = self.attempt(script)?;
        ensure!(finished.succeeded, "tmux: {}", excerpt(&finished.text, 300));
        Ok(finished.text)
    }

    fn attempt(&self, script: &Script) -> Result<Finished> {
        ensure!(
            self.pid.is_none_or(system::is_alive),
            say!("el servidor de tmux ya no existe", "the tmux server is gone")
        );
        let mut command = self.command(&["source-file", "-"]);
        command.args(script.arguments());
        finish(command, script.text(), PATIENCE)
    }
}

fn finish(mut command: Command, input: &str, patience: Duration) -> Result<Finished> {
    // A pane's id means nothing to another server, and every command names its own target.
    command.env_remove("TMUX_PANE");
    child::run(command, input, patience).map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(say!(
            "no encuentro tmux: instálalo con `apt install tmux` o `brew install tmux`",
            "cannot find tmux: install it with `apt install tmux` or `brew install tmux`"
        )),
        _ => anyhow!("tmux: {error}"),
    })
}

/// The pane that this process runs in.
pub fn own_pane() -> Option<String> {
    env::var("TMUX_PANE").ok().filter(|pane| pane.starts_with('%'))
}

/// The installed version, if pw can work with it.
pub fn check_version() -> Result<String> {
    let printed = finish(Tmux::default().command(&["-V"]), "", PATIENCE)?.text;
    let version = printed.trim().trim_start_matches("tmux ");
    ensure!(
        is_at_least(version, (3, 2, 'a')),
        say!(
            "pw necesita tmux 3.2a o posterior, y este es {}: actualízalo",
            "pw needs tmux 3.2a or later, and this is {}: upgrade it",
            excerpt(version, 40)
        )
    );
    Ok(version.to_owned())
}

/// A build with no number, such as `master`, is taken to be recent.
pub fn is_at_least(version: &str, oldest: (u32, u32, char)) -> bool {
    let parsed = version.trim_start_matches("next-").split_once('.').and_then(|(major, rest)| {
        let (minor, letter) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        Some((major.parse().ok()?, minor.parse().ok()?, letter.chars().next().unwrap_or(' ')))
    });
    parsed.is_none_or(|found| found >= oldest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_compare_by_number_and_then_by_letter() {
        for version in ["3.2a", "3.3", "3.10", "4.0", "next-3.7", "3.4-rc", "master"] {
            assert!(is_at_least(version, (3, 2, 'a')), "{version}");
        }
        for version in ["3.2", "3.1c", "2.9a", "1.8"] {
            assert!(!is_at_least(version, (3, 2, 'a')), "{version}");
        }
    }
}
