//! Tests that run the real `pw` binary.

mod harness;
mod host;
mod report;
