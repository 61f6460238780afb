//! Claude Code's own counts of a conversation. They include requests that no transcript holds.

use crate::model::Millis;
use crate::model::pricing::usage::Usage;

/// All that Claude Code counted from `since` to `at`. As it leaves a conversation it writes the tokens of each model.
/// While it runs, it tells only dollars.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Totals {
    /// A resume goes on with the count that was last written, and so does `--fork-session`.
    pub since: Millis,
    /// An order, as requests have.
    pub at: Millis,
    /// At Claude Code's prices.
    pub usd: f64,
    /// The main thread's, for a count that has only dollars.
    pub model: String,
    /// Empty for a count that has only dollars.
    pub by_model: Vec<(String, Usage)>,
}

impl Totals {
    /// As a transcript has it. `None` if it names no model.
    pub fn in_tokens(
        since: Option<Millis>,
        at: Millis,
        usd: Option<f64>,
        by_model: Vec<(String, Usage)>,
    ) -> Option<Self> {
        let (since, usd) = (since.unwrap_or_default(), usd.unwrap_or_default());
        Some(Self { since, at, usd, model: String::new(), by_model }).filter(Self::has_tokens)
    }

    pub fn has_tokens(&self) -> bool {
        !self.by_model.is_empty()
    }

    /// Puts it in a list that is in order of time, and says whether it told anything new. Of a count in dollars only
    /// the latest reading is kept, and of the same tokens written twice only the first.
    pub fn add_to(self, all: &mut Vec<Self>) -> bool {
        let same = all.iter().position(|known| known.since == self.since && known.by_model == self.by_model);
        if let Some(index) = same {
            let known = &all[index];
            let is_better =
                if self.has_tokens() { self.at < known.at } else { (self.at, self.usd) > (known.at, known.usd) };
            if !is_better {
                return false;
            }
            all.remove(index);
        }
        let place = all.partition_point(|known| (known.at, known.usd) <= (self.at, self.usd));
        all.insert(place, self);
        true
    }
}
