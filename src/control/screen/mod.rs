//! pw's place in tmux: the band, the keys, the side pane and notices.

pub mod attach;
pub mod band;
pub mod notice;
pub mod side;
pub mod subject;
pub mod wiring;
