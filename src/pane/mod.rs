//! The side pane.

pub mod ui;
