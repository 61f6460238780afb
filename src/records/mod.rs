//! Reading what is on record of conversations, from journals and transcripts together.

pub mod accounts;
pub mod advice;
pub mod catalog;
pub mod checkup;
pub mod conversation;
pub mod limit;
pub mod recall;
pub mod repos;
pub mod tools;
pub mod usage;
