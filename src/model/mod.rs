//! What pw knows and decides. Nothing here reads a file or a clock: time is an argument.

pub mod advice;
pub mod books;
pub mod budget;
pub mod conversation;
pub mod limits;
pub mod live;
pub mod parallel;
pub mod pricing;
pub mod report;
pub mod saving;
pub mod settings;
pub mod sorting;
pub mod time;

/// An instant, in milliseconds since the epoch, or a duration in the same unit.
pub type Millis = i64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;
pub const DAY: Millis = 24 * HOUR;

/// A short stand-in for an id, the same in every release (64-bit FNV-1a), since file names are made from it.
pub fn digest(text: &str) -> u64 {
    digest_after(0xcbf2_9ce4_8422_2325, text)
}

/// The digest of two texts together, from that of the first.
pub fn digest_after(first: u64, text: &str) -> u64 {
    text.bytes().fold(first, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3))
}

/// For fields that the journal leaves out while they say nothing.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
