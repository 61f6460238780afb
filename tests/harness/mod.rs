//! Real Claude Code in real tmux, in a home of its own, against a scripted API. Start from [`Desk`].
//!
//! Benchmarks include this folder through `#[path]`, so it refers to nothing outside itself.

// Each binary that includes the harness uses only a part of it.
#![allow(dead_code, unused_imports)]

mod api;
mod claude;
mod client;
#[cfg(target_os = "linux")]
mod clock;
mod desk;
mod http;
mod message;
mod meter;
mod process;
mod programs;
mod pw;
mod release;
mod request;
mod run;
mod script;
mod stand_in;
mod tmux;
mod transcripts;
mod wait;

pub use api::{AFTER_COMPACTION, Api, COMPACTION, PING, SIDE, SUMMARY};
pub use client::{Client, Mouse};
pub use desk::{Desk, DeskBuilder};
pub use process::Signal;
pub use release::Release;
pub use request::Request;
pub use run::Output;
pub use script::{Gate, Step, Usage};
pub use stand_in::StandIn;
pub use wait::poll;
