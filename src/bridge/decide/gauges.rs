//! Claude Code's own readings. A full one takes longer than a light one, so they arrive out of order.

use crate::claude::wire::{IdleCompaction, Measure};
use crate::model::Millis;
use crate::model::conversation::event::{Event, Gauges, Record};
use crate::model::limits::Reading;
use crate::model::saving::pause;
use crate::model::settings::threshold;

#[derive(Default)]
pub struct Readings {
    gauges: Gauges,
    taken_at: Millis,
    point_taken_at: Millis,
    /// `None` until the first reading, which may have none.
    limits: Option<Vec<Reading>>,
    /// The model that was chosen when the cache's expiry last moved.
    cached_model: Option<String>,
    idle_compaction: Option<IdleCompaction>,
}

impl Readings {
    /// The gauges with this reading folded in.
    pub fn fold(&mut self, at: Millis, measure: &Measure, override_percent: Option<f64>) -> Record {
        if at >= self.taken_at {
            if self.gauges.model.is_some() && self.gauges.cache != measure.cache() {
                self.cached_model.clone_from(&measure.model);
            }
            let Gauges { model, window, cache, .. } = &mut self.gauges;
            (*model, *window, *cache, self.taken_at) = (measure.model.clone(), measure.window, measure.cache(), at);
        }
        if let Some(compaction) = measure.compaction.as_ref().filter(|_| at >= self.point_taken_at) {
            self.gauges.compacts_at = compaction.at.map(|reported| threshold::true_point(reported, override_percent));
            self.idle_compaction = compaction.at.map(|_| compaction.when_idle.clone());
            self.point_taken_at = at;
        }
        Event::Gauges(self.gauges.clone()).at(self.taken_at)
    }

    /// After the clock was set back, when the next reading is the latest whatever its time.
    pub fn forget_times(&mut self) {
        (self.taken_at, self.point_taken_at) = (0, 0);
    }

    /// Of the latest reading.
    pub fn taken_at(&self) -> Millis {
        self.taken_at
    }

    pub fn cached_model(&self) -> Option<&str> {
        self.cached_model.as_deref()
    }

    /// The context from which Claude Code compacts by itself in a pause, unless it is told not to.
    pub fn idle_compaction_from(&self) -> Option<u64> {
        let rule = self.idle_compaction.as_ref().filter(|rule| !rule.is_off)?;
        Some(rule.from.as_deref().and_then(|tokens| tokens.trim().parse().ok()).unwrap_or(pause::IDLE_COMPACTION_FROM))
    }

    /// The limits, dated by the reply that they came with. Claude Code repeats them for as long as it is idle, so
    /// only a change is known to be as new as the reading itself.
    pub fn limits(&mut self, at: Millis, measure: &Measure, replied_at: Millis) -> Vec<(Millis, Reading)> {
        if at < self.taken_at {
            return Vec::new();
        }
        let limits = measure.limits();
        let known = self.limits.replace(limits.clone());
        let date = |reading: &Reading| match &known {
            None => Some(replied_at.min(at)),
            // A reply that is dated ahead of its reading does not say when it came.
            Some(known) if known.contains(reading) => Some(replied_at).filter(|then| *then <= at),
            Some(_) => Some(at),
        };
        limits.into_iter().filter_map(|reading| Some((date(&reading)?, reading))).collect()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn measure(reading: Value) -> Measure {
        serde_json::from_value(reading).unwrap()
    }

    #[test]
    fn a_late_full_reading_gives_its_point_and_nothing_stale() {
        let mut readings = Readings::default();
        readings.fold(20, &measure(json!({"model": "new", "window": 200})), None);
        let late = readings.fold(10, &measure(json!({"model": "old", "compaction": {"at": 167}})), None);
        let gauges = Gauges { model: Some("new".into()), window: Some(200), compacts_at: Some(167), cache: None };
        assert_eq!(late, Event::Gauges(gauges).at(20));
    }

    #[test]
    fn a_repeated_limit_keeps_the_time_of_its_reply() {
        let mut readings = Readings::default();
        let mut date = |at, percent| {
            let reading = measure(json!({"rateLimits": [{"kind": "seven_day", "percentUsed": percent}]}));
            readings.limits(at, &reading, 5)[0].0
        };
        assert_eq!([date(10, 48), date(20, 48), date(30, 49)], [5, 5, 30]);
    }

    #[test]
    fn the_first_limits_of_a_process_are_as_new_as_their_reading_though_the_transcript_lags() {
        let mut readings = Readings::default();
        assert_eq!(readings.limits(10, &measure(json!({})), 5), []);
        let first = measure(json!({"rateLimits": [{"kind": "seven_day", "percentUsed": 48}]}));
        assert_eq!(readings.limits(20, &first, 5)[0].0, 20);
    }
}
