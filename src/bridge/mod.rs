//! `pw bridge`: one for each Claude Code process. It hears the plugin, tails the transcripts, keeps the record and
//! pushes the band.
//!
//! `decide` makes every decision and touches nothing: inputs and the time go in, effects come out. `runtime` turns
//! what happens into inputs and carries the effects out. `protocol` lists both, and `presence` does the tmux work.

mod decide;
mod presence;
mod protocol;
mod runtime;

pub use runtime::run;

pub struct Options {
    /// Claude Code's process id.
    pub host: u32,
    /// For a session with no plugin: the tmux pane in which it runs. There is then no wire.
    pub follow: Option<String>,
}
