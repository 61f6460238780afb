//! Tokens, and what they cost.

pub mod prices;
pub mod usage;
