//! The policies that spend less: what the plugin applies, and what happens in a pause.

pub mod breaks;
pub mod costs;
pub mod keeper;
pub mod pause;
pub mod policy;
pub mod sizes;
pub mod tools;
pub mod ways;
