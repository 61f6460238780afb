//! Tests that run the real `pw` binary.

mod corpus;
mod harness;
mod host;
mod report;
