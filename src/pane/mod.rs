//! What pw shows in a terminal of its own: the side pane, the live list of sessions, and the picker.

mod list;
mod picker;
mod side;
mod terminal;
pub mod ui;
mod watched;

pub use list::run as list_sessions;
pub use picker::run as pick_conversation;
pub use side::run;
