//! One conversation: its events, the state that they add up to, and what is read off that state.

pub mod activity;
pub mod agents;
pub mod compaction_size;
pub mod event;
pub mod heading;
pub mod insight;
pub mod past;
pub mod plan;
mod requests;
pub mod session;
pub mod turn_detail;
