//! Tests that run the real `pw` binary.

mod advice;
mod books;
mod choices;
mod corpus;
mod harness;
mod host;
mod limit;
mod live;
mod report;
mod shipping;
mod terminal;
