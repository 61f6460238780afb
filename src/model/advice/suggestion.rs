//! What the advice says: changes that are worth making, and why the rest are not.

use super::replay::Outcome;
use super::scenario::Change;

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub change: Change,
    /// With this change alone.
    pub saves_usd: f64,
    pub outcome: Outcome,
}

/// A row of the table of thresholds, or of breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Row {
    /// The context from which it compacts.
    pub tokens: u64,
    pub outcome: Outcome,
}

/// Why something is best left as it is.
#[derive(Clone, Debug, PartialEq)]
pub enum Finding {
    TooLittleHistory,
    /// Every conversation ran in a window that compacts before any threshold.
    SmallWindows,
    /// With the largest context.
    ThresholdNeverReached(u64),
    ThresholdHardlyMatters,
    /// With what the cheapest threshold would still save.
    ThresholdIsFine(f64),
    /// Breaks get most of what compacting can save. With what the cheapest threshold would save on top of them.
    BreaksAreEnough {
        saves_usd: f64,
        interruptions: usize,
    },
    /// With what the best change to them would save, which may be less than nothing.
    BreaksAreFine {
        is_on: bool,
        saves_usd: f64,
    },
    KeeperNeedsAnHour,
    /// With what switching it would save, which may be less than nothing.
    KeeperIsFine {
        is_on: bool,
        saves_usd: f64,
    },
    LifetimesAreFine,
    AlreadyCheapest(Vec<String>),
    RoutesAreFine,
    /// With what a cache of five minutes would save over the suggested keeper, which cannot keep it.
    ShortCacheInstead(f64),
    /// It saves by itself, but little on top of the suggestions.
    Overtaken(Change),
}
