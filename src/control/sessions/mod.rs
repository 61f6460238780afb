//! Listing, starting, resuming and clearing up after sessions.

pub mod interrupted;
pub mod jump;
pub mod launch;
pub mod listing;
pub mod resume;
pub mod sweep;
pub mod tools;
