//! What a running session shows of itself, and what it can be asked.

pub mod card;
pub mod machine;
pub mod slash;
