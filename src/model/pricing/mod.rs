//! Tokens, and what they cost.

pub mod names;
pub mod prices;
pub mod usage;
