//! The policies that spend less: what the plugin applies, and what happens in a pause.

pub mod costs;
pub mod keeper;
pub mod pause;
pub mod policy;
pub mod tools;
