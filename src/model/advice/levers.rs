//! The settings of pw's that change a bill, and what they were at each time.

use crate::model::Millis;
use crate::model::saving::pause::{BreakRule, Rules};
use crate::model::settings::Settings;
use crate::model::settings::routes::{Route, Routes};

/// One of those settings. The routing table counts as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Lever {
    Breaks,
    Threshold,
    Tools,
    Keeper,
    Routes,
}

/// The value of each.
#[derive(Clone, Debug, PartialEq)]
pub struct Levers {
    pub breaks: Option<BreakRule>,
    pub threshold: u64,
    pub fit_tools: bool,
    pub keep_cache: bool,
    pub routes: Routes,
}

/// Every change to them that is on record.
#[derive(Clone, Debug, Default)]
pub struct History {
    /// Oldest first, each with the time from which it held.
    changes: Vec<(Millis, Levers)>,
    shipped: Levers,
}

impl Lever {
    pub const ALL: [Self; 5] = [Self::Breaks, Self::Threshold, Self::Tools, Self::Keeper, Self::Routes];

    /// As JSON, `--apply` and `--undo` have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Breaks => "breaks",
            Self::Threshold => "threshold",
            Self::Tools => "tools",
            Self::Keeper => "keeper",
            Self::Routes => "routes",
        }
    }
}

impl Default for Levers {
    fn default() -> Self {
        Self::of(&Settings::default())
    }
}

impl Levers {
    pub fn of(settings: &Settings) -> Self {
        Self {
            breaks: Rules::new(settings, None).breaks,
            threshold: settings.threshold,
            fit_tools: settings.saving.fit_tools,
            keep_cache: settings.keep_cache,
            routes: settings.routes.clone(),
        }
    }

    pub fn agree_on(&self, lever: Lever, other: &Self) -> bool {
        match lever {
            Lever::Breaks => self.breaks == other.breaks,
            Lever::Threshold => self.threshold == other.threshold,
            Lever::Tools => self.fit_tools == other.fit_tools,
            Lever::Keeper => self.keep_cache == other.keep_cache,
            Lever::Routes => self.routes_unlike(other).is_empty(),
        }
    }

    pub fn agree_with(&self, other: &Self) -> bool {
        Lever::ALL.into_iter().all(|lever| self.agree_on(lever, other))
    }

    /// The agent types that get another route here than there, each with the one that it gets here.
    pub fn routes_unlike(&self, other: &Self) -> Vec<(String, Route)> {
        let both = Routes([self.routes.0.as_slice(), other.routes.0.as_slice()].concat());
        let has_a_row = |kind: &String| both.own(kind).is_some();
        let mut unlike = Vec::new();
        for kind in both.types(&[]).into_iter().filter(has_a_row) {
            let route = self.routes.effective(&kind);
            if route != other.routes.effective(&kind) {
                unlike.push((kind, route));
            }
        }
        unlike
    }
}

impl History {
    /// Takes the changes in the order in which they were made. After the clock has stepped back, one may be dated later
    /// than the next or than `now`, and is then taken to have been made at that time.
    pub fn new(mut changes: Vec<(Millis, Levers)>, now: Millis) -> Self {
        let mut latest = now;
        for (at, _) in changes.iter_mut().rev() {
            latest = latest.min(*at);
            *at = latest;
        }
        Self { changes, shipped: Levers::default() }
    }

    pub fn changes(&self) -> &[(Millis, Levers)] {
        &self.changes
    }

    /// With no earlier record, the settings are those shipped.
    pub fn shipped(&self) -> &Levers {
        &self.shipped
    }

    /// How many changes had been made by then.
    pub fn made_by(&self, at: Millis) -> usize {
        self.changes.partition_point(|(from, _)| *from <= at)
    }

    pub fn at(&self, at: Millis) -> &Levers {
        self.changes[..self.made_by(at)].last().map_or(&self.shipped, |(_, levers)| levers)
    }
}
