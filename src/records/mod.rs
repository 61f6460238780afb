//! Reading what is on record of conversations, from journals and transcripts together.

pub mod conversation;
pub mod recall;
