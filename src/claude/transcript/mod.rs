//! Transcripts as files: where they are, following one conversation's as they grow, and scanning a whole account's.

mod conversation;
pub mod ending;
mod events;
mod find;
mod lines;
pub mod listing;
pub mod offer;
pub mod outline;
pub mod pending;
pub mod scan;
mod tail;
#[cfg(test)]
mod tests;

pub use conversation::Transcripts;
pub use find::{agents_file, main_files, mains, owner};
pub use tail::TranscriptTail;
