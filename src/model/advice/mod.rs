//! What to change, found by replaying a period's own requests under other settings. `docs/advice.md` has the method.

mod choice;
mod habits;
mod pause;
mod period;
mod replay;
mod scenario;
mod start;
#[cfg(test)]
mod tests;
mod thread;

pub use habits::Habits;
use period::Period;
pub use replay::Outcome;
pub use scenario::Change;
use scenario::Scenario;
pub use start::ProjectStart;
pub use thread::{Recorded, SHORT_LIFETIME};

use crate::model::Millis;
use crate::model::report::Selection;
use crate::model::settings::Settings;
use crate::model::settings::routes::is_same_type;
use crate::text::fold;

/// What Claude Code's own settings say of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClaudeSettings {
    pub main_lifetime: Option<Millis>,
    pub agent_lifetime: Option<Millis>,
    pub allows_idle_compaction: bool,
}

impl Default for ClaudeSettings {
    fn default() -> Self {
        Self { main_lifetime: None, agent_lifetime: None, allows_idle_compaction: true }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Advice {
    pub since: Millis,
    pub recorded: Recorded,
    pub habits: Habits,
    /// Under today's settings, which may not be those that the period was lived with. Savings count from this.
    pub current: Outcome,
    pub together: Outcome,
    /// Every 50,000 tokens, all else as recorded.
    pub thresholds: Vec<ThresholdCost>,
    /// The one in the settings, unless that is left to Claude Code.
    pub current_threshold: Option<ThresholdCost>,
    /// Under today's settings, but with the keeper the other way.
    pub keeper_switched_usd: f64,
    /// Largest saving first, and the starting contexts last.
    pub suggestions: Vec<Suggestion>,
    pub findings: Vec<Finding>,
    pub starts: Vec<ProjectStart>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ThresholdCost {
    pub threshold: u64,
    pub cost_usd: f64,
    pub compactions: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Suggestion {
    pub change: Change,
    /// With this change alone.
    pub saves_usd: f64,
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
    /// With what the cheapest threshold would still save.
    ThresholdIsFine(f64),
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
    /// It saves by itself, but not on top of the suggestions.
    Overtaken(Change),
}

impl Advice {
    pub fn of(selection: &Selection, settings: &Settings, claude: &ClaudeSettings, now: Millis) -> Self {
        let logs = selection.map_conversations(|threads| {
            Vec::from_iter(threads.iter().map(|placed| (placed.log.clone(), placed.project.to_owned())))
        });
        let logs = Vec::from_iter(logs.into_iter().flatten());
        Self {
            since: selection.times.start,
            ..choice::advise(&Period::of(selection, &logs, settings, claude, now), claude)
        }
    }

    /// The suggestions that a word names: a number, a kind, an agent type or `all`.
    pub fn named(&self, word: &str) -> Vec<usize> {
        let word = fold(word).replace('-', "_");
        let kind = match word.as_str() {
            "umbral" => "threshold",
            "cache" | "mantener" => "keeper",
            "lifetime" | "duracion" => "cache_lifetime",
            "route" | "ruta" | "rutas" => "routes",
            "inicio" => "start",
            "todo" | "todos" => "all",
            other => other,
        };
        let is_named = |(index, one): &(usize, &Suggestion)| {
            let is_its_type = matches!(&one.change, Change::Route { agent_type, .. } if is_same_type(agent_type, kind));
            kind == "all" || kind == one.change.name() || kind.parse() == Ok(index + 1) || is_its_type
        };
        self.suggestions.iter().enumerate().filter(is_named).map(|(index, _)| index).collect()
    }
}
