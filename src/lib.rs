//! The inside of `pw`, a library only so that tests and benchmarks can reach it. It is no public interface.
//! `docs/architecture.md` says what each module owns and may use.

#[macro_use]
pub mod text;

pub mod bridge;
pub mod claude;
pub mod cmd;
pub mod control;
pub mod demo;
pub mod model;
pub mod os;
pub mod pane;
pub mod records;
pub mod store;
#[cfg(test)]
mod testing;
pub mod tmux;
pub mod view;
