//! The one policy for a pause: whether a break, the cache keeper or Claude Code itself acts in it, and when.
//!
//! A live session asks for the [`Pause::next_step`] again after each change. The replay has a pause played to its end.

use super::costs::Costs;
use crate::model::books::cache::CachePrices;
use crate::model::books::timeline::CompactionReason;
use crate::model::settings::Settings;
use crate::model::{HOUR, MINUTE, Millis, SECOND};

/// Left to itself, Claude Code compacts a context of this size or more…
pub const IDLE_COMPACTION_FROM: u64 = 200_000;
/// …this long after its last request, if the cache lasts an hour.
pub const IDLE_COMPACTION_AFTER: Millis = 54 * MINUTE;

/// A break that cannot wait comes this long before the cache expires, so that its request still finds the cache.
const BEFORE_EXPIRY: Millis = 30 * SECOND;
/// An expiring cache never makes a break of less quiet than this.
const LEAST_QUIET: Millis = 30 * SECOND;

/// Who may act in a pause. `None` is off.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rules {
    pub breaks: Option<BreakRule>,
    /// How long before the cache expires the keeper acts.
    pub keeper_lead: Option<Millis>,
    /// The context from which Claude Code compacts by itself.
    pub idle_compaction_from: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BreakRule {
    /// The smallest context that a break compacts.
    pub from: u64,
    /// How much quiet makes a break.
    pub after: Millis,
}

impl Rules {
    pub fn new(settings: &Settings, idle_compaction_from: Option<u64>) -> Self {
        let after = Millis::from(settings.saving.break_after_seconds) * SECOND;
        Self {
            breaks: settings.saving.break_at.map(|from| BreakRule { from, after }),
            keeper_lead: settings.keep_cache.then_some(Millis::from(settings.cache_lead_seconds) * SECOND),
            idle_compaction_from,
        }
    }
}

/// A conversation whose main turn is over, with a warm cache. Its times may count from any one origin.
#[derive(Clone, Copy, Debug)]
pub struct Pause {
    pub context: u64,
    /// The context that a compaction is expected to leave.
    pub remainder: u64,
    /// `None` for a model with no price, which the keeper leaves alone.
    pub prices: Option<CachePrices>,
    pub lifetime: Millis,
    /// When the main thread's last request began.
    pub worked_at: Millis,
    /// When the cache expires. Each ping moves it.
    pub expires_at: Millis,
    /// Since when no turn or agent has run, nothing has waited for an answer, and the user has not typed.
    pub quiet_since: Millis,
    /// The keeper's pings so far.
    pub pings: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    Ping,
    /// At a break, by the keeper once pings have cost as much, or by Claude Code itself.
    Compact(CompactionReason),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub at: Millis,
    pub act: Act,
}

/// All that happened in a pause.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Played {
    pub pings: usize,
    /// It ends what happens in a pause.
    pub compaction: Option<Step>,
    /// When the last of those used the cache.
    pub touched_at: Option<Millis>,
}

impl Pause {
    /// What happens first if the pause goes on. A break wins a tie, which spares a ping.
    pub fn next_step(&self, rules: &Rules) -> Option<Step> {
        let at_a_break = self.break_at(rules).map(|at| Step { at, act: Act::Compact(CompactionReason::Break) });
        let otherwise = if self.is_kept(rules) {
            self.keeper_step(rules)
        } else {
            self.idle_compaction_at(rules).map(|at| Step { at, act: Act::Compact(CompactionReason::Idle) })
        };
        [at_a_break, otherwise].into_iter().flatten().min_by_key(|step| step.at)
    }

    /// Takes every step that comes before `until`, when the next request is sent or the session closes.
    pub fn play(mut self, rules: &Rules, until: Millis) -> Played {
        let mut played = Played::default();
        while let Some(step) = self.next_step(rules).filter(|step| step.at < until) {
            played.touched_at = Some(step.at);
            if step.act != Act::Ping {
                played.compaction = Some(step);
                break;
            }
            played.pings += 1;
            (self.pings, self.expires_at) = (self.pings + 1, step.at + self.lifetime);
        }
        played
    }

    /// Whether the keeper looks after this pause. Claude Code's own compaction is then held back, since it would throw
    /// away what the pings keep.
    pub fn is_kept(&self, rules: &Rules) -> bool {
        rules.keeper_lead.is_some() && self.lifetime >= HOUR && self.prices.is_some()
    }

    pub fn costs(&self) -> Option<Costs> {
        self.prices.map(|prices| Costs::at(self.context, prices))
    }

