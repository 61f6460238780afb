//! The requests that have been made, each counted once: a conversation's, and a whole account's.

pub mod archive;
pub mod bill;
pub mod book;
pub mod cache;
pub mod read_again;
pub mod repeats;
pub mod side;
pub mod timeline;
pub mod totals;
pub mod usage_log;
