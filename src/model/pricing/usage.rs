//! Token counts, and the two figures made from them: new tokens and context.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Sub};

use crate::model::{HOUR, MINUTE, Millis};

/// The two lifetimes that a cache can have.
pub const SHORT_LIFETIME: Millis = 5 * MINUTE;
pub const LONG_LIFETIME: Millis = HOUR;

/// Ten thousand times the largest window.
const MOST_TOKENS: u64 = 10_000_000_000;

/// The tokens of one request, or of several added up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Usage {
    pub input: u64,
    pub output: u64,
    /// All cache writes, whatever their lifetime.
    pub write: u64,
    /// The part of `write` that is kept for an hour.
    pub write_1h: u64,
    pub read: u64,
    /// Web searches, which are paid for one by one.
    pub searches: u64,
    /// For requests whose dollars Claude Code has told, but not their tokens: the input that would cost as much, in
    /// millionths of a token. It is priced, but neither shown as tokens nor stored.
    pub worth: u64,
}

impl Usage {
    /// How long what this wrote to the cache lasts. A write that is partly for each lifetime goes by its larger part.
    pub fn cache_lifetime(self) -> Millis {
        if self.write_1h > self.write / 2 { LONG_LIFETIME } else { SHORT_LIFETIME }
    }

    /// All but what was read from the cache.
    pub fn new_tokens(self) -> u64 {
        self.input.saturating_add(self.output).saturating_add(self.write)
    }

    /// What the model read, where this is a single pass.
    pub fn context(self) -> u64 {
        self.input.saturating_add(self.write).saturating_add(self.read)
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self == Self::default()
    }

    /// Whether one request can have used this much. A larger count is damage.
    pub fn is_plausible(self) -> bool {
        [self.input, self.output, self.write, self.read, self.searches].iter().all(|count| *count <= MOST_TOKENS)
    }

    /// Two sightings of one request as one. Counts only grow while a reply streams, so the larger is the later.
    #[inline]
    pub fn merge(self, other: Self) -> Self {
        self.zip(other, u64::max)
    }

    /// In each count, no more than `limit` has.
    pub fn at_most(self, limit: Self) -> Self {
        self.zip(limit, u64::min)
    }

    /// Rounds down.
    pub fn divided_by(self, parts: u64) -> Self {
        self.zip(self, |count, _| count / parts)
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            input: join(self.input, other.input),
            output: join(self.output, other.output),
            write: join(self.write, other.write),
            write_1h: join(self.write_1h, other.write_1h),
            read: join(self.read, other.read),
            searches: join(self.searches, other.searches),
            worth: join(self.worth, other.worth),
        }
    }
}

impl Add for Usage {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        self.zip(other, u64::saturating_add)
    }
}

impl AddAssign for Usage {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Stops at zero in each count.
impl Sub for Usage {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.zip(other, u64::saturating_sub)
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), Add::add)
    }
}