    /// How many more pings cost less than the cheaper way out: to compact, or to let the cache expire.
    pub fn pings_left(&self) -> usize {
        self.costs().map_or(0, |costs| costs.pings().saturating_sub(self.pings))
    }

    /// When Claude Code would compact, if nothing held it back.
    pub fn idle_compaction_at(&self, rules: &Rules) -> Option<Millis> {
        let applies = self.lifetime >= HOUR && self.context >= rules.idle_compaction_from?;
        applies.then_some(self.worked_at + IDLE_COMPACTION_AFTER)
    }

    /// Whether the context is large enough for a break, and a compaction would free half of it or more.
    pub fn is_worth_a_break(&self, rules: &Rules) -> bool {
        rules.breaks.is_some_and(|rule| self.context >= rule.from) && self.remainder <= self.context / 2
    }

    fn break_at(&self, rules: &Rules) -> Option<Millis> {
        let rule = rules.breaks.filter(|_| self.is_worth_a_break(rules))?;
        let at = (self.quiet_since + rule.after).min(self.expires_at - BEFORE_EXPIRY);
        (at >= self.quiet_since + rule.after.min(LEAST_QUIET)).then_some(at)
    }

    fn keeper_step(&self, rules: &Rules) -> Option<Step> {
        let at = self.expires_at - rules.keeper_lead?;
        if self.pings_left() > 0 {
            return Some(Step { at, act: Act::Ping });
        }
        self.costs()?.ends_in_compaction().then_some(Step { at, act: Act::Compact(CompactionReason::Keeper) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::DAY;
    use crate::model::pricing::prices::Prices;

    const BREAKS: Rules = Rules {
        breaks: Some(BreakRule { from: 150_000, after: 3 * MINUTE }),
        keeper_lead: None,
        idle_compaction_from: Some(IDLE_COMPACTION_FROM),
    };
    const BOTH: Rules = Rules { keeper_lead: Some(5 * MINUTE), ..BREAKS };

    fn pause(context: u64, lifetime: Millis) -> Pause {
        let price = Prices::default().of("opus-5-5").unwrap();
        let prices = Some(CachePrices { price, surcharges: Default::default(), lifetime });
        let expires_at = lifetime;
        Pause { context, remainder: 45_000, prices, lifetime, worked_at: 0, expires_at, quiet_since: 0, pings: 0 }
    }

    fn outcome(pause: Pause, rules: Rules) -> (usize, Option<(Millis, Act)>) {
        let played = pause.play(&rules, DAY);
        (played.pings, played.compaction.map(|step| (step.at, step.act)))
    }

    #[test]
    fn a_break_compacts_once_and_leaves_nothing_to_ping() {
        for rules in [BREAKS, BOTH] {
            assert_eq!(
                outcome(pause(220_000, HOUR), rules),
                (0, Some((3 * MINUTE, Act::Compact(CompactionReason::Break))))
            );
        }
        assert_eq!(pause(220_000, HOUR).play(&BOTH, 3 * MINUTE), Played::default());
    }

    #[test]
    fn a_context_that_is_small_or_would_hardly_shrink_is_left_to_the_others() {
        assert_eq!(outcome(pause(149_999, HOUR), BREAKS), (0, None));
        assert_eq!(outcome(pause(100_000, HOUR), BOTH), (12, None));
        let heavy_start = Pause { remainder: 110_001, ..pause(220_000, HOUR) };
        assert_eq!(outcome(heavy_start, BREAKS), (0, Some((54 * MINUTE, Act::Compact(CompactionReason::Idle)))));
    }

    #[test]
    fn a_break_comes_before_the_cache_expires_but_not_right_after_typing() {
        let typed_at = |quiet_since| outcome(Pause { quiet_since, ..pause(220_000, 5 * MINUTE) }, BREAKS).1;
        assert_eq!(typed_at(3 * MINUTE), Some((270 * SECOND, Act::Compact(CompactionReason::Break))));
        assert_eq!(typed_at(250 * SECOND), None);
    }

    #[test]
    fn the_keeper_holds_back_claude_codes_own_compaction() {
        let no_breaks = |rules| outcome(pause(500_000, HOUR), Rules { breaks: None, ..rules });
        assert_eq!(no_breaks(BREAKS), (0, Some((54 * MINUTE, Act::Compact(CompactionReason::Idle)))));
        assert_eq!(no_breaks(BOTH), (11, Some((12 * 55 * MINUTE, Act::Compact(CompactionReason::Keeper)))));
    }
}
