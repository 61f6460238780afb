//! What pw shows in a terminal of its own: the side pane, and the live list of sessions.

mod list;
mod side;
mod terminal;
pub mod ui;
mod watched;

pub use list::run as list_sessions;
pub use side::run;
