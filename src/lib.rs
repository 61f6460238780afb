//! The inside of `pw`, a library only so that tests and benchmarks can reach it. It is no public interface.
//! `docs/architecture.md` says what each module owns and may use.

#[macro_use]
pub mod text;

pub mod bridge;
pub mod child;
pub mod claude;
pub mod cmd;
pub mod control;
pub mod demo;
pub mod jsonl;
pub mod model;
pub mod pane;
pub mod store;
pub mod system;
#[cfg(test)]
mod testing;
pub mod tmux;
pub mod view;
pub mod watch;
