//! Everything that depends on how Claude Code writes and speaks.

pub mod scan;
pub mod transcript;
pub mod usage;
