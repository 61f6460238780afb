//! `pw demo`: a scripted session. Only Claude Code is imitated: an actor in a pane speaks the wire to a real bridge
//! and writes transcripts, and every figure in the band and the side pane is worked out from those.

mod actor;
mod archive;
mod host;
mod link;
mod screen;
mod stage;
mod story;
mod thread;
mod transcript;
mod week;

pub use actor::act;
pub use stage::show;

use crate::os::system;

/// One of the demo's two sessions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    Lead,
    Neighbour,
}

impl Role {
    /// Names its window and its project's folder.
    fn project(self) -> &'static str {
        match self {
            Self::Lead => "billing",
            Self::Neighbour => "website",
        }
    }

    /// The command that plays it.
    fn argv(self, speed: f64) -> Vec<String> {
        let program = system::own_program().to_string_lossy().into_owned();
        vec![program, "demo".to_owned(), format!("--act={self:?}").to_lowercase(), format!("--speed={speed}")]
    }
}
