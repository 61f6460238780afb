//! The inside of `pw`.
